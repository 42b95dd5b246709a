//! The negative binomial distribution, for counts whose variance is μ + μ² / θ.

use serde::{Deserialize, Serialize};

use super::{ExponentialFamily, Link, Outputs, each_row, poisson};
use crate::numeric::elementary::{divergence, exp, ln};
use crate::numeric::stirling::{TABULATED, digamma_remainder, log_peak, tabulated};

/// Below this, u − ln(1 + u) is taken from its series, whose seventh term is then negligible.
const SMALL: f64 = 2e-3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NegativeBinomial {
    /// 1 / θ, so that zero is the Poisson distribution.
    pub inverse_theta: f64,
}

impl NegativeBinomial {
    pub const POISSON: Self = Self { inverse_theta: 0.0 };

    pub fn theta(&self) -> f64 {
        self.inverse_theta.recip()
    }

    /// Gives what a count's saturated log-likelihood has more than a Poisson count's.
    pub fn saturated_beyond_poisson(&self) -> impl Fn(f64) -> f64 + Sync + use<> {
        let own = *self;
        let computed = move |y: f64| match own {
            Self::POISSON => 0.0,
            _ => own.saturated_log_likelihood(y, 1.0) - log_peak(y),
        };
        let known: [_; TABULATED] = std::array::from_fn(|count| computed(count as f64));
        move |y| tabulated(y).map_or_else(|| computed(y), |place| known[place])
    }

    /// Gives the first two derivatives in θ of the log-likelihood of a count with a mean.
    ///
    /// The usual form, in digammas and logarithms, cancels to 1 / θ² and fails as θ grows. Here
    /// every term is of that size.
    pub fn theta_derivatives(&self) -> impl Fn(f64, f64) -> [f64; 2] + Sync + use<> {
        let theta = self.theta();
        let at_zero = digamma_remainder(theta);
        let of_count = move |y: f64| {
            let ([value, slope], half) = (digamma_remainder(y + theta), 0.5 * y / (y + theta));
            let bend = half * (y + 2.0 * theta) / (theta * theta * (y + theta));
            [half / theta + value - at_zero[0], slope - at_zero[1] - bend]
        };
        let known: [_; TABULATED] = std::array::from_fn(|count| of_count(count as f64));
        move |y, mean| {
            let [first, second] = tabulated(y).map_or_else(|| of_count(y), |place| known[place]);
            let u = (y - mean) / (mean + theta);
            let gap = if u.abs() < SMALL {
                u * u * (2..8).rev().fold(0.0, |sum, k| f64::from(k).recip() - u * sum)
            } else {
                let ratio = (y + theta) / (mean + theta);
                (ratio - 1.0) - ratio.ln()
            };
            [first - gap, second + u * u / (y + theta)]
        }
    }
}

impl ExponentialFamily for NegativeBinomial {
    fn canonical_link(&self) -> Option<Link> {
        None
    }

    fn variance(&self, mean: f64) -> f64 {
        mean + mean * mean * self.inverse_theta
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        let (theta, own) = (self.theta(), if y == 0.0 { 0.0 } else { y * (y / mean).ln() });
        2.0 * (own - (y + theta) * ((y + theta) / (mean + theta)).ln())
    }

    fn saturated_log_likelihood(&self, y: f64, _: f64) -> f64 {
        let theta = self.theta();
        log_peak(y) + log_peak(theta) - log_peak(y + theta) - (y / theta).ln_1p()
    }

    fn derive(&self, _: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        let theta = self.theta();
        each_row(
            scores,
            response,
            outputs,
            #[inline(always)]
            move |score, y| {
                let mean = exp(score);
                let (ratio, share) = ((y + theta) / (mean + theta), theta / (mean + theta));
                let loss =
                    poisson::loss(y, mean * ratio, score + ln(ratio)) + theta * divergence(ratio);
                [loss, (y - mean) * share, mean * share]
            },
        );
    }

    fn hessian_slope(&self, _: Link, score: f64) -> f64 {
        score.exp() / (1.0 + score.exp() * self.inverse_theta).powi(2)
    }
}
