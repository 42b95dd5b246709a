//! The options of the requests that use a model.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ViewPart {
    CovarianceMatrix,
}

/// `confidence` is for the mean response, `prediction` for one new row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Interval {
    Confidence,
    Prediction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PredictionPart {
    Scores,
    Contributions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum EvaluationPart {
    Roc,
    Calibration,
    Thresholds,
    Groups,
}

/// What to show of a model.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct ViewOptions {
    /// Parts that are left out by default.
    pub include: Option<Vec<ViewPart>>,
}

/// Which of the fits of a model that was fitted with `by`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct GroupOptions {
    /// For a model fitted with `by`: one group, by its value in each of those columns.
    pub group: Option<Vec<String>>,
}

/// What to give for each row.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct PredictOptions {
    /// Default: the model's.
    pub threshold: Option<f64>,
    /// Adds `lower` and `upper`.
    pub interval: Option<Interval>,
    /// The level of the interval. Default: the model's.
    pub confidence: Option<f64>,
    /// The linear predictor, and the part of it that each term gives.
    pub include: Option<Vec<PredictionPart>>,
    /// Input columns to echo as they were sent, or `*` for all.
    pub keep: Option<Vec<String>>,
    /// The column of the rows' weights. Default: the one that the model was fitted with.
    pub weights: Option<String>,
    /// The column of the rows' standard deviations. Default: the model's.
    pub sigma: Option<String>,
    /// The column of the rows' offsets. Default: the model's.
    pub offset: Option<String>,
    /// The column of the rows' exposures. Default: the model's.
    pub exposure: Option<String>,
    /// Refuse with a 422 where the default is to fall back and warn.
    pub strict: Option<bool>,
}

/// How to judge a model on labelled rows.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct EvaluateOptions {
    /// Default: the model's.
    pub threshold: Option<f64>,
    /// Curves and tables for a logistic model, and each group's metrics for one fitted with `by`.
    pub include: Option<Vec<EvaluationPart>>,
    /// With `false_negative_cost`, adds the cheapest threshold.
    pub false_positive_cost: Option<f64>,
    /// With `false_positive_cost`, adds the cheapest threshold.
    pub false_negative_cost: Option<f64>,
    /// The column of the rows' weights. Default: the one that the model was fitted with.
    pub weights: Option<String>,
    /// The column that says how many times each row counts. Default: the model's.
    pub frequency: Option<String>,
    /// The column of the rows' standard deviations. Default: the model's.
    pub sigma: Option<String>,
    /// The column of the rows' offsets. Default: the model's.
    pub offset: Option<String>,
    /// The column of the rows' exposures. Default: the model's.
    pub exposure: Option<String>,
    /// The column of the rows' numbers of trials. Default: the model's.
    pub trials: Option<String>,
    /// Refuse with a 422 where the default is to fall back and warn.
    pub strict: Option<bool>,
}

/// The options that `plot` and `report` share with `evaluate`.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct SampleOptions {
    /// A row is positive when its probability is above this. By default, the model's.
    pub threshold: Option<f64>,
    /// The column of weights. By default the model's own, if the table has it.
    pub weights: Option<String>,
    /// Likewise, the column that says how often each row occurred.
    pub frequency: Option<String>,
    /// Likewise, the column of known standard deviations.
    pub sigma: Option<String>,
    /// The column of offsets, for a model that was fitted with one.
    pub offset: Option<String>,
    /// The column of exposures, likewise.
    pub exposure: Option<String>,
    /// The column of numbers of trials, likewise.
    pub trials: Option<String>,
    /// Refuses rows that cannot be scored, instead of leaving them out.
    pub strict: Option<bool>,
}

impl From<SampleOptions> for EvaluateOptions {
    fn from(options: SampleOptions) -> Self {
        let SampleOptions {
            threshold,
            weights,
            frequency,
            sigma,
            offset,
            exposure,
            trials,
            strict,
        } = options;
        Self {
            threshold,
            weights,
            frequency,
            sigma,
            offset,
            exposure,
            trials,
            strict,
            ..Self::default()
        }
    }
}

impl EvaluateOptions {
    /// Those that say how its rows are read.
    pub(super) fn sampling(&self) -> SampleOptions {
        let Self { threshold, weights, frequency, sigma, offset, exposure, trials, strict, .. } =
            self.clone();
        SampleOptions { threshold, weights, frequency, sigma, offset, exposure, trials, strict }
    }
}

/// How to read the rows whose influence is measured.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct DiagnoseOptions {
    /// Input columns to echo as they were sent, or `*` for all.
    pub keep: Option<Vec<String>>,
    /// The column of the rows' weights. Default: the one that the model was fitted with.
    pub weights: Option<String>,
    /// The column of the rows' standard deviations. Default: the model's.
    pub sigma: Option<String>,
    /// The column of the rows' offsets. Default: the model's.
    pub offset: Option<String>,
    /// The column of the rows' exposures. Default: the model's.
    pub exposure: Option<String>,
    /// The column of the rows' numbers of trials. Default: the model's.
    pub trials: Option<String>,
    /// Refuse with a 422 where the default is to fall back and warn.
    pub strict: Option<bool>,
}

/// How to go from a response back to the feature.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct InvertOptions {
    /// Default: `prediction` (y is one measurement) for a linear model, else `confidence`.
    pub interval: Option<Interval>,
    /// The level of the interval. Default: the model's.
    pub confidence: Option<f64>,
    /// Input columns to echo as they were sent, or `*` for all.
    pub keep: Option<Vec<String>>,
    /// The column of the rows' weights. Default: the one that the model was fitted with.
    pub weights: Option<String>,
    /// The column of the rows' standard deviations. Default: the model's.
    pub sigma: Option<String>,
    /// The column of the rows' offsets. Default: the model's.
    pub offset: Option<String>,
    /// The column of the rows' exposures. Default: the model's.
    pub exposure: Option<String>,
    /// Refuse with a 422 where the default is to fall back and warn.
    pub strict: Option<bool>,
}
