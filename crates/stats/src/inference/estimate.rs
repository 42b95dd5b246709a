//! One estimated quantity, with its test against zero and its interval.

use serde::Serialize;

use crate::numeric::{defined, distribution};

/// What is undefined is null.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaldEstimate {
    pub estimate: Option<f64>,
    pub std_error: Option<f64>,
    /// t or z.
    pub statistic: Option<f64>,
    pub p_value: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
}

/// The t or normal distribution that estimates are tested on, at one level of confidence.
#[derive(Clone, Copy)]
pub struct SamplingDistribution {
    df: Option<f64>,
    critical_value: f64,
}

impl SamplingDistribution {
    pub fn new(confidence: f64, df: Option<f64>) -> Self {
        Self { df, critical_value: distribution::critical_value(confidence, df) }
    }

    pub fn wald(self, estimate: f64, error: f64) -> WaldEstimate {
        let error = if estimate.is_finite() { error } else { f64::NAN };
        WaldEstimate {
            estimate: defined(estimate + 0.0),
            std_error: defined(error),
            statistic: defined(estimate / error),
            p_value: defined(distribution::two_sided_p(estimate / error, self.df)),
            lower: defined(estimate - self.critical_value * error),
            upper: defined(estimate + self.critical_value * error),
        }
    }
}
