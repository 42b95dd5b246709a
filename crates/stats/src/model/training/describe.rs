//! The metrics of a fit on its own training rows.

use std::borrow::Cow;
use std::f64::consts::TAU;

use super::estimate::{Estimate, Findings};
use super::prepared::Prepared;
use super::uncertainty::{self, Inference};
use crate::error::Result;
use crate::family::Family;
use crate::fit::least_squares;
use crate::metrics::classification::{self, Scored};
use crate::metrics::regression::Errors;
use crate::metrics::{Metrics, count};
use crate::model::roles::Role;
use crate::model::{OtherRoot, Predictor, Uncertainty};
use crate::numeric::{defined, distribution};

pub(super) struct Description {
    pub metrics: Metrics,
    pub uncertainty: Uncertainty,
    pub other_root: Option<OtherRoot>,
}

pub(super) fn run(
    prepared: &Prepared,
    estimate: &Estimate,
    predictor: &Predictor,
) -> Result<Description> {
    match prepared.data.family() {
        Family::Gaussian => linear(prepared, estimate),
        _ => classifier(prepared, estimate, predictor),
    }
}

fn classifier(
    prepared: &Prepared,
    estimate: &Estimate,
    predictor: &Predictor,
) -> Result<Description> {
    let (data, sample) = (prepared.data, &prepared.sample);
    let offset = sample.offset.as_deref();
    let scores =
        predictor.scores(predictor.design(&prepared.source, prepared.rows, data.job), offset)?;
    let scored = Scored {
        family: data.family(),
        scores: &scores,
        threshold: data.options.threshold(),
        intercept: prepared.basis.intercept,
        offset,
    };
    let mut metrics = classification::metrics(scored, sample.outcomes(), data.job)?;
    let parameters = estimate
        .fit
        .information
        .as_ref()
        .map_or(f64::NAN, |_| estimate.fit.coefficients.len() as f64);
    metrics.set_criteria(metrics.number("log_likelihood"), parameters, sample.observations());
    Ok(Description {
        metrics,
        uncertainty: uncertainty::of(prepared, estimate, None)?.uncertainty,
        other_root: None,
    })
}

fn linear(prepared: &Prepared, estimate: &Estimate) -> Result<Description> {
    let (data, sample) = (prepared.data, &prepared.sample);
    let residuals = match &estimate.findings {
        Findings::Residuals(residuals) => Cow::Borrowed(residuals),
        _ => Cow::Owned(least_squares::residuals(&prepared.problem(), &estimate.fit.plain)?),
    };
    let errors = Errors::new(sample.outcomes(), &residuals);
    let Inference { uncertainty, overall } =
        uncertainty::of(prepared, estimate, Some(errors.squared))?;
    let (observations, rank) = (sample.observations(), prepared.basis.width() as f64);
    // The figures that count degrees of freedom are right for these methods alone.
    let (squares, log_determinant) = match estimate.findings {
        Findings::Residuals(_) => (errors.squared, log_variances(prepared)),
        Findings::KnownErrors(known) | Findings::York(known, _) => {
            (known.chi_squared, known.log_determinant)
        }
        Findings::Nothing | Findings::OtherRoot(_) => (f64::NAN, f64::NAN),
    };
    let df = if squares.is_nan() { f64::NAN } else { observations - rank };
    let mean_square = |squares: f64| if df > 0.0 { squares / df } else { f64::NAN };

    let mut metrics = errors.metrics();
    if !prepared.basis.intercept {
        metrics.set("uncentered_r_squared", 1.0 - errors.squared / errors.uncentred);
    }
    metrics.set(
        "adjusted_r_squared",
        1.0 - mean_square(errors.squared) / (errors.variation / (observations - 1.0)),
    );
    metrics.set("residual_std_error", mean_square(squares).sqrt());
    metrics.set("df_residual", count(df));
    metrics.set("f_statistic", overall.as_ref().and_then(|test| test.statistic));
    metrics.set("f_p_value", overall.and_then(|test| test.p_value));
    let (misfit, parameters) = if data.options.has_known_errors() {
        metrics.set("chi_squared", squares);
        metrics.set("chi_squared_p_value", distribution::chi_squared_tail(squares, df));
        (squares, rank)
    } else {
        (observations * (1.0 + (squares / observations).ln()), rank + 1.0)
    };
    let log_likelihood = -0.5 * (observations * TAU.ln() + log_determinant + misfit);
    metrics.set("log_likelihood", log_likelihood);
    metrics.set_criteria(log_likelihood, parameters, observations);
    metrics.set("scale", data.target.scale_name());

    let other_root = match estimate.findings {
        Findings::OtherRoot(root) => Some(OtherRoot {
            slope: defined(root.slope),
            intercept: defined(root.intercept),
            r_squared: defined(1.0 - root.squared_error / errors.variation),
        }),
        _ => None,
    };
    Ok(Description { metrics, uncertainty, other_root })
}

/// Σ log(1 / weight) over the observations.
fn log_variances(prepared: &Prepared) -> f64 {
    let (roles, rows) = (&prepared.data.roles, prepared.rows);
    let Some(precisions) = roles.precisions(rows) else { return 0.0 };
    let counts = roles.values(Role::Frequency, rows);
    let count = |row: usize| counts.as_ref().map_or(1.0, |counts| counts[row]);
    precisions.iter().enumerate().map(|(row, precision)| -count(row) * precision.ln()).sum()
}
