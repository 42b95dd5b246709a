//! How close numeric predictions are.

use super::{Metrics, Outcomes};

/// Weighted sums of squares and of absolute errors.
#[derive(Clone, Copy, Debug)]
pub struct Errors {
    pub squared: f64,
    absolute: f64,
    weight: f64,
    /// The response's squares about its mean, and about zero.
    pub variation: f64,
    pub uncentred: f64,
}

impl Errors {
    pub fn new(outcomes: Outcomes, residuals: &[f64]) -> Self {
        let (response, weight) = (outcomes.response, outcomes.total_weight());
        // Measured from the first row, a constant response has a variation of exactly zero.
        let first = response[0];
        let shift = outcomes.sum(response, |y| y - first) / weight;
        Self {
            squared: outcomes.sum(residuals, |residual| residual * residual),
            absolute: outcomes.sum(residuals, f64::abs),
            weight,
            variation: outcomes.sum(response, |y| ((y - first) - shift).powi(2)),
            uncentred: outcomes.sum(response, |y| y * y),
        }
    }

    /// Those that need no knowledge of the fit.
    pub fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        metrics.set("r_squared", 1.0 - self.squared / self.variation);
        metrics.set("rmse", (self.squared / self.weight).sqrt());
        metrics.set("mae", self.absolute / self.weight);
        metrics
    }
}
