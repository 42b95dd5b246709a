//! The metrics of a fit on its own training rows.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::estimate::{Estimate, Statistics, Variance};
use super::prepared::Prepared;
use super::resistant::Resistant;
use super::uncertainty::{self, Inference};
use crate::design::Observations;
use crate::error::Result;
use crate::fit::{Candidate, least_squares};
use crate::job::Job;
use crate::metrics::regression::{ResidualSums, SumSpread};
use crate::metrics::{Metrics, Scored, count};
use crate::model::{OtherRoot, Uncertainty};
use crate::numeric::{defined, distribution};
use crate::pass::Pass;
use crate::warning::Warnings;

pub(super) struct Description {
    pub metrics: Metrics,
    pub uncertainty: Uncertainty,
    pub other_root: Option<OtherRoot>,
}

/// The Gaussian likelihood of a linear fit.
#[derive(Clone, Copy)]
struct Misfit {
    /// The weighted squared residuals, which are χ² if the errors are `known`.
    squares: f64,
    log_determinant: f64,
    known: bool,
}

impl Misfit {
    /// Of independent errors.
    fn of(prepared: &Prepared, residuals: ResidualSums, known: bool) -> Result<Self> {
        let log_determinant = prepared.observations.summarise(&SumLogVariances)?;
        Ok(Self { squares: residuals.squared, log_determinant, known })
    }
}

pub(super) fn run(
    prepared: &Prepared,
    estimate: &Estimate,
    warnings: &mut Warnings,
) -> Result<Description> {
    let (fit, inference) = (&estimate.fit, uncertainty::of(prepared, estimate, warnings)?);
    let measured = || least_squares::residuals(&prepared.problem(), &fit.plain);
    let (residuals, misfit, other_root) = match estimate.statistics {
        Statistics::Likelihood => {
            let scored = prepared.scored(fit)?;
            let mut metrics = prepared.target().metrics(&scored, prepared.basis.intercept)?;
            prepared.describe_dispersion(estimate, &scored, &mut metrics, warnings)?;
            return Ok(Description {
                metrics,
                uncertainty: inference.uncertainty,
                other_root: None,
            });
        }
        Statistics::LeastSquares { residuals, known } => {
            (residuals, Misfit::of(prepared, residuals, known)?, None)
        }
        Statistics::GivenErrors { chi_squared: squares, log_determinant, known } => {
            (measured()?, Misfit { squares, log_determinant, known }, None)
        }
        // The figures that count degrees of freedom are undefined.
        Statistics::Residuals { other_root } => {
            let undefined = Misfit { squares: f64::NAN, log_determinant: f64::NAN, known: false };
            (measured()?, undefined, other_root)
        }
    };
    let (mut metrics, variation) =
        linear(prepared, prepared.basis.width(), residuals, misfit, &inference)?;
    if let Statistics::LeastSquares { .. } = estimate.statistics {
        metrics.set("durbin_watson", prepared.durbin_watson(fit, residuals)?);
    }
    if let Variance::Resistant { method, .. } = estimate.variance {
        metrics.set("df_residual", count(prepared.totals.residual_df(fit.coefficients.len())));
        if let Resistant::Huber { scale } = method {
            metrics.set("residual_std_error", scale);
        }
    }
    let other_root = other_root.map(|root| OtherRoot {
        slope: defined(root.slope),
        intercept: defined(root.intercept),
        r_squared: defined(1.0 - root.squared_error / variation),
    });
    Ok(Description { metrics, uncertainty: inference.uncertainty, other_root })
}

/// Of a fit by least squares whose variance is estimated.
pub(super) fn least_squares(
    prepared: &Prepared,
    residuals: ResidualSums,
    inference: &Inference,
) -> Result<Metrics> {
    let misfit = Misfit::of(prepared, residuals, false)?;
    Ok(linear(prepared, prepared.basis.width(), residuals, misfit, inference)?.0)
}

/// Of a curve with `rank` parameters that were estimated, and errors that may be `known`.
pub(super) fn curve(
    prepared: &Prepared,
    rank: usize,
    residuals: ResidualSums,
    known: bool,
) -> Result<Metrics> {
    let misfit = Misfit::of(prepared, residuals, known)?;
    let mut metrics = linear(prepared, rank, residuals, misfit, &Inference::default())?.0;
    // These compare the fit with a constant or with zero, which a curve may be unable to become.
    ["uncentered_r_squared", "f_statistic", "f_p_value"]
        .iter()
        .for_each(|name| metrics.remove(name));
    metrics.set("durbin_watson", residuals.durbin_watson());
    Ok(metrics)
}

/// Also gives the response's squares about its mean.
fn linear(
    prepared: &Prepared,
    rank: usize,
    residuals: ResidualSums,
    Misfit { squares, log_determinant, known }: Misfit,
    Inference { overall, .. }: &Inference,
) -> Result<(Metrics, f64)> {
    let spread = prepared.observations.summarise(&SumSpread { less_offset: false })?;
    let (observations, rank) = (prepared.totals.observations, rank as f64);
    let rank = rank + prepared.totals.absorbed;
    let df = if squares.is_nan() { f64::NAN } else { observations - rank };
    let mean_square = |squares: f64| if df > 0.0 { squares / df } else { f64::NAN };

    let mut metrics = residuals.metrics(&spread, prepared.target().quantile);
    if !prepared.basis.intercept && prepared.totals.absorbed == 0.0 {
        metrics.set("uncentered_r_squared", 1.0 - residuals.squared / spread.squares_about(0.0));
    }
    let variance = spread.variation / (observations - 1.0);
    metrics.set("adjusted_r_squared", 1.0 - mean_square(residuals.squared) / variance);
    metrics.set("residual_std_error", mean_square(squares).sqrt());
    metrics.set("df_residual", count(df));
    metrics.set("f_statistic", overall.as_ref().and_then(|test| test.statistic));
    metrics.set("f_p_value", overall.as_ref().and_then(|test| test.p_value));
    let (misfit, parameters) = if known {
        metrics.set("chi_squared", squares);
        metrics.set("chi_squared_p_value", distribution::chi_squared_tail(squares, df));
        (squares, rank)
    } else {
        (observations * (1.0 + (squares / observations).ln()), rank + 1.0)
    };
    let log_likelihood = -0.5 * (observations * TAU.ln() + log_determinant + misfit);
    metrics.set("log_likelihood", log_likelihood);
    metrics.set_criteria(log_likelihood, parameters, observations);
    metrics.set("scale", prepared.data.target.scale_name());
    Ok((metrics, spread.variation))
}

/// Gives each row its scores.
#[derive(Serialize, Deserialize)]
pub struct Predict(pub Candidate);

impl Pass for Predict {
    type Input = Observations;
    type Output = Scored;

    fn run(&self, data: &Observations, job: &Job) -> Result<Scored> {
        let Candidate { layout, coefficients, .. } = &self.0;
        let scores =
            data.design(layout, job).times(coefficients, data.observed.offset.as_deref())?;
        Ok(Scored::new(data.observed.clone(), scores))
    }
}

/// Σ log(1 / weight) over the observations.
#[derive(Serialize, Deserialize)]
pub struct SumLogVariances;

impl Pass for SumLogVariances {
    type Input = Observations;
    type Output = f64;

    fn run(&self, data: &Observations, _: &Job) -> Result<f64> {
        let precisions = data.roles.precisions(&data.rows).unwrap_or_default();
        let count = |row: usize| data.observed.frequency.as_ref().map_or(1.0, |counts| counts[row]);
        Ok(precisions.iter().enumerate().map(|(row, precision)| -count(row) * precision.ln()).sum())
    }
}
