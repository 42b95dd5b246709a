//! The library's face: train a model on a table, and score other tables with it.

#![deny(clippy::wildcard_enum_match_arm)]

pub mod absorbed;
mod equation;
mod fitted;
pub(crate) mod groups;
mod inputs;
mod lean;
mod predictor;
mod questions;
mod response;
mod scoring;
mod soundness;
mod summary;
mod support;
mod target;
pub(crate) mod training;
mod twins;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

pub use equation::significant;
pub use fitted::{Described, Fitted};
pub use groups::*;
pub use inputs::InputSummary;
pub use predictor::{Form, Predictor};
pub use questions::*;
pub use response::Response;
pub use scoring::options::*;
pub use scoring::{Evaluation, GroupEvaluation, Margins, Sample, SampleOptions};
pub use summary::{Boundary, Brief, Coefficient, OddsRatio, RateRatio, Summary};
pub(crate) use target::Target;
pub use training::{CrossValidation, PathPoint};

pub use crate::design::ROW_OPTIONS;
use crate::design::{Computed, Digests, Function, Role};
use crate::family::Family;
use crate::inference::{Covariance, WaldTest};
use crate::metrics::Metrics;
use crate::numeric::Triangle;
pub use crate::spec::{
    CovarianceType, CurveType, DispersionType, FitOptions, Intervals, Method, Missing, ModelType,
    PenaltyType,
};
use crate::table::CellRules;
use crate::warning::Warning;

/// A fitted model. It never changes and holds no training rows.
///
/// Its serialised form is the newest version of a [document](crate::document).
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    /// Only to show: as they were given, with the `alpha` and `lags` that were used.
    pub(crate) options: FitOptions,
    /// The method that gave the coefficients, which is not the one asked for after a fallback.
    pub(crate) method: Method,
    /// The strength of the penalty, if one was asked for.
    pub(crate) alpha: Option<f64>,
    pub(crate) rules: CellRules,
    pub(crate) target: Target,
    pub(crate) features: Vec<String>,
    /// As the request named them.
    pub(crate) roles: Vec<(Role, String)>,
    /// Those of the roles that are expressions.
    pub(crate) computed: Vec<(Role, Computed)>,
    /// The features, the target and the columns with a role.
    pub(crate) columns: Vec<String>,
    /// Whether missing features were to be imputed.
    pub(crate) imputes: bool,
    /// The least and greatest training value of each numeric input.
    pub(crate) ranges: Vec<Option<(f64, f64)>>,
    /// Near each input's training median, or the code of its commonest level.
    pub(crate) typical: Vec<Option<f64>>,
    pub(crate) relation: Option<Relation>,
    pub(crate) predictor: Predictor,
    /// In the user's units, one run for each score. `None` for a collinear column.
    pub(crate) estimates: Vec<Option<f64>>,
    /// The level of intervals.
    pub(crate) confidence: f64,
    pub(crate) uncertainty: Uncertainty,
    pub(crate) metrics: Metrics,
    pub(crate) rows: RowCounts,
    /// Of the training rows. Version 1 has none.
    pub(crate) digests: Option<Digests>,
    pub(crate) converged: bool,
    pub(crate) iterations: usize,
    pub(crate) other_root: Option<OtherRoot>,
    pub(crate) cross_validation: Option<CrossValidation>,
    pub(crate) warnings: Vec<Warning>,
}

/// Weights for the centred columns that sum to zero, within `tolerance`, in every training row.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Relation {
    pub weights: Vec<f64>,
    pub tolerance: f64,
    /// The features whose terms it made collinear.
    pub features: Vec<String>,
}

/// All that is known of a fit's errors. Each part is absent where the method has no right formula.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Uncertainty {
    pub covariance: Option<Covariance>,
    /// The root of the inverse information, for leverages, when the covariance is a robust one.
    pub bread: Option<Triangle>,
    /// The estimated standard deviation of a new y of weight one.
    pub noise: Option<f64>,
    /// The training rows had a covariance matrix, which says nothing of a new row.
    pub correlated: bool,
    /// The coefficients whose robust error misses some of their variance by construction.
    pub undetermined: Vec<usize>,
    /// Some terms are fitted within single clusters, or by rows that give no error, so every prediction misses some too.
    pub within_clusters: bool,
    pub vif: Vec<Option<f64>>,
    pub term_tests: Vec<WaldTest>,
    /// In the order of the coefficients. The others have Wald's intervals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<ProfileInterval>,
}

/// A coefficient's interval and p-value from the profile likelihood. An infinite limit is `None`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ProfileInterval {
    pub place: usize,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub p_value: Option<f64>,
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

    /// The arithmetic that gave this role its values, if it was no column.
    pub fn computed(&self, wanted: Role) -> Option<&Computed> {
        self.computed.iter().find(|(role, _)| *role == wanted).map(|(_, computed)| computed)
    }

    /// The columns that a new row needs for its offset and its exposure.
    pub fn offset_columns(&self) -> impl Iterator<Item = &str> {
        let columns = |role| match self.computed(role) {
            Some(computed) => computed.names().collect(),
            None => Vec::from_iter(self.role(role)),
        };
        IndexSet::<&str>::from_iter([Role::Offset, Role::Exposure].into_iter().flat_map(columns))
            .into_iter()
    }

    /// The name of the column that had this role in training, or the text of its expression.
    pub fn role(&self, wanted: Role) -> Option<&str> {
        self.roles.iter().find(|(role, _)| *role == wanted).map(|(_, name)| name.as_str())
    }

    pub fn rules(&self) -> &CellRules {
        &self.rules
    }

    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    pub fn response(&self) -> &Response {
        &self.target.response
    }

    /// The function of the target that predictions undo.
    pub fn back_transform(&self) -> Option<Function> {
        self.target.back_transform()
    }

    pub fn family(&self) -> Family {
        self.target.response.family()
    }
}
