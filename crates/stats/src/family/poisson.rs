//! The Poisson distribution, for counts whose variance is their mean.

use super::{ExponentialFamily, Link, Outputs};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::kernels::{update, update_with};
use crate::numeric::stirling::{log_peak, tabulated};

/// A mean below this share of its count may have underflowed, so its score stands in for its log.
const VANISHED: f64 = 1e-150;

pub(super) struct Poisson;

/// Half the unit deviance.
#[inline(always)]
pub(super) fn loss(y: f64, mean: f64, log_mean: f64) -> f64 {
    let ratio = mean / y;
    let log = ln(if ratio < VANISHED { y } else { ratio });
    let log_ratio = if ratio < VANISHED { log_mean - log } else { log };
    if y == 0.0 { mean } else { y * ((ratio - 1.0) - log_ratio) }
}

impl ExponentialFamily for Poisson {
    fn canonical_link(&self) -> Option<Link> {
        Some(Link::Log)
    }

    fn variance(&self, mean: f64) -> f64 {
        mean
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        2.0 * if y == 0.0 { mean } else { y * (y / mean).ln() - (y - mean) }
    }

    fn saturated_log_likelihood(&self, y: f64, _: f64) -> f64 {
        if tabulated(y).is_some() || y.fract() == 0.0 { log_peak(y) } else { f64::NAN }
    }

    /// A loop for the exponential and one for the logarithm, so that neither waits for the other.
    fn derive(&self, _: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        let [losses, residuals, means] = outputs;
        update(
            means,
            scores,
            #[inline(always)]
            |_, score| exp(score),
        );
        losses.copy_from_slice(scores);
        update_with(
            losses,
            response,
            means,
            #[inline(always)]
            |score, y, mean| loss(y, mean, score),
        );
        update_with(residuals, response, means, |_, y, mean| y - mean);
    }

    fn hessian_slope(&self, _: Link, score: f64) -> f64 {
        score.exp()
    }
}
