//! Least squares: Newton's method where the curvature is constant.
//!
//! One step would be exact but for rounding. So the steps are repeated with the residuals and the
//! gradient in doubled precision, on the user's own columns, until they change no digit.

use super::{Fit, Problem};
use crate::design::Merge;
use crate::error::Result;
use crate::numeric::{Double, kernels, precise};

/// A correction that moves the fit by this share of the residuals leaves them as they are, and
/// leaves an error in the coefficients that is smaller again by the basis's condition.
const NEGLIGIBLE: f64 = 1e-11;
/// Residuals, or a term's part in the fit, below this share of the response are the rounding of
/// doubled precision: they are exactly zero.
const EXACT: f64 = 1e-25;
/// Each gains eight digits at the least.
const MOST_CORRECTIONS: usize = 6;

/// The fit and its residuals.
pub fn fit(problem: &Problem) -> Result<(Fit, Vec<f64>)> {
    let (basis, factor) = (problem.basis, problem.basis.factor(problem.plain.job)?);
    let first = factor.solve(&basis.moments.with_response);
    let exact = EXACT * kernels::dot(&first, &basis.moments.with_response).sqrt();
    let mut plain = basis.to_plain(&first);
    let mut corrections = 0;
    let residuals = loop {
        let mut pass = Pass::over(problem, &plain)?;
        let downhill = basis.gradient_to_basis(&pass.downhill);
        let correction = factor.solve(&downhill);
        plain.merge(basis.to_plain(&correction));
        corrections += 1;
        if pass.squares.sqrt() <= exact {
            pass.residuals.fill(0.0);
            break pass.residuals;
        }
        if kernels::dot(&correction, &downhill) <= NEGLIGIBLE.powi(2) * pass.squares
            || corrections == MOST_CORRECTIONS
        {
            break pass.residuals;
        }
    };
    for (column, coefficient) in plain.iter_mut().enumerate() {
        let length =
            basis.spreads[column].hypot(basis.means[column] * basis.moments.total_weight.sqrt());
        if coefficient.high.abs() * length <= exact {
            *coefficient = Double::default();
        }
    }
    Ok((problem.fit_plain(plain, Some(factor), 1), residuals))
}

/// The response less the fit, for any method's coefficients.
pub fn residuals(problem: &Problem, plain: &[Double]) -> Result<Vec<f64>> {
    Ok(Pass::over(problem, plain)?.residuals)
}

struct Pass {
    residuals: Vec<f64>,
    /// Their weighted sum of squares.
    squares: f64,
    /// Xᵀ W r.
    downhill: Vec<Double>,
}

impl Pass {
    fn over(problem: &Problem, plain: &[Double]) -> Result<Self> {
        let negated: Vec<Double> = plain.iter().map(|&coefficient| -coefficient).collect();
        let start = || Self {
            residuals: Vec::new(),
            squares: 0.0,
            downhill: vec![Double::default(); plain.len()],
        };
        problem.plain.precisely().reduce(2 * plain.len(), start, |pass, block| {
            let (mut high, mut low) =
                (block.of(problem.response).to_vec(), vec![0.0; block.height()]);
            block.add_times_precisely(&negated, &mut high, &mut low);
            pass.residuals.extend_from_slice(&high);
            if let Some(weights) = problem.weights {
                precise::multiply(&mut high, &mut low, block.of(weights), None);
            }
            pass.squares +=
                kernels::dot(&high, &pass.residuals[pass.residuals.len() - high.len()..]);
            block.add_transposed_precisely(&high, &low, &mut pass.downhill);
        })
    }
}

impl Merge for Pass {
    fn merge(&mut self, other: Self) {
        self.residuals.extend(other.residuals);
        self.squares += other.squares;
        self.downhill.merge(other.downhill);
    }
}
