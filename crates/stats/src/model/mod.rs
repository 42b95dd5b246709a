//! The library's face: train a model on a table, and score other tables with it.

mod check;
mod equation;
mod inputs;
mod options;
mod predictor;
mod roles;
mod scoring;
mod soundness;
mod summary;
mod target;
mod training;

use serde::{Deserialize, Serialize};

pub use equation::significant;
pub use options::*;
pub use predictor::Predictor;
pub use roles::ROW_OPTIONS;
pub use scoring::{Evaluation, Margins, Sample, SampleOptions};
pub use summary::{Boundary, Brief, Coefficient, OddsRatio, Summary};
pub use target::{Classes, Target};
pub use training::{CrossValidation, PathPoint};

use crate::family::Family;
use crate::inference::{Covariance, WaldTest};
use crate::metrics::Metrics;
use crate::numeric::Triangle;
use crate::table::CellRules;
use crate::warning::Warning;

/// A fitted model. It never changes and holds no training rows.
///
/// Its serialised form is what stores keep and users export, so a change to it needs a migration.
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    /// As they were given, with the `alpha` that was used.
    options: FitOptions,
    /// The method that gave the coefficients, which is not the one asked for after a fallback.
    method: Method,
    rules: CellRules,
    target: Target,
    features: Vec<String>,
    /// The features, the target and the columns with a role.
    columns: Vec<String>,
    /// The least and greatest training value of each numeric input.
    ranges: Vec<Option<(f64, f64)>>,
    relation: Option<Relation>,
    predictor: Predictor,
    /// In the user's units, one run for each score. `None` for a collinear column.
    estimates: Vec<Option<f64>>,
    uncertainty: Uncertainty,
    metrics: Metrics,
    rows: RowCounts,
    converged: bool,
    iterations: usize,
    other_root: Option<OtherRoot>,
    cross_validation: Option<CrossValidation>,
    warnings: Vec<Warning>,
}

/// Weights for the centred columns that sum to zero, within `tolerance`, in every training row.
#[derive(Debug, Serialize, Deserialize)]
struct Relation {
    weights: Vec<f64>,
    tolerance: f64,
    /// The features whose terms it made collinear.
    features: Vec<String>,
}

/// All that is known of a fit's errors. Each part is absent where the method has no right formula.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Uncertainty {
    covariance: Option<Covariance>,
    /// The root of the inverse information, for leverages, when the covariance is a robust one.
    bread: Option<Triangle>,
    /// The estimated standard deviation of a new y of weight one.
    noise: Option<f64>,
    /// The coefficients whose robust error is zero by construction, and so says nothing.
    undetermined: Vec<usize>,
    inflation: Vec<Option<f64>>,
    term_tests: Vec<WaldTest>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RowCounts {
    pub received: usize,
    pub used: usize,
}

/// The stationary perpendicular line that is not the minimum.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OtherRoot {
    /// Null when that line is vertical.
    pub slope: Option<f64>,
    pub intercept: Option<f64>,
    pub r_squared: Option<f64>,
}

impl Model {
    pub fn features(&self) -> &[String] {
        &self.features
    }

    pub fn target(&self) -> &str {
        &self.target.name
    }

    /// Every column that the model may read.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of coefficients.
    pub fn width(&self) -> usize {
        self.estimates.len()
    }

    pub fn options(&self) -> &FitOptions {
        &self.options
    }

    pub fn rules(&self) -> &CellRules {
        &self.rules
    }

    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// The target with its transform or its classes.
    pub fn response(&self) -> &Target {
        &self.target
    }

    pub fn kind(&self) -> ModelType {
        self.options.kind()
    }

    pub fn family(&self) -> Family {
        self.options.family(self.target.classes.as_ref())
    }
}
