//! The binomial distribution, for outcomes of 0 and 1.

use std::f64::consts::TAU;

use super::{ExponentialFamily, Link, Outputs, each_row};
use crate::numeric::distribution::normal_tail;
use crate::numeric::logistic;

/// Past this the normal tail underflows, and its asymptotic series is exact to the last digit.
const FAR_NORMAL_TAIL: f64 = 37.0;
/// Keeps exp(score) finite.
const LARGEST_EXPONENT: f64 = 700.0;

pub(super) struct Binomial;

impl ExponentialFamily for Binomial {
    fn canonical_link(&self) -> Option<Link> {
        Some(Link::Logit)
    }

    fn variance(&self, mean: f64) -> f64 {
        mean * (1.0 - mean)
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        -2.0 * if y > 0.0 { mean.ln() } else { (-mean).ln_1p() }
    }

    /// A probability rounds to 0 or 1 long before its logarithm fails, so this works on those.
    fn derive(&self, link: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        if link == Link::Logit {
            return logistic::derivatives(scores, response, outputs);
        }
        each_row(scores, response, outputs, |score, y| {
            let ([negative, positive], _) = sides(link, score);
            let (side, sign) = if y > 0.0 { (&positive, 1.0) } else { (&negative, -1.0) };
            [-side.log_probability, sign * side.hazard, positive.hazard * negative.hazard]
        });
    }

    fn hessian_slope(&self, link: Link, score: f64) -> f64 {
        if link == Link::Logit {
            let rare = link.inverse(-score.abs());
            return (rare * (1.0 - rare) * (1.0 - 2.0 * rare)).copysign(-score);
        }
        let ([negative, positive], log_density_slope) = sides(link, score);
        positive.hazard
            * negative.hazard
            * (2.0 * log_density_slope - positive.hazard + negative.hazard)
    }
}

/// One outcome's log-probability, and the density divided by its probability.
pub(super) struct Side {
    pub log_probability: f64,
    pub hazard: f64,
}

pub(super) fn sides(link: Link, score: f64) -> Sides {
    match link {
        Link::Logit => logit(score),
        Link::Probit => probit(score),
        Link::Cauchit => cauchit(score),
        Link::Cloglog => cloglog(score),
        Link::Identity | Link::Log | Link::Inverse => unreachable!("not among its links"),
    }
}

/// The outcomes 0 and 1, and the derivative of the log of the density.
type Sides = ([Side; 2], f64);

/// Both sides of a symmetric link, from the rarer one and its probability.
fn symmetric(score: f64, density: f64, rare: f64, rarer: Side) -> [Side; 2] {
    let likelier = Side { log_probability: (-rare).ln_1p(), hazard: density / (1.0 - rare) };
    if score < 0.0 { [likelier, rarer] } else { [rarer, likelier] }
}

fn logit(score: f64) -> Sides {
    let rare = Link::Logit.inverse(-score.abs());
    let rarer = Side { log_probability: (-rare).ln_1p() - score.abs(), hazard: 1.0 - rare };
    (symmetric(score, rare * (1.0 - rare), rare, rarer), (1.0 - 2.0 * rare).copysign(-score))
}

fn probit(score: f64) -> Sides {
    let (z, log_density) = (score.abs(), -0.5 * (score * score + TAU.ln()));
    let (density, rare) = (log_density.exp(), normal_tail(z));
    let rarer = if z < FAR_NORMAL_TAIL {
        Side { log_probability: rare.ln(), hazard: density / rare }
    } else {
        let hazard = (1..=8).rev().fold(z, |fraction, k| z + f64::from(k) / fraction);
        Side { log_probability: log_density - hazard.ln(), hazard }
    };
    (symmetric(score, density, rare, rarer), -score)
}

fn cauchit(score: f64) -> Sides {
    let (density, rare) = (Link::Cauchit.derivative(score), Link::Cauchit.inverse(-score.abs()));
    let rarer = Side { log_probability: rare.ln(), hazard: density / rare };
    (symmetric(score, density, rare, rarer), -2.0 * score / (1.0 + score * score))
}

fn cloglog(score: f64) -> Sides {
    let rate = score.min(LARGEST_EXPONENT).exp();
    let positive = if score < -LARGEST_EXPONENT {
        Side { log_probability: score, hazard: 1.0 }
    } else {
        Side { log_probability: (-(-rate).exp_m1()).ln(), hazard: rate / rate.exp_m1() }
    };
    ([Side { log_probability: -rate, hazard: rate }, positive], 1.0 - rate)
}
