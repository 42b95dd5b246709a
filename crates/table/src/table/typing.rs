//! Decides whether a column holds numbers, dates or levels.
//!
//! It holds numbers, or dates, if they are most of its different values and at least three, or nine
//! tenths of its cells. Its other cells are then errors, so that a quantity never turns into levels.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::census::Census;
use super::inexact::Inexact;
use super::meaning::Meaning;
use super::text::trimmed;
use super::words::Word;
use super::{CellRules, Column, ColumnType, Declared, Piece};
use crate::error::Result;

/// Two numbers lose nothing by being levels, as in `placebo`, `10 mg`, `20 mg`.
const FEWEST_VALUES: usize = 3;
/// Counts up to this, beside a band such as `3+`, are the answers to a question rather than amounts.
const LARGEST_COUNT: f64 = 12.0;
/// Text with more distinct values than this is an id once they are over half of its filled cells.
pub(super) const ID_LIKE_FROM: usize = 20;

/// What a whole column holds, by which each part of it is then read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ColumnKind {
    Empty,
    Numbers(ColumnType),
    Text,
}

pub(super) enum Verdict {
    Numeric(ColumnType),
    Text { distinct: usize },
}

#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub column: &'a Column,
    pub pieces: &'a [Piece],
    pub census: &'a Census<'a>,
    pub rules: &'a CellRules,
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Result<Verdict> {
        let Self { column, census, .. } = *self;
        match (column.whole.as_deref(), column.declared) {
            (Some(ColumnKind::Numbers(kind)), _) => return Ok(Verdict::Numeric(kind.clone())),
            (Some(ColumnKind::Text), _) | (_, Declared::Levels) => {
                return Ok(Verdict::Text { distinct: self.count_distinct(|_| true)? });
            }
            (Some(ColumnKind::Empty) | None, _) => {}
        }
        let (amounts, dates, filled) = (census.amounts(), census.dates(), census.filled);
        let numeric = || {
            Verdict::Numeric(match dates > amounts {
                true => ColumnType::Date(census.date_style(column)),
                false => ColumnType::Quantity(census.number_style(column)),
            })
        };
        if census.booleans == filled {
            return Ok(Verdict::Numeric(ColumnType::Boolean));
        }
        let exact = amounts.max(dates);
        let is_pure = amounts + census.booleans == filled
            || (exact > 0 && exact + census.dashes == filled)
            || (exact > 1 && exact + 1 == filled && self.starts_with_word());
        if is_pure {
            return Ok(numeric());
        }
        let is_banded = self.is_banded();
        if !is_banded && 10 * exact >= 9 * filled {
            return Ok(numeric());
        }
        let distinct = self.count_distinct(|_| true)?;
        let is_quantity = !is_banded && self.has_mostly_numbers(distinct)?;
        Ok(if is_quantity { numeric() } else { Verdict::Text { distinct } })
    }

    /// A first cell such as `kg`, which a row of units has put above a short column.
    fn starts_with_word(&self) -> bool {
        let first = self.pieces[0].word(self.pieces[0].cells[0]);
        first.is_some_and(|word| {
            matches!(Meaning::of(word, self.rules), Meaning::Text)
                && Inexact::of(trimmed(word.text)).is_none()
        })
    }

    /// Small counts beside bands, as in `0`, `1`, `2`, `3+`, or all with a letter, as in `5 A`.
    fn is_banded(&self) -> bool {
        let Census { numbers, bounds, ranges, flagged, filled, .. } = *self.census;
        let is_count = |value: f64| value.fract() == 0.0 && (0.0..=LARGEST_COUNT).contains(&value);
        (numbers + bounds + ranges == filled || (flagged > 0 && numbers + self.census.dates() == 0))
            && self.all_numbers(is_count)
    }

    fn has_mostly_numbers(&self, distinct: usize) -> Result<bool> {
        let census = self.census;
        let measured = census.numbers + census.dates() + census.flagged;
        if measured == 0 || 2 * (measured + census.bounds) <= distinct {
            return Ok(false);
        }
        let values = self.count_distinct(|word| match Meaning::of(word, self.rules) {
            Meaning::Date(_) | Meaning::UnreadDate => census.dates() > 0,
            Meaning::Number(number) if number.unit.is_none_or(|unit| unit.certain) => true,
            _ => Inexact::of(trimmed(word.text)).is_some_and(|cell| cell != Inexact::Range),
        })?;
        // Ticket and part numbers: many have letters, none has decimals, and few are repeated.
        let are_ids = || {
            distinct - values > ID_LIKE_FROM
                && 2 * distinct > census.filled
                && census.dates() == 0
                && self.all_numbers(|value| value.fract() == 0.0)
        };
        Ok(values >= FEWEST_VALUES && 2 * values > distinct && !are_ids())
    }

    /// Whether every number passes, with a flag or without.
    pub fn all_numbers(&self, test: impl Fn(f64) -> bool) -> bool {
        let value = |word: Word| match Meaning::of(word, self.rules) {
            Meaning::Number(number) => number.any_value(),
            _ if let Some(Inexact::Flagged(value)) = Inexact::of(trimmed(word.text)) => Some(value),
            _ => None,
        };
        self.pieces.iter().all(|piece| {
            let plain = piece.cells.iter().copied().filter(|cell| !cell.is_nan());
            let words = piece.words().filter(|word| word.count > 0).filter_map(value);
            plain.take(piece.plain_count).chain(words).all(&test)
        })
    }

    /// Counts the plain numbers and the `wanted` words by 64-bit hashes, which sort on all cores.
    /// Two ids in a million rows share one once in thirty million tables, and the count is then one
    /// short.
    fn count_distinct(&self, wanted: impl Fn(Word) -> bool + Sync) -> Result<usize> {
        let Self { column, pieces, rules, .. } = *self;
        let count: usize = pieces.iter().map(|piece| piece.word_count() + piece.plain_count).sum();
        let _hashes = column.memory.reserve(2 * count * size_of::<u64>())?;
        let hashes = column.each_piece(pieces, |piece| {
            let words = piece.words().filter(|&word| word.count > 0 && wanted(word));
            let filled =
                words.map(|word| trimmed(word.text)).filter(|text| !rules.means_missing(text));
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
