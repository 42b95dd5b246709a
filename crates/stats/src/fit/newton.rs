//! The one Newton loop: derivatives, solve, line search, stop.
//!
//! An [`Objective`] gives the derivatives and a [`Solver`] the step, so Firth's fit, penalties and
//! other links each replace one of the two and share the rest.

use std::sync::{Arc, OnceLock};

use faer::Mat;

use crate::error::{Code, Error, Result};
use crate::job::{Job, Progress};
use crate::numeric::{Cholesky, kernels};

/// The share of the predicted decrease that a step must deliver. The customary 1e-4 lets a step
/// that is twice too long swing from side to side for ever, which Firth's steps on rare levels do.
const SUFFICIENT_DECREASE: f64 = 0.1;
/// The rounding of a sum of losses, relative to its size. The last steps gain less than this.
const LOSS_ROUNDING: f64 = 1e-13;
/// A difference of two losses cannot measure a step that gains less than this share of the loss, or
/// this multiple of its noise. The slopes at both ends of so short a step can.
const FINE_STEP: f64 = 1e-9;
const FINE_NOISE: f64 = 100.0;
const MOST_HALVINGS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct Stopping {
    pub max_iterations: usize,
    /// The root of the Newton decrement over the loss: about the error of standardised
    /// coefficients.
    pub tolerance: f64,
}

impl Stopping {
    pub fn failure(self) -> Error {
        Error::new(
            Code::NotConverged,
            format!(
                "The fit did not converge within {} iterations. Raise max_iterations or \
                 tolerance, look for extreme values, or add a penalty.",
                self.max_iterations
            ),
        )
    }
}

pub(super) struct Hessian {
    pub matrix: Mat<f64>,
    factor: OnceLock<Arc<Cholesky>>,
}

impl Hessian {
    pub fn new(matrix: Mat<f64>) -> Arc<Self> {
        Arc::new(Self { matrix, factor: OnceLock::new() })
    }

    pub fn factor(&self, job: &Job) -> Result<&Arc<Cholesky>> {
        if let Some(factor) = self.factor.get() {
            return Ok(factor);
        }
        let factor = Cholesky::new(&self.matrix, job)?;
        Ok(self.factor.get_or_init(|| Arc::new(factor)))
    }
}

/// An objective near one point.
pub(super) struct Derivatives {
    pub loss: f64,
    /// Minus the gradient of the loss.
    pub negative_gradient: Vec<f64>,
    pub hessian: Arc<Hessian>,
    /// The positive size against which changes in the loss are judged.
    pub scale: f64,
    /// Error in the loss, and in the root of the decrement, beyond that of summing.
    pub noise: f64,
}

pub(super) trait Objective {
    fn at(&mut self, point: &[f64]) -> Result<Derivatives>;

    /// The share of a step that is worth trying first.
    fn first_trial(&self, _point: &[f64], _step: &[f64]) -> f64 {
        1.0
    }

    /// False if a step that gains next to nothing would still move some score a long way.
    fn is_settled(&self, _point: &[f64], _step: &[f64]) -> Result<bool> {
        Ok(true)
    }
}

pub(super) struct Step {
    pub direction: Vec<f64>,
    /// The decrease that the gradient predicts. Without a penalty it is twice the local model's,
    /// and the squared distance to its minimum.
    pub decrement: f64,
}

pub(super) trait Solver {
    fn step(&mut self, point: &[f64], derivatives: &Derivatives, job: &Job) -> Result<Step>;

    /// A part of the objective that the solver handles itself.
    fn penalty(&self, _point: &[f64]) -> f64 {
        0.0
    }
}

/// The plain Newton step.
pub(super) struct Exact;

impl Step {
    pub fn exact(derivatives: &Derivatives, job: &Job) -> Result<Self> {
        let direction = derivatives.hessian.factor(job)?.solve(&derivatives.negative_gradient);
        Ok(Self { decrement: kernels::dot(&direction, &derivatives.negative_gradient), direction })
    }
}

impl Solver for Exact {
    fn step(&mut self, _: &[f64], derivatives: &Derivatives, job: &Job) -> Result<Step> {
        Step::exact(derivatives, job)
    }
}

/// A search that can be paused, and resumed with another solver or another budget.
pub(super) struct Newton<'a> {
    objective: Box<dyn Objective + 'a>,
    job: &'a Job,
    pub point: Vec<f64>,
    pub derivatives: Derivatives,
    pub iterations: usize,
}

impl<'a> Newton<'a> {
    pub fn start(
        mut objective: impl Objective + 'a,
        point: Vec<f64>,
        job: &'a Job,
    ) -> Result<Self> {
        Ok(Self {
            derivatives: objective.at(&point)?,
            objective: Box::new(objective),
            job,
            point,
            iterations: 0,
        })
    }

    /// The minimum, or `None` once `iterations` reaches the limit or no step helps.
    ///
    /// The minimum includes the last, tiny step, at whose end nothing is evaluated.
    pub fn run(&mut self, solver: &mut dyn Solver, stopping: Stopping) -> Result<Option<Vec<f64>>> {
        while self.derivatives.loss.is_finite() {
            self.job.check()?;
            let step = solver.step(&self.point, &self.derivatives, self.job)?;
            let enough = (stopping.tolerance.powi(2) * self.derivatives.scale)
                .max(self.derivatives.noise.powi(2));
            // Rounding can make the decrement of a wild step negative.
            if step.decrement.abs() <= enough
                && self.objective.is_settled(&self.point, &step.direction)?
            {
                return Ok(Some(self.moved(&step, 1.0)));
            }
            if self.iterations >= stopping.max_iterations || !self.search_line(solver, &step)? {
                return Ok(None);
            }
            self.iterations += 1;
            self.job.report(Progress { stage: "fit", done: self.iterations as u64, total: None });
        }
        Ok(None)
    }

    /// Moves to a point that took so many iterations to find, unless it is worse.
    pub fn jump(&mut self, point: Vec<f64>, iterations: usize) -> Result<()> {
        let derivatives = self.objective.at(&point)?;
        if derivatives.loss < self.derivatives.loss {
            (self.point, self.derivatives) = (point, derivatives);
            self.iterations += iterations;
        }
        Ok(())
    }

    fn moved(&self, step: &Step, share: f64) -> Vec<f64> {
        let mut point = self.point.clone();
        kernels::add_scaled(&mut point, share, &step.direction);
        point
    }

    /// Halves the step until the objective falls. Derivatives come with each trial, since the
    /// first is nearly always taken.
    fn search_line(&mut self, solver: &dyn Solver, step: &Step) -> Result<bool> {
        let penalty = solver.penalty(&self.point);
        let rounding = LOSS_ROUNDING * self.derivatives.scale;
        let mut share = self.objective.first_trial(&self.point, &step.direction);
        for _ in 0..MOST_HALVINGS {
            let point = self.moved(step, share);
            let derivatives = self.objective.at(&point)?;
            let mut fall = self.derivatives.loss - derivatives.loss;
            if share * step.decrement
                <= FINE_STEP * self.derivatives.scale + FINE_NOISE * self.derivatives.noise
            {
                let slope = |derivatives: &Derivatives| {
                    kernels::dot(&derivatives.negative_gradient, &step.direction)
                };
                fall = share * slope(&self.derivatives).midpoint(slope(&derivatives));
            }
            let gain = fall + penalty - solver.penalty(&point);
            if derivatives.loss.is_finite()
                && gain >= SUFFICIENT_DECREASE * share * step.decrement - rounding
            {
                (self.point, self.derivatives) = (point, derivatives);
                return Ok(true);
            }
            share /= 2.0;
        }
        Ok(false)
    }
}
