//! How much there is to write, which decides how an answer is cut and what it claims.

use std::iter::Sum;

use smallvec::SmallVec;

use super::value::Value;
use crate::error::Result;
use crate::job::Job;
use crate::table::{RowResults, Values};

/// A double's shortest form and a separator.
pub(super) const BYTES_PER_VALUE: usize = 20;
/// A long name or label is written again in every row, so such rows come fewer to a piece. Text
/// counts for little, because one long cell must not make a piece of every row.
const TEXT_PER_VALUE: usize = 512;

/// Of one or more columns of an answer.
#[derive(Clone, Copy, Default)]
pub(super) struct Bulk {
    /// In each row.
    pub values: usize,
    /// The most bytes of names and text in one row.
    longest_text: usize,
    /// The most in all rows together.
    all_text: usize,
}

impl Bulk {
    /// Of each field, and then of each kept column.
    pub fn of(results: &RowResults, job: &Job) -> Result<SmallVec<[Self; 4]>> {
        let length = |value| if let Value::Text(text) = value { text.len() } else { 0 };
        let repeated =
            |values, text| Self { values, longest_text: text, all_text: text * results.rows };
        let fields = results.fields.iter().map(|field| {
            let text = match &field.values {
                Values::Numbers(_) => 0,
                Values::Labels(levels) => {
                    levels.labels.iter().map(Value::label).map(length).max().unwrap_or(0)
                }
                Values::Lists(columns) | Values::Objects(columns) => {
                    columns.iter().map(|(name, _)| name.len()).sum()
                }
            };
            Ok(repeated(field.values.width(), text))
        });
        let kept = results.kept.iter().map(|column| {
            job.check()?;
            let lengths = Value::kept(column, 0..results.rows).map(length);
            let (longest_text, all_text) =
                lengths.fold((0, 0), |(longest, all), length| (length.max(longest), all + length));
            let cells = Self { values: 0, longest_text, all_text };
            Ok([repeated(1, column.name().len()), cells].into_iter().sum())
        });
        fields.chain(kept).collect()
    }

    /// What one row takes of a piece, in values.
    pub fn load(self) -> usize {
        (self.values + self.longest_text / TEXT_PER_VALUE).max(1)
    }

    /// Roughly the most bytes that this many of the rows are written as.
    pub fn bytes(self, rows: usize) -> usize {
        rows * self.values * BYTES_PER_VALUE + self.all_text.min(rows * self.longest_text)
    }
}

impl Sum for Bulk {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            values: sum.values + part.values,
            longest_text: sum.longest_text + part.longest_text,
            all_text: sum.all_text + part.all_text,
        })
    }
}
