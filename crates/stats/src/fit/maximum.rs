//! Maximum likelihood, and Firth's fit.

use std::sync::Arc;

use super::firth::Firth;
use super::lbfgs::Lbfgs;
use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Exact, Newton, Solver};
use super::start::{self, SAMPLE_ROWS};
use super::working_set::KeepUncertain;
use super::{Fit, Problem, Stopping, separation};
use crate::error::{Code, Error, Result};
use crate::numeric::Cholesky;

/// A fit that has not converged by now may have no maximum, so that is looked into.
const TRUSTED_ITERATIONS: usize = 10;
/// So may one whose information has all but vanished in some direction.
const TRUSTED_INFORMATION: f64 = 1e-8;
/// Above this mean loss, too many rows are in doubt for it to be worth a pass to list them.
const NEARLY_CERTAIN: f64 = 0.03;

pub enum Maximum {
    Finite(Fit),
    /// The likelihood rises for ever along some of these plain columns.
    Separated(Vec<usize>),
}

/// `start` is a point near the maximum, if one is known, with the steps that it took.
pub fn likelihood_from(
    problem: Problem,
    start: Option<(Vec<f64>, usize)>,
    stopping: Stopping,
) -> Result<Maximum> {
    let solver: &mut dyn Solver =
        if problem.family.is_canonical() { &mut Exact } else { &mut Lbfgs::default() };
    let (start, early_steps) = start.map_or_else(|| start::near_maximum(problem, stopping), Ok)?;
    let mut newton =
        Newton::start(Likelihood::new(problem, Accuracy::Exact), start, problem.job())?;
    let max_iterations = stopping.max_iterations.min(TRUSTED_ITERATIONS);
    let mut minimum = newton.run(solver, Stopping { max_iterations, ..stopping })?;

    let gram = &problem.basis.moments.gram;
    let factor = newton.derivatives.hessian.factor(problem.job())?;
    let is_informed = |column: usize| {
        let place = column % problem.basis.width();
        factor.pivot(column) > TRUSTED_INFORMATION * gram[(place, place)]
    };
    if minimum.is_none() || !factor.is_complete() || !(0..problem.size()).all(is_informed) {
        if let Some(columns) = separation::find(&problem)? {
            return Ok(Maximum::Separated(columns));
        }
        minimum = newton.run(solver, stopping)?;
    }
    newton.iterations += early_steps;
    finish(&problem, &newton, minimum.ok_or_else(|| stopping.failure())?).map(Maximum::Finite)
}

pub fn firth(problem: Problem, stopping: Stopping) -> Result<Fit> {
    firth_dispersed(problem, 1.0, stopping)
}

/// For a log-likelihood that is minus the loss over `dispersion`.
pub fn firth_dispersed(problem: Problem, dispersion: f64, stopping: Stopping) -> Result<Fit> {
    let (newton, minimum) = search_firth(
        problem,
        dispersion,
        start::from_sample(problem)?,
        &mut Lbfgs::default(),
        stopping,
    )?;
    finish(&problem, &newton, minimum.ok_or_else(|| stopping.failure())?)
}

/// Separated classes take dozens of steps. On many rows, most are taken on the uncertain rows alone.
fn search_firth<'a>(
    problem: Problem<'a>,
    dispersion: f64,
    start: Vec<f64>,
    solver: &mut Lbfgs,
    stopping: Stopping,
) -> Result<(Newton<'a>, Option<Vec<f64>>)> {
    let (rows, weight) = (problem.totals.rows(), problem.basis.moments.total_weight);
    let mut newton =
        Newton::start(Firth::new(problem).dispersed(dispersion), start, problem.job())?;
    let has_classes = problem.family.classes() > 0;
    while has_classes && rows >= SAMPLE_ROWS && newton.iterations < stopping.max_iterations {
        if newton.derivatives.scale < NEARLY_CERTAIN * weight {
            let uncertain = problem.some_rows(&KeepUncertain(problem.candidate(&newton.point)))?;
            if uncertain.are_few() {
                let max_iterations = stopping.max_iterations - newton.iterations;
                let (narrow, minimum) = search_firth(
                    uncertain.problem(),
                    dispersion,
                    newton.point.clone(),
                    solver,
                    Stopping { max_iterations, ..stopping },
                )?;
                if let Some(minimum) = minimum {
                    newton.jump(minimum, narrow.iterations)?;
                }
                break;
            }
        }
        let max_iterations = stopping.max_iterations.min(newton.iterations + 2);
        let minimum = newton.run(solver, Stopping { max_iterations, ..stopping })?;
        if minimum.is_some() || newton.iterations < max_iterations {
            return Ok((newton, minimum));
        }
    }
    let minimum = newton.run(solver, stopping)?;
    Ok((newton, minimum))
}

fn finish(problem: &Problem, newton: &Newton, minimum: Vec<f64>) -> Result<Fit> {
    // However short the last step, it can change a far row's part in the information.
    let information = match problem.may_have_far_rows() {
        true => Arc::new(Cholesky::new(&problem.hessian_at(&minimum)?, problem.job())?),
        false => newton.derivatives.hessian.factor(problem.job())?.clone(),
    };
    if !information.is_complete() {
        let detail = "The rows whose outcome is in any doubt do not determine every coefficient. Use \
                      fewer terms, or add a penalty.";
        return Err(Error::new(Code::NoSolution, detail));
    }
    Ok(problem.fit(minimum, Some(information), newton.iterations))
}
