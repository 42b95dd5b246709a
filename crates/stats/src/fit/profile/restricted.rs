//! The least loss at which one linear combination of the coefficients has a given value.

use std::cell::RefCell;
use std::sync::Arc;

use faer::Mat;

use crate::error::Result;
use crate::fit::Stopping;
use crate::fit::lbfgs::Lbfgs;
use crate::fit::newton::{Derivatives, Hessian, Newton, Objective};
use crate::job::Job;
use crate::numeric::kernels;

/// Starts are near, so a search that needs more is lost.
const MOST_ITERATIONS: usize = 200;

/// The combination. The coefficient with the greatest weight, the pivot, is left to the others.
pub(super) struct Restriction {
    pub weights: Vec<f64>,
    pivot: usize,
}

/// A point on the profile.
#[derive(Clone)]
pub(super) struct Waypoint {
    pub value: f64,
    pub coefficients: Vec<f64>,
    pub loss: f64,
    /// The derivatives of the loss and of the coefficients in the value.
    pub slope: f64,
    pub tangent: Vec<f64>,
}

impl Waypoint {
    /// Where the coefficients should be at another value.
    pub fn towards(&self, value: f64) -> Vec<f64> {
        let mut coefficients = self.coefficients.clone();
        kernels::add_scaled(&mut coefficients, value - self.value, &self.tangent);
        coefficients
    }
}

/// An objective in the free coefficients.
struct Restricted<'a> {
    objective: &'a mut dyn Objective,
    restriction: &'a Restriction,
    value: f64,
    /// Minus the gradient, and the Hessian, in all the coefficients at the last point.
    last: &'a RefCell<(Vec<f64>, Arc<Hessian>)>,
}

impl Objective for Restricted<'_> {
    fn at(&mut self, free: &[f64]) -> Result<Derivatives> {
        let whole = self.objective.at(&self.restriction.completed(free, self.value))?;
        let (Restriction { weights, pivot }, matrix) = (self.restriction, &whole.hessian.matrix);
        let entry = |row: usize, column: usize| {
            let [row, column] = [row, column].map(|at| at + usize::from(at >= *pivot));
            let [left, right] = [row, column].map(|at| weights[at] / weights[*pivot]);
            matrix[(row, column)] - left * matrix[(*pivot, column)] - right * matrix[(row, *pivot)]
                + left * right * matrix[(*pivot, *pivot)]
        };
        let hessian = Hessian::new(Mat::from_fn(free.len(), free.len(), entry));
        let negative_gradient = self.restriction.reduced(&whole.negative_gradient);
        self.last.replace((whole.negative_gradient, whole.hessian));
        Ok(Derivatives { negative_gradient, hessian, ..whole })
    }

    fn first_trial(&self, free: &[f64], step: &[f64]) -> f64 {
        let complete = |free, value| self.restriction.completed(free, value);
        self.objective.first_trial(&complete(free, self.value), &complete(step, 0.0))
    }
}

impl Restriction {
    pub fn new(weights: Vec<f64>) -> Self {
        let largest = kernels::largest(&weights);
        Self { pivot: weights.iter().position(|at| at.abs() == largest).unwrap_or(0), weights }
    }

    fn completed(&self, free: &[f64], value: f64) -> Vec<f64> {
        let mut all = free.to_vec();
        all.insert(self.pivot, 0.0);
        all[self.pivot] = (value - kernels::dot(&self.weights, &all)) / self.weights[self.pivot];
        all
    }

    /// A gradient in the free coefficients, from one in all of them.
    fn reduced(&self, gradient: &[f64]) -> Vec<f64> {
        let mut free = gradient.to_vec();
        let share = gradient[self.pivot] / self.weights[self.pivot];
        kernels::add_scaled(&mut free, -share, &self.weights);
        free.remove(self.pivot);
        free
    }

    /// `allowed` gives, for a loss, the Newton decrement that is small enough there. `None` if the
    /// search fails.
    pub fn minimise(
        &self,
        objective: &mut dyn Objective,
        (value, mut start): (f64, Vec<f64>),
        allowed: impl Fn(f64) -> f64,
        job: &Job,
    ) -> Result<Option<Waypoint>> {
        let last = &RefCell::new((Vec::new(), Hessian::new(Mat::new())));
        start.remove(self.pivot);
        let restricted = Restricted { objective, restriction: self, value, last };
        let (mut newton, mut solver) = (Newton::start(restricted, start, job)?, Lbfgs::default());
        let free = loop {
            let Derivatives { loss, scale, .. } = newton.derivatives;
            let (tolerance, max_iterations) =
                ((allowed(loss) / scale).sqrt(), newton.iterations + 1);
            // One step at a time, since what is allowed changes with the loss.
            match newton.run(&mut solver, Stopping { max_iterations, tolerance })? {
                Some(free) if allowed(newton.derivatives.loss) >= 0.5 * allowed(loss) => {
                    break free;
                }
                None if !(max_iterations..MOST_ITERATIONS).contains(&newton.iterations) => {
                    return Ok(None);
                }
                _ => {}
            }
        };
        let Derivatives { loss, negative_gradient, hessian, .. } = &newton.derivatives;
        let step: Vec<f64> = free.iter().zip(&newton.point).map(|(to, from)| to - from).collect();
        let (whole_gradient, whole_hessian) = &*last.borrow();
        let pull = self.reduced(whole_hessian.matrix.col_as_slice(self.pivot));
        let mut shift = hessian.factor(job)?.solve(&pull);
        shift.iter_mut().for_each(|entry| *entry /= -self.weights[self.pivot]);
        let tangent = self.completed(&shift, 1.0);
        Ok(Some(Waypoint {
            value,
            coefficients: self.completed(&free, value),
            loss: loss - 0.5 * kernels::dot(&step, negative_gradient),
            slope: -kernels::dot(whole_gradient, &tangent),
            tangent,
        }))
    }
}
