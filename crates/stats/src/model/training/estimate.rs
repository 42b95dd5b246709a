//! Runs the method that the options ask for, and falls back where no maximum exists.

use super::prepared::Prepared;
use crate::design::{Factor, Term};
use crate::error::{Code, Error, Result};
use crate::fit::maximum::{self, Maximum};
use crate::fit::perpendicular::{self, OtherRoot};
use crate::fit::{Fit, absolute, ascent, generalised, least_squares, separation, york};
use crate::model::Method;
use crate::model::roles::Role;
use crate::warning::{Warning, Warnings};

pub(super) struct Estimate {
    pub method: Method,
    pub fit: Fit,
    pub findings: Findings,
}

/// What a method learns besides the coefficients.
pub(super) enum Findings {
    Nothing,
    Residuals(Vec<f64>),
    OtherRoot(OtherRoot),
    KnownErrors(KnownErrors),
    York(KnownErrors, york::Line),
}

#[derive(Clone, Copy)]
pub(super) struct KnownErrors {
    pub chi_squared: f64,
    /// Of the covariance matrix of the residuals.
    pub log_determinant: f64,
}

pub(super) fn run(
    prepared: &Prepared,
    alpha: Option<f64>,
    warnings: &mut Warnings,
) -> Result<Estimate> {
    let (options, problem) = (prepared.data.options, prepared.problem());
    let method = options.method();
    let stopping = options.stopping(method);
    let (fit, findings) = match (method, options.penalty().zip(alpha), &options.error_covariance) {
        (_, Some((penalty, alpha)), _) => {
            (penalty.fit(problem, alpha, stopping)?, Findings::Nothing)
        }
        (_, _, Some(covariance)) => {
            let generalised::Generalised { fit, chi_squared, log_determinant } =
                generalised::fit(&problem, covariance)?;
            (fit, Findings::KnownErrors(KnownErrors { chi_squared, log_determinant }))
        }
        (Method::LeastSquares, ..) => least_squares::fit(&problem)
            .map(|(fit, residuals)| (fit, Findings::Residuals(residuals)))?,
        (Method::LeastAbsolute, ..) => (absolute::fit(&problem)?, Findings::Nothing),
        (Method::Perpendicular, ..) => with_errors_in_x(prepared)?,
        (Method::Firth, ..) => (maximum::firth(problem, stopping)?, Findings::Nothing),
        (Method::GradientAscent, ..) => (ascend(prepared, warnings)?, Findings::Nothing),
        (Method::Newton, ..) => match maximum::likelihood(problem, stopping)? {
            Maximum::Finite(fit) => (fit, Findings::Nothing),
            Maximum::Separated(columns) => return fall_back_to_firth(prepared, &columns, warnings),
        },
    };
    Ok(Estimate { method, fit, findings })
}

fn separated(prepared: &Prepared, columns: &[usize], consequence: &str) -> Warning {
    prepared.warning(Code::Separation, columns, |names| {
        format!(
            "The classes are separated by {names}, so no finite maximum likelihood exists. \
             {consequence}"
        )
    })
}

fn fall_back_to_firth(
    prepared: &Prepared,
    columns: &[usize],
    warnings: &mut Warnings,
) -> Result<Estimate> {
    let options = prepared.data.options;
    if options.is_robust() {
        let why = "Robust errors need one: they shrink to nothing where rows are fitted perfectly. \
             Leave out covariance and cluster to get Firth's fit, or leave out those terms.";
        let Warning { code, message, columns, .. } = separated(prepared, columns, why);
        return Err(Error { column: columns.into_iter().next(), ..Error::new(code, message) });
    }
    warnings.fall_back(separated(
        prepared,
        columns,
        "This is Firth's fit, whose coefficients are always finite.",
    ))?;
    let fit = maximum::firth(prepared.problem(), options.stopping(Method::Firth))?;
    Ok(Estimate { method: Method::Firth, fit, findings: Findings::Nothing })
}

fn ascend(prepared: &Prepared, warnings: &mut Warnings) -> Result<Fit> {
    let (options, problem) = (prepared.data.options, prepared.problem());
    let separating = separation::find(&problem)?;
    if let Some(columns) = &separating {
        warnings.fall_back(separated(
            prepared,
            columns,
            "The coefficients grow with every iteration; method=newton gives Firth's fit.",
        ))?;
    }
    let mut fit =
        ascent::fit(problem, options.learning_rate, options.stopping(Method::GradientAscent))?;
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

fn with_errors_in_x(prepared: &Prepared) -> Result<(Fit, Findings)> {
    let (data, encoding, problem) = (prepared.data, &prepared.encoding, prepared.problem());
    let is_measured = |term: &Term| match term.0[..] {
        [part] => matches!(encoding.factors[part.factor], Factor::Numeric(_)),
        _ => false,
    };
    if let Some(term) = encoding.terms.iter().find(|term| !is_measured(term)) {
        return Err(Error::invalid_option(format!(
            "method=perpendicular gives every term an independent error of measurement, which {} \
             cannot have. Use plain numeric terms.",
            crate::error::quoted(&encoding.term_name(term))
        )));
    }
    if prepared.basis.width() == usize::from(encoding.intercept) {
        return Err(Error::new(
            Code::NoSolution,
            "No feature varies, so the perpendicular line is vertical.",
        ));
    }
    let sigmas = data
        .roles
        .values(Role::SigmaX, prepared.rows)
        .zip(data.roles.values(Role::Sigma, prepared.rows));
    if (sigmas.is_some() || data.options.variance_ratio.is_some())
        && !(encoding.intercept && encoding.terms.len() == 1)
    {
        return Err(Error::invalid_option(
            "variance_ratio and sigma_x apply only to a line with one feature and an intercept.",
        ));
    }
    let Some((sigma_x, sigma_y)) = sigmas else {
        let (fit, other_root) =
            perpendicular::fit(&problem, data.options.variance_ratio.unwrap_or(1.0))?;
        return Ok((fit, other_root.map_or(Findings::Nothing, Findings::OtherRoot)));
    };
    let x = problem.plain.map_rows(1, |block, x| block.add_times(&[0.0, 1.0], x))?.remove(0);
    let counts = prepared.sample.frequency.as_deref();
    let points =
        york::Points { x: &x, y: problem.response, sigma_x: &sigma_x, sigma_y: &sigma_y, counts };
    let (fit, line) = york::fit(&problem, &points)?;
    let log_variance = |row: usize| {
        -points.precision(row, fit.plain[1].high).ln() * counts.map_or(1.0, |counts| counts[row])
    };
    let errors = KnownErrors {
        chi_squared: line.chi_squared,
        log_determinant: (0..x.len()).map(log_variance).sum(),
    };
    Ok((fit, Findings::York(errors, line)))
}
