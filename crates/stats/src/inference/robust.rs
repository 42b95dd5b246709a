//! Sandwich covariances: bread × meat × bread, where the meat sums the squares of the rows'
//! gradients.

use faer::{Mat, Side};
use serde::{Deserialize, Serialize};

use super::{FULL_LEVERAGE, clusters, newey_west};
use crate::design::{Block, Gram, Observations};
use crate::error::{Code, Error, Result};
use crate::family::Family;
use crate::fit::least_squares::SumResiduals;
use crate::fit::{Candidate, Fit, Problem};
use crate::job::Job;
use crate::numeric::{Cholesky, kernels, matrix};
use crate::pass::Pass;

/// Residuals below this share of the response would lose three digits in plain doubles.
const SMALL_RESIDUALS: f64 = 1e-3;
/// A negative eigenvalue below this share of the largest variance is rounding.
const ROUNDING: f64 = 1e-10;

/// R's `vcovHC`, `vcovCL` and `NeweyWest`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sandwich {
    Hc0,
    Hc1,
    Hc2,
    Hc3,
    /// `adjusted` by HC1's (n − 1) / (n − k).
    Clustered {
        adjusted: bool,
    },
    /// Without `lags`, the number of rows decides.
    NeweyWest {
        lags: Option<u32>,
    },
}

/// The covariance in the basis is `scale² root rootᵀ`.
pub struct Robust {
    pub root: Mat<f64>,
    pub scale: f64,
    /// Where the clusters set them.
    pub df: Option<f64>,
    /// The root of what was added to make a two-way clustered covariance positive semidefinite.
    pub repair: Option<Mat<f64>>,
}

impl Sandwich {
    /// `bread` is the root of the inverse information. The classical covariance has `usual_scale`
    /// times that root, which for a linear fit is the size of its residuals.
    pub fn estimate(
        self,
        problem: &Problem,
        fit: &Fit,
        bread: &Mat<f64>,
        usual_scale: f64,
    ) -> Result<Robust> {
        let (totals, job) = (problem.totals, problem.job());
        let response_size = totals.remainder.magnitude() * totals.mean_weight().sqrt();
        let is_close =
            problem.family == Family::GAUSSIAN && usual_scale < SMALL_RESIDUALS * response_size;
        let gradients = Gradients {
            candidate: problem.candidate(&fit.coefficients),
            precise: is_close.then(|| SumResiduals::new(problem, &fit.plain)),
        };
        let (rows, residual_df) = (totals.observations, totals.residual_df(problem.size()));
        let of_rows = |gradients, power| row_meat(problem, gradients, fit, bread, power);
        let (meat, factor, df) = match self {
            Self::Hc0 => (of_rows(gradients, 0)?, 1.0, None),
            Self::Hc1 => (of_rows(gradients, 0)?, rows / residual_df, None),
            Self::Hc2 => (of_rows(gradients, 1)?, 1.0, None),
            Self::Hc3 => (of_rows(gradients, 2)?, 1.0, None),
            Self::Clustered { adjusted } => {
                let (meat, fewest) = clusters::meat(problem, gradients)?;
                let adjustment =
                    if adjusted { (rows - 1.0) / (residual_df + totals.nested) } else { 1.0 };
                (meat, adjustment, Some(fewest - 1.0))
            }
            Self::NeweyWest { lags } => {
                (newey_west::meat(problem, &gradients, lags)?, rows / residual_df, None)
            }
        };
        let half = matrix::product(meat.as_ref(), bread.as_ref(), job)?;
        let mut whitened = matrix::product(bread.transpose(), half.as_ref(), job)?;
        // An exact fit has no meat but rounding.
        let negligible = if usual_scale > 0.0 {
            (super::VANISHING * usual_scale).powi(2)
        } else {
            f64::INFINITY
        };
        // Only two-way clusters subtract from the meat.
        let deficit = match self {
            Self::Clustered { .. } => negative_part(&whitened, negligible, job)?,
            _ => None,
        };
        deficit.iter().for_each(|deficit| whitened += deficit);
        let root_of = |whitened: &Mat<f64>| {
            let inner = Cholesky::upper_root(whitened, negligible, job)?;
            matrix::product(bread.as_ref(), inner.as_ref(), job)
        };
        let repair = deficit.as_ref().map(root_of).transpose()?;
        Ok(Robust { root: root_of(&whitened)?, scale: factor.sqrt(), df, repair })
    }
}

/// What sets a symmetric matrix's negative eigenvalues to zero. `None` if they are `negligible`.
///
/// It is taken of the whitened meat, so that the repair does not depend on the columns' units.
fn negative_part(square: &Mat<f64>, negligible: f64, job: &Job) -> Result<Option<Mat<f64>>> {
    let slack = negligible.max(ROUNDING * square.norm_max());
    let mut shifted = square.clone();
    (0..square.ncols()).for_each(|place| shifted[(place, place)] += slack);
    if slack.is_infinite() || Cholesky::new(&shifted, job)?.is_complete() {
        return Ok(None);
    }
    let eigen = square.self_adjoint_eigen(Side::Lower).map_err(|_| Error::internal())?;
    let root = matrix::build(square.nrows(), square.ncols(), job, |row, column| {
        eigen.U()[(row, column)] * (-eigen.S()[column]).max(0.0).sqrt()
    })?;
    matrix::outer_square(root.as_ref(), job).map(Some)
}

fn row_meat(
    problem: &Problem,
    gradients: Gradients,
    fit: &Fit,
    bread: &Mat<f64>,
    leverage_power: i32,
) -> Result<Mat<f64>> {
    let job = problem.job();
    // The fit's information is from before its last step. However short that was, it would show in
    // one minus a leverage that is nearly one.
    let inverse = (leverage_power > 0).then(|| {
        if problem.family == Family::GAUSSIAN {
            return matrix::outer_square(bread.as_ref(), job);
        }
        let information = Cholesky::new(&problem.hessian_at(&fit.coefficients)?, job)?;
        matrix::outer_square(information.inverse_root(job)?.as_ref(), job)
    });
    let inverse = inverse.transpose()?.map(|inverse| problem.split(&inverse).remove(0));
    let (grams, self_fitted) =
        problem.data.summarise(&SumRowMeat { gradients, inverse, leverage_power })?;
    if self_fitted > 0 {
        return Err(Error::new(
            Code::NoSolution,
            format!(
                "hc2 and hc3 divide by one minus each row's leverage, and {self_fitted} rows \
                 have a leverage of one, as the only row of a level does. Merge the rare \
                 levels, or use covariance=hc1, which takes such rows as free of error."
            ),
        ));
    }
    Ok(problem.joined(grams))
}

/// A row's gradient is its generalised residual times the row.
#[derive(Serialize, Deserialize)]
pub(super) struct Gradients {
    pub candidate: Candidate,
    /// For a linear fit that is too close for the candidate to give its residuals.
    precise: Option<SumResiduals>,
}

impl Gradients {
    /// Each row's weighted residual and Hessian.
    pub fn terms(&self, block: &Block, data: &Observations, job: &Job) -> (Vec<f64>, Vec<f64>) {
        let mut terms = self.candidate.row_terms(block, &data.observed);
        if let Some(precise) = &self.precise {
            let plain = data.design(&precise.layout, job).precisely().block(block.rows.clone());
            [terms.residual, _] = precise.residuals(&plain, &data.observed);
            data.observed.weigh(block, &mut terms.residual);
        }
        (terms.residual, terms.hessian)
    }
}

/// Σ u uᵀ / (1 − h)^`leverage_power`, and the number of rows whose leverage h is one.
#[derive(Serialize, Deserialize)]
pub struct SumRowMeat {
    gradients: Gradients,
    /// Of the information, if leverages are needed.
    inverse: Option<Gram>,
    leverage_power: i32,
}

impl Pass for SumRowMeat {
    type Input = Observations;
    type Output = (Vec<Gram>, usize);

    fn run(&self, data: &Observations, job: &Job) -> Result<Self::Output> {
        let Candidate { layout, loss, coefficients } = &self.gradients.candidate;
        let start = || (loss.pairs().map(|_| Gram::zeros(layout)).collect::<Vec<_>>(), 0);
        let size = coefficients.len().pow(2);
        data.design(layout, job).reduce(size, start, |(grams, self_fitted), block| {
            let (height, (residual, hessian)) =
                (block.height(), self.gradients.terms(block, data, job));
            // Each row stands for this many, whose weights add up to its own.
            let frequency = data.observed.frequency.as_deref();
            let mut divisors =
                frequency.map_or_else(|| vec![1.0; height], |all| block.of(all).to_vec());
            let mut weights = vec![0.0; height];
            if let Some(inverse) = &self.inverse {
                block.quadratic_forms(inverse, &mut weights);
                for ((divisor, form), hessian) in divisors.iter_mut().zip(&weights).zip(hessian) {
                    let rest = 1.0 - form * hessian / *divisor;
                    *self_fitted += usize::from(rest < FULL_LEVERAGE);
                    *divisor *= if self.leverage_power == 1 { rest } else { rest * rest };
                }
            }
            for ((first, second), gram) in loss.pairs().zip(grams) {
                let [first, second] = [first, second].map(|score| &residual[score * height..]);
                kernels::product(&mut weights, first, second);
                kernels::update(&mut weights, &divisors, |weight, divisor| weight / divisor);
                block.add_gram(Some(&weights), gram);
            }
        })
    }
}
