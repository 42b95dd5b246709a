//! The sums that one pass over a basis gives.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::{Gram, Layout, Observations, Purpose};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::numeric::matrix;
use crate::pass::{Partitions, Pass};

/// What is left of a sum of squares, once its mean is taken out, is rounding below this share of
/// it.
const CANCELLATION: f64 = 1e-14;

/// Weighted sums over the rows of a basis Z.
#[derive(Debug)]
pub struct Moments {
    /// Zᵀ W Z, if the purpose needs it.
    pub gram: Mat<f64>,
    /// Its diagonal.
    pub squares: Vec<f64>,
    /// Zᵀ w.
    pub sums: Vec<f64>,
    /// Zᵀ W y, with any offset taken off y.
    pub with_response: Vec<f64>,
    pub total_weight: f64,
}

/// The Gram matrix, if the purpose needs it, and three vectors: Zᵀ w, Zᵀ W y and,
/// in place of that matrix, its diagonal.
#[derive(Serialize, Deserialize)]
pub struct SumMoments {
    layout: Arc<Layout>,
    with_gram: bool,
}

impl Pass for SumMoments {
    type Input = Observations;
    type Output = (Option<Gram>, Vec<f64>);

    fn run(&self, data: &Observations, job: &Job) -> Result<Self::Output> {
        let (layout, width) = (&*self.layout, self.layout.width());
        let start = || (self.with_gram.then(|| Gram::zeros(layout)), vec![0.0; 3 * width]);
        let size = 3 * width + usize::from(self.with_gram) * Gram::size(layout);
        data.design(layout, job).reduce(size, start, |(gram, vectors), block| {
            let weights = data.observed.weights_in(block);
            let (products, squares) = vectors.split_at_mut(2 * width);
            let mut factors = vec![1.0; block.height()];
            factors.extend_from_slice(&data.observed.remainder(block.rows.clone()));
            data.observed.weigh(block, &mut factors);
            block.add_transposed(&factors, products);
            match gram {
                Some(gram) => block.add_gram(weights, gram),
                None => block.add_squares(&factors[..block.height()], squares),
            }
        })
    }
}

impl Moments {
    pub(super) fn of(
        data: &Partitions<Observations>,
        layout: Layout,
        total_weight: f64,
        purpose: Purpose,
    ) -> Result<Self> {
        let width = layout.width();
        let with_gram = matches!(purpose, Purpose::Solve | Purpose::Penalise);
        let pass = SumMoments { layout: layout.into(), with_gram };
        let (gram, vectors) = data.summarise(&pass)?;
        let gram = gram.map_or_else(Mat::new, |gram| gram.into_matrix(&pass.layout));
        let [sums, with_response, mut squares] =
            [0, 1, 2].map(|run| vectors[run * width..][..width].to_vec());
        squares
            .iter_mut()
            .zip(gram.diagonal().column_vector().iter())
            .for_each(|(square, entry)| *square = *entry);
        if !(0..width).all(|column| (squares[column] + with_response[column]).is_finite()) {
            let detail = "The squares of the data overflow. Look for a value near 1e300 that stands for a \
                 missing one, or rescale the columns.";
            return Err(Error::new(Code::InvalidValue, detail));
        }
        Ok(Self { gram, squares, sums, with_response, total_weight })
    }

    /// The weighted sum of a column's squared deviations from its mean.
    pub fn variation(&self, column: usize) -> f64 {
        let mean = self.sums[column] / self.total_weight;
        let square = self.squares[column];
        Some(square - mean * self.sums[column])
            .filter(|left| *left > CANCELLATION * square)
            .unwrap_or(0.0)
    }

    pub(super) fn select(&self, places: &[usize]) -> Self {
        let pick = |values: &[f64]| places.iter().map(|&place| values[place]).collect();
        Self {
            gram: matrix::select(&self.gram, if self.gram.ncols() > 0 { places } else { &[] }),
            squares: pick(&self.squares),
            sums: pick(&self.sums),
            with_response: pick(&self.with_response),
            total_weight: self.total_weight,
        }
    }
}
