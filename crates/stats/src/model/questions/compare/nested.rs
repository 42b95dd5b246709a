//! Tests of whether a model's further terms are needed, from what the fits recorded.

use std::sync::Arc;

use super::nesting::restrictions;
use super::{Comparison, Contender, NestedTest};
use crate::design::Input;
use crate::error::{Error, Result, quoted};
use crate::inference::TestResult;
use crate::job::Job;
use crate::model::{GroupOptions, Method, Model, Response};

/// A contender that is a single fit.
struct Single<'a> {
    name: &'a str,
    id: &'a str,
    model: Arc<Model>,
}

/// What an F or likelihood ratio test needs of one fit.
#[derive(Clone, Copy)]
struct Deviance {
    /// Minus twice the log-likelihood, up to a constant and the dispersion.
    value: f64,
    /// If it was estimated: the dispersion, with its degrees of freedom.
    dispersion: Option<(f64, f64)>,
}

fn refusal(why: String) -> Error {
    Error::invalid_option(format!("{why} To compare them by their predictions, send rows."))
}

impl Model {
    /// The number of parameters of the mean, up to a constant that depends on the rows.
    fn rank(&self) -> i64 {
        if matches!(self.response(), Response::Numbers) {
            return -self.metrics.number("df_residual") as i64;
        }
        let absorbed = self.predictor.absorbed.as_ref().map_or(0, |absorbed| absorbed.rank);
        (self.estimates.iter().flatten().count() + absorbed) as i64
    }

    fn is_robust(&self) -> bool {
        self.uncertainty.bread.is_some()
    }

    /// The error says why it has no likelihood to test with.
    fn deviance(&self) -> Result<Deviance, &'static str> {
        let covariance = self.uncertainty.covariance.as_ref();
        let covariance = covariance.ok_or("it has no standard errors")?;
        if self.method == Method::Firth {
            return Err(
                "it is Firth's fit, whose penalty differs from model to model (its profile \
                        intervals test single coefficients)",
            );
        }
        let is_maximum = [Method::LeastSquares, Method::Newton, Method::GradientAscent];
        if !is_maximum.contains(&self.method) || self.uncertainty.correlated {
            return Err("its method has no such test (the route test gives Wald's)");
        }
        let metric = |name| self.metrics.get(name).map(|_| self.metrics.number(name));
        let dispersion = covariance.df.map(|df| (covariance.scale.powi(2), df));
        let value = match (metric("theta"), metric("chi_squared").or(metric("deviance"))) {
            // Each fit has its own θ, and so its own saturated likelihood.
            (Some(_), _) => -2.0 * self.metrics.number("log_likelihood"),
            (None, Some(deviance)) => deviance,
            (None, None) => dispersion.map_or(f64::NAN, |(variance, df)| variance * df),
        };
        Ok(Deviance { value, dispersion })
    }

    /// Whether the two would be the same model if they had the same terms.
    fn is_of_one_family_with(&self, other: &Self) -> bool {
        let is_alike = match (self.response(), other.response()) {
            (Response::Mean { link, .. }, Response::Mean { link: other_link, .. })
                if [self, other].iter().all(|model| model.metrics.get("theta").is_some()) =>
            {
                link == other_link
            }
            (Response::Classes { .. }, Response::Classes { .. }) => true,
            (own, others) => {
                own.family() == others.family() && own.positive_label() == others.positive_label()
            }
        };
        is_alike && self.target.transform == other.target.transform
    }
}

fn check_rows(first: &Single, second: &Single) -> Result<()> {
    let (a, b) = (&*first.model, &*second.model);
    let both = format!("{} and {}", quoted(first.name), quoted(second.name));
    let Some((own, others)) = a.digests.as_ref().zip(b.digests.as_ref()) else {
        return Err(refusal(format!(
            "{both} cannot be shown to have the same rows, since a model from before data_digest \
             has no record of them. Fit it again."
        )));
    };
    let differs = |(input, digest): (&Input, _)| {
        let place = b.inputs().iter().position(|other| other.name == input.name)?;
        (others.inputs[place] != digest).then(|| format!("{} differs", quoted(&input.name)))
    };
    let difference = if a.rows.used != b.rows.used {
        let (first, second) = (a.rows.used, b.rows.used);
        Some(format!("they used {first} and {second}, perhaps because of missing cells"))
    } else if own.outcomes != others.outcomes {
        Some("their targets, weights or offsets differ".to_owned())
    } else {
        a.inputs().iter().zip(own.inputs.iter().copied()).find_map(differs)
    };
    if let Some(how) = difference {
        return Err(refusal(format!("{both} were not fitted on the same rows: {how}.")));
    }
    if !a.is_of_one_family_with(b) {
        return Err(refusal(format!(
            "{both} are not nested: they differ in type, link, power, positive class or the \
             target's transform."
        )));
    }
    Ok(())
}

pub(super) fn compare(contenders: &[Contender], job: &Job) -> Result<Comparison> {
    let one = |&Contender { name, id, fitted }| {
        fitted.one(&GroupOptions::default(), job).map(|model| Single { name, id, model })
    };
    let contenders = contenders.iter().map(one).collect::<Result<Vec<_>>>()?;
    contenders.windows(2).try_for_each(|pair| check_rows(&pair[0], &pair[1]))?;
    let deviance = |Single { name, model, .. }: &Single| {
        let why =
            |why| refusal(format!("{} cannot be tested against another: {why}.", quoted(name)));
        model.deviance().map_err(why)
    };
    // As in R's anova, every F has the dispersion of the largest model.
    let largest = contenders.iter().max_by_key(|contender| contender.model.rank());
    let dispersion = largest.map(deviance).transpose()?.and_then(|largest| largest.dispersion);
    let test = |pair: &[Single]| {
        let mut sorted = [&pair[0], &pair[1]];
        sorted.sort_by_key(|contender| contender.model.rank());
        let ([small, large], names) =
            (sorted.map(|at| &*at.model), sorted.map(|at| quoted(at.name)));
        let refuse = |why: &str| refusal(format!("{} and {} {why}.", names[0], names[1]));
        let (deviances, df) =
            ([deviance(sorted[0])?, deviance(sorted[1])?], (large.rank() - small.rank()) as usize);
        let functions = restrictions(small, large, job)?.ok_or_else(|| {
            refuse(match small.predictor.curve().or(large.predictor.curve()) {
                None => "are not nested: neither has all that the other can fit",
                Some(_) => "are not seen to be nested: both must be curves, with the same names for the parameters that they share, and the larger must become the smaller when its others are 0 or 1, within its bounds",
            })
        })?;
        if df == 0 {
            return Err(refuse("are the same model, so there is nothing to test"));
        }
        if small.is_robust() && !large.is_robust()
            || deviances
                .iter()
                .any(|deviance| deviance.dispersion.is_some() != dispersion.is_some())
        {
            return Err(refuse("differ in their covariance or dispersion. Fit both alike"));
        }
        let gain = (deviances[0].value - deviances[1].value).clamp(0.0, f64::INFINITY);
        let (test, result) = match dispersion {
            // A likelihood ratio assumes the variances that robust errors are there to doubt.
            _ if large.is_robust() => {
                let (wald, count) = large.wald(&functions, job)?;
                if count != df || wald.is_nan() {
                    return Err(refuse(
                        "differ by effects that have no robust covariance: they are absorbed or \
                         collinear, or too few rows or clusters bear on them",
                    ));
                }
                let residual_df = deviances[1].dispersion.map(|(_, df)| df);
                ("wald", TestResult::of_wald(wald, df, residual_df))
            }
            Some((scale, residual_df)) => {
                ("F", TestResult::of_wald(gain / scale, df, Some(residual_df)))
            }
            None => ("likelihood_ratio", TestResult::of_wald(gain, df, None)),
        };
        let (model, against) = (pair[1].id.to_owned(), pair[0].id.to_owned());
        Ok(NestedTest { model, against, test, result })
    };
    let tests = contenders.windows(2).map(test).collect::<Result<_>>()?;
    Ok(Comparison::Nested { tests })
}
