//! A column's cells as they were sent, and their meaning as numbers or levels.

use serde::{Deserialize, Serialize};

use super::{CellRules, Label, Levels, Numbers};
use crate::error::Result;
use crate::warning::Warnings;

/// What a column of numeric values holds. A model stores it, and reads new rows the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Number,
    Boolean,
    Date,
}

/// What all of a column's cells say that it is.
pub enum Reading {
    /// No cell is filled.
    Empty,
    Numbers(ColumnType, Numbers),
    /// Text, which `Column::levels` reads.
    Text {
        distinct: usize,
        filled: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Column {
    name: String,
}

impl Column {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Row names rather than data: an unnamed first column, or the index that pandas stores.
    pub fn is_index(&self) -> bool {
        unimplemented!()
    }

    /// Decides the column's type from all its cells.
    pub fn read(&self, _rules: &CellRules) -> Result<Reading> {
        unimplemented!()
    }

    /// Reads the cells as a type that is already known. Any other cell is an error that quotes it.
    pub fn numbers(&self, _kind: &ColumnType, _rules: &CellRules) -> Result<Numbers> {
        unimplemented!()
    }

    /// The distinct values in order: numbers by value, text by code point.
    pub fn levels(&self, _rules: &CellRules, _warnings: &mut Warnings) -> Result<Levels> {
        unimplemented!()
    }

    /// Each cell's place in `known`, or `Levels::MISSING`, or `Levels::UNSEEN`.
    pub fn codes(&self, _known: &[Label], _rules: &CellRules) -> Result<Vec<u32>> {
        unimplemented!()
    }

    /// One cell as text, for a message.
    pub fn cell_text(&self, _row: usize) -> String {
        unimplemented!()
    }
}
