//! The links between a score and a probability.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use super::each_row;
use crate::numeric::distribution::{normal_quantile, normal_tail};
use crate::numeric::logistic;

/// Past this the normal tail underflows, and its asymptotic series is exact to the last digit.
const FAR_NORMAL_TAIL: f64 = 37.0;
/// Keeps exp(score) finite.
const LARGEST_EXPONENT: f64 = 700.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Link {
    #[default]
    Logit,
    Probit,
    Cauchit,
    Cloglog,
}

/// One outcome's log-probability, and the density divided by its probability.
struct Side {
    log_probability: f64,
    hazard: f64,
}

impl Link {
    /// The score at which the probability is `p`.
    pub fn score(self, p: f64) -> f64 {
        match self {
            _ if p <= 0.0 => f64::NEG_INFINITY,
            _ if p >= 1.0 => f64::INFINITY,
            Self::Logit => (p / (1.0 - p)).ln(),
            Self::Probit => normal_quantile(p),
            Self::Cauchit => (PI * (p - 0.5)).tan(),
            Self::Cloglog => (-(-p).ln_1p()).ln(),
        }
    }

    pub fn probabilities(self, scores: &[f64]) -> Vec<f64> {
        let each =
            |probability: fn(f64) -> f64| scores.iter().map(|&score| probability(score)).collect();
        match self {
            Self::Logit => {
                let mut probabilities = scores.to_vec();
                logistic::probabilities(&mut probabilities);
                probabilities
            }
            Self::Probit => each(|score| normal_tail(-score)),
            Self::Cauchit => each(cauchy_probability),
            Self::Cloglog => each(|score| -(-score.exp()).exp_m1()),
        }
    }

    pub(super) fn derive(self, scores: &[f64], response: &[f64], outputs: [&mut [f64]; 3]) {
        let Some(sides) = self.sides() else {
            return logistic::derivatives(scores, response, outputs);
        };
        each_row(scores, response, outputs, |score, y| {
            let ([negative, positive], _) = sides(score);
            let (side, sign) = if y > 0.0 { (&positive, 1.0) } else { (&negative, -1.0) };
            [-side.log_probability, sign * side.hazard, positive.hazard * negative.hazard]
        });
    }

    /// The derivative of each row's expected curvature.
    pub(super) fn curvature_slopes(self, scores: &[f64]) -> Vec<f64> {
        let Some(sides) = self.sides() else {
            let mirrored: Vec<f64> = scores.iter().map(|score| -score.abs()).collect();
            let rarer = self.probabilities(&mirrored).into_iter().zip(scores);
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

    /// The logit has a vectorised kernel instead.
    fn sides(self) -> Option<fn(f64) -> Sides> {
        match self {
            Self::Logit => None,
            Self::Probit => Some(probit),
            Self::Cauchit => Some(cauchit),
            Self::Cloglog => Some(cloglog),
        }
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

fn cauchy_probability(score: f64) -> f64 {
    1.0_f64.atan2(-score) / PI
}

fn cauchit(score: f64) -> Sides {
    let (density, rare) = (1.0 / (PI * (1.0 + score * score)), cauchy_probability(-score.abs()));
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
