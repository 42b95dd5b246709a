//! Newton's method with absorbed effects, for any family with one score.
//!
//! Each step projects the effects out of the working residuals, and out of the columns as the last
//! step left them. Early steps need only a rough projection.

use super::columns::Columns;
use super::panel::Panel;
use super::projection::Projector;
use super::{Outcome, TOLERANCE, Within};
use crate::error::{Code, Error, Result};
use crate::family::Family;
use crate::fit::{Stopping, Undivided};
use crate::job::{Job, Progress};
use crate::numeric::{Cholesky, kernels, matrix};

/// The first projection also has to tell which columns are collinear.
const FIRST_TOLERANCE: f64 = 1e-8;
const ROUGHEST: f64 = 1e-3;
/// Newton's next step is about the square of the last. The projection's tolerance is this share of
/// that, as in an inexact Newton method.
const FORCING: f64 = 1e-2;
/// A row's Hessian is taken as at least this share of the usual one, and its residual as that much
/// nearer to zero. Lighter rows would be lost in the rounding of the others.
const LIGHTEST: f64 = 1e-12;
/// A fit with no loss at all measures its steps against this share of the rows' Hessians.
const EXACT_FIT: f64 = 1e-6;
const LOSS_ROUNDING: f64 = 1e-7;
/// The lightest rows hold back the effects that only they determine. A decrement that has stopped
/// falling is put down to that if it is under this many of them, and none of it is the slopes'.
const STALLED_ROWS: f64 = 100.0;
/// The difference in the score from which a row's observed Hessian is measured, and the least
/// share of the expected one that it is taken as.
const DIFFERENCE: f64 = 1e-4;
const LEAST_OBSERVED: f64 = 0.05;
const MOST_HALVINGS: usize = 40;
/// A step proves separation if it moves some score this far to its row's own side, and none the
/// wrong way by more than a share of that. The rows that it moves by a larger share are set apart.
const SEPARATING_STEP: f64 = 1e-2;
const WRONG_SHARE: f64 = 1e-7;
const SEPARATED_SHARE: f64 = 1e-3;
/// A slope whose information falls below this share of its first is determined only by rows whose
/// outcome is fitted as certain.
const INFORMED: f64 = 1e-9;
/// Rows whose terms stay in the cache.
const BATCH_ROWS: usize = 2048;

struct Newton<'a> {
    panel: &'a Panel,
    job: &'a Job,
    family: Family,
    response: Vec<f64>,
    prior_weights: Vec<f64>,
    lightest: f64,
    /// Whether the weights are observed Hessians. With expected ones, a link that is not canonical
    /// converges slowly where levels have few rows, so those are kept for the last step.
    is_observed: bool,
    columns: Columns,
    scores: Vec<f64>,
    /// What a whole step adds to the scores.
    step: Vec<f64>,
}

pub fn fit(
    rows: Undivided,
    panel: &Panel,
    (columns, prior_weights): (Columns, Vec<f64>),
    stopping: Stopping,
) -> Result<Outcome> {
    let (problem, observed, height) = (rows.problem, &rows.data.observed, panel.height());
    let (job, width) = (problem.job(), problem.basis.plain.width());
    let offset = observed.offset.as_deref();
    let mut newton = Newton {
        panel,
        job,
        family: problem.family,
        response: panel.sorted(&observed.response),
        prior_weights,
        lightest: LIGHTEST * problem.null_hessian()(0, 0).min(1.0),
        is_observed: false,
        columns,
        scores: offset.map_or_else(|| vec![0.0; height], |offset| panel.sorted(offset)),
        step: vec![0.0; height],
    };
    let mut weights = vec![0.0; height];
    newton.start(&mut weights)?;
    let mut projector = Projector::new(panel, weights, job)?;
    newton.columns.project_first(&mut projector, FIRST_TOLERANCE, f64::INFINITY)?;

    let (mut slopes, mut effects) = (vec![0.0; width], vec![0.0; panel.levels()]);
    let (mut loss, mut scale, mut tolerance) = (f64::INFINITY, f64::NAN, FIRST_TOLERANCE);
    let (mut first_pivots, mut previous) = (Vec::new(), f64::INFINITY);
    let stall = STALLED_ROWS * newton.lightest * problem.totals.mean_weight();
    for iteration in 0..=stopping.max_iterations {
        job.report(Progress { stage: "fit", done: iteration as u64, total: None });
        let (slope_step, of_slopes, pivots) = newton.solve(&projector)?;
        let decrement = newton.set_step(&slope_step, &projector.weights)?;
        if iteration == 0 {
            first_pivots = pivots.clone();
        } else if let Some(places) = newton.separated() {
            return Ok(Outcome::Separated(places));
        }
        let has_stalled = decrement <= stall && decrement > previous / 2.0;
        let distance = (if has_stalled { of_slopes.abs() } else { decrement } / scale).sqrt();
        if distance <= stopping.tolerance && tolerance <= TOLERANCE && !newton.is_observed {
            if pivots.iter().zip(&first_pivots).any(|(last, first)| *last <= INFORMED * first) {
                let detail = "The rows whose outcome is in any doubt do not determine every \
                              coefficient. Use fewer terms.";
                return Err(Error::new(Code::Separation, detail));
            }
            return Ok(Outcome::Fitted(newton.finish(projector, &slopes, effects, iteration)));
        }

        previous = decrement;
        newton.is_observed = !newton.family.is_canonical() && distance > stopping.tolerance;
        let negated: Vec<f64> = slope_step.iter().map(|step| -step).collect();
        let effect_step = newton.columns.effects(&newton.columns.combination(1.0, &negated));
        let bar = loss + LOSS_ROUNDING * scale.max(0.0);
        let Some((share, found, weight)) = newton.line_search(bar, &mut projector.weights)? else {
            break;
        };
        kernels::add_scaled(&mut slopes, share, &slope_step);
        kernels::add_scaled(&mut effects, share, &effect_step);
        (loss, scale) = (found, 2.0 * found.abs() + EXACT_FIT * weight);
        tolerance = match distance <= stopping.tolerance {
            true => TOLERANCE,
            false => ROUGHEST.min(FORCING * distance * distance).max(TOLERANCE),
        };
        projector.reweigh()?;
        newton.columns.forget_response_effects();
        newton.columns.project(&mut projector, tolerance, scale)?;
    }
    let detail = format!(
        "The fit did not converge within {} iterations. Raise max_iterations or tolerance, look \
         for extreme values, or absorb fewer columns.",
        stopping.max_iterations
    );
    Err(Error::new(Code::NotConverged, detail))
}

impl Newton<'_> {
    /// Gives each row a mean halfway between its response and its group's. No effects and slopes
    /// have those scores, so the first step is from the offset alone.
    fn start(&mut self, weights: &mut [f64]) -> Result<()> {
        for rows in (0..self.panel.groups()).map(|group| self.panel.rows_of(group)) {
            let mean = self.response[rows.clone()].iter().sum::<f64>() / rows.len() as f64;
            for row in rows {
                let Family::Glm(_, link) = self.family else { return Err(Error::internal()) };
                self.step[row] = link.score(mean.midpoint(self.response[row])) - self.scores[row];
            }
        }
        self.linearise(1.0, weights)?;
        let rows = self.columns.first_mut().iter_mut().zip(&self.step);
        rows.for_each(|(values, gap)| values.0[0] += gap);
        Ok(())
    }

    /// Writes the working residuals and weights after a share of the step. Gives the loss there,
    /// and the sum of those weights.
    fn linearise(&mut self, share: f64, weights: &mut [f64]) -> Result<(f64, f64)> {
        let parts =
            self.panel.split_rows(self.columns.first_mut()).zip(self.panel.split_rows(weights));
        let sums = self.panel.map(parts, self.job, |at, (values, weights)| {
            let (mut loss, mut total) = (0.0, 0.0);
            let batches = values.chunks_mut(BATCH_ROWS).zip(weights.chunks_mut(BATCH_ROWS));
            for (start, (values, weights)) in at.rows.step_by(BATCH_ROWS).zip(batches) {
                let rows = start..start + weights.len();
                let mut scores = self.scores[rows.clone()].to_vec();
                kernels::add_scaled(&mut scores, share, &self.step[rows.clone()]);
                let mut terms = self.family.derive(&scores, &self.response[rows.clone()]);
                if self.is_observed {
                    scores.iter_mut().for_each(|score| *score += DIFFERENCE);
                    let mut fall =
                        self.family.derive(&scores, &self.response[rows.clone()]).residual;
                    kernels::update(&mut fall, &terms.residual, |after, before| before - after);
                    kernels::update(&mut terms.hessian, &fall, |expected, fall| {
                        (fall / DIFFERENCE).max(LEAST_OBSERVED * expected)
                    });
                }
                let (prior, lightest) = (&self.prior_weights[rows], self.lightest);
                let floored = move |hessian: f64| hessian.max(lightest);
                kernels::update(&mut terms.residual, &terms.hessian, |residual, hessian| {
                    (residual.abs() - lightest).max(0.0).copysign(residual) / floored(hessian)
                });
                weights.copy_from_slice(prior);
                kernels::update(weights, &terms.hessian, |prior, hessian| prior * floored(hessian));
                values.iter_mut().zip(terms.residual).for_each(|(row, value)| row.0[0] = value);
                loss += kernels::dot(&terms.loss, prior);
                total += kernels::sum(weights);
            }
            (loss, total)
        })?;
        Ok(sums.into_iter().fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1)))
    }

    /// The step of the slopes, their part of the decrement, and the pivots of their information.
    fn solve(&self, projector: &Projector) -> Result<(Vec<f64>, f64, Vec<f64>)> {
        let ((gram, products), kept) = (self.columns.gram(projector)?, &self.columns.kept);
        let factor = Cholesky::new(&matrix::select(&gram, kept), self.job)?;
        let solved = factor.solve(&kept.iter().map(|&at| products[at]).collect::<Vec<_>>());
        let mut step = vec![0.0; products.len()];
        kept.iter().zip(solved).for_each(|(&column, value)| step[column] = value);
        let pivot = |place| if factor.is_complete() { factor.pivot(place) } else { 0.0 };
        let decrement = kernels::dot(&step, &products);
        Ok((step, decrement, (0..kept.len()).map(pivot).collect()))
    }

    /// Sets the scores' step. Gives its weighted squares, which are Newton's decrement.
    fn set_step(&mut self, slope_step: &[f64], weights: &[f64]) -> Result<f64> {
        let (panel, columns) = (self.panel, &self.columns);
        let effects = columns.effects(&columns.combination(1.0, &[]));
        let factors = columns.combination(0.0, slope_step);
        let squares = panel.map(panel.split_rows(&mut self.step), self.job, |at, step| {
            panel.sum_effects(&at, &effects, |row, sum| {
                step[row - at.rows.start] = sum + columns.combine(row, &factors);
            });
            kernels::sum_of(step, &weights[at.rows], |step, weight| weight * step * step)
        })?;
        Ok(squares.iter().sum())
    }

    /// The places of the rows that the step sets apart, if it is a direction in which no row loses.
    fn separated(&self) -> Option<Vec<u32>> {
        let longest = kernels::largest(&self.step);
        let is_harmless = |(&step, &y): (&f64, &f64)| {
            let side = usize::from(step > 0.0);
            step.abs() <= WRONG_SHARE * longest || self.family.sides(y) == (side..=side)
        };
        if longest < SEPARATING_STEP || !self.step.iter().zip(&self.response).all(is_harmless) {
            return None;
        }
        let rows = self.step.iter().zip(&self.panel.order);
        let moved = rows.filter(|(step, _)| step.abs() > SEPARATED_SHARE * longest);
        let mut places: Vec<u32> = moved.map(|(_, &place)| place).collect();
        places.sort_unstable();
        Some(places)
    }

    /// Halves the step until the loss is under the `bar`, and takes it. Gives the share that was
    /// taken, and what `linearise` does.
    fn line_search(&mut self, bar: f64, weights: &mut [f64]) -> Result<Option<(f64, f64, f64)>> {
        for share in (0..MOST_HALVINGS).map(|halvings| 0.5_f64.powi(halvings as i32)) {
            let (loss, weight) = self.linearise(share, weights)?;
            if loss <= bar && (loss + weight).is_finite() {
                kernels::add_scaled(&mut self.scores, share, &self.step);
                return Ok(Some((share, loss, weight)));
            }
        }
        Ok(None)
    }

    /// Adds the slopes' part to the working residuals, which makes them the working response.
    fn finish(
        mut self,
        projector: Projector,
        slopes: &[f64],
        mut effects: Vec<f64>,
        iterations: usize,
    ) -> Within {
        let factors = self.columns.combination(1.0, slopes);
        kernels::add(&mut effects, &self.columns.effects(&factors));
        for row in 0..self.panel.height() {
            self.columns.first_mut()[row].0[0] = self.columns.combine(row, &factors);
        }
        let (columns, scores) = (self.columns, self.scores);
        Within { columns, weights: projector.weights, scores, effects, iterations }
    }
}
