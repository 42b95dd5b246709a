//! The sums that one pass over a basis gives.

use faer::Mat;

use super::{Design, Layout, Purpose, Square};
use crate::error::{Code, Error, Result};
use crate::numeric::{kernels, matrix};

/// What is left of a sum of squares, once its mean is taken out, is rounding below this share of
/// it.
const CANCELLATION: f64 = 1e-14;

/// Weighted sums over the rows of a basis Z.
#[derive(Debug)]
pub struct Moments {
    /// Zᵀ W Z, unless the basis is only to be rotated.
    pub gram: Mat<f64>,
    /// Its diagonal.
    pub squares: Vec<f64>,
    /// Zᵀ w.
    pub sums: Vec<f64>,
    /// Zᵀ W y.
    pub with_response: Vec<f64>,
    pub total_weight: f64,
}

impl Moments {
    pub(super) fn of(
        design: Design,
        weights: Option<&[f64]>,
        response: &[f64],
        purpose: Purpose,
    ) -> Result<Self> {
        let (width, no_columns) = (design.width(), Layout::default());
        let crossed = if purpose == Purpose::Rotate { &no_columns } else { design.layout };
        let start = || (Square::zeros(crossed), vec![vec![0.0; width]; 3]);
        let (gram, vectors) =
            design.reduce(width * (3 + crossed.width), start, |(gram, vectors), block| {
                let weights = weights.map(|weights| block.of(weights));
                let mut factors =
                    weights.map_or_else(|| vec![1.0; block.height()], <[f64]>::to_vec);
                block.add_transposed(&factors, &mut vectors[0]);
                match purpose {
                    Purpose::Rotate => block.for_each_entry(|row, column, value| {
                        vectors[2][column] += factors[row] * value * value
                    }),
                    _ => block.add_gram(weights, gram),
                }
                kernels::multiply(&mut factors, block.of(response));
                block.add_transposed(&factors, &mut vectors[1]);
            })?;
        let gram = gram.into_matrix(crossed);
        let [sums, with_response, mut squares] = vectors.try_into().expect("as they started");
        squares
            .iter_mut()
            .zip(gram.diagonal().column_vector().iter())
            .for_each(|(square, entry)| *square = *entry);
        if !(0..width).all(|column| (squares[column] + with_response[column]).is_finite()) {
            let detail = "The squares of the data overflow. Look for a value near 1e300 that stands for a \
                 missing one, or rescale the columns.";
            return Err(Error::new(Code::InvalidValue, detail));
        }
        Ok(Self {
            gram,
            squares,
            sums,
            with_response,
            total_weight: weights.map_or(design.height() as f64, kernels::sum),
        })
    }

    /// The weighted sum of a column's squared deviations from its mean.
    pub fn variation(&self, column: usize) -> f64 {
        let mean = self.sums[column] / self.total_weight;
        let square = self.squares[column];
        Some(square - mean * self.sums[column])
            .filter(|left| *left > CANCELLATION * square)
            .unwrap_or(0.0)
    }

    pub(super) fn select(self, places: &[usize]) -> Self {
        let pick = |values: &[f64]| places.iter().map(|&place| values[place]).collect();
        Self {
            gram: matrix::select(&self.gram, if self.gram.ncols() > 0 { places } else { &[] }),
            squares: pick(&self.squares),
            sums: pick(&self.sums),
            with_response: pick(&self.with_response),
            ..self
        }
    }
}
