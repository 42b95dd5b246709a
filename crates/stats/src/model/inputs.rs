//! What a new row must hold, in enough detail to build a form from.

use serde::Serialize;

use super::{Model, Predictor};
use crate::design::{InputKind, Role};
use crate::table::{ColumnContent, Label, TextLevels, same_name};

/// A column that a prediction needs.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InputSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub content: ColumnContent,
    /// Present and true for times that must come with a zone, as in `2024-03-25T12:00Z`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zoned: Option<bool>,
    /// Of a categorical column, the reference level first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<Label>>,
    /// The least training value. A date is in days since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The greatest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// Near the training median. Given for a column that is itself a term, beside an intercept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical: Option<f64>,
    /// With `missing=impute`: the training median, which a missing cell gets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<f64>,
}

impl Model {
    /// The features, then any offset.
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
            }
        };
        let features =
            self.inputs().iter().zip(&self.ranges).map(|(input, &range)| match &input.kind {
                InputKind::Numeric { column_type, fill } => InputSummary {
                    zoned: column_type.is_zoned().then_some(true),
                    fill: *fill,
                    ..summary(&input.name, column_type.into(), None, range)
                },
                InputKind::Categorical { levels, .. } => {
                    summary(&input.name, ColumnContent::Text, Some(levels.clone()), None)
                }
            });
        let offset =
            self.role(Role::Offset).map(|name| summary(name, ColumnContent::Number, None, None));
        let mut summaries: Vec<_> = features.chain(offset).collect();
        for (input, centre) in self.centres_of_inputs() {
            summaries[input].typical = Some(centre);
        }
        summaries
    }

    fn centres_of_inputs(&self) -> impl Iterator<Item = (usize, f64)> {
        let Predictor { encoding, centres, .. } = &self.predictor;
        encoding.term_columns().filter(|_| encoding.intercept).filter_map(|(term, columns)| {
            let [part] = &term.0[..] else { return None };
            Some((encoding.factors[part.factor].as_bare()?, centres[columns.start]))
        })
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
