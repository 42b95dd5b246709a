//! How much a generalised linear model's rows vary about their means: the dispersion, θ, and the
//! warnings that the distribution does not suit them.

use super::describe::Predict;
use super::estimate::{Dispersion, Estimate, Variance};
use super::prepared::Prepared;
use crate::error::{Code, Error, Result, quoted};
use crate::family::{Distribution, Family, NegativeBinomial};
use crate::fit::maximum::{self, Maximum};
use crate::fit::penalised::Penalty;
use crate::fit::{Fit, Problem, Stopping, theta};
use crate::metrics::deviance::SumPearson;
use crate::metrics::{Metrics, Scored, count};
use crate::model::Response;
use crate::numeric::distribution::chi_squared_tail;
use crate::pass::Partitions;
use crate::spec::{Errors, Estimator};
use crate::warning::{Warning, Warnings};

/// Overdispersion is reported where it makes errors a tenth too small, and is not chance.
const NOTABLE_DISPERSION: f64 = 1.2;
const NOTABLE_P_VALUE: f64 = 1e-3;
/// Firth's fit and its dispersion are found in turn, until that changes by less than this share.
const DISPERSION_TOLERANCE: f64 = 1e-7;
const MOST_ROUNDS: usize = 50;
/// A ridge that only keeps collinear or separated terms finite, for each unit of a row's Hessian.
const FAINT_RIDGE: f64 = 1e-6;

impl Prepared<'_> {
    /// Finds a negative binomial's θ, which the fit then takes as known.
    ///
    /// A penalised fit has the θ of the fit without a penalty, so that every alpha weighs against
    /// the same loss.
    pub fn settle_theta(&mut self, warnings: &mut Warnings) -> Result<()> {
        let Family::Glm(Distribution::NegativeBinomial(_), link) = self.problem().family else {
            return Ok(());
        };
        let problem = self.problem();
        let estimator = &self.data.spec.estimator;
        let (found, fit) = if let Some((_, _, stopping)) = estimator.penalty() {
            let ridge = Penalty { l1_ratio: 0.0, standardize: true };
            let alpha = FAINT_RIDGE * (problem.totals.response / problem.totals.weight).min(1.0);
            theta::estimate(problem, stopping, |problem, _| ridge.fit(problem, alpha, stopping))?
        } else if let Estimator::MaximumLikelihood { stopping, fallback, .. } = *estimator {
            let mut is_separated = false;
            theta::estimate(problem, stopping, |problem, start| {
                if !is_separated {
                    match maximum::likelihood_from(problem, start.map(|at| (at, 0)), stopping)? {
                        Maximum::Finite(fit) => return Ok(fit),
                        Maximum::Separated(_) => is_separated = true,
                    }
                }
                maximum::firth(problem, fallback)
            })?
        } else {
            let Estimator::Firth(stopping) = *estimator else { return Err(Error::internal()) };
            theta::estimate(problem, stopping, |problem, _| maximum::firth(problem, stopping))?
        };
        if found == NegativeBinomial::POISSON {
            let message = "The counts vary no more than Poisson counts do, so theta is infinite. \
                           This is the Poisson fit.";
            let columns = vec![self.target().name.clone()];
            warnings.fall_back(Warning::new(Code::InfiniteTheta, message.to_owned(), columns))?;
        }
        let distribution = Distribution::NegativeBinomial(found);
        self.observe.target.response = Response::Mean { distribution, link };
        self.near_maximum = Some((fit.coefficients, fit.iterations));
        Ok(())
    }

    pub fn scored(&self, fit: &Fit) -> Result<Partitions<'_, Scored>> {
        self.observations.derive(&Predict(self.predicting(fit)))
    }

    fn pearson(&self, fit: &Fit) -> Result<f64> {
        Ok(self.scored(fit)?.summarise(&SumPearson(self.problem().family))?.0)
    }

    /// Of a fit by likelihood.
    pub fn variance(&self, fit: &Fit, errors: Errors) -> Result<Variance> {
        let dispersion = match self.data.spec.estimates_dispersion {
            true => Dispersion::Estimated(self.pearson(fit)?),
            false => Dispersion::Fixed,
        };
        Ok(Variance::Information { dispersion, errors })
    }

    /// Jeffreys' prior weighs against the likelihood of amounts, which has their dispersion in it.
    /// Without that, the fit would depend on their unit.
    pub fn firth(&self, stopping: Stopping) -> Result<Fit> {
        let problem @ Problem { totals, family, .. } = self.problem();
        let Family::Glm(Distribution::Tweedie(tweedie), _) = family else {
            return maximum::firth(problem, stopping);
        };
        let mean = totals.response / totals.weight;
        let mut dispersion = totals.mean_weight() * mean.powf(2.0 - tweedie.power);
        let df = (totals.observations - problem.size() as f64).max(1.0);
        let mut fit = maximum::firth_dispersed(problem, dispersion, stopping)?;
        for _ in 0..MOST_ROUNDS {
            let next = self.pearson(&fit)? / df;
            if (next / dispersion - 1.0).abs() < DISPERSION_TOLERANCE {
                return Ok(fit);
            }
            (dispersion, fit) = (next, maximum::firth_dispersed(problem, next, stopping)?);
        }
        Err(stopping.failure())
    }

    /// Completes the metrics of a fit by likelihood.
    pub fn describe_dispersion(
        &self,
        estimate: &Estimate,
        scored: &Partitions<Scored>,
        metrics: &mut Metrics,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let (fit, observations) = (&estimate.fit, self.totals.observations);
        let rank = fit.information.as_ref().map_or(f64::NAN, |_| fit.coefficients.len() as f64);
        let rank = rank + self.totals.absorbed;
        let (df, family) = (observations - rank, self.problem().family);
        let mut parameters = rank;
        if let Family::Glm(distribution, _) = family {
            parameters += f64::from(distribution.has_dispersion());
            if self.data.spec.estimates_dispersion && !distribution.has_dispersion() {
                // A quasi-likelihood is no likelihood.
                metrics.set("log_likelihood", f64::NAN);
            }
        }
        if let Family::Glm(Distribution::NegativeBinomial(found), _) = family {
            parameters += f64::from(found != NegativeBinomial::POISSON);
        }
        if metrics.get("log_likelihood").is_some() {
            metrics.set_criteria(metrics.number("log_likelihood"), parameters, observations);
        }
        if family.classes() == 0 {
            metrics.set("df_residual", count(df));
        }
        if let Family::Glm(Distribution::NegativeBinomial(found), _) = family {
            metrics.set("theta", found.theta());
        }
        let Variance::Information { dispersion, errors } = estimate.variance else { return Ok(()) };
        match (dispersion, errors, family) {
            (Dispersion::Estimated(pearson), ..) => {
                metrics.set("dispersion", if df > 0.0 { pearson / df } else { f64::NAN });
            }
            (
                _,
                Errors::Classical,
                Family::Glm(own @ (Distribution::Poisson | Distribution::Proportion), _),
            ) => {
                let (pearson, fractions) = scored.summarise(&SumPearson(family))?;
                self.warn_of_spread(
                    own == Distribution::Poisson,
                    (pearson, df),
                    fractions,
                    warnings,
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn warn_of_spread(
        &self,
        is_poisson: bool,
        (pearson, df): (f64, f64),
        fractions: usize,
        warnings: &mut Warnings,
    ) {
        let (name, ratio) = (&self.target().name, pearson / df);
        let (code, message) = if ratio > NOTABLE_DISPERSION
            && chi_squared_tail(pearson, df) < NOTABLE_P_VALUE
        {
            let (model, remedy) = match is_poisson {
                true => ("Poisson", "type=negative_binomial"),
                false => ("binomial", "covariance=hc0"),
            };
            let message = format!(
                "The variance of {} is {ratio:.1} times what a {model} model assumes, so the \
                     standard errors are too small. Use dispersion=estimate or {remedy}.",
                quoted(name)
            );
            (Code::Overdispersion, message)
        } else if is_poisson && fractions > 0 && self.totals.weight == self.totals.observations {
            let message = format!(
                "{} has {fractions} values that are not whole, and these standard errors are \
                     those of counts. Give counts with their exposure, or use dispersion=estimate.",
                quoted(name)
            );
            (Code::SuspectColumn, message)
        } else {
            return;
        };
        warnings.note(Warning::new(code, message, vec![name.clone()]));
    }
}
