//! Fallbacks that a request took. Under `strict` each becomes an error with the same code.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result, listed};

pub const LISTED_ROWS: usize = 100;

/// Something that the caller should know about an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Warning {
    pub code: Code,
    pub message: String,
    pub columns: Vec<String>,
    /// The first hundred rows that it concerns, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<usize>>,
    /// How many rows it concerns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
}

impl Warning {
    pub fn new(code: Code, message: String, columns: Vec<String>) -> Self {
        Self { code, message, columns, rows: None, count: None }
    }

    /// Names the rows with these zero-based indices.
    pub fn about_rows(self, indices: &[u32]) -> Self {
        let rows = indices.iter().take(LISTED_ROWS).map(|&index| index as usize + 1).collect();
        Self { rows: Some(rows), count: Some(indices.len()), ..self }
    }
}

/// The warnings of one request.
#[derive(Debug)]
pub struct Warnings {
    strict: bool,
    raised: Vec<Warning>,
}

impl Warnings {
    pub fn new(strict: bool) -> Self {
        Self { strict, raised: Vec::new() }
    }

    /// Records a fallback, or refuses it under `strict`.
    pub fn fall_back(&mut self, warning: Warning) -> Result<()> {
        if self.strict {
            return Err(Error {
                code: warning.code,
                detail: format!("Refused because strict=true; otherwise: {}", warning.message),
                row: warning.rows.and_then(|rows| rows.first().copied()),
                column: warning.columns.into_iter().next(),
            });
        }
        self.note(warning);
        Ok(())
    }

    /// Records a remark that `strict` does not refuse.
    pub fn note(&mut self, warning: Warning) {
        self.raised.push(warning);
    }

    /// One note for all the columns that were `found`, if any. `message` gets their phrases.
    pub fn note_columns<'a>(
        &mut self,
        code: Code,
        found: impl Iterator<Item = (&'a str, String)>,
        message: impl FnOnce(String) -> String,
    ) {
        let (columns, phrases): (Vec<String>, Vec<_>) =
            found.map(|(name, phrase)| (name.to_owned(), phrase)).unzip();
        if !columns.is_empty() {
            self.note(Warning::new(code, message(listed(phrases)), columns));
        }
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.raised
    }
}
