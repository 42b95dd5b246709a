//! Where Newton's method starts, so that few of its costly passes remain.

use faer::Mat;

use super::coordinate::ElasticNet;
use super::lbfgs::Lbfgs;
use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Derivatives, Hessian, Newton, Objective};
use super::{Problem, Stopping, working_response};
use crate::error::Result;

/// A sample that is fitted first has this many rows, and this many for each coefficient.
pub(super) const SAMPLE_ROWS: usize = 16_000;
const SAMPLE_ROWS_PER_COEFFICIENT: usize = 100;
/// A sample of more than a quarter saves nothing, and one of less than a sixteenth costs a pass.
const STRIDES: (usize, usize) = (4, 16);
const SAMPLE_STOPPING: Stopping = Stopping { max_iterations: 15, tolerance: 1e-2 };
/// From this many values in a row, a pass for the curvature costs four or more for the gradient.
const WIDE_FROM: usize = 100;
/// Ordinary data need 8 to 20 such passes. Whatever needs more is left to Newton's method.
const MOST_GRADIENT_STEPS: usize = 25;

/// For maximum likelihood: a point, and the number of full passes that it took.
pub(super) fn near_maximum(problem: Problem, stopping: Stopping) -> Result<(Vec<f64>, usize)> {
    // The Hessians of counts and amounts vary too much from row to row for the null model's to serve.
    if problem.basis.layout.row_entries() < WIDE_FROM || problem.family.classes() == 0 {
        return Ok((from_sample(problem)?, 0));
    }
    let max_iterations = MOST_GRADIENT_STEPS.min(stopping.max_iterations);
    let mut newton =
        Newton::start(GradientOnly::new(problem), problem.null_start(), problem.job())?;
    let minimum =
        newton.run(&mut Lbfgs::self_scaling(), Stopping { max_iterations, ..stopping })?;
    Ok((minimum.unwrap_or(newton.point), newton.iterations))
}

/// On many rows, the fit to a sample: most of the steps then cost a fraction of a pass.
/// A light ridge keeps it finite where the sample is separated or lacks a level.
pub(super) fn from_sample(problem: Problem) -> Result<Vec<f64>> {
    let stride =
        problem.totals.rows() / SAMPLE_ROWS.max(SAMPLE_ROWS_PER_COEFFICIENT * problem.size());
    if stride < STRIDES.0 {
        return working_response::start(problem, 1);
    }
    let stride = stride.min(STRIDES.1);
    let sample = Likelihood::new(problem, Accuracy::Rough).thinned(stride);
    let strength = problem.totals.mean_weight() / STRIDES.1 as f64;
    let mut strengths = vec![strength; problem.size()];
    if problem.family.classes() == 0 {
        // The loss has the response's unit, and so has the intercept.
        strengths.fill(strength * problem.null_hessian()(0, 0).min(1.0));
        strengths[0] *= f64::from(!problem.basis.intercept);
    }
    let mut ridge = ElasticNet::ridge(strengths);
    let mut newton =
        Newton::start(sample, working_response::start(problem, stride)?, problem.job())?;
    Ok(newton.run(&mut ridge, SAMPLE_STOPPING)?.unwrap_or(newton.point))
}

/// The likelihood's gradient alone. The null model's curvature, a multiple of the Gram matrix that
/// the basis already has, stands in for all others.
struct GradientOnly<'a> {
    likelihood: Likelihood<'a>,
    hessian: std::sync::Arc<Hessian>,
}

impl<'a> GradientOnly<'a> {
    fn new(problem: Problem<'a>) -> Self {
        let (width, gram) = (problem.basis.width(), &problem.basis.moments.gram);
        let of_scores = problem.null_hessian();
        let entry = |row: usize, column: usize| {
            of_scores(row / width, column / width) * gram[(row % width, column % width)]
        };
        Self {
            likelihood: Likelihood::new(problem, Accuracy::Exact),
            hessian: Hessian::new(Mat::from_fn(problem.size(), problem.size(), entry)),
        }
    }
}

impl Objective for GradientOnly<'_> {
    fn at(&mut self, point: &[f64]) -> Result<Derivatives> {
        let (loss, negative_gradient, _) = self.likelihood.sums(point, false)?;
        Ok(Derivatives {
            loss,
            negative_gradient,
            hessian: self.hessian.clone(),
            scale: loss,
            noise: 0.0,
        })
    }

    fn first_trial(&self, point: &[f64], step: &[f64]) -> f64 {
        self.likelihood.first_trial(point, step)
    }
}
