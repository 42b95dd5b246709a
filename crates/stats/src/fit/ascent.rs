//! Gradient ascent as the textbook gives it: from zero, on the unscaled columns, with a fixed step.

use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Objective, Step};
use super::{Fit, Problem, Stopping};
use crate::error::{Error, Result};
use crate::job::Progress;
use crate::numeric::{DoubleDouble, kernels};

/// p(1 − p) is never more than this, so the curvature is never more than this share of XᵀWX.
const GREATEST_CURVATURE: f64 = 0.25;
/// Each check of the distance to the maximum costs a pass of its own.
const CHECK_EVERY: usize = 20;

pub fn fit(problem: Problem, learning_rate: Option<f64>, stopping: Stopping) -> Result<Fit> {
    let basis = problem.basis;
    let rate = learning_rate.unwrap_or_else(|| safe_rate(&problem));
    let mut plain = vec![DoubleDouble::default(); basis.centres.len()];
    let mut iterations = 0;
    loop {
        let point = basis.to_basis(&plain);
        let is_last = iterations == stopping.max_iterations;
        let negative_gradient = if is_last || iterations % CHECK_EVERY == 0 {
            let derivatives = Likelihood::new(problem, Accuracy::Exact).at(&point)?;
            if !derivatives.loss.is_finite() {
                return Err(Error::invalid_option(
                    "Gradient ascent overflowed. Lower learning_rate, or leave it out for a safe \
                     one.",
                ));
            }
            let factor = derivatives.hessian.factor(problem.job())?;
            let step = Step::exact(&derivatives, problem.job())?;
            let converged = factor.is_complete()
                && step.decrement <= stopping.tolerance.powi(2) * derivatives.scale
                && (!problem.may_have_far_rows() || problem.is_settled(&point, &step.direction)?);
            if converged || is_last {
                return Ok(Fit {
                    converged,
                    ..problem.fit_plain(plain, converged.then(|| factor.clone()), iterations)
                });
            }
            let total = Some(stopping.max_iterations as u64);
            problem.job().report(Progress { stage: "fit", done: iterations as u64, total });
            derivatives.negative_gradient
        } else {
            problem.gradient_at(&point)?.1
        };
        for (coefficient, slope) in
            plain.iter_mut().zip(basis.gradient_to_plain(&negative_gradient))
        {
            *coefficient = (coefficient.high + rate * slope).into();
        }
        iterations += 1;
    }
}

/// One over a bound on the curvature, at which every step raises the likelihood.
fn safe_rate(problem: &Problem) -> f64 {
    let (basis, weight) = (problem.basis, problem.basis.moments.total_weight);
    let mut trace = kernels::dot(&basis.spreads, &basis.spreads);
    if basis.intercept {
        trace += weight * kernels::dot(&basis.means, &basis.means);
    }
    (GREATEST_CURVATURE * trace).recip()
}
