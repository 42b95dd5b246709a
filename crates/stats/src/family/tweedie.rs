//! Tweedie's distributions, whose variance is a power of the mean. Below a power of 2 they are sums
//! of a Poisson number of gamma amounts, and so can be exactly zero.

use serde::{Deserialize, Serialize};

use super::{ExponentialFamily, Link, Outputs};
use crate::numeric::elementary::{exp, exp_m1, ln};
use crate::numeric::kernels::{update, update_with};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tweedie {
    pub power: f64,
}

impl Tweedie {
    /// Beyond this, rows whose means differ by a few times differ too much in weight to be summed.
    pub const HIGHEST_POWER: f64 = 10.0;

    /// The powers 1 and 2 are the Poisson and the gamma distribution.
    pub fn is_sound(self) -> bool {
        self.power > 1.0 && self.power != 2.0 && self.power <= Self::HIGHEST_POWER
    }
}

impl ExponentialFamily for Tweedie {
    fn canonical_link(&self) -> Option<Link> {
        None
    }

    fn variance(&self, mean: f64) -> f64 {
        mean.powf(self.power)
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        let (one, two) = (1.0 - self.power, 2.0 - self.power);
        2.0 * (y.powf(two) / (one * two) - y * mean.powf(one) / one + mean.powf(two) / two)
    }

    /// One loop for each exponential or logarithm, so that none waits for the one before.
    fn derive(&self, _: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        let [loss, ratios, weights] = outputs;
        let two = 2.0 - self.power;
        let (over_one, over_two) = ((1.0 - self.power).recip(), two.recip());
        update(
            weights,
            scores,
            #[inline(always)]
            move |_, score| exp(two * score),
        );
        update_with(
            ratios,
            scores,
            response,
            #[inline(always)]
            |_, score, y| y * exp(if y == 0.0 { 0.0 } else { -score }),
        );
        update(
            loss,
            ratios,
            #[inline(always)]
            |_, ratio| ln(ratio),
        );
        update_with(
            loss,
            ratios,
            weights,
            #[inline(always)]
            move |log, ratio, weight| {
                weight * ((exp_m1(two * log) * over_two - (ratio - 1.0)) * over_one)
            },
        );
        update(ratios, weights, |ratio, weight| weight * (ratio - 1.0));
    }

    fn hessian_slope(&self, _: Link, score: f64) -> f64 {
        (2.0 - self.power) * ((2.0 - self.power) * score).exp()
    }
}
