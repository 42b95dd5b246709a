//! A column's cells as numbers, once its type is known or has been decided.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::census::Census;
use super::convert::Converter;
use super::meaning::{INFINITE, Meaning};
use super::text::trimmed;
use super::words::Word;
use super::{CellRules, Column, DateOrder, Numbers, Piece, Plain};
use crate::error::{Code, Result};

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

/// Text with more distinct values than this is an id once they are over half of its filled cells.
const ID_LIKE_FROM: usize = 20;

impl Reading {
    /// Why the column is not a feature unless it is named as one.
    pub fn reason_to_ignore(&self) -> Option<&'static str> {
        match *self {
            Self::Empty => Some("empty"),
            Self::Text { distinct, filled }
                if distinct == filled || (distinct > ID_LIKE_FROM && 2 * distinct > filled) =>
            {
                Some("text that looks like an id")
            }
            _ => None,
        }
    }
}

impl Column {
    /// Decides the column's type from all its cells.
    pub fn read(&self, rules: &CellRules) -> Result<Reading> {
        let pieces = self.filled_pieces(rules);
        let census = Census::of(self, &pieces, rules)?;
        if census.has_unusable {
            self.refuse_unusable(rules)?;
        }
        if census.filled == 0 {
            return Ok(Reading::Empty);
        }
        let starts_with_word = self.pieces[0].word(self.pieces[0].cells[0]).is_some_and(|word| {
            matches!(Meaning::of(word, rules), Meaning::Text) && word.count == 1
        });
        let Some(kind) = census.column_type(starts_with_word) else {
            return Ok(Reading::Text {
                distinct: self.count_distinct(&pieces, rules)?,
                filled: census.filled,
            });
        };
        let numbers = Converter::new(self, &kind, &census, rules, true).convert(&pieces)?;
        Ok(Reading::Numbers(kind, numbers))
    }

    /// Reads the cells as a type that is already known. Any other cell is an error that quotes it.
    pub fn numbers(&self, kind: &ColumnType, rules: &CellRules) -> Result<Numbers> {
        let is_plain = |piece: &Piece| piece.words.is_none() && piece.plain == Plain::Numbers;
        if matches!(kind, ColumnType::Number)
            && rules.na_values.is_none()
            && self.pieces.iter().all(is_plain)
        {
            let mut numbers = Numbers::default();
            for piece in &self.pieces {
                numbers.push(piece.cells.clone(), piece.plain_count < piece.rows());
            }
            return Ok(numbers);
        }
        let pieces = self.filled_pieces(rules);
        Converter::new(self, kind, &Census::of(self, &pieces, rules)?, rules, false)
            .convert(&pieces)
    }

    /// Fails at the first cell that is neither a number nor a possible level.
    pub(super) fn refuse_unusable(&self, rules: &CellRules) -> Result<()> {
        let complaint = |word: Word| match (Meaning::of(word, rules), word.kind) {
            (Meaning::Unusable(complaint), _) => Some(complaint),
            (Meaning::Infinite, _) => Some(INFINITE),
            _ => None,
        };
        let suspect = |word: &Word| word.kind != super::WordKind::Text;
        for piece in &self.pieces {
            if !piece.words().filter(suspect).any(|word| complaint(word).is_some()) {
                continue;
            }
            for (row, &cell) in (piece.first_row..).zip(piece.cells.iter()) {
                if let Some(complaint) = piece.word(cell).filter(suspect).and_then(complaint) {
                    return Err(self.refuse(Code::InvalidValue, row, complaint));
                }
            }
        }
        Ok(())
    }

    /// By 64-bit hashes, which sort on all cores. Two ids in a million rows share one once in
    /// thirty million tables, and the count is then one short.
    fn count_distinct(&self, pieces: &[Piece], rules: &CellRules) -> Result<usize> {
        let count: usize = pieces.iter().map(|piece| piece.word_count() + piece.plain_count).sum();
        let _hashes = self.memory.reserve(2 * count * size_of::<u64>())?;
        let hashes = self.each_piece(pieces, |piece| {
            let texts = piece.words().filter(|word| word.count > 0).map(|word| trimmed(word.text));
            let filled = texts.filter(|text| !rules.means_missing(text));
            let numbers = piece.cells.iter().filter(|cell| !cell.is_nan()).take(piece.plain_count);
            let hashes = filled.map(|text| FixedState::default().hash_one(text));
            Ok(hashes.chain(numbers.map(|number| number.to_bits())).collect::<Vec<_>>())
        })?;
        let mut hashes = hashes.concat();
        hashes.par_sort_unstable();
        hashes.dedup();
        Ok(hashes.len())
    }
}
