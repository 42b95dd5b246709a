//! The options that decide what a cell's text means.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

/// How cells are read. A model remembers these and applies them at predict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CellRules {
    /// Replaces the default spellings of a missing cell. Numbers match by value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub na_values: Option<Vec<String>>,
    /// How dates are written, such as `%d/%m/%Y`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_format: Option<String>,
    /// Whether levels that differ only in letter case are different levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_sensitive: Option<bool>,
}

impl CellRules {
    /// These rules, with any that are unset taken from `remembered`.
    pub fn or(self, remembered: &Self) -> Self {
        Self {
            na_values: self.na_values.or_else(|| remembered.na_values.clone()),
            date_format: self.date_format.or_else(|| remembered.date_format.clone()),
            case_sensitive: self.case_sensitive.or(remembered.case_sensitive),
        }
    }
}
