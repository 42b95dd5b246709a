//! The exact minimum of a quadratic plus an elastic-net penalty.
//!
//! With the signs fixed, the minimum is one linear solve. A move towards it stops where a
//! coefficient reaches zero, and that one leaves. At the minimum, those that are pulled harder than
//! their penalty enter. The objective falls at every move, and the end is the optimality condition
//! itself. Coordinate descent only shortens the way from afar: it crawls on correlated columns.

use faer::Mat;

use super::ElasticNet;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Cholesky, UpdatableCholesky, kernels, matrix};

/// A lasso's column whose pivot is under this share of its diagonal entry is treated as a
/// combination of the others.
const DEPENDENT: f64 = 1e-11;
/// A pivot under this share is rounding error.
const SINGULAR: f64 = 1e-14;
/// The rounding of a gradient, beside the lengths of its column and of the fit.
const GRADIENT_ROUNDING: f64 = 1e-14;
/// For each coefficient. The method ends by itself; this is for rounding that might make it circle.
const MOST_ROUNDS: usize = 20;
/// More newcomers than this, plus this share of the active set, cost more than a new factor.
const FEW_NEWCOMERS: (usize, f64) = (32, 0.25);

/// The Hessian's factor on the coefficients that are free to move. The next minimum starts from it,
/// if the Hessian and the ridge are the same.
pub(super) struct ActiveSet {
    members: Vec<usize>,
    factor: UpdatableCholesky,
}

impl ActiveSet {
    fn remove(&mut self, place: usize) {
        self.members.remove(place);
        self.factor.remove(place);
    }
}

pub(super) struct Quadratic<'a> {
    pub hessian: &'a Mat<f64>,
    pub penalty: &'a ElasticNet,
    /// The size of the loss.
    pub scale: f64,
    pub job: &'a Job,
    /// A candidate, and minus the quadratic's gradient there.
    pub point: Vec<f64>,
    pub negative_gradient: Vec<f64>,
}

impl Quadratic<'_> {
    /// False if the minimum was not reached. It may stop within a duality gap of `enough`.
    pub fn minimise(&mut self, known: &mut Option<ActiveSet>, enough: f64) -> Result<bool> {
        let mut is_far = known.is_none() && self.penalty.has_ridge();
        for _ in 0..MOST_ROUNDS * (1 + self.point.len()) {
            if is_far {
                *known = None;
                if self.sweep(enough)? {
                    return Ok(true);
                }
            }
            let active = match known {
                Some(active) => active,
                None => known.insert(self.factored()?),
            };
            self.update(active)?;
            self.solve_signs(active)?;
            let newcomers = self.admit();
            if newcomers == 0 {
                return Ok(true);
            }
            let (few, share) = FEW_NEWCOMERS;
            is_far = newcomers > few + (share * active.members.len() as f64) as usize;
        }
        Ok(false)
    }

    /// Whether the point meets the optimality conditions but for rounding.
    pub fn is_optimal(&self) -> bool {
        let rounding = self.rounding();
        (0..self.point.len()).all(|column| !self.is_pulled(column, rounding))
    }

    fn is_pulled(&self, column: usize, rounding: f64) -> bool {
        self.pull(column).abs() > rounding * self.hessian[(column, column)].sqrt()
    }

    fn set(&mut self, column: usize, value: f64) {
        let change = value - std::mem::replace(&mut self.point[column], value);
        if change != 0.0 {
            let crossed = self.hessian.col_as_slice(column);
            kernels::add_scaled(&mut self.negative_gradient, -change, crossed);
        }
    }

    fn stiffness(&self, column: usize) -> f64 {
        self.hessian[(column, column)] + self.penalty.squared[column]
    }

    fn pull(&self, column: usize) -> f64 {
        self.penalty.pull(column, self.point[column], self.negative_gradient[column])
    }

    fn is_active(&self, column: usize) -> bool {
        self.point[column] != 0.0 || self.penalty.absolute[column] == 0.0
    }

    /// The least pull that is more than rounding, for a column of length one.
    fn rounding(&self) -> f64 {
        let part = |column: usize| self.hessian[(column, column)] * self.point[column].powi(2);
        GRADIENT_ROUNDING * (self.scale + (0..self.point.len()).map(part).sum::<f64>()).sqrt()
    }

    /// Minimises over one coefficient.
    fn descend(&mut self, column: usize) {
        let pull =
            self.negative_gradient[column] + self.hessian[(column, column)] * self.point[column];
        let (excess, stiffness) =
            (pull.abs() - self.penalty.absolute[column], self.stiffness(column));
        let is_free = excess > 0.0 && stiffness > 0.0;
        self.set(column, if is_free { excess.copysign(pull) / stiffness } else { 0.0 });
    }

    /// About as many sweeps as one factor costs. True if the gap that a ridge bounds is `enough`.
    fn sweep(&mut self, enough: f64) -> Result<bool> {
        let size = self.point.len();
        for _ in 0..3 + (0..size).filter(|&column| self.is_active(column)).count() / 30 {
            self.job.check()?;
            // The first column goes last and is left with no pull, so it needs no ridge.
            (0..size).rev().for_each(|column| self.descend(column));
            let pulls = (1..size).map(|column| (self.pull(column), self.penalty.squared[column]));
            let gaps = pulls.filter(|(pull, _)| *pull != 0.0).map(|(pull, by)| pull * pull / by);
            if 0.5 * gaps.sum::<f64>() <= enough {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Lets in the zeros that break the optimality condition, and counts them.
    fn admit(&mut self) -> usize {
        let (rounding, mut count) = (self.rounding(), 0);
        for column in 0..self.point.len() {
            if !self.is_active(column) && self.is_pulled(column, rounding) {
                self.descend(column);
                count += usize::from(self.point[column] != 0.0);
            }
        }
        count
    }

    /// Of the active columns that are clearly independent, the unpenalised ones first.
    fn factored(&self) -> Result<ActiveSet> {
        let mut active: Vec<_> = (0..self.point.len()).filter(|&at| self.is_active(at)).collect();
        active.sort_by_key(|&column| self.penalty.absolute[column] > 0.0);
        let mut members = Vec::new();
        let keep = |place: usize, pivot: f64| {
            let is_clear = pivot > DEPENDENT * self.stiffness(active[place]);
            members.extend(is_clear.then_some(active[place]));
            is_clear
        };
        let mut stiffened = matrix::select(self.hessian, &active);
        (0..active.len()).for_each(|at| stiffened[(at, at)] = self.stiffness(active[at]));
        let factor = Cholesky::keeping(&stiffened, self.job, keep)?.into();
        Ok(ActiveSet { members, factor })
    }

    /// Makes the members those of the point.
    fn update(&mut self, active: &mut ActiveSet) -> Result<()> {
        self.remove_zeros(active);
        let mut is_member = vec![false; self.point.len()];
        active.members.iter().for_each(|&column| is_member[column] = true);
        for column in (0..is_member.len()).filter(|&column| !is_member[column]) {
            while self.is_active(column) && self.exchange_or_enter(column, active) {
                self.job.check()?;
            }
            self.job.check()?;
        }
        Ok(())
    }

    fn remove_zeros(&self, active: &mut ActiveSet) {
        for place in (0..active.members.len()).rev() {
            if !self.is_active(active.members[place]) {
                active.remove(place);
            }
        }
    }

    /// A column that is a combination of the members cannot join them. Trading it against that
    /// combination changes no score, but does change the penalty, so the trade goes downhill until
    /// a coefficient is zero. True after such a trade, when the column should be tried again.
    fn exchange_or_enter(&mut self, column: usize, active: &mut ActiveSet) -> bool {
        let (crossed, stiffness) = (self.hessian.col_as_slice(column), self.stiffness(column));
        let crossed = active.members.iter().map(|&member| crossed[member]).collect();
        let mut projection = active.factor.project(crossed, stiffness);
        let is_lasso = self.penalty.absolute[column] > 0.0 && self.penalty.squared[column] == 0.0;
        if is_lasso && projection.pivot <= DEPENDENT * stiffness {
            projection.pivot = projection.pivot.max(SINGULAR * stiffness);
            let columns = [&active.members[..], &[column]].concat();
            let mut trade = active.factor.combination(&projection);
            trade.push(-1.0);
            let slope: f64 = columns.iter().zip(&trade).map(|(&at, by)| by * self.pull(at)).sum();
            // Where the solution is not unique, the earlier columns keep the effect.
            let is_level = slope.abs() <= self.rounding() * stiffness.sqrt();
            let sign = if is_level { self.point[column] } else { slope }.signum();
            trade.iter_mut().for_each(|by| *by *= sign);
            let mut values: Vec<f64> = columns.iter().map(|&at| self.point[at]).collect();
            let lowest = if is_level { f64::INFINITY } else { slope.abs() / projection.pivot };
            if self.advance(&columns, &mut values, &trade, lowest) < lowest {
                columns.iter().zip(values).for_each(|(&at, value)| self.set(at, value));
                self.remove_zeros(active);
                return true;
            }
        } else if projection.pivot <= SINGULAR * stiffness {
            return false;
        }
        if projection.pivot > 0.0 {
            active.factor.push(projection);
            active.members.push(column);
        }
        false
    }

    /// Adds to `values` the greatest share of `changes`, up to `most`, that turns no sign.
    fn advance(&self, columns: &[usize], values: &mut [f64], changes: &[f64], most: f64) -> f64 {
        let crossing = |place: usize| {
            let share = -values[place] / changes[place];
            let has_kink = self.penalty.absolute[columns[place]] > 0.0;
            if has_kink && share > 0.0 { share } else { f64::INFINITY }
        };
        let crossings: Vec<f64> = (0..columns.len()).map(crossing).collect();
        let share = crossings.iter().copied().fold(most, f64::min);
        for ((value, change), crossing) in values.iter_mut().zip(changes).zip(crossings) {
            *value = if crossing <= share { 0.0 } else { *value + share * change };
        }
        share
    }

    /// Moves to the minimum for the present signs, less the members that reach zero on the way.
    fn solve_signs(&mut self, active: &mut ActiveSet) -> Result<()> {
        let mut values: Vec<f64> = active.members.iter().map(|&at| self.point[at]).collect();
        let mut pulls: Vec<f64> = active.members.iter().map(|&at| self.pull(at)).collect();
        let mut share = 0.0;
        while share < 1.0 {
            self.job.check()?;
            let changes = active.factor.solve(pulls.clone());
            share = self.advance(&active.members, &mut values, &changes, 1.0);
            pulls.iter_mut().for_each(|pull| *pull *= 1.0 - share);
            for place in (0..values.len()).rev() {
                let column = active.members[place];
                if values[place] == 0.0 && self.penalty.absolute[column] > 0.0 {
                    self.set(column, values.remove(place));
                    pulls.remove(place);
                    active.remove(place);
                }
            }
        }
        active.members.iter().zip(values).for_each(|(&column, value)| self.set(column, value));
        Ok(())
    }
}
