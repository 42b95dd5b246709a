//! Named columns of cells: what every wire format decodes to and encodes from.

mod column;
mod levels;
mod numbers;
mod results;
mod rules;

pub use column::{Column, ColumnType, Reading};
pub use levels::{Label, Levels};
pub use numbers::Numbers;
pub use results::{Field, RowResults, Values};
pub use rules::CellRules;

use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: usize,
    columns: Vec<Column>,
}

impl Table {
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
