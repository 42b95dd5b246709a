//! What a decoder knows about a body before it reads it.

use serde::Deserialize;

use super::kind::Kind;
use super::tensors::Framing;
use crate::error::{Code, Error, Result, quoted};
use crate::options::names;
use crate::table::TextLevels;
use crate::table::{CellRules, Mark};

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
    pub levels: &'a dyn TextLevels,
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
    /// Present when the body is a request of the Open Inference Protocol.
    pub tensors: Option<Framing>,
}

impl Source<'_> {
    /// How many of the model's names each column of the table may be compared with.
    pub(super) fn model_width(&self) -> usize {
        self.model.map_or(0, |model| model.columns.len())
    }

    pub(super) fn is_option(&self, name: &str) -> bool {
        self.options.iter().any(|list| list.contains(&name))
            || names::<ReadOptions>().contains(&name)
            || names::<CellRules>().contains(&name)
    }
}

/// How a file is read, for when the guess is wrong or impossible.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct ReadOptions {
    /// The character between the cells of a CSV file, or `tab`, `comma`, `semicolon`, `pipe` or `space`.
    pub delimiter: Option<String>,
    /// The decimal mark of numbers written as text: `.` or `,`.
    pub decimal: Option<String>,
    /// With `false` the first row is data, and the columns are `x1`, `x2` and so on.
    pub header: Option<bool>,
    /// The header's line in a CSV file or row in a sheet, from 1, for when it is not found.
    #[cfg_attr(feature = "openapi", schema(minimum = 1), param(minimum = 1))]
    pub header_row: Option<u32>,
    /// Rows of data to leave out, counted from 1. Negative numbers count from the end.
    pub skip_rows: Option<Vec<i32>>,
    /// The sheet of a workbook, by name or counted from 1.
    pub sheet: Option<String>,
}

impl ReadOptions {
    pub(super) fn delimiter_byte(&self) -> Result<Option<u8>> {
        let Some(text) = &self.delimiter else { return Ok(None) };
        Ok(Some(match text.to_ascii_lowercase().as_bytes() {
            b"tab" | b"\\t" | b"\t" => b'\t',
            b"comma" => b',',
            b"semicolon" => b';',
            b"pipe" => b'|',
            b"space" => b' ',
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.-".contains(&byte) => byte,
            _ => {
                return Err(Error::invalid_option(format!(
                    "The option delimiter must be one character such as , ; or |, or one of \
                     tab, comma, semicolon, pipe and space, not {}.",
                    quoted(text)
                )));
            }
        }))
    }

    pub(super) fn decimal_mark(&self) -> Result<Option<Mark>> {
        match self.decimal.as_deref() {
            None => Ok(None),
            Some("." | "point") => Ok(Some(Mark::Point)),
            Some("," | "comma") => Ok(Some(Mark::Comma)),
            Some(other) => Err(Error::invalid_option(format!(
                "The option decimal must be \".\" or \",\", not {}.",
                quoted(other)
            ))),
        }
    }

    /// Refuses an option that the table's format has no use for.
    pub(super) fn check(&self, kind: Kind) -> Result<()> {
        let is_columnar = matches!(kind, Kind::Arrow | Kind::Parquet);
        let (name, formats) = match self {
            Self { delimiter: Some(_), .. } if kind != Kind::Csv => ("delimiter", "CSV"),
            Self { sheet: Some(_), .. } if kind != Kind::Xlsx => ("sheet", "xlsx"),
            Self { header_row: Some(_), .. } if !matches!(kind, Kind::Csv | Kind::Xlsx) => {
                ("header_row", "CSV and xlsx")
            }
            Self { header: Some(false), .. } if is_columnar => {
                ("header", "CSV, xlsx and JSON rows")
            }
            _ => return Ok(()),
        };
        Err(Error::invalid_option(format!(
            "The option {name} applies only to {formats}, which this body is not. Leave it out."
        )))
    }
}
