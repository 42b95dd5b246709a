//! Exact least absolute deviations.
//!
//! The minimum passes through as many rows as there are coefficients, and the simplex method finds
//! which. Only rows near the fit can change sides, so on many rows a smooth loss finds the
//! neighbourhood first, and the simplex works on the nearest rows with the rest summed by their
//! sign.

mod simplex;

use simplex::Vertex;

use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Exact, Newton};
use super::{Fit, Problem, Stopping, Undivided};
use crate::design::{Observations, Observed};
use crate::error::{Code, Error, Result};
use crate::family::Loss;
use crate::numeric::{DoubleDouble, kernels, median, unit_scale};
use crate::pass::Partitions;

/// The simplex starts with this many times √(rows × coefficients) rows.
const NEAREST_ROWS: f64 = 8.0;
/// The widths of the smooth loss, as shares of the median residual: while that shrinks, and last.
const WIDTHS: (f64, f64) = (0.3, 0.04);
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

pub fn fit(Undivided { problem, data }: Undivided) -> Result<Fit> {
    let remainder = data.observed.remainder(0..data.rows.len());
    let (centre, unit) = centre_and_unit(&remainder, problem.basis.intercept);
    let response: Vec<f64> = remainder.iter().map(|y| (y - centre) / unit).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let perturbed: Vec<f64> = response
        .iter()
        .map(|y| y + PERTURBATION * (1.0 + y.abs()) * (random.f64() - 0.5))
        .collect();
    let weights = data.observed.weights.clone();
    let observed = Observed { response: perturbed, weights, ..Observed::default() }.into();
    let data = &Partitions::here(Observations { observed, ..data.clone() }, problem.job());
    let scaled = Problem { data, ..problem }.undivided("least_absolute")?;

    let rows = response.len();
    let mut nearest = (NEAREST_ROWS * ((rows * problem.size()) as f64).sqrt()) as usize;
    let mut start = vec![0.0; problem.size()];
    if nearest < rows {
        start = approach(scaled, start)?;
    }
    let mut vertex = Vertex::at(start);
    let mut current = residuals(&scaled, &vertex.point)?;
    let mut pivots = 0;
    for round in 0..MOST_ROUNDS {
        let Some(next) = simplex::descend(&scaled, &vertex, &current, nearest)? else {
            nearest *= 2;
            continue;
        };
        let after = residuals(&scaled, &next.point)?;
        pivots += next.pivots;
        let moved =
            kernels::sum_of(&current, &after, |old, new| (old - new).abs() / (1.0 + new.abs()))
                / rows as f64;
        if next.pivots == 0 || moved <= STILL {
            let mut plain = problem.basis.to_plain(&next.through(&response, problem.job())?);
            plain.iter_mut().for_each(|coefficient| *coefficient = *coefficient * unit);
            plain[0] += DoubleDouble::from(centre);
            return Ok(problem.fit_plain(plain, None, pivots));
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

/// What brings the usual responses near zero and one. The unit is a power of two.
fn centre_and_unit(response: &[f64], intercept: bool) -> (f64, f64) {
    let mut values = response.to_vec();
    let centre = median(&mut values).filter(|_| intercept).unwrap_or(0.0);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    values.retain(|size| *size > 0.0);
    (centre, median(&mut values).map_or(1.0, |size| unit_scale(size).recip()))
}

fn residuals(whole: &Undivided, point: &[f64]) -> Result<Vec<f64>> {
    let negated: Vec<f64> = point.iter().map(|coefficient| -coefficient).collect();
    let segments = whole.design().fold(0, Vec::new, |residuals: &mut Vec<f64>, block| {
        let start = residuals.len();
        residuals.extend_from_slice(block.of(&whole.data.observed.response));
        block.add_times(&negated, &mut residuals[start..]);
    })?;
    Ok(segments.concat())
}

/// Minimises ever sharper smooth losses.
fn approach(whole: Undivided, mut point: Vec<f64>) -> Result<Vec<f64>> {
    let mut previous = f64::INFINITY;
    for _ in 0..MOST_STAGES {
        let mut sizes: Vec<f64> =
            residuals(&whole, &point)?.iter().map(|residual| residual.abs()).collect();
        let typical = median(&mut sizes).unwrap_or(0.0).max(PERTURBATION);
        let is_last = typical > previous / 2.0;
        let loss =
            Loss::SmoothAbsolute { width: typical * if is_last { WIDTHS.1 } else { WIDTHS.0 } };
        let mut newton = Newton::start(
            Likelihood::new(whole.problem, Accuracy::Rough).of(loss),
            point,
            whole.problem.job(),
        )?;
        point = newton.run(&mut Exact, STAGE_STOPPING)?.unwrap_or(newton.point);
        if is_last {
            break;
        }
        previous = typical;
    }
    Ok(point)
}
