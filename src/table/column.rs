//! A column's cells as they were sent, and their meaning as numbers or levels.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use smallvec::SmallVec;

use super::{Cell, CellRules, Label, Levels, Numbers, Piece};
use crate::error::Result;
use crate::warning::Warnings;

/// What a column of numeric values holds. A model stores it, and reads new rows the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    Number,
    Boolean,
    /// Days since 1970-01-01. The order is known once a date such as 25/03/2024 has shown it.
    Date(Option<DateOrder>),
    /// Numbers that were written with this unit or currency.
    Quantity(String),
}

/// Which of the first two numbers in 03/04/2024 is the day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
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
    pieces: SmallVec<[Piece; 1]>,
    rows: usize,
    index: bool,
}

impl Column {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), pieces: SmallVec::new(), rows: 0, index: false }
    }

    pub fn append(&mut self, piece: Piece) {
        let first_row = self.rows;
        self.rows += piece.rows();
        if self.rows > first_row {
            self.pieces.push(Piece { first_row, ..piece });
        }
    }

    pub fn mark_as_index(&mut self) {
        self.index = true;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One cell as it was sent.
    pub fn cell(&self, row: usize) -> Cell<'_> {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.first_row <= row) - 1];
        piece.cell(piece.cells[row - piece.first_row])
    }

    /// The cells of these rows as they were sent.
    pub fn cells(&self, rows: Range<usize>) -> impl Iterator<Item = Cell<'_>> {
        let first =
            self.pieces.partition_point(|piece| piece.first_row + piece.rows() <= rows.start);
        let cells = self.pieces[first..].iter().flat_map(move |piece| {
            let wanted = &piece.cells[rows.start.saturating_sub(piece.first_row)..];
            wanted.iter().map(|&cell| piece.cell(cell))
        });
        cells.take(rows.len())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Row names rather than data: an unnamed first column, or the index that pandas stores.
    pub fn is_index(&self) -> bool {
        self.index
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
    pub fn cell_text(&self, row: usize) -> String {
        self.cell(row).to_string()
    }
}
