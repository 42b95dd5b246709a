//! Where Newton's method starts, so that few of its costly passes remain.

use faer::Mat;

use super::coordinate::ElasticNet;
use super::likelihood::{Aim, Likelihood, sums};
use super::newton::{Curvature, Local, Newton, Objective};
use super::secant::Secant;
use super::{Problem, Stopping};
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
    if problem.design().row_entries() < WIDE_FROM {
        return Ok((from_sample(problem)?, 0));
    }
    let max_iterations = MOST_GRADIENT_STEPS.min(stopping.max_iterations);
    let mut newton = Newton::start(Slopes::new(problem), problem.null_start(), problem.plain.job)?;
    let minimum = newton.run(&mut Secant::unaided(), Stopping { max_iterations, ..stopping })?;
    Ok((minimum.unwrap_or(newton.point), newton.iterations))
}

/// On many rows, the fit to a sample: most of the steps then cost a fraction of a pass.
/// A light ridge keeps it finite where the sample is separated or lacks a level.
pub(super) fn from_sample(problem: Problem) -> Result<Vec<f64>> {
    let stride =
        problem.plain.height() / SAMPLE_ROWS.max(SAMPLE_ROWS_PER_COEFFICIENT * problem.size());
    if stride < STRIDES.0 {
        return Ok(problem.null_start());
    }
    let sample = Problem { plain: problem.plain.thinned(stride.min(STRIDES.1)), ..problem };
    let strength = problem.mean_weight() / STRIDES.1 as f64;
    let mut ridge = ElasticNet::ridge(vec![strength; problem.size()]);
    let mut newton = Newton::start(
        Likelihood::new(sample, Aim::Rough),
        problem.null_start(),
        problem.plain.job,
    )?;
    Ok(newton.run(&mut ridge, SAMPLE_STOPPING)?.unwrap_or(newton.point))
}

/// The likelihood's gradient alone. The null model's curvature, a multiple of the Gram matrix that
/// the basis already has, stands in for all others.
struct Slopes<'a> {
    problem: Problem<'a>,
    curvature: std::sync::Arc<Curvature>,
}

impl<'a> Slopes<'a> {
    fn new(problem: Problem<'a>) -> Self {
        let (width, gram) = (problem.basis.width(), &problem.basis.moments.gram);
        let of_scores = problem.null_curvature();
        let entry = |row: usize, column: usize| {
            of_scores(row / width, column / width) * gram[(row % width, column % width)]
        };
        Self {
            problem,
            curvature: Curvature::new(Mat::from_fn(problem.size(), problem.size(), entry)),
        }
    }
}

impl Objective for Slopes<'_> {
    fn at(&mut self, point: &[f64]) -> Result<Local> {
        let (loss, downhill, _) = sums(&self.problem, point, false)?;
        Ok(Local { loss, downhill, curvature: self.curvature.clone(), scale: loss, noise: 0.0 })
    }

    fn reach(&self, point: &[f64], step: &[f64]) -> f64 {
        Likelihood::new(self.problem, Aim::Exact).reach(point, step)
    }
}
