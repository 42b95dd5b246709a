//! The options of a fit, as a request gives them. Only [`Spec::parse`](super::Spec::parse) reads
//! them; a model keeps them to show.

use serde::{Deserialize, Serialize};

use crate::family::Link;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelType {
    Linear,
    Logistic,
    Multinomial,
    Nonlinear,
    Poisson,
    NegativeBinomial,
    Gamma,
    Tweedie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DispersionType {
    Fixed,
    Estimate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    LeastSquares,
    Perpendicular,
    LeastAbsolute,
    Quantile,
    Huber,
    Newton,
    Firth,
    GradientAscent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Drop,
    Impute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CovarianceType {
    Classical,
    Hc0,
    Hc1,
    Hc2,
    Hc3,
    Hac,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PenaltyType {
    Ridge,
    Lasso,
    ElasticNet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CurveType {
    Logistic4,
    MichaelisMenten,
    Exponential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Intervals {
    Wald,
    Profile,
}

/// What to fit, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct FitOptions {
    /// Required.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<ModelType>,
    /// The column to predict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The columns to predict from. Default: all others, less indexes, empty columns and ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<String>>,
    /// Columns to leave out of the default features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude: Option<Vec<String>>,
    /// An R formula, in place of `target`, `features` and `exclude`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// Columns. The model holds a fit for each combination of their values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Vec<String>>,
    /// For `type=nonlinear`: a standard curve of one feature, in place of a formula.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<CurveType>,
    /// Every parameter of a nonlinear formula, as `name:value`, or `name` to search for its start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Vec<String>>,
    /// Limits on parameters, as `name:least:greatest`. An empty limit is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Vec<String>>,
    /// Default true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intercept: Option<bool>,
    /// Numeric columns to treat as levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categorical: Option<Vec<String>>,
    /// Columns whose levels get an effect each, but no row in `coefficients`. In a formula:
    /// `y ~ x | firm + year`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absorb: Option<Vec<String>>,
    /// Reference levels, as `column:level`. Default: the first level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Vec<String>>,
    /// Default: drop incomplete rows, unless more than half would go.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// Default `least_squares` for a linear model and `newton` for the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// For `method=quantile`: the share of rows to lie below the fit. Default 0.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantile: Option<f64>,
    /// For Deming's line: the variance of the errors in y over that of the errors in x.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variance_ratio: Option<f64>,
    /// Default 100; 500 for a curve; 1,000 for Firth's and Huber's fits; 10,000 for gradient ascent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_iterations: Option<u32>,
    /// The distance from the maximum to stop at. Default 1e-10; 1e-7 for gradient ascent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// The step of gradient ascent. Default: one that cannot diverge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning_rate: Option<f64>,
    /// Default `logit` for a logistic model, and `log` for counts and amounts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    /// Tweedie's variance power: between 1 and 2, or above 2. Default 1.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<f64>,
    /// `estimate` makes a Poisson or logistic model a quasi-likelihood fit, and takes `sigma` or
    /// `error_covariance` as known only up to a scale. Default `fixed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispersion: Option<DispersionType>,
    /// The time or size that each row's mean is in proportion to. Its log is an offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<String>,
    /// For a logistic model: each row's number of trials. The target then counts successes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<String>,
    /// The label whose probability is modelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_class: Option<String>,
    /// A row is positive when its probability is above this. Default 0.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The column of R's weights, or an expression such as `1/x^2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
    /// The column that says how many times each row counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frequency: Option<String>,
    /// The column of known standard deviations of y, or an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma: Option<String>,
    /// The column of known standard deviations of x, for York's line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma_x: Option<String>,
    /// A column or an expression that is added to the score with a coefficient of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<String>,
    /// The known covariance of the errors in y, n × n, in a JSON request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_covariance: Option<Vec<Vec<f64>>>,
    /// The kind of standard errors. Default `classical`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covariance: Option<CovarianceType>,
    /// The column within whose values errors may be correlated, or two with a comma between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// For `covariance=hac`: how many rows apart errors may be correlated. Default: by the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lags: Option<u32>,
    /// For `covariance=hac`: the column that orders the rows. Default: the order sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The level of intervals. Default 0.95.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Where intervals and p-values come from. Default `wald`, but `profile` for separated terms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Intervals>,
    /// Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub penalty: Option<PenaltyType>,
    /// The penalty's strength. Default: the best in cross-validation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// The lasso's share of an elastic net. Default 0.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub l1_ratio: Option<f64>,
    /// Penalise the coefficients of columns with unit variance. Default true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standardize: Option<bool>,
    /// Cross-validate with this many random folds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folds: Option<u32>,
    /// Cross-validate with one fold for each value of this column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold_column: Option<String>,
    /// For the random folds. Default 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// Refuse with a 422 where the default is to fall back and warn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
}
