//! Standard errors of a straight line whose x has errors too.

use faer::{Mat, mat};

use super::Covariance;
use crate::fit::york::Line;

/// The root for a line whose height at `pivot` and whose slope have these independent variances.
fn root(centre: f64, pivot: f64, height_variance: f64, slope_variance: f64) -> Mat<f64> {
    let slope_error = slope_variance.sqrt();
    mat![[height_variance.sqrt(), (centre - pivot) * slope_error], [0.0, slope_error]]
}

/// York and others (2004). The errors are known, so nothing is rescaled.
pub fn york(line: &Line, centre: f64) -> Covariance {
    Covariance::new(
        &root(centre, line.true_mean, line.total_weight.recip(), line.true_squares.recip()),
        1.0,
        None,
    )
}

/// What Deming's line was fitted to.
pub struct Deming {
    pub variance_ratio: f64,
    pub slope: f64,
    pub observations: f64,
    pub mean_x: f64,
    /// Sums of squares: of x about its mean, and of the vertical residuals.
    pub x_squares: f64,
    pub residual_squares: f64,
}

impl Deming {
    /// The standard deviation of the errors in y alone.
    pub fn noise(&self) -> f64 {
        let share = self.variance_ratio / (self.variance_ratio + self.slope * self.slope);
        (share * self.residual_squares / (self.observations - 2.0)).sqrt()
    }

    /// Fuller's large-sample formula. Unlike a rescaled York's, it allows for the share of the
    /// spread of x that is only error, so its intervals still cover when that share is large.
    pub fn covariance(&self, centre: f64) -> Option<Covariance> {
        let (n, slope) = (self.observations, self.slope);
        let residual_variance = self.residual_squares / (n - 2.0);
        let error_x = self.residual_squares / (n - 1.0) / (self.variance_ratio + slope * slope);
        let true_x = self.x_squares / (n - 1.0) - error_x;
        let slope_variance = ((true_x + error_x) * residual_variance - (slope * error_x).powi(2))
            / ((n - 1.0) * true_x * true_x);
        (n > 2.0 && true_x > 0.0).then(|| {
            Covariance::new(
                &root(centre, self.mean_x, residual_variance / n, slope_variance),
                1.0,
                Some(n - 2.0),
            )
        })
    }
}
