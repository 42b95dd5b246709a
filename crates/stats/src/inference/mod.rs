//! How sure the coefficients are: covariances, tests and intervals.
//!
//! A covariance is held as an upper triangular root R, with V = R Rᵀ. Variances are then sums of
//! squares, which keep their digits where the entries of V would cancel.

pub(crate) mod clusters;
mod covariance;
mod estimate;
pub(crate) mod estimating;
pub(crate) mod line;
pub(crate) mod newey_west;
pub(crate) mod robust;
mod root;
mod wald;

pub(crate) use covariance::{Covariance, lengths};
pub(crate) use estimate::SamplingDistribution;
pub use estimate::WaldEstimate;
pub(crate) use root::Root;
use wald::wald_statistic;
pub use wald::{TestResult, WaldTest};

/// A robust error below this share of the classical one is zero but for rounding.
pub(crate) const VANISHING: f64 = 1e-6;
/// A leverage this close to one belongs to a row that fits itself, whose influence is undefined.
pub const FULL_LEVERAGE: f64 = 1e-10;
