//! What each database spells in its own way.

use serde::Deserialize;

/// They differ in quoting, in the names of types, and in how a date becomes a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    #[default]
    Postgresql,
    Sqlite,
    Duckdb,
    Spark,
}

impl Dialect {
    pub(super) fn double(self, value: &str) -> String {
        format!(
            "CAST({value} AS {})",
            if self == Self::Spark { "DOUBLE" } else { "DOUBLE PRECISION" }
        )
    }

    pub(super) fn text(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Self::Spark { "STRING" } else { "TEXT" })
    }

    /// A negative number is in brackets, since two minus signs would start a comment.
    pub(super) fn number(self, value: f64) -> String {
        let mut digits = zmij::Buffer::new().format(value).to_owned();
        // Without an exponent these two read a decimal, whose arithmetic rounds or overflows.
        if matches!(self, Self::Duckdb | Self::Spark) && !digits.contains('e') {
            digits += "e0";
        }
        if value.is_sign_negative() { format!("({digits})") } else { digits }
    }

    /// 0 or 1, from a boolean, a number or text.
    pub(super) fn boolean(self, column: &str) -> String {
        let arms = [("true", 1), ("1", 1), ("1.0", 1), ("false", 0), ("0", 0), ("0.0", 0)];
        let arms = arms.map(|(text, value)| format!(" WHEN '{text}' THEN {value}")).concat();
        format!("CASE lower({}){arms} END", self.text(column))
    }

    /// 1 or 0, and NULL if the test is.
    pub(super) fn truth(self, test: &str) -> String {
        self.double(&format!("CAST({test} AS INTEGER)"))
    }

    pub(super) fn infinity(self) -> &'static str {
        match self {
            Self::Sqlite => "9e999",
            Self::Duckdb | Self::Spark => "CAST('Infinity' AS DOUBLE)",
            // SQLite runs this dialect too, and reads that word as zero.
            Self::Postgresql => "COALESCE(NULLIF(CAST('Infinity' AS DOUBLE PRECISION), 0), 9e999)",
        }
    }
}
