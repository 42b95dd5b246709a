//! The JSON answer as the OpenAPI spec shows it. The writer does not go through this type.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::table::Label;
use crate::warning::Warning;

/// One result for each row sent, in order. A row that cannot be scored has `null` and a warning.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", schema(examples(json!({
    "model": "0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55",
    "classes": ["no", "yes"],
    "positive_class": "yes",
    "threshold": 0.5,
    "predictions": ["yes", "no"],
    "probabilities": [0.81, 0.07],
    "warnings": []
}))))]
pub struct RowAnswer {
    /// The id of the model that answered, also when it was called by an alias.
    pub model: String,
    /// A classifier's labels.
    pub classes: Option<Vec<Label>>,
    /// The label whose probability is given.
    pub positive_class: Option<Label>,
    /// A row is positive when its probability is above this.
    pub threshold: Option<f64>,
    /// From `predict`: numbers, or a classifier's labels.
    pub predictions: Option<Vec<Option<Label>>>,
    /// From a classifier's `predict`.
    pub probabilities: Option<Vec<Option<OneOrEach>>>,
    /// With `interval`, and from `invert`.
    pub lower: Option<Vec<Option<f64>>>,
    /// With `interval`, and from `invert`.
    pub upper: Option<Vec<Option<f64>>>,
    /// With `include=scores`: the linear predictor.
    pub scores: Option<Vec<Option<OneOrEach>>>,
    /// With `include=contributions`: each term's share of the score.
    pub contributions: Option<Vec<Option<ByTerm>>>,
    /// From `diagnose`.
    pub residuals: Option<Vec<Option<f64>>>,
    /// From `diagnose`.
    pub leverage: Option<Vec<Option<f64>>>,
    /// From `diagnose`.
    pub cooks_distance: Option<Vec<Option<f64>>>,
    /// From `invert`: the feature's value at which the model predicts each `y`.
    pub x: Option<Vec<Option<f64>>>,
    /// With `keep`: those input columns by name, as they were sent.
    pub kept: Option<BTreeMap<String, Vec<Option<Label>>>>,
    pub warnings: Vec<Warning>,
}

/// One number or, from a multinomial model, one for each of `classes`.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum OneOrEach {
    One(f64),
    Each(Vec<f64>),
}

/// A number for each term, by name.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ByTerm(pub BTreeMap<String, Option<f64>>);
