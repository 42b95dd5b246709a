//! What a decoder knows about a body before it reads it.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The size of a body once it is decompressed.
    pub decoded_bytes: u64,
    pub columns: usize,
    /// How deep lists and objects may lie inside one JSON value.
    pub nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { decoded_bytes: 1 << 30, columns: 10_000, nesting: 32 }
    }
}

impl Limits {
    pub fn check_columns(&self, count: usize) -> Result<()> {
        if count <= self.columns {
            return Ok(());
        }
        let detail = format!(
            "The table has more than {} columns. Send fewer, or raise --max-columns.",
            self.columns
        );
        Err(Error::new(Code::TooLarge, detail))
    }

    pub fn check_bytes(&self, decoded: u64) -> Result<()> {
        if decoded <= self.decoded_bytes {
            return Ok(());
        }
        let detail = format!(
            "The decoded body is larger than {} bytes. Send less, or raise --max-body.",
            self.decoded_bytes
        );
        Err(Error::new(Code::TooLarge, detail))
    }
}

/// The names that an existing model gives to the rows sent to it.
#[derive(Clone, Copy, Debug)]
pub struct ModelColumns<'a> {
    pub features: &'a [String],
    pub target: &'a str,
    /// Every column that it may read.
    pub columns: &'a [String],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Source<'a> {
    pub content_type: Option<&'a str>,
    pub content_encoding: Option<&'a str>,
    /// The declared length of the body.
    pub length: Option<u64>,
    pub limits: Limits,
    /// The names of the route's options, one list for each of its structs.
    pub options: &'a [&'a [&'a str]],
    /// The options that a JSON request may give as a list with one value a row.
    pub row_options: &'a [&'a str],
    /// Absent at a fit.
    pub model: Option<ModelColumns<'a>>,
}

/// How a file is read, for when the guess is wrong or impossible.
#[derive(Clone, Debug, Default, Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReadOptions {
    /// The character between the cells of a CSV file, or `tab`, `comma`, `semicolon` or `space`.
    pub delimiter: Option<String>,
    /// The decimal mark of numbers written as text: `.` or `,`.
    pub decimal: Option<String>,
    /// With `false` the first row is data, and the columns are `x1`, `x2` and so on.
    pub header: Option<bool>,
    /// The sheet of a workbook, by name or counted from 1.
    pub sheet: Option<String>,
}
