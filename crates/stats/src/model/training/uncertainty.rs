//! Chooses the covariance that is right for a fit, and the tests that follow from it.

use faer::Mat;

use super::estimate::{Estimate, Findings};
use super::prepared::Prepared;
use crate::design::Basis;
use crate::error::{Code, Error, Result};
use crate::inference::line::{self, Deming};
use crate::inference::robust::{Meat, Sandwich};
use crate::inference::{Covariance, WaldTest, wald_statistic};
use crate::model::predictor::centred;
use crate::model::roles::Role;
use crate::model::{CovarianceType, Uncertainty};
use crate::numeric::{Triangle, defined, kernels};

#[derive(Default)]
pub(super) struct Inference {
    pub uncertainty: Uncertainty,
    /// The F test of all the slopes.
    pub overall: Option<WaldTest>,
}

/// `squared_error` is that of a linear fit.
pub(super) fn of(
    prepared: &Prepared,
    estimate: &Estimate,
    squared_error: Option<f64>,
) -> Result<Inference> {
    let (options, basis, fit) = (prepared.data.options, &prepared.basis, &estimate.fit);
    let job = prepared.data.job;
    let bread = fit.information.as_ref().map(|factor| factor.inverse_root(job)).transpose()?;
    let mut inference = match (bread, &estimate.findings, options.variance_ratio.zip(squared_error))
    {
        (Some(bread), ..) => from_information(prepared, estimate, bread, squared_error)?,
        (None, Findings::York(_, sums), _) => {
            of_line(Some(line::york(sums, basis.centres[1])), None)
        }
        (None, _, Some((variance_ratio, residual_squares))) => {
            let deming = Deming {
                variance_ratio,
                residual_squares,
                slope: fit.plain[1].high,
                observations: prepared.sample.observations(),
                mean_x: basis.means[1],
                x_squares: basis.spreads[1].powi(2),
            };
            of_line(deming.covariance(basis.centres[1]), defined(deming.noise()))
        }
        _ => Inference::default(),
    };
    if squared_error.is_some() && options.penalty().is_none() {
        let known = &inference.uncertainty;
        let classical = known.bread.as_ref().or(known.covariance.as_ref().map(|known| &known.root));
        inference.uncertainty.inflation = match (classical, &estimate.findings) {
            (Some(root), Findings::Residuals(_)) => inflation(basis, root),
            _ => inflation(basis, &Triangle::from_upper(basis.centred_inverse_root(job)?.as_ref())),
        };
    }
    Ok(inference)
}

fn of_line(covariance: Option<Covariance>, noise: Option<f64>) -> Inference {
    Inference {
        uncertainty: Uncertainty { covariance, noise, ..Uncertainty::default() },
        overall: None,
    }
}

fn from_information(
    prepared: &Prepared,
    estimate: &Estimate,
    bread: Mat<f64>,
    squared_error: Option<f64>,
) -> Result<Inference> {
    let (options, basis, fit) = (prepared.data.options, &prepared.basis, &estimate.fit);
    let job = prepared.data.job;
    let residual_df = prepared.sample.observations() - fit.coefficients.len() as f64;
    let noise = squared_error
        .filter(|_| !options.has_known_errors())
        .map(|squares| (squares / residual_df).sqrt());
    if residual_df <= 0.0 && (noise.is_some() || options.is_robust()) {
        return Ok(Inference::default());
    }
    let usual_scale = noise.unwrap_or_else(|| prepared.problem().mean_weight().sqrt());
    let robust = options
        .is_robust()
        .then(|| sandwich(prepared, estimate, &bread, usual_scale))
        .transpose()?;
    // The clusters' scores sum to zero, so they span one dimension fewer than their count.
    let rank = robust.as_ref().and_then(|robust| robust.df).unwrap_or(f64::INFINITY);
    let (root, scale, df, bread) = match robust {
        Some(robust) => (robust.root, robust.scale, robust.df.unwrap_or(residual_df), Some(bread)),
        None => (bread, noise.unwrap_or(1.0), residual_df, None),
    };
    let df = noise.map(|_| df);
    let test = |term: String, root: &Mat<f64>, coefficients: &[f64], tested: &[usize]| {
        let wald = if tested.len() as f64 > rank {
            f64::NAN
        } else {
            wald_statistic(root, coefficients, tested, job)?
        };
        Ok(WaldTest::new(term, wald / (scale * scale), tested.len(), df))
    };
    let slopes: Vec<usize> = (usize::from(basis.intercept)..basis.width()).collect();
    let overall = df.map(|_| test(String::new(), &root, &fit.coefficients, &slopes)).transpose()?;

    let (root, coefficients) = (basis.root_to_centred(root, job)?, centred(basis, fit));
    let mut several = Vec::new();
    for (term, columns) in prepared.encoding.term_columns() {
        let kept = || columns.clone().filter(|column| basis.kept.binary_search(column).is_ok());
        let runs = (0..coefficients.len()).step_by(basis.centres.len());
        let tested: Vec<usize> =
            runs.clone().flat_map(|start| kept().map(move |column| start + column)).collect();
        if columns.len() * runs.len() > 1 && !tested.is_empty() {
            several.push((prepared.encoding.term_name(term), tested));
        }
    }
    let covariance = Covariance::new(&root, scale, df);
    let bread = bread.map(|bread| basis.root_to_centred(bread, job)).transpose()?;
    let classical = bread.map(|bread| Covariance::new(&bread, usual_scale, df));
    let uncertainty = Uncertainty {
        term_tests: job.map(several.len(), |term| {
            test(several[term].0.clone(), &root, &coefficients, &several[term].1)
        })?,
        undetermined: classical
            .as_ref()
            .map(|classical| covariance.vanishing_beside(classical, &basis.centres))
            .unwrap_or_default(),
        covariance: Some(covariance),
        bread: classical.map(|classical| classical.root),
        inflation: Vec::new(),
        noise,
    };
    Ok(Inference { uncertainty, overall })
}

struct Robust {
    root: Mat<f64>,
    scale: f64,
    /// Where the clusters set them.
    df: Option<f64>,
}

/// With the small-sample factors of R's `vcovHC` and `vcovCL`.
fn sandwich(
    prepared: &Prepared,
    estimate: &Estimate,
    bread: &Mat<f64>,
    usual_scale: f64,
) -> Result<Robust> {
    let residuals = match &estimate.findings {
        Findings::Residuals(residuals) => Some(&residuals[..]),
        _ => None,
    };
    let sandwich = Sandwich {
        problem: prepared.problem(),
        fit: &estimate.fit,
        usual_scale,
        residuals,
        frequency: prepared.sample.frequency.as_deref(),
    };
    let observations = prepared.sample.observations();
    let residual_df = observations - estimate.fit.coefficients.len() as f64;
    let by_default = if residuals.is_some() { CovarianceType::Hc1 } else { CovarianceType::Hc0 };
    let kind = prepared.data.options.covariance.unwrap_or(by_default);
    let is_hc1 = kind == CovarianceType::Hc1;
    let Some((of_row, count)) = prepared.data.roles.groups(Role::Cluster, prepared.rows) else {
        let leverage_power =
            i32::from(kind == CovarianceType::Hc2) + 2 * i32::from(kind == CovarianceType::Hc3);
        let factor = if is_hc1 { observations / residual_df } else { 1.0 };
        return Ok(Robust {
            root: sandwich.root(bread, Meat::Rows { leverage_power })?,
            scale: factor.sqrt(),
            df: None,
        });
    };
    if count < 2 {
        return Err(Error::new(
            Code::NotEnoughData,
            "Clustered errors need at least two clusters, and every row has the same one.",
        ));
    }
    let df = count as f64 - 1.0;
    let factor = count as f64 / df * if is_hc1 { (observations - 1.0) / residual_df } else { 1.0 };
    Ok(Robust {
        root: sandwich.root(bread, Meat::Clusters { of_row: &of_row, count })?,
        scale: factor.sqrt(),
        df: Some(df),
    })
}

/// Each column's variance inflation factor, from the root of the inverse Gram matrix.
fn inflation(basis: &Basis, root: &Triangle) -> Vec<Option<f64>> {
    let mut factors = vec![None; basis.spreads.len()];
    for &column in &basis.kept[usize::from(basis.intercept)..] {
        factors[column] =
            defined((kernels::norm(root.row(column)) * basis.spreads[column]).powi(2));
    }
    factors
}
