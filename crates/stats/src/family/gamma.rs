//! The gamma distribution, for positive amounts whose spread is in proportion to their mean.

use super::{ExponentialFamily, Link, Outputs, each_row};
use crate::numeric::elementary::{divergence, exp};
use crate::numeric::stirling::log_peak;

pub(super) struct Gamma;

impl ExponentialFamily for Gamma {
    fn canonical_link(&self) -> Option<Link> {
        Some(Link::Inverse)
    }

    fn variance(&self, mean: f64) -> f64 {
        mean * mean
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        2.0 * ((y - mean) / mean - (y / mean).ln())
    }

    fn saturated_log_likelihood(&self, y: f64, shape: f64) -> f64 {
        log_peak(shape) + (shape / y).ln()
    }

    fn saturated_log_likelihoods(&self, response: &[f64], shape: f64) -> Vec<f64> {
        let at_one = self.saturated_log_likelihood(1.0, shape);
        response.iter().map(|y| at_one - y.ln()).collect()
    }

    fn derive(&self, link: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        if link == Link::Inverse {
            return each_row(
                scores,
                response,
                outputs,
                #[inline(always)]
                |score, y| [divergence(y * score), score.recip() - y, score.powi(-2)],
            );
        }
        each_row(
            scores,
            response,
            outputs,
            #[inline(always)]
            |score, y| {
                let ratio = y * exp(-score);
                [divergence(ratio), ratio - 1.0, 1.0]
            },
        );
    }

    fn hessian_slope(&self, link: Link, score: f64) -> f64 {
        if link == Link::Inverse { -2.0 * score.powi(-3) } else { 0.0 }
    }

    fn has_constant_hessian(&self, link: Link) -> bool {
        link == Link::Log
    }
}
