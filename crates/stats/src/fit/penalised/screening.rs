//! The step under a penalty, which needs the Hessian of a working set of columns alone.
//!
//! Every step sees the gradient of all the columns, and screens them by it: the set is those in the
//! model and those nearest to entering it. It is chosen afresh as soon as a column outside breaks
//! the optimality condition, so no fit can end while one does.

use std::borrow::Cow;

use faer::Mat;

use super::active_set::{ActiveSet, Quadratic};
use super::{ElasticNet, pick};
use crate::design::Purpose;
use crate::error::Result;
use crate::family::Family;
use crate::fit::in_every_run;
use crate::fit::likelihood::Accuracy;
use crate::fit::newton::{Derivatives, Solver, Step};
use crate::fit::{Problem, Stopping};
use crate::job::{Job, Reservation};
use crate::numeric::matrix;

/// Besides the columns in the model, the set has this share of their number, and at least so many.
const SPARE_COLUMNS: (f64, usize) = (0.5, 32);
/// A gradient within this share of its bound is on it but for rounding, as a twin column's is.
const ON_THE_BOUND: f64 = 1e-12;
/// On a path, a Hessian is stale once the decrement from its point is this share of the loss.
const STALE: f64 = 2e-2;
/// That misses a move along which the old Hessian is flat, so more steps at one alpha get new ones.
const MOST_STALE_STEPS: usize = 5;
/// A step may fall short of its minimum by this share of what the outer loop could notice.
const INNER_MARGIN: f64 = 1e-4;
/// The Hessian, its parts while it is summed, its active part and that part's factor in two forms.
const MATRICES: usize = 5;

pub(super) struct Screening<'a> {
    problem: Problem<'a>,
    accuracy: Accuracy,
    stopping: Stopping,
    penalty: ElasticNet,
    /// Taken under this penalty.
    steps: usize,
    working: Option<WorkingSet<'a>>,
}

struct WorkingSet<'a> {
    /// Of the coefficients, ascending: every score's, for each of some columns.
    places: Vec<usize>,
    hessian: Cow<'a, Mat<f64>>,
    /// Where the Hessian was summed.
    summed_at: Vec<f64>,
    active: Option<ActiveSet>,
    _matrices: Reservation,
}

impl<'a> Screening<'a> {
    pub fn new(problem: Problem<'a>, accuracy: Accuracy, stopping: Stopping) -> Self {
        Self {
            problem,
            accuracy,
            stopping,
            penalty: ElasticNet::default(),
            steps: 0,
            working: None,
        }
    }

    /// Sets the penalty for the steps from here on.
    pub fn under(&mut self, penalty: ElasticNet) -> &mut Self {
        if let Some(working) = self.working.as_mut().filter(|_| penalty.has_ridge()) {
            working.active = None;
        }
        (self.penalty, self.steps) = (penalty, 0);
        self
    }

    /// Of the last step's minimum.
    pub fn is_below_rounding(&self, point: &[f64], scale: f64) -> Result<bool> {
        let Some(WorkingSet { places, hessian, .. }) = &self.working else { return Ok(false) };
        let penalty = self.penalty.select(places);
        penalty.is_below_rounding(&pick(point, places), (hessian, scale), self.problem.job())
    }

    fn serves(&self, working: &WorkingSet, point: &[f64], derivatives: &Derivatives) -> bool {
        let is_complete = self.penalty.holds_outside(
            &working.places,
            &derivatives.negative_gradient,
            ON_THE_BOUND,
        );
        let is_fresh = || {
            let since = working.places.iter().zip(&working.summed_at);
            let moved: Vec<f64> = since.map(|(&place, old)| point[place] - old).collect();
            let may_be_stale = self.accuracy == Accuracy::Rough && self.steps < MOST_STALE_STEPS;
            let stale = if may_be_stale { STALE } else { 0.0 };
            matrix::quadratic_form(&working.hessian, &moved) <= stale * derivatives.scale
        };
        is_complete && (self.problem.family == Family::GAUSSIAN || is_fresh())
    }

    fn working_set(&self, point: &[f64], negative_gradient: &[f64]) -> Result<WorkingSet<'a>> {
        let (problem, width) = (self.problem, self.problem.basis.width());
        let has_gram = problem.basis.purpose == Purpose::Penalise;
        let spare = |active| SPARE_COLUMNS.1.max((SPARE_COLUMNS.0 * active as f64) as usize);
        let columns = match has_gram {
            true => (0..width).collect(),
            false => self.penalty.screen((point, negative_gradient), width, spare),
        };
        let places = in_every_run(&columns, width, point.len());
        let _matrices = problem.job().reserve(MATRICES * places.len().pow(2) * size_of::<f64>())?;
        let summed_at = pick(point, &places);
        let hessian = if has_gram {
            Cow::Borrowed(&problem.basis.moments.gram)
        } else {
            Cow::Owned(problem.hessian_of(&columns, &summed_at)?)
        };
        Ok(WorkingSet { places, hessian, summed_at, active: None, _matrices })
    }
}

impl Solver for Screening<'_> {
    fn step(&mut self, point: &[f64], derivatives: &Derivatives, job: &Job) -> Result<Step> {
        let Derivatives { negative_gradient, scale, .. } = derivatives;
        let kept = self.working.take().filter(|working| self.serves(working, point, derivatives));
        let working = kept.map_or_else(|| self.working_set(point, negative_gradient), Ok)?;
        self.steps += 1;
        let WorkingSet { places, hessian, active, .. } = self.working.insert(working);
        let mut quadratic = Quadratic {
            hessian,
            penalty: &self.penalty.select(places),
            scale: *scale,
            job,
            point: pick(point, places),
            negative_gradient: pick(negative_gradient, places),
        };
        let is_optimal = quadratic.is_optimal();
        if !quadratic.minimise(active, INNER_MARGIN * self.stopping.tolerance.powi(2) * scale)? {
            return Err(self.stopping.failure());
        }
        // The gain includes the penalty's, which can fall where no score moves.
        let mut step = Step { direction: vec![0.0; point.len()], decrement: 0.0 };
        for (&place, &value) in places.iter().zip(&quadratic.point) {
            step.direction[place] = value - point[place];
            step.decrement +=
                self.penalty.gain(place, (point[place], value), negative_gradient[place]);
        }
        // Nearly dependent columns can magnify a gradient's rounding into a gain.
        Ok(if is_optimal { Step { decrement: 0.0, ..step } } else { step })
    }

    fn penalty(&self, point: &[f64]) -> f64 {
        self.penalty.at(point)
    }
}
