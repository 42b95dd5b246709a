//! Version 1 of the format, which release 0.1.0 wrote. These types never change.
//!
//! A field of type `Value` holds part of the API's answer as it was shown, which the API keeps
//! stable.

mod upgrade;

use serde::Deserialize;
use serde_json::Value;

use crate::numeric::Triangle;
use crate::table::Label;

#[derive(Deserialize)]
pub(super) struct Model {
    options: Value,
    method: Value,
    rules: Rules,
    target: Target,
    features: Vec<String>,
    columns: Vec<String>,
    ranges: Vec<Option<(f64, f64)>>,
    relation: Option<Relation>,
    predictor: Predictor,
    estimates: Vec<Option<f64>>,
    uncertainty: Uncertainty,
    metrics: Value,
    rows: Value,
    converged: bool,
    iterations: usize,
    other_root: Value,
    cross_validation: Value,
    warnings: Value,
}

/// Those of the options that decide how the model scores.
#[derive(Deserialize)]
struct Options {
    #[serde(rename = "type")]
    kind: Kind,
    missing: Option<String>,
    link: Option<Link>,
    threshold: Option<f64>,
    weights: Option<String>,
    frequency: Option<String>,
    sigma: Option<String>,
    sigma_x: Option<String>,
    offset: Option<String>,
    cluster: Option<String>,
    fold_column: Option<String>,
    error_covariance: Option<Value>,
    confidence: Option<f64>,
    alpha: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Linear,
    Logistic,
    Multinomial,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Link {
    Logit,
    Probit,
    Cauchit,
    Cloglog,
}

#[derive(Deserialize)]
struct Rules {
    na_values: Option<Vec<String>>,
    date_format: Option<String>,
    case_sensitive: Option<bool>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    column_type: ColumnType,
    response: Vec<Step>,
    classes: Option<Classes>,
}

#[derive(Deserialize)]
struct Classes {
    labels: Vec<Label>,
    positive: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ColumnType {
    Number,
    Boolean,
    Date(Option<DateOrder>),
    Quantity(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Column(usize),
    Number(f64),
    Call(Function),
    Binary(Operator),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Function {
    Negate,
    Identity,
    Log,
    Exp,
    Sqrt,
    Abs,
    Sin,
    Cos,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Deserialize)]
struct Relation {
    weights: Vec<f64>,
    tolerance: f64,
    features: Vec<String>,
}

#[derive(Deserialize)]
struct Predictor {
    encoding: Encoding,
    centres: Vec<f64>,
    coefficients: Vec<f64>,
}

#[derive(Deserialize)]
struct Encoding {
    inputs: Vec<Input>,
    factors: Vec<Factor>,
    terms: Vec<Vec<Part>>,
    intercept: bool,
    cells: Vec<Cells>,
}

#[derive(Deserialize)]
struct Input {
    name: String,
    kind: InputKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum InputKind {
    Numeric { column_type: ColumnType, fill: Option<f64> },
    Categorical { levels: Vec<Label>, missing_level: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Factor {
    Numeric(Vec<Step>),
    Powers { of: Vec<Step>, degree: usize },
    Orthogonal { of: Vec<Step>, degree: usize, recurrence: Recurrence },
    Categorical { input: usize, wrapped: bool },
}

#[derive(Deserialize)]
struct Recurrence {
    shifts: Vec<f64>,
    norms: Vec<f64>,
}

#[derive(Deserialize)]
struct Part {
    factor: usize,
    every_level: bool,
}

#[derive(Deserialize)]
struct Cells {
    inputs: Vec<usize>,
    empty: Vec<u32>,
}

#[derive(Deserialize)]
struct Uncertainty {
    covariance: Option<Covariance>,
    bread: Option<Triangle>,
    noise: Option<f64>,
    undetermined: Vec<usize>,
    inflation: Vec<Option<f64>>,
    term_tests: Value,
}

#[derive(Deserialize)]
struct Covariance {
    root: Triangle,
    scale: f64,
    df: Option<f64>,
}
