//! Metrics under the names that people say.

use serde_json::Value;

use super::glossary::{meaning, title};
use super::{Figure, definitions, terms};
use crate::metrics::Metrics;
use crate::model::Summary;
use crate::report::figures::{grouped, number};

/// The first three of these that a model has head its report.
const HEADLINE: [&str; 9] = [
    "r_squared",
    "deviance_explained",
    "rmse",
    "mae",
    "auc",
    "accuracy",
    "log_loss",
    "mcfadden_r_squared",
    "aic",
];

pub fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(spelled).collect::<Vec<_>>().join(", "),
        other => other.as_f64().map_or_else(|| other.to_string(), number),
    }
}

/// Cross-validated where that was done, since those figures do not flatter the model.
pub fn headline(summary: &Summary) -> String {
    let (metrics, source) = match &summary.cross_validation {
        Some(validation) => (&validation.metrics, "cross-validated"),
        None => (&summary.metrics, "training"),
    };
    let scale =
        metrics.get("scale").and_then(Value::as_str).filter(|scale| *scale != summary.brief.target);
    let figure = |name: &str| {
        let scale = scale.filter(|_| ["rmse", "mae"].contains(&name));
        let of = scale.map(|scale| format!(" of {scale}")).unwrap_or_default();
        let value = number(metrics.get(name)?.as_f64()?);
        Some(Figure {
            name: format!("{}{of}, {source}", title(name)),
            value,
            meaning: meaning(name),
        })
    };
    let rows = Figure::plain("Rows fitted", grouped(summary.brief.rows.used as u64));
    let figures = HEADLINE.into_iter().filter_map(figure).take(3).chain([rows]);
    format!(r#"<dl class="headline">{}</dl>"#, terms(figures))
}

/// Leaves out what is undefined, and the matrix of a multinomial model, which a plot shows.
pub fn section(heading: &str, metrics: &Metrics) -> String {
    let parts = metrics.iter().flat_map(|(name, value)| match value {
        Value::Object(parts) => parts.iter().map(|(name, part)| (name.as_str(), part)).collect(),
        Value::Null | Value::Array(_) => Vec::new(),
        _ => vec![(name, value)],
    });
    let spell = |name: &str, value: &Value| match value.as_f64() {
        Some(p) if name.ends_with("p_value") => super::tables::p_value(Some(p)),
        _ => spelled(value),
    };
    let figure = |(name, value): (&str, _)| Figure {
        name: title(name),
        value: spell(name, value),
        meaning: meaning(name),
    };
    definitions(heading, parts.map(figure).collect())
}
