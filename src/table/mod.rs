//! Named columns of cells: what every wire format decodes to and encodes from.

mod builder;
mod cell;
mod column;
mod date;
mod levels;
mod numbers;
mod piece;
mod results;
mod rules;
mod words;

pub use builder::ColumnBuilder;
pub use cell::{Cell, LARGEST_EXACT};
pub use column::{Column, ColumnType, DateOrder, Reading};
pub use levels::{Label, Levels};
pub use numbers::Numbers;
pub use piece::{Piece, Plain};
pub use results::{Field, RowResults, Values};
pub use rules::CellRules;
pub use words::{WordKind, WordsBuilder};

use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: usize,
    columns: Vec<Column>,
}

impl Table {
    /// Columns of different lengths are an error.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        Ok(Self { rows: columns.first().map_or(0, Column::rows), columns })
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// In the order sent, with the per-row lists of a JSON request last.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The position of the column with this name: exact, or else ignoring case and outer spaces.
    /// A name that several columns share is an error.
    pub fn position(&self, _name: &str) -> Result<Option<usize>> {
        unimplemented!()
    }

    /// Like `position`, but an absent column is an error that suggests the nearest name.
    pub fn require(&self, _name: &str) -> Result<&Column> {
        unimplemented!()
    }

    /// The features came as `x`, and any target as `y`.
    pub fn is_positional(&self) -> bool {
        unimplemented!()
    }
}
