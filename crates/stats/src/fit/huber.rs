//! Huber's M-estimate, with the scale taken from the median absolute residual.
//!
//! The answer is a fixed point: the coefficients minimise Huber's loss at a scale, and their
//! residuals give that scale back. Each round takes one step in each. Reweighted least squares, which
//! gives an outlier the curvature threshold / |r|, always descends but is slow, and Newton's method
//! gives it none. The steps move from the first to the second for as long as they succeed.

use super::absolute::centre_and_unit;
use super::least_squares::row_residuals;
use super::{Fit, Stopping, Undivided};
use crate::design::Gram;
use crate::error::{Code, Error, Result};
use crate::job::Progress;
use crate::numeric::{Cholesky, find_root, kernels, median, weighted_median};
use crate::pass::Merge;

/// Residuals beyond this many scales count as absolute values. It keeps 95% of the efficiency of
/// least squares at normal errors.
const THRESHOLD: f64 = 1.345;
/// The median absolute value of a standard normal, to the four digits that `MASS::rlm` has.
const NORMAL_MEDIAN: f64 = 0.6745;
/// A scale below this share of the response's spread is zero: most rows lie on the fit.
const VANISHED: f64 = 1e-13;
/// Residuals are updated by each step, and computed afresh once the scale has shrunk by this much.
const STALE: f64 = 1e-3;
/// An outlier's curvature as a share of reweighting's: the least, and the factor of each change.
const DAMPING: (f64, f64) = (1e-4, 30.0);
/// A line search ends where the slope is this share of the first.
const FLAT: f64 = 1e-3;
/// The scale leaps no further than this factor past the one that the residuals give.
const FURTHEST_LEAP: f64 = 4.0;
/// Residuals, spreads, a step's moves, and the copy that a median reorders.
const NUMBERS_PER_ROW: usize = 5;

/// The fit, and its scale.
pub fn fit(whole: Undivided, stopping: Stopping) -> Result<(Fit, f64)> {
    let (problem, rows) = (whole.problem, whole.data.rows.len());
    let (basis, job) = (problem.basis, problem.job());
    let _rows = job.reserve(NUMBERS_PER_ROW * rows * size_of::<f64>())?;
    let unit =
        centre_and_unit(&whole.data.observed.remainder(0..rows), basis.intercept.then_some(0.5)).1;
    let mut plain = basis.to_plain(&basis.factor(job)?.solve(&basis.moments.with_response));
    let mut residuals = Residuals::new(whole, row_residuals(whole, &plain)?);
    let vanished = VANISHED * unit / kernels::largest(&residuals.spreads);
    let mut search = ScaleSearch::at(residuals.scale());
    let (mut damping, mut computed_at) = (1.0, search.scale);
    for iteration in 0..stopping.max_iterations {
        job.report(Progress { stage: "fit", done: iteration as u64, total: None });
        let scale = search.scale;
        if scale <= vanished {
            return Ok((problem.fit_plain(plain, None, iteration), 0.0));
        }
        let (negative_gradient, hessian) = residuals.derivatives(scale, damping)?;
        if !hessian.is_complete() && damping < 1.0 {
            damping = 1.0;
            continue;
        }
        let mut step = hessian.solve(&negative_gradient);
        let decrement = kernels::dot(&step, &negative_gradient);
        let moves = whole.design().times(&step, None)?.remove(0);
        let is_still =
            decrement <= (stopping.tolerance * scale).powi(2) * problem.totals.observations;
        let share = if is_still { 1.0 } else { residuals.search_line(scale, &moves, decrement) };
        damping = (if share < 0.5 { damping * DAMPING.1 } else { damping / DAMPING.1 })
            .clamp(DAMPING.0, 1.0);
        step.iter_mut().for_each(|entry| *entry *= share);
        plain.merge(basis.to_plain(&step));
        kernels::add_scaled(&mut residuals.values, -share, &moves);
        let mut given = residuals.scale();
        if given < STALE * computed_at {
            residuals.values = row_residuals(whole, &plain)?;
            given = residuals.scale();
            computed_at = given;
        }
        if is_still && (given - scale).abs() <= stopping.tolerance * scale {
            return Ok((problem.fit_plain(plain, None, iteration + 1), given));
        }
        search.advance(given);
    }
    let detail = format!(
        "Huber's fit did not converge within {} iterations. Raise max_iterations or tolerance, or \
         use method=quantile, which needs no scale.",
        stopping.max_iterations
    );
    Err(Error::new(Code::NotConverged, detail))
}

pub struct Residuals<'a> {
    whole: Undivided<'a>,
    values: Vec<f64>,
    /// Each row's standard deviation at a scale of one.
    spreads: Vec<f64>,
}

impl<'a> Residuals<'a> {
    pub fn new(whole: Undivided<'a>, values: Vec<f64>) -> Self {
        let precisions = whole.data.roles.precisions(&whole.data.rows);
        let mut spreads = precisions.unwrap_or_else(|| vec![1.0; values.len()]);
        spreads.iter_mut().for_each(|precision| *precision = precision.sqrt().recip());
        Self { whole, values, spreads }
    }

    /// Each residual clipped to its threshold, and 1 if that leaves it whole or else 0.
    pub fn clipped(&self, scale: f64) -> (Vec<f64>, Vec<f64>) {
        let row = |(&residual, spread): (&f64, &f64)| {
            let clipped = clip(residual, spread * scale);
            (clipped, f64::from(clipped == residual))
        };
        self.values.iter().zip(&self.spreads).map(row).unzip()
    }

    /// The mean of the two middle sizes, over that of a normal variable.
    fn scale(&self) -> f64 {
        let mut sizes = self.values.clone();
        kernels::update(&mut sizes, &self.spreads, |residual, spread| residual.abs() / spread);
        let count = self.whole.problem.totals.observations;
        let [lower, upper] = match &self.whole.data.observed.frequency {
            None => {
                let (upper, half) = (median(&mut sizes).unwrap_or(0.0), sizes.len().div_ceil(2));
                [kernels::largest(&sizes[..half]), upper]
            }
            Some(frequency) => {
                let mut rows: Vec<_> = sizes.into_iter().zip(frequency.iter().copied()).collect();
                [(count / 2.0).ceil(), (count / 2.0).floor() + 1.0].map(|rank| {
                    weighted_median(&mut rows, rank, |row| row.0, |row| row.1)
                        .map_or(0.0, |at| rows[at].0)
                })
            }
        };
        lower.midpoint(upper) / NORMAL_MEDIAN
    }

    /// Minus the gradient, and the Hessian in which outliers have this share of their curvature.
    fn derivatives(&self, scale: f64, damping: f64) -> Result<(Vec<f64>, Cholesky)> {
        let (problem, observed) = (self.whole.problem, &self.whole.data.observed);
        let start = || (vec![0.0; problem.size()], Gram::zeros(&problem.basis.layout));
        let (sum, gram) =
            self.whole.design().reduce(problem.size().pow(2), start, |(sum, gram), block| {
                let mut pulls = block.of(&self.values).to_vec();
                kernels::update(&mut pulls, block.of(&self.spreads), |residual, spread| {
                    clip(residual, spread * scale)
                });
                let mut curvatures = pulls.clone();
                kernels::update(&mut curvatures, block.of(&self.values), |clipped, residual| {
                    if clipped == residual { 1.0 } else { damping * clipped / residual }
                });
                observed.weigh(block, &mut pulls);
                observed.weigh(block, &mut curvatures);
                block.add_transposed(&pulls, sum);
                block.add_gram(Some(&curvatures), gram);
            })?;
        Ok((sum, Cholesky::new(&problem.joined(vec![gram]), problem.job())?))
    }

    /// The share of a step at which the loss is least. It looks at slopes alone, because one far
    /// row's loss would hide all the others'.
    fn search_line(&self, scale: f64, moves: &[f64], decrement: f64) -> f64 {
        let weights = self.whole.data.observed.weights.as_deref();
        let fall = |share: f64| {
            let rows = self.values.iter().zip(&self.spreads).zip(moves).enumerate();
            let falls = rows.map(|(row, ((residual, spread), moved))| {
                weights.map_or(1.0, |all| all[row])
                    * clip(residual - share * moved, spread * scale)
                    * moved
            });
            Some(falls.sum::<f64>() / decrement).filter(|fall| fall.abs() > FLAT).unwrap_or(0.0)
        };
        if fall(1.0) >= 0.0 { 1.0 } else { find_root(fall, 0.0, 1.0) }
    }
}

#[inline(always)]
fn clip(residual: f64, deviation: f64) -> f64 {
    residual.min(THRESHOLD * deviation).max(-THRESHOLD * deviation)
}

/// Looks for the scale that a fit gives back.
///
/// What it gives back is piecewise linear in the scale. Where two secants agree they lie on one
/// piece, whose fixed point is one leap away; repeating the fit may take thousands of rounds.
struct ScaleSearch {
    scale: f64,
    /// The last scale and what it gave, and the secant's slope that ended there.
    last: (f64, f64),
    slope: f64,
    /// The share of each correction that is made. It falls while the scale swings to and fro.
    share: f64,
}

impl ScaleSearch {
    fn at(scale: f64) -> Self {
        Self { scale, last: (f64::NAN, f64::NAN), slope: f64::NAN, share: 1.0 }
    }

    fn advance(&mut self, given: f64) {
        let (miss, last_miss) = (given - self.scale, self.last.1 - self.last.0);
        let slope = (given - self.last.1) / (self.scale - self.last.0);
        let is_swinging = miss / last_miss < -0.5;
        self.share = (self.share * if is_swinging { 0.5 } else { 1.25 }).min(1.0);
        let next = if (slope - self.slope).abs() < 0.1 * (1.0 - slope) {
            (self.scale + miss / (1.0 - slope)).clamp(given / FURTHEST_LEAP, given * FURTHEST_LEAP)
        } else {
            given
        };
        (self.last, self.slope) = ((self.scale, given), slope);
        self.scale = self.share * next + (1.0 - self.share) * self.scale;
    }
}
