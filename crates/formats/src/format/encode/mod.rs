//! Per-row results as JSON, CSV, NDJSON or Arrow, in pieces that can be sent as they are made.

mod arrow;
mod bulk;
mod csv;
mod flat;
mod json;
mod ndjson;
mod pieces;
mod schema;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::DataType;
pub use pieces::{Pieces, Stream};
pub use schema::RowAnswer;

use crate::error::Result;
use crate::job::Job;
use crate::table::RowResults;

/// A wire format for per-row results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Json,
    Csv,
    Ndjson,
    Arrow,
}

impl Format {
    /// The format that a lower-case media type without parameters names.
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        match media_type {
            "application/json" => Some(Self::Json),
            "text/csv" => Some(Self::Csv),
            "application/x-ndjson" | "application/ndjson" | "application/jsonl" => {
                Some(Self::Ndjson)
            }
            "application/vnd.apache.arrow.stream" => Some(Self::Arrow),
            _ => None,
        }
    }

    /// The answer's `Content-Type`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Ndjson => "application/x-ndjson",
            Self::Arrow => "application/vnd.apache.arrow.stream",
        }
    }
}

/// An answer that can be written a block of rows at a time, in any order. It may make several
/// passes through the rows: one for each list of a JSON object.
trait Layout {
    /// Appends these rows of one pass, with whatever opens or closes the pass if they reach an end.
    fn write(&self, pass: usize, rows: Range<usize>, out: &mut Vec<u8>);
}

/// Writes the results that the model with this id gave. Keep `job` until the last piece is sent.
pub fn encode(model: &str, results: RowResults, format: Format, job: &Job) -> Result<Pieces> {
    let mut passes = bulk::Bulk::of(&results, job)?;
    if format != Format::Json {
        passes = smallvec::smallvec![passes.into_iter().sum()];
    }
    let plan = pieces::Plan::new(results.rows, passes, job)?;
    Ok(match format {
        Format::Json if plan.is_single() => plan.whole(&json::Json { model, results }),
        Format::Json => plan.pieces(json::Json { model: model.to_owned(), results }),
        Format::Csv => plan.pieces(csv::Csv(flat::Flat::from(results))),
        Format::Ndjson => plan.pieces(ndjson::Ndjson::from(flat::Flat::from(results))),
        Format::Arrow => plan.pieces(arrow::Arrow::new(results.into(), &DataType::Utf8)),
    })
}

/// The results as at least one batch in memory, which shares their numbers. `text` is the type
/// of their strings.
pub fn to_arrow(results: RowResults, text: &DataType, job: &Job) -> Result<Vec<RecordBatch>> {
    let bulk: bulk::Bulk = bulk::Bulk::of(&results, job)?.into_iter().sum();
    let (rows, each) = (results.rows, arrow::VALUES_PER_BATCH.div_ceil(bulk.load()));
    let arrow = arrow::Arrow::new(results.into(), text);
    job.map(rows.div_ceil(each).max(1), |at| Ok(arrow.batch(at * each..rows.min((at + 1) * each))))
}
