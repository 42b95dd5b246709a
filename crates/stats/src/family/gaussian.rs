//! The normal distribution.

use super::{ExponentialFamily, Link, Outputs, each_row};

pub(super) struct Gaussian;

impl ExponentialFamily for Gaussian {
    fn canonical_link(&self) -> Option<Link> {
        Some(Link::Identity)
    }

    fn variance(&self, _mean: f64) -> f64 {
        1.0
    }

    fn unit_deviance(&self, y: f64, mean: f64) -> f64 {
        (y - mean).powi(2)
    }

    fn derive(&self, _: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        each_row(scores, response, outputs, |score, y| [0.5 * (y - score).powi(2), y - score, 1.0]);
    }

    fn hessian_slope(&self, _: Link, _: f64) -> f64 {
        0.0
    }
}
