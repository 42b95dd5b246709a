//! Firth's objective: the log-likelihood plus ½ log det I, whose maximum is always finite.

use super::Problem;
use super::likelihood::{Aim, Likelihood};
use super::newton::{Local, Objective};
use crate::error::Result;
use crate::numeric::{kernels, matrix};

/// The error of log det I and of the leverages, as a multiple of ε times the condition number.
/// It matters when millions of separated rows leave all the information in a thin slab.
const NOISE_FACTOR: f64 = 4.0;

pub(super) struct Firth<'a> {
    problem: Problem<'a>,
    likelihood: Likelihood<'a>,
}

impl<'a> Firth<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self { problem, likelihood: Likelihood::new(problem, Aim::Exact) }
    }
}

impl Objective for Firth<'_> {
    /// The curvature stays that of the likelihood: the penalty's own costs a pass for each
    /// coefficient.
    fn at(&mut self, point: &[f64]) -> Result<Local> {
        let (problem, mut local) = (&self.problem, self.likelihood.at(point)?);
        let job = problem.plain.job;
        let factor = local.curvature.factor(job)?;
        if !factor.is_complete() {
            return Ok(Local { loss: f64::INFINITY, ..local });
        }
        let inverse = matrix::outer_square(factor.inverse_root(job)?.as_ref(), job)?;
        let inflation =
            |column: usize| inverse[(column, column)] * local.curvature.matrix[(column, column)];
        let condition: f64 = (0..point.len()).map(inflation).sum();
        let inverse = problem.split(&inverse);
        let pull = problem.design().reduce(
            point.len(),
            || vec![0.0; point.len()],
            |pull, block| {
                let mut forms = vec![0.0; inverse.len() * block.height()];
                for (forms, square) in forms.chunks_exact_mut(block.height()).zip(&inverse) {
                    block.quadratic_forms(square, forms);
                }
                let mut slopes =
                    problem.family.jeffreys_slope(&problem.scores(block, point), &forms);
                problem.weigh(block, &mut slopes);
                problem.add_gradient(block, &slopes, pull);
            },
        )?;
        local.loss -= 0.5 * factor.log_determinant();
        local.noise = NOISE_FACTOR * f64::EPSILON * condition;
        local.scale += point.len() as f64;
        kernels::add(&mut local.downhill, &pull);
        Ok(local)
    }

    fn reach(&self, point: &[f64], step: &[f64]) -> f64 {
        self.likelihood.reach(point, step)
    }
}
