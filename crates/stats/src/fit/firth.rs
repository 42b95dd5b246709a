//! Firth's objective: the log-likelihood plus ½ log det I, whose maximum is always finite.

use serde::{Deserialize, Serialize};

use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Derivatives, Objective};
use super::{Candidate, Problem};
use crate::design::{Gram, Observations};
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::numeric::{kernels, matrix};
use crate::pass::Pass;

/// The error of log det I and of the leverages, as a multiple of ε times the condition number.
/// It matters when millions of separated rows leave all the information in a thin slab.
const NOISE_FACTOR: f64 = 4.0;

pub(super) struct Firth<'a, L = Likelihood<'a>> {
    problem: Problem<'a>,
    likelihood: L,
    dispersion: f64,
}

impl<'a> Firth<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self::around(problem, Likelihood::new(problem, Accuracy::Exact))
    }
}

impl<'a, L> Firth<'a, L> {
    /// The penalty's gradient is that of the problem's rows, whatever else `likelihood` counts.
    pub fn around(problem: Problem<'a>, likelihood: L) -> Self {
        Self { problem, likelihood, dispersion: 1.0 }
    }

    pub fn dispersed(self, dispersion: f64) -> Self {
        Self { dispersion, ..self }
    }
}

impl<L: Objective> Objective for Firth<'_, L> {
    /// The curvature stays that of the likelihood: the penalty's own costs a pass for each
    /// coefficient.
    fn at(&mut self, point: &[f64]) -> Result<Derivatives> {
        let (problem, mut derivatives) = (&self.problem, self.likelihood.at(point)?);
        let job = problem.job();
        let factor = derivatives.hessian.factor(job)?;
        if !factor.is_complete() {
            return Ok(Derivatives { loss: f64::INFINITY, ..derivatives });
        }
        let inverse = matrix::outer_square(factor.inverse_root(job)?.as_ref(), job)?;
        let vif = |column: usize| {
            inverse[(column, column)] * derivatives.hessian.matrix[(column, column)]
        };
        let condition: f64 = (0..point.len()).map(vif).sum();
        let pull = problem.data.summarise(&SumJeffreysGradient {
            family: problem.family,
            candidate: problem.candidate(point),
            inverse: problem.split(&inverse),
        })?;
        derivatives.loss -= 0.5 * self.dispersion * factor.log_determinant();
        derivatives.noise += NOISE_FACTOR * f64::EPSILON * condition * self.dispersion.sqrt();
        derivatives.scale += self.dispersion * point.len() as f64;
        kernels::add_scaled(&mut derivatives.negative_gradient, self.dispersion, &pull);
        Ok(derivatives)
    }

    fn first_trial(&self, point: &[f64], step: &[f64]) -> f64 {
        self.likelihood.first_trial(point, step)
    }
}

/// The gradient of ½ log det I.
#[derive(Serialize, Deserialize)]
pub struct SumJeffreysGradient {
    family: Family,
    candidate: Candidate,
    /// I⁻¹, with a part for each pair of scores.
    inverse: Vec<Gram>,
}

impl Pass for SumJeffreysGradient {
    type Input = Observations;
    type Output = Vec<f64>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<f64>> {
        let size = self.candidate.coefficients.len();
        data.design(&self.candidate.layout, job).reduce(
            size,
            || vec![0.0; size],
            |sum, block| {
                let mut forms = vec![0.0; self.inverse.len() * block.height()];
                for (forms, part) in forms.chunks_exact_mut(block.height()).zip(&self.inverse) {
                    block.quadratic_forms(part, forms);
                }
                let scores = self.candidate.scores(block, &data.observed);
                let mut slopes = self.family.jeffreys_slope(&scores, &forms);
                data.observed.weigh(block, &mut slopes);
                block.add_transposed(&slopes, sum);
            },
        )
    }
}
