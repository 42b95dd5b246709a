//! Links between a mean μ and a score η, the linear predictor.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use crate::numeric::distribution::{normal_quantile, normal_tail};
use crate::numeric::logistic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Logit,
    Probit,
    Cauchit,
    Cloglog,
    Identity,
    Log,
    Inverse,
}

impl Link {
    /// η = g(μ).
    pub fn score(self, mean: f64) -> f64 {
        let of_probability = |quantile: fn(f64) -> f64| match mean {
            ..=0.0 => f64::NEG_INFINITY,
            1.0.. => f64::INFINITY,
            _ => quantile(mean),
        };
        match self {
            Self::Logit => of_probability(|p| (p / (1.0 - p)).ln()),
            Self::Probit => of_probability(normal_quantile),
            Self::Cauchit => of_probability(|p| (PI * (p - 0.5)).tan()),
            Self::Cloglog => of_probability(|p| (-(-p).ln_1p()).ln()),
            Self::Identity => mean,
            Self::Log => mean.ln(),
            Self::Inverse => mean.recip(),
        }
    }

    /// μ = g⁻¹(η). NaN where the inverse link has no positive mean.
    #[inline]
    pub fn inverse(self, score: f64) -> f64 {
        match self {
            Self::Logit => (1.0 + (-score).exp()).recip(),
            Self::Probit => normal_tail(-score),
            Self::Cauchit => 1.0_f64.atan2(-score) / PI,
            Self::Cloglog => -(-score.exp()).exp_m1(),
            Self::Identity => score,
            Self::Log => score.exp(),
            Self::Inverse if score > 0.0 => score.recip(),
            Self::Inverse => f64::NAN,
        }
    }

    /// dμ/dη.
    #[inline]
    pub fn derivative(self, score: f64) -> f64 {
        match self {
            Self::Logit => self.inverse(score) * self.inverse(-score),
            Self::Probit => (-0.5 * (score * score + TAU.ln())).exp(),
            Self::Cauchit => 1.0 / (PI * (1.0 + score * score)),
            Self::Cloglog => (score - score.exp()).exp(),
            Self::Identity => 1.0,
            Self::Log => score.exp(),
            Self::Inverse => -score.powi(-2),
        }
    }

    /// dμ/dη and d²μ/dη², where the mean is known already.
    #[inline]
    pub fn derivatives(self, score: f64, mean: f64) -> (f64, f64) {
        let first = match self {
            Self::Logit => mean * (1.0 - mean),
            Self::Log => mean,
            Self::Probit | Self::Cauchit | Self::Cloglog | Self::Identity | Self::Inverse => {
                self.derivative(score)
            }
        };
        let growth = match self {
            Self::Logit => 1.0 - 2.0 * mean,
            Self::Probit => -score,
            Self::Cauchit => -2.0 * score / (1.0 + score * score),
            Self::Cloglog => -score.exp_m1(),
            Self::Identity => 0.0,
            Self::Log => 1.0,
            Self::Inverse => -2.0 * mean,
        };
        (first, if first == 0.0 { 0.0 } else { first * growth })
    }

    /// `inverse` of each score.
    pub fn means(self, scores: &[f64]) -> Vec<f64> {
        let mut means = scores.to_vec();
        self.invert_all(&mut means);
        means
    }

    /// Replaces each score by its mean.
    pub fn invert_all(self, values: &mut [f64]) {
        match self {
            Self::Identity => {}
            Self::Logit => logistic::probabilities(values),
            Self::Log => logistic::exponentials(values),
            Self::Probit | Self::Cauchit | Self::Cloglog | Self::Inverse => {
                values.iter_mut().for_each(|value| *value = self.inverse(*value));
            }
        }
    }
}
