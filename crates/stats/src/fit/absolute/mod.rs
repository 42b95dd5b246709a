//! Exact quantile regression, of which least absolute deviations are the median.
//!
//! Twice the check loss of the quantile τ is |r| + (2τ − 1) r. That tilt is linear, so it adds only a
//! constant to the gradient of the absolute deviations.
//!
//! The minimum passes through as many rows as there are coefficients, and the simplex method finds
//! which. Only rows near the fit can change sides, so on many rows a smooth loss finds the
//! neighbourhood first, and the simplex works on the nearest rows with the rest summed by their
//! sign.

pub mod density;
mod simplex;

use simplex::Vertex;

use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Exact, Newton};
use super::{Fit, Problem, Stopping, Undivided};
use crate::design::{Observations, Observed};
use crate::error::{Code, Error, Result};
use crate::family::Loss;
use crate::job::Reservation;
use crate::numeric::{DoubleDouble, kernels, median, select, unit_scale};
use crate::pass::Partitions;

/// The simplex starts with this many times √(rows × coefficients) rows.
const NEAREST_ROWS: f64 = 8.0;
/// The widths of the smooth loss, as shares of the median residual: while that shrinks, and last.
const WIDTHS: (f64, f64) = (0.3, 0.04);
/// All stages but the last see a sample of about this many rows for each coefficient.
const SAMPLED_ROWS: usize = 2_000;
/// Numbers for each row: in the standardised problem, and at the peak of a search.
const NUMBERS_PER_ROW: (usize, usize) = (3, 4);
const MOST_STAGES: usize = 10;
const STAGE_STOPPING: Stopping = Stopping { max_iterations: 8, tolerance: 1e-3 };
/// With more than `size` rows exactly on a vertex, the simplex can cycle. So it sees each response
/// perturbed by up to this share of its size, which breaks all ties. It only chooses the rows: the
/// coefficients are solved from those rows' responses as they were sent.
const PERTURBATION: f64 = 1e-10;
/// A round that moves the fit by less than this only exchanged rows that rounding cannot tell
/// apart.
const STILL: f64 = 1e-12;
const MOST_ROUNDS: usize = 100;

pub fn fit(whole: Undivided, quantile: f64) -> Result<Fit> {
    let remainder = whole.data.observed.remainder(0..whole.data.rows.len());
    let standardised = Standardised::new(whole, &remainder, quantile)?;
    let (point, pivots) = standardised.solve(quantile, MOST_STAGES)?;
    let mut plain = whole.problem.basis.to_plain(&point);
    plain.iter_mut().for_each(|coefficient| *coefficient = *coefficient * standardised.unit);
    plain[0] += DoubleDouble::from(standardised.centre);
    Ok(whole.problem.fit_plain(plain, None, pivots))
}

/// A problem whose responses are less a `centre` and over a `unit`.
struct Standardised<'a> {
    problem: Problem<'a>,
    centre: f64,
    unit: f64,
    response: Vec<f64>,
    perturbed: Partitions<'a, Observations>,
    _rows: Reservation,
}

impl<'a> Standardised<'a> {
    fn new(
        Undivided { problem, data }: Undivided<'a>,
        response: &[f64],
        quantile: f64,
    ) -> Result<Self> {
        let _rows = problem.job().reserve(NUMBERS_PER_ROW.0 * size_of_val(response))?;
        let (centre, unit) = centre_and_unit(response, problem.basis.intercept.then_some(quantile));
        let response: Vec<f64> = response.iter().map(|y| (y - centre) / unit).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let perturb = |y: &f64| y + PERTURBATION * (1.0 + y.abs()) * (random.f64() - 0.5);
        let (perturbed, weights) =
            (response.iter().map(perturb).collect(), data.observed.weights.clone());
        let observed = Observed { response: perturbed, weights, ..Observed::default() }.into();
        let perturbed = Partitions::here(Observations { observed, ..data.clone() }, problem.job());
        Ok(Self { problem, centre, unit, response, perturbed, _rows })
    }

    /// The coefficients for the basis, and the pivots that they took. The search starts at zero,
    /// with at most so many `stages` of the smooth loss.
    fn solve(&self, quantile: f64, stages: usize) -> Result<(Vec<f64>, usize)> {
        let whole = Problem { data: &self.perturbed, ..self.problem }.undivided("method")?;
        let (rows, size, job) = (self.response.len(), self.problem.size(), self.problem.job());
        let _rows = job.reserve(NUMBERS_PER_ROW.1 * size_of_val(&self.response[..]))?;
        let tilt = 2.0 * quantile - 1.0;
        let mut nearest = (NEAREST_ROWS * ((rows * size) as f64).sqrt()) as usize;
        let start = if nearest < rows { approach(whole, tilt, stages)? } else { vec![0.0; size] };
        let mut vertex = Vertex::at(start);
        let mut current = residuals(&whole, &vertex.point, 1)?;
        let mut pivots = 0;
        for round in 0..MOST_ROUNDS {
            let Some(next) = simplex::descend(&whole, tilt, &vertex, &current, nearest)? else {
                nearest = rows.min(2 * nearest);
                continue;
            };
            pivots += next.pivots;
            if next.pivots == 0 {
                return Ok((next.through(&self.response, job)?, pivots));
            }
            let after = residuals(&whole, &next.point, 1)?;
            let moved =
                kernels::sum_of(&current, &after, |old, new| (old - new).abs() / (1.0 + new.abs()));
            if moved <= STILL * rows as f64 {
                return Ok((next.through(&self.response, job)?, pivots));
            }
            // If the fit still moves after the first round, rows outside the watched set have changed
            // sides. So the next round watches twice as many.
            nearest = rows.min(nearest << usize::from(round > 0));
            (vertex, current) = (next, after);
        }
        Err(Error::new(
            Code::NotConverged,
            "The least absolute deviations were not found. Look for nearly collinear terms.",
        ))
    }
}

/// What brings the usual responses near zero and one: a `quantile` of them, if one is given, and a
/// power of two.
pub(super) fn centre_and_unit(response: &[f64], quantile: Option<f64>) -> (f64, f64) {
    let mut values = response.to_vec();
    let rank = quantile.map(|quantile| (quantile * values.len() as f64) as usize);
    let centre = rank.map_or(0.0, |rank| select(&mut values, rank));
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    values.retain(|size| *size > 0.0);
    (centre, median(&mut values).map_or(1.0, |size| unit_scale(size).recip()))
}

/// Of one block of rows in every `stride`.
fn residuals(whole: &Undivided, point: &[f64], stride: usize) -> Result<Vec<f64>> {
    let negated: Vec<f64> = point.iter().map(|coefficient| -coefficient).collect();
    let response = Some(&whole.data.observed.response[..]);
    Ok(whole.design().thinned(stride).times(&negated, response)?.remove(0))
}

/// Minimises ever sharper smooth losses.
fn approach(whole: Undivided, tilt: f64, stages: usize) -> Result<Vec<f64>> {
    let (problem, mut previous) = (whole.problem, f64::INFINITY);
    let stride = (whole.data.rows.len() / (SAMPLED_ROWS * problem.size())).max(1);
    let mut point = vec![0.0; problem.size()];
    for stage in 1..=stages {
        let mut sizes = residuals(&whole, &point, stride)?;
        sizes.iter_mut().for_each(|residual| *residual = residual.abs());
        let typical = median(&mut sizes).unwrap_or(0.0).max(PERTURBATION);
        let is_last = typical > previous / 2.0 || stage == stages;
        let (share, stride) = if is_last { (WIDTHS.1, 1) } else { (WIDTHS.0, stride) };
        let loss = Loss::SmoothAbsolute { width: typical * share, tilt };
        let objective = Likelihood::new(problem, Accuracy::Rough).of(loss).thinned(stride);
        let mut newton = Newton::start(objective, point, problem.job())?;
        point = newton.run(&mut Exact, STAGE_STOPPING)?.unwrap_or(newton.point);
        if is_last {
            break;
        }
        previous = typical;
    }
    Ok(point)
}
