//! Least squares: Newton's method where the curvature is constant.
//!
//! One step would be exact but for rounding. So the steps are repeated with the residuals and the
//! gradient in double-double precision, on the user's own columns, until they change no digit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Fit, Problem, Undivided};
use crate::design::{Block, Layout, Observations, Observed};
use crate::error::Result;
use crate::job::Job;
use crate::metrics::Outcomes;
use crate::metrics::regression::ResidualSums;
use crate::numeric::{DoubleDouble, kernels, precise};
use crate::pass::{Merge, Pass};

/// A correction that moves the fit by this share of the residuals leaves them as they are, and
/// leaves an error in the coefficients that is smaller again by the basis's condition.
const NEGLIGIBLE: f64 = 1e-11;
/// Residuals, or a term's part in the fit, below this share of the response are the rounding of
/// double-double precision: they are exactly zero.
const EXACT: f64 = 1e-25;
/// Each gains eight digits at the least.
const MOST_CORRECTIONS: usize = 6;

/// The fit, and the sums of its residuals.
pub fn fit(problem: &Problem) -> Result<(Fit, ResidualSums)> {
    let (basis, factor) = (problem.basis, problem.basis.factor(problem.job())?);
    let first = factor.solve(&basis.moments.with_response);
    let exact = EXACT * kernels::dot(&first, &basis.moments.with_response).sqrt();
    let mut plain = basis.to_plain(&first);
    let mut corrections = 0;
    let residuals = loop {
        let (residuals, products) = problem.data.summarise(&SumResiduals::new(problem, &plain))?;
        let negative_gradient = basis.gradient_to_basis(&products);
        let correction = factor.solve(&negative_gradient);
        plain.merge(basis.to_plain(&correction));
        corrections += 1;
        if residuals.squared.sqrt() <= exact {
            break ResidualSums::default();
        }
        if kernels::dot(&correction, &negative_gradient) <= NEGLIGIBLE.powi(2) * residuals.squared
            || corrections == MOST_CORRECTIONS
        {
            break residuals;
        }
    };
    for (column, coefficient) in plain.iter_mut().enumerate() {
        let length =
            basis.spreads[column].hypot(basis.means[column] * basis.moments.total_weight.sqrt());
        if coefficient.high.abs() * length <= exact {
            *coefficient = DoubleDouble::default();
        }
    }
    Ok((problem.fit_plain(plain, Some(factor), 1), residuals))
}

/// For any method's coefficients.
pub fn residuals(problem: &Problem, plain: &[DoubleDouble]) -> Result<ResidualSums> {
    Ok(problem.data.summarise(&SumResiduals::new(problem, plain))?.0)
}

/// Each row's own, to the last digit.
pub fn row_residuals(
    Undivided { problem, data }: Undivided,
    plain: &[DoubleDouble],
) -> Result<Vec<f64>> {
    let pass = SumResiduals::new(&problem, plain);
    let design = data.design(&pass.layout, problem.job()).precisely();
    let mut columns = design.map_rows(1, |block, residuals| {
        residuals.copy_from_slice(&pass.residuals(block, &data.observed)[0]);
    })?;
    Ok(columns.remove(0))
}

/// The residuals' sums and Xᵀ W r, on the plain columns and in double-double precision.
#[derive(Serialize, Deserialize)]
pub struct SumResiduals {
    pub layout: Arc<Layout>,
    negated: Vec<DoubleDouble>,
}

impl SumResiduals {
    pub fn new(problem: &Problem, plain: &[DoubleDouble]) -> Self {
        let negated = plain.iter().map(|&coefficient| -coefficient).collect();
        Self { layout: problem.basis.plain.clone(), negated }
    }

    /// The high and low parts of the residuals of a precise block.
    pub fn residuals(&self, block: &Block, observed: &Observed) -> [Vec<f64>; 2] {
        let mut high = observed.remainder(block.rows.clone()).into_owned();
        let mut low = vec![0.0; block.height()];
        block.add_times_precisely(&self.negated, &mut high, &mut low);
        [high, low]
    }
}

impl Pass for SumResiduals {
    type Input = Observations;
    type Output = (ResidualSums, Vec<DoubleDouble>);

    fn run(&self, data: &Observations, job: &Job) -> Result<Self::Output> {
        let width = self.negated.len();
        let start = || (ResidualSums::default(), vec![DoubleDouble::default(); width]);
        let design = data.design(&self.layout, job).precisely();
        design.reduce(2 * width, start, |(sums, products), block| {
            let [mut high, mut low] = self.residuals(block, &data.observed);
            let outcomes = Outcomes::from(&*data.observed).batch(block.rows.clone());
            let frequency = data.observed.frequency.as_deref().map(|all| block.of(all));
            sums.merge(ResidualSums::in_sequence(&high, outcomes, frequency));
            if let Some(weights) = outcomes.weights {
                precise::multiply(&mut high, &mut low, weights, None);
            }
            block.add_transposed_precisely(&high, &low, products);
        })
    }
}
