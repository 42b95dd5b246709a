//! The errors of the fits that resist outliers: a quantile's and Huber's.

use std::collections::BTreeSet;

use super::prepared::Prepared;
use super::uncertainty::{self, InBasis, Inference};
use crate::error::{Code, Result};
use crate::fit::absolute::density;
use crate::fit::{Fit, Undivided, huber, least_squares};
use crate::inference::Root;
use crate::inference::estimating::{self, Estimated, EstimatingTerms};
use crate::inference::robust::Sandwich;
use crate::numeric::kernels;
use crate::spec::Errors;
use crate::warning::{Warning, Warnings};

/// Residuals, their pulls and curvatures, and a copy of the weights.
const NUMBERS_PER_ROW: usize = 5;

#[derive(Clone, Copy)]
pub(super) enum Resistant {
    Quantile(f64),
    Huber { scale: f64 },
}

pub(super) fn inference(
    prepared: &Prepared,
    fit: &Fit,
    method: Resistant,
    errors: Errors,
    warnings: &mut Warnings,
) -> Result<Inference> {
    let (whole, job) = (prepared.problem().undivided("method")?, prepared.observations.job);
    let residual_df = prepared.totals.residual_df(fit.coefficients.len());
    if residual_df <= 0.0 {
        return Ok(Inference::default());
    }
    let _rows = job.reserve(NUMBERS_PER_ROW * whole.data.rows.len() * size_of::<f64>())?;
    let (terms, noise, cause) = match method {
        Resistant::Quantile(quantile) => (
            of_quantile(whole, fit, quantile, errors)?,
            None,
            "The quantiles on either side of this one coincide on their rows, which are too few or \
             have tied targets",
        ),
        Resistant::Huber { scale: 0.0 } => {
            let message = "At least half of the rows lie exactly on the fit, so Huber's scale is \
                           zero and there are no standard errors.";
            warnings.note(Warning::new(Code::NotEnoughData, message.to_owned(), Vec::new()));
            return Ok(Inference::default());
        }
        Resistant::Huber { scale } => {
            let residuals =
                huber::Residuals::new(whole, least_squares::row_residuals(whole, &fit.plain)?);
            let (pulls, curvatures) = residuals.clipped(scale);
            let terms = EstimatingTerms { pulls, curvatures };
            if errors == Errors::Classical {
                let root = hubers_root(whole, &terms, scale, residual_df)?;
                return uncertainty::from_root(prepared, fit, root, errors, warnings);
            }
            (terms, Some(scale), "Their rows are all outliers")
        }
    };
    let sandwich = match errors {
        Errors::Classical => Sandwich::Hc0,
        Errors::Robust(sandwich) => sandwich,
    };
    let Estimated { robust, bread, usual_scale, flat } =
        estimating::estimate(whole, sandwich, terms)?;
    if !flat.is_empty() {
        let columns: Vec<usize> = flat.iter().copied().collect();
        warnings.note(prepared.warning(Code::NotEnoughData, &columns, |names| {
            format!("These terms have no standard errors: {names}. {cause}.")
        }));
    }
    let root = InBasis {
        root: Root::Dense(robust.root),
        scale: robust.scale,
        noise,
        df: Some(robust.df.unwrap_or(residual_df)),
        cluster_df: robust.df,
        bread: noise.map(|_| (bread, usual_scale)),
        repair: robust.repair,
        void: flat,
    };
    uncertainty::from_root(prepared, fit, root, errors, warnings)
}

/// A row pulls by τ from above the fit and by τ − 1 from below. Where rows are independent, only
/// the mean square of that matters, which is τ (1 − τ).
fn of_quantile(
    whole: Undivided,
    fit: &Fit,
    quantile: f64,
    errors: Errors,
) -> Result<EstimatingTerms> {
    let mut pulls = density::residuals(whole, fit)?;
    let curvatures = density::at_quantile(whole, &pulls, quantile)?;
    match errors {
        Errors::Classical => pulls.fill((quantile * (1.0 - quantile)).sqrt()),
        Errors::Robust(_) => {
            pulls.iter_mut().for_each(|pull| *pull = quantile - f64::from(*pull < 0.0))
        }
    }
    Ok(EstimatingTerms { pulls, curvatures })
}

/// Huber's own formula: the least-squares covariance of the clipped residuals, over the squared
/// share of the rows that are not clipped, with his correction κ for small samples.
fn hubers_root(
    whole: Undivided,
    terms: &EstimatingTerms,
    scale: f64,
    residual_df: f64,
) -> Result<InBasis> {
    let (problem, observed) = (whole.problem, &whole.data.observed);
    let (EstimatingTerms { pulls, curvatures }, rows) = (terms, problem.totals.observations);
    let weights = observed.weights.as_deref();
    let squares = weights.map_or_else(
        || kernels::dot(pulls, pulls),
        |weights| kernels::sum_of(pulls, weights, |pull, weight| weight * pull * pull),
    );
    let counts = observed.frequency.as_deref();
    let inside =
        counts.map_or_else(|| kernels::sum(curvatures), |by| kernels::dot(curvatures, by)) / rows;
    let kappa = 1.0 + problem.size() as f64 * (1.0 - inside) / (inside * (rows - 1.0));
    Ok(InBasis {
        root: Root::of_inverse(&*problem.basis.factor(problem.job())?, problem.job())?,
        scale: (squares / residual_df).sqrt() * kappa / inside,
        noise: Some(scale),
        df: Some(residual_df),
        cluster_df: None,
        bread: None,
        repair: None,
        void: BTreeSet::new(),
    })
}
