//! The binomial distribution, for outcomes of 0 and 1.

use std::f64::consts::TAU;

use super::{ExponentialFamily, Link, Outputs, derive_from_definitions, each_row};
use crate::numeric::distribution::normal_tail;
use crate::numeric::logistic;

/// Past this the normal tail underflows, and its asymptotic series is exact to the last digit.
const FAR_NORMAL_TAIL: f64 = 37.0;
/// Keeps exp(score) finite.
const LARGEST_EXPONENT: f64 = 700.0;

pub(super) struct Binomial;

impl ExponentialFamily for Binomial {
    fn canonical_link(&self) -> Link {
        Link::Logit
    }

    fn variance(&self, mean: f64) -> f64 {
        mean * (1.0 - mean)
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        -2.0 * if y > 0.0 { mean.ln() } else { (-mean).ln_1p() }
    }

    /// A probability rounds to 0 or 1 long before its logarithm fails, so this works on those.
    fn derive(&self, link: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        match sides(link) {
            Some(sides) => each_row(scores, response, outputs, |score, y| {
                let ([negative, positive], _) = sides(score);
                let (side, sign) = if y > 0.0 { (&positive, 1.0) } else { (&negative, -1.0) };
                [-side.log_probability, sign * side.hazard, positive.hazard * negative.hazard]
            }),
            None if link == Link::Logit => logistic::derivatives(scores, response, outputs),
            None => derive_from_definitions(self, link, scores, response, outputs),
        }
    }
}

/// The derivative of each row's expected Hessian in its score.
pub(super) fn hessian_slopes(link: Link, scores: &[f64]) -> Vec<f64> {
    let Some(sides) = sides(link) else {
        let mirrored: Vec<f64> = scores.iter().map(|score| -score.abs()).collect();
        let rarer = link.means(&mirrored).into_iter().zip(scores);
        return rarer
            .map(|(p, score)| (p * (1.0 - p) * (1.0 - 2.0 * p)).copysign(-score))
            .collect();
    };
    let slope = |&score: &f64| {
        let ([negative, positive], log_density_slope) = sides(score);
        positive.hazard
            * negative.hazard
            * (2.0 * log_density_slope - positive.hazard + negative.hazard)
    };
    scores.iter().map(slope).collect()
}

/// One outcome's log-probability, and the density divided by its probability.
struct Side {
    log_probability: f64,
    hazard: f64,
}

/// The logit has a vectorised kernel instead.
fn sides(link: Link) -> Option<fn(f64) -> Sides> {
    match link {
        Link::Probit => Some(probit),
        Link::Cauchit => Some(cauchit),
        Link::Cloglog => Some(cloglog),
        Link::Logit | Link::Identity => None,
    }
}

/// The outcomes 0 and 1, and the derivative of the log of the density.
type Sides = ([Side; 2], f64);

/// Both sides of a symmetric link, from the rarer one and its probability.
fn symmetric(score: f64, density: f64, rare: f64, rarer: Side) -> [Side; 2] {
    let likelier = Side { log_probability: (-rare).ln_1p(), hazard: density / (1.0 - rare) };
    if score < 0.0 { [likelier, rarer] } else { [rarer, likelier] }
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
