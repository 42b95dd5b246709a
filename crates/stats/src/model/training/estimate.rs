//! Runs the spec's estimator, and falls back where no maximum exists.

use super::prepared::Prepared;
use super::resistant::Resistant;
use crate::design::{Factor, Term};
use crate::error::{Code, Error, Result, quoted};
use crate::fit::maximum::{self, Maximum};
use crate::fit::perpendicular::{self, OtherRoot};
use crate::fit::{Fit, Stopping, absolute, ascent, gls, huber, least_squares, separation, york};
use crate::inference::Covariance;
use crate::inference::line::{self, Deming};
use crate::metrics::regression::ResidualSums;
use crate::model::{Method, Response};
use crate::numeric::defined;
use crate::spec::{Alpha, Errors, Estimator, refuse_first};
use crate::warning::{Warning, Warnings};

/// What every estimator gives.
pub(super) struct Estimate {
    pub method: Method,
    pub fit: Fit,
    pub variance: Variance,
    pub statistics: Statistics,
    /// The columns that a warning of separation names.
    pub separated: Vec<usize>,
}

/// Where the covariance of the coefficients comes from.
pub(super) enum Variance {
    /// No formula is right.
    Unknown,
    /// The inverse of the fit's information, or a sandwich around it.
    Information { dispersion: Dispersion, errors: Errors },
    /// It is found only when it is wanted, since a quantile's takes two more fits.
    Resistant { method: Resistant, errors: Errors },
    /// The estimator's own formula, with the standard deviation of a new y.
    Formula { covariance: Option<Covariance>, noise: Option<f64> },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dispersion {
    /// It is one.
    Fixed,
    /// Pearson's statistic, which is to be divided by the residual degrees of freedom.
    Estimated(f64),
}

/// What an estimator learns about how well it fits.
pub(super) enum Statistics {
    /// They follow from the scores and the distribution.
    Likelihood,
    /// Of rows that have weights or, if the variances are `known`, one over them.
    LeastSquares { residuals: ResidualSums, known: bool },
    /// The errors' covariance was given, and its scale too if it is `known`.
    GivenErrors {
        chi_squared: f64,
        /// Of the covariance matrix of the residuals.
        log_determinant: f64,
        known: bool,
    },
    /// A linear fit with no likelihood.
    Residuals { other_root: Option<OtherRoot> },
}

const FIXED: Variance =
    Variance::Information { dispersion: Dispersion::Fixed, errors: Errors::Classical };
const RESIDUALS: Statistics = Statistics::Residuals { other_root: None };

/// `chosen` is the alpha that cross-validation chose, if the spec leaves it open.
pub(super) fn run(
    prepared: &Prepared,
    chosen: Option<f64>,
    warnings: &mut Warnings,
) -> Result<Estimate> {
    let problem = prepared.problem();
    let (method, fit, variance, statistics) = match &prepared.data.spec.estimator {
        &Estimator::LeastSquares(errors) => {
            let (fit, residuals) = least_squares::fit(&problem)?;
            let dispersion = Dispersion::Estimated(residuals.squared);
            let statistics = Statistics::LeastSquares { residuals, known: false };
            (Method::LeastSquares, fit, Variance::Information { dispersion, errors }, statistics)
        }
        Estimator::KnownVariances => {
            let (fit, residuals) = least_squares::fit(&problem)?;
            (Method::LeastSquares, fit, FIXED, Statistics::LeastSquares { residuals, known: true })
        }
        Estimator::Gls { covariance, has_scale } => {
            let gls::GlsFit { fit, chi_squared, log_determinant } =
                gls::fit(problem.undivided("error_covariance")?, covariance)?;
            let dispersion =
                if *has_scale { Dispersion::Fixed } else { Dispersion::Estimated(chi_squared) };
            let variance = Variance::Information { dispersion, errors: Errors::Classical };
            let statistics =
                Statistics::GivenErrors { chi_squared, log_determinant, known: *has_scale };
            (Method::LeastSquares, fit, variance, statistics)
        }
        Estimator::Perpendicular => {
            check_measured_terms(prepared)?;
            let (fit, other_root) = perpendicular::fit(&problem, 1.0)?;
            (Method::Perpendicular, fit, Variance::Unknown, Statistics::Residuals { other_root })
        }
        &Estimator::Deming { variance_ratio } => return deming(prepared, variance_ratio),
        Estimator::York => {
            check_line(prepared)?;
            let (fit, sums, log_determinant) = york::fit(problem.undivided("York's line")?)?;
            let covariance = Some(line::york(&sums, prepared.basis.centres[1]));
            let statistics = Statistics::GivenErrors {
                chi_squared: sums.chi_squared,
                log_determinant,
                known: true,
            };
            (Method::Perpendicular, fit, Variance::Formula { covariance, noise: None }, statistics)
        }
        Estimator::LeastAbsolute => {
            let fit = absolute::fit(problem.undivided("method=least_absolute")?, 0.5)?;
            (Method::LeastAbsolute, fit, Variance::Unknown, RESIDUALS)
        }
        &Estimator::Quantile { quantile, errors } => {
            let fit = absolute::fit(problem.undivided("method=quantile")?, quantile)?;
            let variance = Variance::Resistant { method: Resistant::Quantile(quantile), errors };
            (Method::Quantile, fit, variance, RESIDUALS)
        }
        &Estimator::Huber { stopping, errors } => {
            let (fit, scale) = huber::fit(problem.undivided("method=huber")?, stopping)?;
            let variance = Variance::Resistant { method: Resistant::Huber { scale }, errors };
            (Method::Huber, fit, variance, RESIDUALS)
        }
        &Estimator::MaximumLikelihood { stopping, fallback, errors } => {
            match maximum::likelihood_from(problem, prepared.near_maximum.clone(), stopping)? {
                Maximum::Finite(fit) => {
                    let variance = prepared.variance(&fit, errors)?;
                    (Method::Newton, fit, variance, Statistics::Likelihood)
                }
                Maximum::Separated(columns) => {
                    warn_of_firth(prepared, &columns, errors, warnings)?;
                    return Ok(Estimate { separated: columns, ..firth(prepared, fallback)? });
                }
            }
        }
        &Estimator::Firth(stopping) => return firth(prepared, stopping),
        &Estimator::GradientAscent { learning_rate, stopping } => {
            let fit = ascend(prepared, learning_rate, stopping, warnings)?;
            (Method::GradientAscent, fit, FIXED, Statistics::Likelihood)
        }
        &Estimator::Penalised { penalty, alpha, stopping } => {
            let alpha = match alpha {
                Alpha::Given(alpha) => alpha,
                Alpha::CrossValidated => chosen.ok_or_else(Error::internal)?,
            };
            let (method, statistics) = match prepared.data.target.response {
                Response::Numbers => (Method::LeastSquares, RESIDUALS),
                Response::Binary { .. } | Response::Classes { .. } | Response::Mean { .. } => {
                    (Method::Newton, Statistics::Likelihood)
                }
            };
            (method, penalty.fit(problem, alpha, stopping)?, Variance::Unknown, statistics)
        }
    };
    Ok(Estimate { method, fit, variance, statistics, separated: Vec::new() })
}

fn firth(prepared: &Prepared, stopping: Stopping) -> Result<Estimate> {
    let fit = prepared.firth(stopping)?;
    let variance = prepared.variance(&fit, Errors::Classical)?;
    Ok(Estimate {
        method: Method::Firth,
        fit,
        variance,
        statistics: Statistics::Likelihood,
        separated: Vec::new(),
    })
}

fn separated(prepared: &Prepared, columns: &[usize], consequence: &str) -> Warning {
    let what = match &prepared.target().response {
        response if response.is_proportion() => {
            "Rows with no successes or no failures are set apart"
        }
        Response::Mean { .. } => "Rows with no events are set apart",
        Response::Numbers | Response::Binary { .. } | Response::Classes { .. } => {
            "The classes are separated"
        }
    };
    prepared.warning(Code::Separation, columns, |names| {
        format!("{what} by {names}, so no finite maximum likelihood exists. {consequence}")
    })
}

fn warn_of_firth(
    prepared: &Prepared,
    columns: &[usize],
    errors: Errors,
    warnings: &mut Warnings,
) -> Result<()> {
    if let Errors::Robust(_) = errors {
        let why = "Robust errors need one: they shrink to nothing where rows are fitted perfectly. \
             Leave out covariance and cluster to get Firth's fit, or leave out those terms.";
        let Warning { code, message, columns, .. } = separated(prepared, columns, why);
        return Err(Error { column: columns.into_iter().next(), ..Error::new(code, message) });
    }
    let consequence = "This is Firth's fit, whose coefficients are always finite.";
    warnings.fall_back(separated(prepared, columns, consequence))
}

fn ascend(
    prepared: &Prepared,
    learning_rate: Option<f64>,
    stopping: Stopping,
    warnings: &mut Warnings,
) -> Result<Fit> {
    let problem = prepared.problem();
    let separating = separation::find(&problem)?;
    if let Some(columns) = &separating {
        warnings.fall_back(separated(
            prepared,
            columns,
            "The coefficients grow with every iteration; method=newton gives Firth's fit.",
        ))?;
    }
    let mut fit = ascent::fit(problem, learning_rate, stopping)?;
    if separating.is_some() || !fit.converged {
        (fit.converged, fit.information) = (false, None);
        let message = format!(
            "Gradient ascent stopped after {} iterations, short of the maximum, so there are no \
             standard errors. Raise max_iterations, leave out learning_rate for a safe one, or \
             use method=newton.",
            fit.iterations
        );
        warnings.fall_back(Warning::new(Code::NotConverged, message, Vec::new()))?;
    }
    Ok(fit)
}

fn deming(prepared: &Prepared, variance_ratio: f64) -> Result<Estimate> {
    check_line(prepared)?;
    let (problem, basis) = (prepared.problem(), &prepared.basis);
    let (fit, other_root) = perpendicular::fit(&problem, variance_ratio)?;
    let line = Deming {
        variance_ratio,
        residual_squares: least_squares::residuals(&problem, &fit.plain)?.squared,
        slope: fit.plain[1].high,
        observations: prepared.totals.observations,
        mean_x: basis.means[1],
        x_squares: basis.spreads[1].powi(2),
    };
    let (covariance, noise) = (line.covariance(basis.centres[1]), defined(line.noise()));
    let (variance, statistics) =
        (Variance::Formula { covariance, noise }, Statistics::Residuals { other_root });
    Ok(Estimate { method: Method::Perpendicular, fit, variance, statistics, separated: Vec::new() })
}

/// For a fit with errors in x.
fn check_measured_terms(prepared: &Prepared) -> Result<()> {
    let encoding = prepared.encoding();
    let is_measured = |term: &Term| match term.0[..] {
        [part] => matches!(encoding.factors[part.factor], Factor::Numeric(_)),
        _ => false,
    };
    if let Some(term) = encoding.terms.iter().find(|term| !is_measured(term)) {
        return Err(Error::invalid_option(format!(
            "method=perpendicular gives every term an independent error of measurement, which {} \
             cannot have. Use plain numeric terms.",
            quoted(&encoding.term_name(term))
        )));
    }
    if prepared.basis.width() == usize::from(encoding.intercept) {
        return Err(Error::new(
            Code::NoSolution,
            "No feature varies, so the perpendicular line is vertical.",
        ));
    }
    Ok(())
}

fn check_line(prepared: &Prepared) -> Result<()> {
    check_measured_terms(prepared)?;
    refuse_first([(
        !(prepared.encoding().intercept && prepared.encoding().terms.len() == 1),
        "variance_ratio and sigma_x apply only to a line with one feature and an intercept.",
    )])
}
