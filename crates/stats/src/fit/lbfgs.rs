//! Steps for objectives whose curvature is only roughly known: Firth's, and links other than the
//! logit.
//!
//! Plain scoring converges linearly there, and takes hundreds of steps where the objective is flat.
//! This corrects the known curvature by the last changes of the gradient (limited-memory BFGS).

use std::collections::VecDeque;

use super::newton::{Derivatives, Solver, Step};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::kernels::{add_scaled, dot};

const REMEMBERED_STEPS: usize = 30;
/// Further from the minimum than this decrement for each coefficient, or this share of the loss,
/// the curvature changes too fast for old steps to say anything about it.
const NEAR_PER_COEFFICIENT: f64 = 0.25;
const NEAR_SHARE: f64 = 1e-3;
/// Scoring that is still not near after this many steps is crawling, and any help is better.
const MOST_PLAIN_STEPS: usize = 40;
/// Old steps also say nothing once a coefficient's known curvature has changed by this factor, as
/// it does at every step while a far row is being fitted.
const UPHEAVAL: f64 = 2.0;

/// A step, and the change of the gradient along it.
struct Change {
    moved: Vec<f64>,
    turned: Vec<f64>,
    curvature: f64,
}

#[derive(Default)]
pub(super) struct Lbfgs {
    /// The known curvature is only a shape: its size is learned too, and no step goes without
    /// history.
    is_self_scaling: bool,
    steps: usize,
    last: Option<(Vec<f64>, Vec<f64>)>,
    /// The known curvature's diagonal at the last step.
    diagonal: Vec<f64>,
    /// Newest first.
    changes: VecDeque<Change>,
}

impl Lbfgs {
    pub fn self_scaling() -> Self {
        Self { is_self_scaling: true, ..Self::default() }
    }

    fn remember(&mut self, point: &[f64], negative_gradient: &[f64]) {
        let Some((mut moved, mut turned)) =
            self.last.replace((point.to_vec(), negative_gradient.to_vec()))
        else {
            return;
        };
        moved.iter_mut().zip(point).for_each(|(old, new)| *old = new - *old);
        add_scaled(&mut turned, -1.0, negative_gradient);
        let curvature = dot(&moved, &turned);
        if curvature > 0.0 {
            self.changes.push_front(Change { moved, turned, curvature });
            self.changes.truncate(REMEMBERED_STEPS);
        }
    }
}

impl Solver for Lbfgs {
    fn step(&mut self, point: &[f64], derivatives: &Derivatives, job: &Job) -> Result<Step> {
        let (scoring, factor) = (Step::exact(derivatives, job)?, derivatives.hessian.factor(job)?);
        self.steps += 1;
        let near = (NEAR_PER_COEFFICIENT * point.len() as f64).max(NEAR_SHARE * derivatives.scale);
        if !self.is_self_scaling && scoring.decrement > near && self.steps <= MOST_PLAIN_STEPS {
            (self.last, self.changes) = Default::default();
            return Ok(scoring);
        }
        let diagonal = derivatives.hessian.matrix.diagonal().column_vector();
        let before = std::mem::replace(&mut self.diagonal, diagonal.iter().copied().collect());
        if before.iter().zip(&self.diagonal).any(|(a, b)| a.max(*b) > UPHEAVAL * a.min(*b)) {
            (self.last, self.changes) = Default::default();
        }
        self.remember(point, &derivatives.negative_gradient);
        let mut rest = derivatives.negative_gradient.clone();
        let mut shares = Vec::new();
        for change in &self.changes {
            let share = dot(&change.moved, &rest) / change.curvature;
            add_scaled(&mut rest, -share, &change.turned);
            shares.push(share);
        }
        let mut direction = factor.solve(&rest);
        if let Some(newest) = self.changes.front().filter(|_| self.is_self_scaling) {
            let size = newest.curvature / dot(&newest.turned, &factor.solve(&newest.turned));
            direction.iter_mut().for_each(|entry| *entry *= size);
        }
        for (change, share) in self.changes.iter().zip(shares).rev() {
            let correction = share - dot(&change.turned, &direction) / change.curvature;
            add_scaled(&mut direction, correction, &change.moved);
        }
        Ok(Step { decrement: dot(&direction, &derivatives.negative_gradient), direction })
    }
}
