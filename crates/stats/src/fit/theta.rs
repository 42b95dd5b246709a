//! The negative binomial's θ by maximum likelihood.
//!
//! θ and the coefficients are orthogonal, so maximising over each in turn converges in a few rounds.

use serde::{Deserialize, Serialize};

use super::{Candidate, Fit, Problem, Stopping};
use crate::design::Observations;
use crate::error::Result;
use crate::family::{Distribution, Family, Link, NegativeBinomial};
use crate::job::Job;
use crate::numeric::kernels;
use crate::pass::Pass;

/// θ has settled once a round changes it by less than this share.
const TOLERANCE: f64 = 1e-8;
/// After a Newton step in ln θ of this size, the error is about its square.
const LAST_STEP: f64 = 1e-5;
const LONGEST_STEP: f64 = 2.0;
/// Enough to cross the whole range of a double, and then to bisect.
const MOST_STEPS: usize = 500;
/// A θ of this many times the mean count adds nothing that any table could measure.
const INFINITE: f64 = 1e9;

/// `fit` fits the coefficients for a θ, from a start if there is one. The last fit comes with θ.
pub fn estimate(
    problem: Problem,
    stopping: Stopping,
    mut fit: impl FnMut(Problem, Option<Vec<f64>>) -> Result<Fit>,
) -> Result<(NegativeBinomial, Fit)> {
    let under = |distribution| Problem { family: family(distribution), ..problem };
    let poisson = fit(under(NegativeBinomial::POISSON), None)?;
    // The likelihood can peak at infinity too, when a few huge counts are fitted exactly. So the
    // search starts low, and what it finds must beat the Poisson fit.
    let (mut theta, mut last) = (1.0, None::<Fit>);
    for _ in 0..stopping.max_iterations {
        let latest = last.as_ref().unwrap_or(&poisson);
        let Some(next) = maximise(problem, &latest.coefficients, theta)? else {
            return Ok((NegativeBinomial::POISSON, poisson));
        };
        let found = NegativeBinomial { inverse_theta: next.recip() };
        if let Some(last) = last.take_if(|_| (next / theta).ln().abs() < TOLERANCE) {
            let likelihood = |distribution, fit: &Fit| {
                let candidate = under(distribution).candidate(&fit.coefficients);
                problem.data.summarise(&SumCountLikelihood { candidate, distribution })
            };
            let is_beaten =
                likelihood(NegativeBinomial::POISSON, &poisson)? > likelihood(found, &last)?;
            return Ok(if is_beaten {
                (NegativeBinomial::POISSON, poisson)
            } else {
                (found, last)
            });
        }
        let latest = last.as_ref().unwrap_or(&poisson);
        let mut refitted = fit(under(found), Some(latest.coefficients.clone()))?;
        refitted.iterations += latest.iterations;
        (theta, last) = (next, Some(refitted));
    }
    Err(stopping.failure())
}

fn family(distribution: NegativeBinomial) -> Family {
    Family::Glm(Distribution::NegativeBinomial(distribution), Link::Log)
}

/// Newton's method on ln θ, kept within a bracket. `None` if the likelihood rises for ever.
fn maximise(problem: Problem, coefficients: &[f64], start: f64) -> Result<Option<f64>> {
    let infinite = INFINITE * (problem.totals.response / problem.totals.weight).max(1.0);
    let (mut at, mut lower, mut upper) = (start.ln(), f64::NEG_INFINITY, f64::INFINITY);
    for _ in 0..MOST_STEPS {
        let theta = at.exp();
        if theta > infinite {
            return Ok(None);
        }
        let (first, second) = problem.data.summarise(&SumThetaDerivatives {
            candidate: problem.candidate(coefficients),
            distribution: NegativeBinomial { inverse_theta: theta.recip() },
        })?;
        let bend = first + theta * second;
        let step = if bend < 0.0 { -first / bend } else { LONGEST_STEP.copysign(first) };
        if step.abs() < LAST_STEP || upper - lower < TOLERANCE {
            return Ok(Some((at + step).clamp(lower, upper).exp()));
        }
        *(if first > 0.0 { &mut lower } else { &mut upper }) = at;
        at += step.clamp(-LONGEST_STEP, LONGEST_STEP);
        if at <= lower || at >= upper {
            at = lower.midpoint(upper);
        }
    }
    Ok(Some(at.exp()))
}

/// The first two derivatives of the log-likelihood in θ.
#[derive(Serialize, Deserialize)]
pub struct SumThetaDerivatives {
    candidate: Candidate,
    distribution: NegativeBinomial,
}

impl Pass for SumThetaDerivatives {
    type Input = Observations;
    type Output = (f64, f64);

    fn run(&self, data: &Observations, job: &Job) -> Result<(f64, f64)> {
        let (derivatives, observed) = (self.distribution.theta_derivatives(), &data.observed);
        data.design(&self.candidate.layout, job).reduce(
            2,
            Default::default,
            |sums: &mut (f64, f64), block| {
                let means = Link::Log.means(&self.candidate.scores(block, observed));
                let weights = observed.weights_in(block);
                let mut own = (0.0, 0.0);
                for (row, (&y, mean)) in block.of(&observed.response).iter().zip(means).enumerate()
                {
                    let ([first, second], weight) =
                        (derivatives(y, mean), weights.map_or(1.0, |all| all[row]));
                    own = (own.0 + weight * first, own.1 + weight * second);
                }
                *sums = (sums.0 + own.0, sums.1 + own.1);
            },
        )
    }
}

/// The log-likelihood, less the terms in the counts alone.
#[derive(Serialize, Deserialize)]
pub struct SumCountLikelihood {
    candidate: Candidate,
    distribution: NegativeBinomial,
}

impl Pass for SumCountLikelihood {
    type Input = Observations;
    type Output = f64;

    fn run(&self, data: &Observations, job: &Job) -> Result<f64> {
        let beyond_poisson = self.distribution.saturated_beyond_poisson();
        data.design(&self.candidate.layout, job).reduce(1, f64::default, |sum, block| {
            let mut terms = self.candidate.unweighted_terms(block, &data.observed).loss;
            let rows = terms.iter_mut().zip(block.of(&data.observed.response));
            rows.for_each(|(term, &y)| *term = beyond_poisson(y) - *term);
            data.observed.weigh(block, &mut terms);
            *sum += kernels::sum(&terms);
        })
    }
}
