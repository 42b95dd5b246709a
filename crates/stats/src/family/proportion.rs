//! The binomial distribution for the share of a row's trials that succeeded. The trials are its
//! weight.

use super::binomial::{Binomial, Side, sides};
use super::{ExponentialFamily, Link, Outputs, each_row};
use crate::numeric::stirling::log_peak;

pub(super) struct Proportion;

/// One outcome's part of half the deviance. The two parts' linear terms cancel, and keep the
/// rounding error in proportion to the residual.
fn loss(share: f64, side: &Side) -> f64 {
    if share == 0.0 {
        return side.log_probability.exp();
    }
    let log_ratio = side.log_probability - share.ln();
    share * (log_ratio.exp_m1() - log_ratio)
}

impl ExponentialFamily for Proportion {
    fn canonical_link(&self) -> Option<Link> {
        Binomial.canonical_link()
    }

    fn variance(&self, mean: f64) -> f64 {
        Binomial.variance(mean)
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        let part = |y: f64, mean: f64| if y == 0.0 { 0.0 } else { y * (y / mean).ln() };
        2.0 * (part(y, mean) + part(1.0 - y, 1.0 - mean))
    }

    fn saturated_log_likelihood(&self, y: f64, trials: f64) -> f64 {
        let successes = (y * trials).round();
        log_peak(successes) + log_peak(trials - successes) - log_peak(trials)
    }

    fn derive(&self, link: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        each_row(scores, response, outputs, |score, y| {
            let ([failure, success], _) = sides(link, score);
            [
                loss(y, &success) + loss(1.0 - y, &failure),
                y * success.hazard - (1.0 - y) * failure.hazard,
                success.hazard * failure.hazard,
            ]
        });
    }

    fn hessian_slope(&self, link: Link, score: f64) -> f64 {
        Binomial.hessian_slope(link, score)
    }
}
