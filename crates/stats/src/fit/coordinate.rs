//! The step under an elastic-net penalty: the exact minimum of the local quadratic plus the
//! penalty.
//!
//! Coordinate descent finds which coefficients are zero. It crawls on correlated columns, so
//! between sweeps the others are solved for at once.

use faer::Mat;

use super::newton::{Derivatives, Solver, Step};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Cholesky, kernels, matrix};

/// A sweep has converged when it gains this much less than the outer loop could notice.
const INNER_MARGIN: f64 = 1e-4;
const MOST_ROUNDS: usize = 200;
/// A pivot this small beside its diagonal entry leaves a coefficient four digits.
const FAINT: f64 = 1e-12;

/// Adds `absolute[j] |b[j]| + ½ squared[j] b[j]²`.
pub(super) struct ElasticNet {
    pub absolute: Vec<f64>,
    pub squared: Vec<f64>,
    /// That of the outer loop.
    pub tolerance: f64,
}

/// A candidate, and minus the quadratic's gradient there.
struct State<'a> {
    hessian: &'a Mat<f64>,
    point: Vec<f64>,
    negative_gradient: Vec<f64>,
}

impl State<'_> {
    /// Gives the squared length of the move.
    fn set(&mut self, column: usize, value: f64) -> f64 {
        let change = value - std::mem::replace(&mut self.point[column], value);
        if change != 0.0 {
            kernels::add_scaled(
                &mut self.negative_gradient,
                -change,
                self.hessian.col_as_slice(column),
            );
        }
        change * change * self.hessian[(column, column)]
    }
}

impl ElasticNet {
    pub fn ridge(squared: Vec<f64>) -> Self {
        Self { absolute: vec![0.0; squared.len()], squared, tolerance: 1e-3 }
    }

    fn sweep(&self, state: &mut State) -> f64 {
        let mut update = |column: usize| {
            let diagonal = state.hessian[(column, column)];
            let pull = state.negative_gradient[column] + diagonal * state.point[column];
            let (excess, stiffness) =
                (pull.abs() - self.absolute[column], diagonal + self.squared[column]);
            state.set(
                column,
                if excess > 0.0 && stiffness > 0.0 {
                    excess.copysign(pull) / stiffness
                } else {
                    0.0
                },
            )
        };
        (0..self.absolute.len()).map(&mut update).sum()
    }

    fn active(&self, point: &[f64]) -> Vec<usize> {
        (0..point.len())
            .filter(|&column| point[column] != 0.0 || self.absolute[column] == 0.0)
            .collect()
    }

    fn stiffened(&self, hessian: &Mat<f64>, active: &[usize]) -> Mat<f64> {
        let mut stiffened = matrix::select(hessian, active);
        for (place, &column) in active.iter().enumerate() {
            stiffened[(place, place)] += self.squared[column];
        }
        stiffened
    }

    /// Whether the ridge alone must tell some columns apart, and is lost in their rounding.
    pub fn ridge_is_below_rounding(
        &self,
        point: &[f64],
        hessian: &Mat<f64>,
        job: &Job,
    ) -> Result<bool> {
        let active = self.active(point);
        let floor = |column: usize| FAINT * hessian[(column, column)];
        let is_faint =
            |column: usize| self.squared[column] > 0.0 && self.squared[column] < floor(column);
        if !active.iter().any(|&column| is_faint(column)) {
            return Ok(false);
        }
        let is_clear = |place: usize, pivot: f64| pivot > floor(active[place]);
        Ok(!Cholesky::keeping(&self.stiffened(hessian, &active), job, is_clear)?.is_complete())
    }

    /// Moves towards the minimum for the present signs, as far as the first that would change.
    fn solve_active(&self, state: &mut State, job: &Job) -> Result<()> {
        let active = self.active(&state.point);
        let negative_gradient = |&column: &usize| {
            let value = state.point[column];
            state.negative_gradient[column]
                - self.squared[column] * value
                - self.absolute[column].copysign(value)
        };
        let changes = Cholesky::new(&self.stiffened(state.hessian, &active), job)?
            .solve(&active.iter().map(negative_gradient).collect::<Vec<_>>());
        let crossing = |(&column, change): (&usize, &f64)| {
            let share = -state.point[column] / change;
            if self.absolute[column] > 0.0 && share > 0.0 { share } else { f64::INFINITY }
        };
        let crossings: Vec<f64> = active.iter().zip(&changes).map(crossing).collect();
        let share = crossings.iter().copied().fold(1.0, f64::min);
        for ((&column, change), crossing) in active.iter().zip(changes).zip(crossings) {
            state.set(
                column,
                if crossing <= share { 0.0 } else { state.point[column] + share * change },
            );
        }
        Ok(())
    }
}

impl Solver for ElasticNet {
    fn step(&mut self, point: &[f64], derivatives: &Derivatives, job: &Job) -> Result<Step> {
        let hessian = &derivatives.hessian.matrix;
        let mut state = State {
            hessian,
            point: point.to_vec(),
            negative_gradient: derivatives.negative_gradient.clone(),
        };
        let enough = INNER_MARGIN * self.tolerance.powi(2) * derivatives.scale;
        for _ in 0..MOST_ROUNDS {
            job.check()?;
            // About as many sweeps as one solve costs.
            let sweeps = 3 + self.active(&state.point).len() / 30;
            if (0..sweeps).any(|_| self.sweep(&mut state) <= enough) {
                break;
            }
            self.solve_active(&mut state, job)?;
        }
        let mut direction = state.point;
        kernels::add_scaled(&mut direction, -1.0, point);
        let shrinkage =
            kernels::sum_of(&direction, &self.squared, |change, squared| squared * change * change);
        Ok(Step { decrement: matrix::quadratic_form(hessian, &direction) + shrinkage, direction })
    }

    fn penalty(&self, point: &[f64]) -> f64 {
        kernels::sum_of(point, &self.absolute, |value, absolute| absolute * value.abs())
            + kernels::sum_of(point, &self.squared, |value, squared| 0.5 * squared * value * value)
    }
}
