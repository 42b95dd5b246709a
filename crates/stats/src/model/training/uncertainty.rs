//! A fit's covariance, and the tests that follow from it.

use std::collections::BTreeSet;

use faer::Mat;

use super::estimate::{Dispersion, Estimate, Statistics, Variance};
use super::nested::within_clusters;
use super::prepared::Prepared;
use super::resistant;
use crate::design::Basis;
use crate::error::{Code, Result};
use crate::fit::{Fit, in_every_run};
use crate::inference::robust::Sandwich;
use crate::inference::{Covariance, Root, WaldTest};
use crate::model::Uncertainty;
use crate::model::predictor::centred;
use crate::numeric::{Triangle, defined};
use crate::spec::{Errors, Estimator};
use crate::warning::Warnings;

#[derive(Default)]
pub(super) struct Inference {
    pub uncertainty: Uncertainty,
    /// The F test of all the slopes.
    pub overall: Option<WaldTest>,
}

pub(super) fn of(
    prepared: &Prepared,
    estimate: &Estimate,
    warnings: &mut Warnings,
) -> Result<Inference> {
    let (basis, job) = (&prepared.basis, prepared.observations.job);
    prepared.warn_of_repeated_times(warnings)?;
    let mut inference = match &estimate.variance {
        Variance::Unknown => Inference::default(),
        &Variance::Information { dispersion, errors } => {
            from_information(prepared, &estimate.fit, dispersion, errors, warnings)?
        }
        &Variance::Resistant { method, errors } => {
            resistant::inference(prepared, &estimate.fit, method, errors, warnings)?
        }
        Variance::Formula { covariance, noise } => {
            let (covariance, noise) = (covariance.clone(), *noise);
            let uncertainty = Uncertainty { covariance, noise, ..Uncertainty::default() };
            Inference { uncertainty, overall: None }
        }
    };
    let (known, estimator) = (&mut inference.uncertainty, &prepared.data.spec.estimator);
    known.correlated = matches!(estimator, Estimator::Gls { .. });
    let classical = known.bread.as_ref().or(known.covariance.as_ref().map(|known| &known.root));
    known.vif = match (&estimate.statistics, classical) {
        (Statistics::Likelihood, _) => Vec::new(),
        _ if estimator.penalty().is_some() => Vec::new(),
        (Statistics::LeastSquares { .. }, Some(root)) => vif(basis, root),
        _ => vif(basis, &Triangle::from_upper(basis.centred_inverse_root(job)?.as_ref())),
    };
    Ok(inference)
}

fn from_information(
    prepared: &Prepared,
    fit: &Fit,
    dispersion: Dispersion,
    errors: Errors,
    warnings: &mut Warnings,
) -> Result<Inference> {
    let job = prepared.observations.job;
    let residual_df = prepared.totals.residual_df(fit.coefficients.len());
    let needs_residuals = dispersion != Dispersion::Fixed || errors != Errors::Classical;
    let Some(information) =
        fit.information.as_ref().filter(|_| residual_df > 0.0 || !needs_residuals)
    else {
        return Ok(Inference::default());
    };
    let noise = match dispersion {
        Dispersion::Fixed => None,
        Dispersion::Estimated(pearson) => Some((pearson / residual_df).sqrt()),
    };
    let usual_scale = noise.unwrap_or_else(|| prepared.totals.mean_weight().sqrt());
    let (root, scale, cluster_df, bread, repair) = match errors {
        Errors::Classical => {
            (Root::of_inverse(information, job)?, noise.unwrap_or(1.0), None, None, None)
        }
        Errors::Robust(sandwich) => {
            let bread = information.inverse_root(job)?;
            let robust = sandwich.estimate(&prepared.problem(), fit, &bread, usual_scale)?;
            (Root::Dense(robust.root), robust.scale, robust.df, Some(bread), robust.repair)
        }
    };
    let df = noise.map(|_| cluster_df.unwrap_or(residual_df));
    let (bread, void) = (bread.map(|bread| (bread, usual_scale)), BTreeSet::new());
    let found = InBasis { root, scale, noise, df, cluster_df, bread, repair, void };
    from_root(prepared, fit, found, errors, warnings)
}

/// A covariance in the basis, `scale² root rootᵀ`, with what its tests must know.
pub(super) struct InBasis {
    pub root: Root,
    pub scale: f64,
    pub noise: Option<f64>,
    pub df: Option<f64>,
    pub cluster_df: Option<f64>,
    /// Beside a sandwich, the classical root and its scale.
    pub bread: Option<(Mat<f64>, f64)>,
    pub repair: Option<Mat<f64>>,
    /// Plain columns whose variance the root misses. The caller warns of them.
    pub void: BTreeSet<usize>,
}

pub(super) fn from_root(
    prepared: &Prepared,
    fit: &Fit,
    InBasis { root, scale, noise, df, cluster_df, bread, repair, void: explained }: InBasis,
    errors: Errors,
    warnings: &mut Warnings,
) -> Result<Inference> {
    let (basis, job) = (&prepared.basis, prepared.observations.job);
    let is_clustered = matches!(errors, Errors::Robust(Sandwich::Clustered { .. }));
    let within_clusters = if is_clustered { within_clusters(prepared)? } else { BTreeSet::new() };
    let void = &within_clusters | &explained;
    let test = |term: String, root: &Root, coefficients: &[f64], tested: &[usize], is_void| {
        // The clusters' gradients sum to zero, so they span one dimension fewer than their count.
        let wald = match is_void || cluster_df.is_some_and(|rank| tested.len() as f64 > rank) {
            true => f64::NAN,
            false => root.wald(coefficients, tested, job)?,
        };
        Ok(WaldTest::new(term, wald / (scale * scale), tested.len(), df))
    };
    let slopes: Vec<usize> = (usize::from(basis.intercept)..basis.width()).collect();
    let overall = |_| test(String::new(), &root, &fit.coefficients, &slopes, !void.is_empty());
    let overall = df.map(overall).transpose()?;

    let (root, coefficients) = (root.centred(basis, job)?, centred(basis, fit));
    let (encoding, width) = (prepared.encoding(), basis.centres.len());
    let places = |mut columns: Vec<usize>| {
        columns.retain(|column| basis.kept.binary_search(column).is_ok());
        in_every_run(&columns, width, coefficients.len())
    };
    let several: Vec<_> = (encoding.term_columns())
        .filter(|(_, columns)| columns.len() * coefficients.len() > width)
        .map(|(term, columns)| {
            (term, void.range(columns.clone()).next().is_some(), places(columns.collect()))
        })
        .filter(|(.., tested)| !tested.is_empty())
        .collect();
    let term_tests = job.map(several.len(), |place| {
        let (term, is_void, tested) = &several[place];
        test(encoding.term_name(term), &root, &coefficients, tested, *is_void)
    })?;

    let covariance = Covariance { root: root.into(), scale, df };
    let bread =
        bread.map(|(bread, scale)| basis.root_to_centred(bread, job).map(|root| (root, scale)));
    let classical = bread.transpose()?.map(|(bread, scale)| Covariance::new(&bread, scale, df));
    let vanishing =
        classical.iter().flat_map(|usual| covariance.vanishing_beside(usual, &basis.centres));
    let mut undetermined: BTreeSet<usize> =
        vanishing.chain(places(void.iter().copied().collect())).collect();
    let negative = repair.map(|repair| warn_of_repair(prepared, &covariance, repair, warnings));
    let negative = negative.transpose()?.unwrap_or_default();
    let columns: BTreeSet<usize> = undetermined
        .difference(&negative)
        .map(|place| place % width)
        .filter(|column| !explained.contains(column))
        .collect();
    undetermined.extend(negative);
    if !columns.is_empty() {
        warnings.note(prepared.warning(Code::NotEnoughData, &Vec::from_iter(columns), |names| {
            format!(
                "These terms rest on one row or one cluster each, which they fit exactly, so \
                 they have no robust errors: {names}."
            )
        }));
    }
    let uncertainty = Uncertainty {
        term_tests,
        undetermined: undetermined.into_iter().collect(),
        within_clusters: !void.is_empty(),
        covariance: Some(covariance),
        bread: classical.map(|classical| classical.root),
        noise,
        ..Uncertainty::default()
    };
    Ok(Inference { uncertainty, overall })
}

/// Gives the coefficients whose variance was not above zero before the `repair`.
fn warn_of_repair(
    prepared: &Prepared,
    covariance: &Covariance,
    repair: Mat<f64>,
    warnings: &mut Warnings,
) -> Result<BTreeSet<usize>> {
    let (basis, centres) = (&prepared.basis, &prepared.basis.centres);
    let repair = basis.root_to_centred(repair, prepared.observations.job)?;
    let added = Covariance::new(&repair, covariance.scale, None).standard_errors(centres);
    let errors = covariance.standard_errors(centres);
    let negative: BTreeSet<_> = (0..errors.len()).filter(|&at| added[at] > errors[at]).collect();
    let columns: BTreeSet<_> = negative.iter().map(|place| place % centres.len()).collect();
    warnings.fall_back(prepared.warning(
        Code::IndefiniteCovariance,
        &Vec::from_iter(columns),
        |names| {
            let void = format!(
                " These terms' own variances were negative, so they have no errors: {names}."
            );
            format!(
                "The two-way clustered covariance was not positive definite, as happens with few \
             clusters. Its negative eigenvalues were set to zero, which makes errors larger.{}",
                if negative.is_empty() { "" } else { &void }
            )
        },
    ))?;
    Ok(negative)
}

/// Each column's variance inflation factor, from the root of the inverse Gram matrix.
fn vif(basis: &Basis, root: &Triangle) -> Vec<Option<f64>> {
    let mut factors = vec![None; basis.spreads.len()];
    let lengths = root.lengths();
    for &column in &basis.kept[usize::from(basis.intercept)..] {
        factors[column] = defined((lengths[column] * basis.spreads[column]).powi(2));
    }
    factors
}
