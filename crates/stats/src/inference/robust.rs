//! Sandwich covariances: bread × meat × bread, where the meat sums the squares of the rows' scores.

use faer::{Mat, MatRef};

use super::FULL_LEVERAGE;
use crate::design::{Block, Square};
use crate::error::{Code, Error, Result};
use crate::fit::{Fit, Problem};
use crate::numeric::{Cholesky, kernels, matrix};

#[derive(Clone, Copy, Debug)]
pub enum Meat<'a> {
    /// Each row's squared score is divided by this power of one minus its leverage.
    Rows { leverage_power: i32 },
    /// Scores are summed within clusters first. Each row's is numbered from zero.
    Clusters { of_row: &'a [u32], count: usize },
}

pub struct Sandwich<'a> {
    pub problem: Problem<'a>,
    pub fit: &'a Fit,
    /// What the bread alone would be multiplied by.
    pub usual_scale: f64,
    /// Of a linear fit. They were computed in doubled precision, so they are used as they are.
    pub residuals: Option<&'a [f64]>,
    /// Each row stands for this many, whose weights add up to its own.
    pub frequency: Option<&'a [f64]>,
}

impl Sandwich<'_> {
    /// An upper triangular root in the basis, given that of the inverse information.
    pub fn root(&self, bread: &Mat<f64>, meat: Meat) -> Result<Mat<f64>> {
        let meat = match meat {
            Meat::Rows { leverage_power } => self.row_meat(bread, leverage_power)?,
            Meat::Clusters { of_row, count } => self.cluster_meat(of_row, count)?,
        };
        let (bread, job) = (bread.as_ref(), self.problem.plain.job);
        let half = matrix::product(meat.as_ref(), bread, job)?;
        let whitened = matrix::product(bread.transpose(), half.as_ref(), job)?;
        let negligible = (super::VANISHING * self.usual_scale).powi(2);
        matrix::product(bread, Cholesky::upper_root(&whitened, negligible, job)?.as_ref(), job)
    }

    /// Each row's weighted slope and curvature.
    fn terms(&self, block: &Block) -> (Vec<f64>, Vec<f64>) {
        let Some(residuals) = self.residuals else {
            let terms = self.problem.row_terms(block, &self.fit.coefficients);
            return (terms.slope, terms.curvature);
        };
        let (mut slope, mut curvature) = (block.of(residuals).to_vec(), vec![1.0; block.height()]);
        [&mut slope, &mut curvature].into_iter().for_each(|run| self.problem.weigh(block, run));
        (slope, curvature)
    }

    fn row_meat(&self, bread: &Mat<f64>, leverage_power: i32) -> Result<Mat<f64>> {
        let (problem, design) = (&self.problem, self.problem.design());
        let inverse = (leverage_power > 0)
            .then(|| matrix::outer_square(bread.as_ref(), design.job))
            .transpose()?
            .map(|inverse| problem.split(&inverse).remove(0));
        let start = || {
            (problem.family.pairs().map(|_| Square::zeros(design.layout)).collect::<Vec<_>>(), 0.0)
        };
        let (squares, self_fitted) =
            design.reduce(problem.size().pow(2), start, |(squares, self_fitted), block| {
                let (height, (slope, curvature)) = (block.height(), self.terms(block));
                let counts = self
                    .frequency
                    .map_or_else(|| vec![1.0; height], |counts| block.of(counts).to_vec());
                let (mut divisors, mut weights) = (counts.clone(), vec![0.0; height]);
                if let Some(inverse) = &inverse {
                    block.quadratic_forms(inverse, &mut weights);
                    for (((divisor, form), curvature), count) in
                        divisors.iter_mut().zip(&weights).zip(curvature).zip(counts)
                    {
                        let rest = 1.0 - form * curvature / count;
                        *self_fitted += f64::from(rest < FULL_LEVERAGE);
                        *divisor *= if leverage_power == 1 { rest } else { rest * rest };
                    }
                }
                for ((first, second), square) in problem.family.pairs().zip(squares) {
                    kernels::product(
                        &mut weights,
                        &slope[first * height..],
                        &slope[second * height..],
                    );
                    kernels::update(&mut weights, &divisors, |weight, divisor| weight / divisor);
                    block.add_gram(Some(&weights), square);
                }
            })?;
        if self_fitted > 0.0 {
            return Err(Error::new(
                Code::NoSolution,
                format!(
                    "hc2 and hc3 divide by one minus each row's leverage, and {self_fitted} rows \
                     have a leverage of one, as the only row of a level does. Merge the rare \
                     levels, or use covariance=hc1, which takes such rows as free of error."
                ),
            ));
        }
        Ok(problem.joined(squares))
    }

    fn cluster_meat(&self, of_row: &[u32], count: usize) -> Result<Mat<f64>> {
        let (size, width) = (self.problem.size(), self.problem.basis.width());
        let sums = self.problem.design().reduce(
            count * size,
            || vec![0.0; count * size],
            |sums, block| {
                let (slopes, clusters) = (self.terms(block).0, block.of(of_row));
                for (score, slopes) in slopes.chunks_exact(block.height()).enumerate() {
                    for (row, (&cluster, &slope)) in clusters.iter().zip(slopes).enumerate() {
                        block.add_row(
                            row,
                            slope,
                            &mut sums[cluster as usize * size + score * width..],
                        );
                    }
                }
            },
        )?;
        matrix::outer_square(
            MatRef::from_column_major_slice(&sums, size, count),
            self.problem.plain.job,
        )
    }
}
