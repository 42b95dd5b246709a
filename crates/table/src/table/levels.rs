//! Categories: one integer code a row, and the label of each code.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::{Cell, LARGEST_EXACT};

/// A level or a class, in the type that it was sent with.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Label {
    Boolean(bool),
    /// Whole numbers are integers here, exact to 64 bits.
    #[cfg_attr(feature = "openapi", schema(value_type = f64))]
    Number(serde_json::Number),
    Text(String),
}

/// Trying each variant in turn would word an error for most of a million levels.
impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Bool(value) => Ok(Self::Boolean(value)),
            Value::Number(number) => Ok(Self::Number(number)),
            Value::String(text) => Ok(Self::Text(text)),
            _ => Err(de::Error::custom("a label is text, a number or a boolean")),
        }
    }
}

impl Label {
    #[inline]
    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Boolean(value) => Cell::Boolean(*value),
            Self::Text(text) => Cell::Text(text),
            Self::Number(number) => match number.as_i128() {
                Some(integer) => Cell::Integer(integer),
                None => number.as_f64().map_or(Cell::Missing, Cell::Number),
            },
        }
    }

    /// The labels as doubles, unless one is text or an integer that a double would round.
    pub fn exact_numbers(labels: &[Self]) -> Option<Vec<f64>> {
        let number = |label: &Self| match label {
            Self::Boolean(value) => Some(f64::from(*value)),
            Self::Number(number) => {
                number.as_f64().filter(|value| number.is_f64() || value.abs() < LARGEST_EXACT)
            }
            Self::Text(_) => None,
        };
        labels.iter().map(number).collect()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(value) => value.fmt(formatter),
            Self::Number(value) => value.fmt(formatter),
            Self::Text(value) => value.fmt(formatter),
        }
    }
}

/// What a decoder may ask of the model that the rows are for.
pub trait TextLevels: std::fmt::Debug + Sync {
    /// Whether this column's levels are text, so that `1.10` and `1.1` may be two of them.
    fn has_text_levels(&self, column: &str) -> bool;

    /// Whether it may have been fitted on decimal commas, so that `3.400` may be thousands.
    fn may_have_decimal_comma(&self) -> bool;
}

#[derive(Clone, Debug)]
pub struct Levels {
    pub labels: Vec<Label>,
    /// For each row, a place in `labels` or `MISSING`.
    pub codes: Vec<u32>,
}

impl Levels {
    pub const MISSING: u32 = u32::MAX;
    /// A filled cell that is none of the known levels.
    pub const UNSEEN: u32 = u32::MAX - 1;
}
