//! Tweedie's distributions, whose variance is a power of the mean. Below a power of 2 they are sums
//! of a Poisson number of gamma amounts, and so can be exactly zero.

use serde::{Deserialize, Serialize};

use super::{ExponentialFamily, Link, Outputs, each_row};
use crate::numeric::elementary::{exp, exp_m1, ln};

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

    fn derive(&self, _: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        let two = 2.0 - self.power;
        let (over_one, over_two) = ((1.0 - self.power).recip(), two.recip());
        each_row(
            scores,
            response,
            outputs,
            #[inline(always)]
            move |score, y| {
                let (weight, ratio) = (exp(two * score), y * exp(-score));
                let ratio = if y == 0.0 { 0.0 } else { ratio };
                let gap = (exp_m1(two * ln(ratio)) * over_two - (ratio - 1.0)) * over_one;
                [weight * gap, weight * (ratio - 1.0), weight]
            },
        );
    }

    fn hessian_slope(&self, _: Link, score: f64) -> f64 {
        (2.0 - self.power) * ((2.0 - self.power) * score).exp()
    }
}
