//! The density of each row's response at its fitted quantile, which that fit's errors depend on.
//!
//! It is Hendricks and Koenker's estimate: the quantiles τ − h and τ + h are fitted too, and the
//! share 2h of the responses lies between them.

use std::f64::consts::TAU;

use super::{Standardised, centre_and_unit};
use crate::error::Result;
use crate::fit::{Fit, Undivided, least_squares};
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernels;

/// A residual below this share of the response's size is that of a row on the fit.
const ON_THE_FIT: f64 = 1e-14;
/// Two fits that are closer than this share of the residuals' size meet at that row.
const MEETING: f64 = 1e-11;

/// Zero for the rows that the fit passes through.
pub fn residuals(whole: Undivided, fit: &Fit) -> Result<Vec<f64>> {
    let response = whole.data.observed.remainder(0..whole.data.rows.len());
    let (centre, unit) = centre_and_unit(&response, whole.problem.basis.intercept.then_some(0.5));
    let mut residuals = least_squares::row_residuals(whole, &fit.plain)?;
    kernels::update(&mut residuals, &response, |residual, y| {
        if residual.abs() <= ON_THE_FIT * (unit + (y - centre).abs()) { 0.0 } else { residual }
    });
    Ok(residuals)
}

/// Zero where the two fits meet or cross.
///
/// They are fits to the `residuals`, so each starts near its end and their difference loses no
/// digits.
pub fn at_quantile(whole: Undivided, residuals: &[f64], quantile: f64) -> Result<Vec<f64>> {
    let reach = bandwidth(quantile, whole.problem.totals.observations);
    let problem = Standardised::new(whole, residuals, quantile)?;
    // In turn, since each holds several numbers for every row.
    let (lower, _) = problem.solve(quantile - reach, 1)?;
    let (mut difference, _) = problem.solve(quantile + reach, 1)?;
    kernels::add_scaled(&mut difference, -1.0, &lower);
    let mut densities = whole.design().times(&difference, None)?.remove(0);
    let least = MEETING * (1.0 + kernels::largest(&difference));
    for gap in &mut densities {
        *gap = if *gap > least { 2.0 * reach / (*gap * problem.unit) } else { 0.0 };
    }
    Ok(densities)
}

/// Hall and Sheather's, halved until both sides are quantiles.
fn bandwidth(quantile: f64, observations: f64) -> f64 {
    let (z, critical) = (normal_quantile(quantile), normal_quantile(0.975));
    let squared_density = (-z * z).exp() / TAU;
    let mut reach =
        (1.5 * critical * critical * squared_density / (2.0 * z * z + 1.0) / observations).cbrt();
    while reach >= quantile.min(1.0 - quantile) {
        reach /= 2.0;
    }
    reach
}
