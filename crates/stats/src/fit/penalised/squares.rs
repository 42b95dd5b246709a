//! Half the squared error, as a function of the move from the null model. A large mean then
//! cancels only once.

use std::sync::Arc;

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::design::{Layout, Observations, Purpose};
use crate::error::Result;
use crate::fit::Problem;
use crate::fit::newton::{Derivatives, Hessian, Objective};
use crate::job::Job;
use crate::metrics::regression::SumSpread;
use crate::numeric::{kernels, matrix};
use crate::pass::Pass;

pub(super) struct Squares<'a> {
    problem: Problem<'a>,
    mean: f64,
    scale: f64,
}

impl<'a> Squares<'a> {
    pub fn new(problem: Problem<'a>) -> Result<Self> {
        let mean = problem.null_start()[0];
        let scale = problem.data.summarise(&SumSpread { less_offset: true })?.squares_about(mean);
        // A constant target leaves only the rounding of its mean.
        let scale = scale.max(f64::EPSILON * problem.totals.weight * mean * mean);
        Ok(Self { problem, mean, scale })
    }

    /// The loss less the null model's, and minus its gradient, without reading a row.
    fn by_gram(&self, moved: &[f64]) -> (f64, Vec<f64>) {
        let moments = &self.problem.basis.moments;
        let mut at_null = moments.with_response.clone();
        kernels::add_scaled(&mut at_null, -self.mean, &moments.sums);
        let mut here = at_null.clone();
        kernels::add_scaled(&mut here, -1.0, &matrix::times(&moments.gram, moved));
        (-0.5 * (kernels::dot(moved, &at_null) + kernels::dot(moved, &here)), here)
    }
}

impl Objective for Squares<'_> {
    fn at(&mut self, moved: &[f64]) -> Result<Derivatives> {
        let Problem { data, basis, .. } = self.problem;
        let (loss, negative_gradient) = if basis.purpose == Purpose::Penalise {
            self.by_gram(moved)
        } else {
            let (layout, mean) = (basis.layout.clone(), self.mean);
            data.summarise(&SumSquaredErrors { layout, mean, moved: moved.to_vec() })?
        };
        let hessian = Hessian::new(Mat::new());
        Ok(Derivatives { loss, negative_gradient, hessian, scale: self.scale, noise: 0.0 })
    }
}

/// Half the squared error, and minus its gradient.
#[derive(Serialize, Deserialize)]
pub struct SumSquaredErrors {
    layout: Arc<Layout>,
    mean: f64,
    moved: Vec<f64>,
}

impl Pass for SumSquaredErrors {
    type Input = Observations;
    type Output = (f64, Vec<f64>);

    fn run(&self, data: &Observations, job: &Job) -> Result<Self::Output> {
        data.design(&self.layout, job).loss_and_products(&self.moved, |block, mut errors| {
            let remainder = data.observed.remainder(block.rows.clone());
            kernels::update(&mut errors, &remainder, |score, y| y - self.mean - score);
            let mut weighted = errors.clone();
            data.observed.weigh(block, &mut weighted);
            (0.5 * kernels::dot(&errors, &weighted), weighted)
        })
    }
}
