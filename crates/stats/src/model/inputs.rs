//! What a new row must hold, in enough detail to build a form from.

use serde::{Deserialize, Serialize};

use super::Model;
use crate::design::{InputKind, MOST_COEFFICIENTS};
use crate::table::{ColumnContent, Label, TextLevels, same_name};

/// A column that a prediction needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InputSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub content: ColumnContent,
    /// Present and true for times that must come with a zone, as in `2024-03-25T12:00Z`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zoned: Option<bool>,
    /// Of a categorical column, the reference level first. Absent if there are over 5,000.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Label>>,
    /// The least training value. A date is in days since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The greatest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// Near the training median.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical: Option<f64>,
    /// With `missing=impute`: the training median, which a missing cell gets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<f64>,
    /// The commonest level in a sample of the training rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_level: Option<Label>,
    /// With `missing=impute`: the level that a missing cell gets, if training had such cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill_level: Option<Label>,
}

impl Model {
    /// The features, then any offset and exposure.
    pub(super) fn input_summaries(&self) -> Vec<InputSummary> {
        let summary = |name: &str, content, levels, range: Option<(f64, f64)>| {
            let (min, max) = range.unzip();
            InputSummary {
                name: name.to_owned(),
                content,
                zoned: None,
                levels,
                min,
                max,
                typical: None,
                fill: None,
                typical_level: None,
                fill_level: None,
            }
        };
        let features = self.inputs().iter().zip(&self.ranges).zip(&self.typical).map(
            |((input, &range), &typical)| match &input.kind {
                InputKind::Numeric { column_type, fill } => InputSummary {
                    zoned: column_type.is_zoned().then_some(true),
                    typical,
                    fill: *fill,
                    ..summary(&input.name, column_type.into(), None, range)
                },
                InputKind::Categorical { levels, .. } => {
                    let shown = (levels.len() <= MOST_COEFFICIENTS).then(|| levels.clone());
                    let fill_level = input.filling().map(Label::Text);
                    let level =
                        |code: f64| levels.get(code as usize).or(fill_level.as_ref()).cloned();
                    InputSummary {
                        typical_level: typical.and_then(level),
                        fill_level,
                        ..summary(&input.name, ColumnContent::Text, shown, None)
                    }
                }
            },
        );
        let is_new = |name: &&str| !self.features.iter().any(|feature| feature == name);
        let offset = self.offset_columns().filter(is_new);
        let offset = offset.map(|name| summary(name, ColumnContent::Number, None, None));
        features.chain(offset).collect()
    }
}

impl TextLevels for Model {
    fn may_have_decimal_comma(&self) -> bool {
        self.target.column_type.may_have_decimal_comma()
            || self.inputs().iter().any(|input| match &input.kind {
                InputKind::Numeric { column_type, .. } => column_type.may_have_decimal_comma(),
                InputKind::Categorical { .. } => false,
            })
    }

    fn has_text_levels(&self, column: &str) -> bool {
        self.inputs().iter().any(|input| match &input.kind {
            InputKind::Numeric { .. } => false,
            InputKind::Categorical { levels, .. } => {
                matches!(levels.first(), Some(Label::Text(_))) && same_name(&input.name, column)
            }
        })
    }
}
