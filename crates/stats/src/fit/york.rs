//! York's line, for known errors in both variables.
//!
//! It minimises χ² = Σ (y − a − b x)² / (σy² + b² σx²). That can have several minima, and York's
//! own iteration finds whichever is near, or none. So the line is turned through half a circle
//! first.

use std::f64::consts::PI;

use super::{Fit, Undivided};
use crate::design::Role;
use crate::error::{Code, Error, Result};
use crate::numeric::{DoubleDouble, find_root, kernels};

const ANGLES: usize = 90;
/// A line this near to upright, with both axes scaled to their spread, has no slope to speak of.
const VERTICAL: f64 = 1e-10;

/// The rows, each counted `counts` times.
struct Points<'a> {
    x: &'a [f64],
    y: &'a [f64],
    sigma_x: &'a [f64],
    sigma_y: &'a [f64],
    counts: Option<&'a [f64]>,
}

/// Sums at one slope, for the best intercept.
#[derive(Debug)]
pub struct Line {
    pub chi_squared: f64,
    pub total_weight: f64,
    /// The weighted mean of the points' most likely true x, and their weighted squares about it.
    pub true_mean: f64,
    pub true_squares: f64,
    means: (f64, f64),
    /// Half of minus the derivative of χ² in the slope.
    pull: f64,
}

impl Points<'_> {
    /// One over the variance of a row's residual.
    fn precision(&self, row: usize, slope: f64) -> f64 {
        (self.sigma_y[row].powi(2) + (slope * self.sigma_x[row]).powi(2)).recip()
    }

    fn count(&self, row: usize) -> f64 {
        self.counts.map_or(1.0, |counts| counts[row])
    }

    fn line(&self, slope: f64) -> Line {
        let weights: Vec<f64> =
            (0..self.x.len()).map(|row| self.count(row) * self.precision(row, slope)).collect();
        let total_weight = kernels::sum(&weights);
        let means = (
            kernels::dot(&weights, self.x) / total_weight,
            kernels::dot(&weights, self.y) / total_weight,
        );
        let (mut chi_squared, mut pull, mut sum, mut squares) = (0.0, 0.0, 0.0, 0.0);
        for (row, weight) in weights.iter().enumerate() {
            let residual = (self.y[row] - means.1) - slope * (self.x[row] - means.0);
            let true_x = (self.x[row] - means.0)
                + weight / self.count(row) * slope * self.sigma_x[row].powi(2) * residual;
            chi_squared += weight * residual * residual;
            pull += weight * residual * true_x;
            sum += weight * true_x;
            squares += weight * true_x * true_x;
        }
        let shift = sum / total_weight;
        Line {
            chi_squared,
            total_weight,
            true_mean: means.0 + shift,
            true_squares: squares - shift * sum,
            means,
            pull,
        }
    }
}

/// Also gives the log determinant of the residuals' covariance matrix.
pub fn fit(Undivided { problem, data }: Undivided) -> Result<(Fit, Line, f64)> {
    let plain = data.design(&problem.basis.plain, problem.job());
    let x = &plain.map_rows(1, |block, x| block.add_times(&[0.0, 1.0], x))?.remove(0);
    let [sigma_x, sigma_y] = &[Role::SigmaX, Role::Sigma]
        .map(|role| data.roles.values(role, &data.rows).unwrap_or_default());
    let (y, counts) = (&data.observed.response, data.observed.frequency.as_deref());
    let points = Points { x, y, sigma_x, sigma_y, counts };
    let range = |values: &[f64]| {
        let (least, greatest) = kernels::extent(values);
        if greatest > least { greatest - least } else { 1.0 }
    };
    let unit = range(points.y) / range(points.x);
    let line = |angle: f64| points.line(unit * angle.tan());
    // The last angle is the first again, half a turn on.
    let angle = |step: usize| PI * ((step as f64 + 0.5) / ANGLES as f64 - 0.5);
    let job = problem.job();
    let pulls = job.map(ANGLES + 1, |step| Ok(line(angle(step)).pull))?;
    let valleys: Vec<usize> =
        (0..ANGLES).filter(|&step| pulls[step] > 0.0 && pulls[step + 1] <= 0.0).collect();
    let minima = job.map(valleys.len(), |valley| {
        let best = find_root(
            |angle| line(angle).pull / angle.cos().powi(2),
            angle(valleys[valley]),
            angle(valleys[valley] + 1),
        );
        Ok((best, line(best)))
    })?;
    let least = minima.into_iter().min_by(|a, b| a.1.chi_squared.total_cmp(&b.1.chi_squared));
    let Some((angle, line)) = least.filter(|(angle, _)| angle.cos().abs() > VERTICAL) else {
        return Err(Error::new(
            Code::NoSolution,
            "York's line is vertical or not unique for these points. Exchange the target and the \
             feature.",
        ));
    };
    let slope = unit * angle.tan();
    let intercept = DoubleDouble::from(line.means.1) - DoubleDouble::product(slope, line.means.0);
    let log_variance = |row: usize| -points.precision(row, slope).ln() * points.count(row);
    let fit = problem.fit_plain(vec![intercept, slope.into()], None, 1);
    Ok((fit, line, (0..x.len()).map(log_variance).sum()))
}
