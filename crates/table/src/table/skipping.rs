//! Rows that were sent but may not be meant: those of `skip_rows`, and hidden or blank ones.

use std::sync::Arc;

use super::{Column, Piece, Table, WordsBuilder};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::warning::{Warning, Warnings};

/// The index of the row with this number, from 1 or from the end, if there is one.
pub fn row_index(number: i32, rows: usize) -> Option<usize> {
    let size = number.unsigned_abs() as usize;
    (1..=rows).contains(&size).then(|| if number > 0 { size - 1 } else { rows - size })
}

impl Table {
    /// Leaves out the rows with these numbers, as if they had not been sent.
    pub fn skip_rows(&mut self, numbers: &[i32], job: &Job) -> Result<()> {
        let index = |&number: &i32| {
            row_index(number, self.rows).ok_or_else(|| {
                Error::invalid_option(format!(
                    "skip_rows has {number}, but the table has {} rows below its header. They \
                     count from 1, or from -1 for the last.",
                    self.rows
                ))
            })
        };
        let mut skipped = numbers.iter().map(index).collect::<Result<Vec<_>>>()?;
        skipped.sort_unstable();
        skipped.dedup();
        self.columns.iter_mut().try_for_each(|column| column.remove_rows(&skipped, job))?;
        let moved = |&row: &u32| Some(row - skipped.binary_search(&(row as usize)).err()? as u32);
        self.hidden = self.hidden.iter().filter_map(moved).collect();
        self.first_blank =
            self.first_blank.map(|above| above - skipped.partition_point(|&row| row < above));
        self.rows -= skipped.len();
        self.skipped = skipped;
        Ok(())
    }

    /// Notes the rows that a workbook hides, in order.
    pub fn with_hidden_rows(self, hidden: Vec<u32>) -> Self {
        Self { hidden, ..self }
    }

    /// A filter may hide rows that its owner meant to leave out, or rows that they forgot.
    pub fn warn_of_hidden_rows(&self, warnings: &mut Warnings) -> Result<()> {
        let rows = match self.hidden.len() {
            0 => return Ok(()),
            1 => "One row that the workbook hides was".to_owned(),
            count => format!("{count} rows that the workbook hides were"),
        };
        let message = format!(
            "{rows} read with the others. To use only what is shown, copy that to a new sheet, \
             or name the rest in skip_rows."
        );
        warnings
            .fall_back(Warning::new(Code::HiddenRows, message, Vec::new()).about_rows(&self.hidden))
    }

    /// Notes that a blank row was skipped, with so many rows above it.
    pub fn with_first_blank(self, first_blank: Option<usize>) -> Self {
        Self { first_blank, ..self }
    }

    /// For an answer with a result for each row. A blank row may be a spacer, or one whose cells are
    /// all missing, whose sender would pair every later result with the wrong row.
    pub fn warn_of_blank_rows(&self, warnings: &mut Warnings) -> Result<()> {
        let Some(above) = self.first_blank.filter(|&above| above < self.rows) else {
            return Ok(());
        };
        let message = format!(
            "Row {} is blank. Blank rows get no result, so later results have moved up. If it \
             stands for missing cells, write them as NA.",
            above + 1
        );
        let warning = Warning::new(Code::RowsDropped, message, Vec::new());
        warnings.fall_back(Warning { rows: Some(vec![above + 1]), ..warning })
    }

    /// The option that leaves out these rows as well as those that are left out already.
    pub(super) fn option_to_skip(&self, rows: impl Iterator<Item = usize>) -> String {
        /// A longer list is not repeated in a message.
        const MOST_LISTED: usize = 20;
        let as_sent =
            |row| self.skipped.iter().fold(row, |row, &gone| row + usize::from(gone <= row));
        let mut all: Vec<usize> = rows.map(as_sent).collect();
        let is_short = self.skipped.len() <= MOST_LISTED;
        all.extend(self.skipped.iter().filter(|_| is_short));
        all.sort_unstable();
        let sent = self.rows + self.skipped.len();
        let number =
            |&row: &usize| if row + 1 == sent { "-1".into() } else { (row + 1).to_string() };
        let list = all.iter().map(number).collect::<Vec<_>>().join(",");
        if is_short { format!("skip_rows={list}") } else { format!("{list} added to skip_rows") }
    }
}

impl Column {
    /// `rows` are in order. Only the pieces that hold one of them are copied.
    fn remove_rows(&mut self, mut rows: &[usize], job: &Job) -> Result<()> {
        self.rows = 0;
        for piece in std::mem::take(&mut self.pieces) {
            let own;
            (own, rows) =
                rows.split_at(rows.partition_point(|&row| row < piece.first_row + piece.rows()));
            self.append(if own.is_empty() { piece } else { piece.without_rows(own, job)? });
        }
        Ok(())
    }
}

impl Piece {
    /// The dictionary is made anew, so that a word of a removed row has no say in the column's type.
    fn without_rows(self, rows: &[usize], job: &Job) -> Result<Self> {
        job.check()?;
        job.charge(size_of_val(&*self.cells))?;
        let mut words = WordsBuilder::default();
        let kept = (self.first_row..).zip(self.cells.iter());
        let cells: Vec<f64> = kept
            .filter(|(row, _)| rows.binary_search(row).is_err())
            .map(|(_, &cell)| {
                self.word(cell).map_or(cell, |word| words.intern(word.text.as_bytes(), word.kind))
            })
            .collect();
        job.charge(words.size())?;
        let plain_count = cells.iter().filter(|cell| !cell.is_nan()).count();
        let words = words.finish(&cells).map(Arc::new);
        Ok(Self { cells: cells.into(), words, plain_count, ..self })
    }
}
