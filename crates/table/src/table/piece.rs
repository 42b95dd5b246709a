//! A run of one column's cells, as one worker parsed it.

use std::sync::{Arc, LazyLock};

use arrow_buffer::ScalarBuffer;

use super::words::{Word, Words, WordsBuilder, word_index};
use super::{Bounds, Cell, Floats};

/// What the plain numbers of a piece stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plain {
    Numbers,
    /// 0 and 1.
    Booleans,
    /// Days since 1970-01-01.
    Dates,
}

impl Plain {
    pub(super) fn cell(self, value: f64) -> Cell<'static> {
        match self {
            _ if value.is_nan() => Cell::Missing,
            Self::Numbers => Cell::Number(value),
            Self::Booleans => Cell::Boolean(value != 0.0),
            Self::Dates => Cell::Date(value),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// Finite numbers, and NaN for a missing cell or a word.
    pub(super) cells: Floats,
    pub(super) words: Option<Arc<Words>>,
    /// How many cells are plain numbers.
    pub(super) plain_count: usize,
    /// Of the plain numbers.
    pub(super) bounds: Bounds,
    pub(super) plain: Plain,
    pub(super) first_row: usize,
}

impl Piece {
    /// The cells must be finite, `f64::NAN`, `NULL`, or interned in `words`.
    #[inline]
    pub fn new(cells: Floats, words: Option<WordsBuilder>) -> Self {
        let plain_count = cells.iter().filter(|cell| !cell.is_nan()).count();
        let words = words.and_then(|words| words.finish(&cells)).map(Arc::new);
        Self {
            cells,
            words,
            plain_count,
            bounds: Bounds::UNKNOWN,
            plain: Plain::Numbers,
            first_row: 0,
        }
    }

    /// Up to this many missing cells, from a buffer that all such pieces share.
    pub(super) fn missing(rows: usize) -> Self {
        static MISSING: LazyLock<ScalarBuffer<f64>> =
            LazyLock::new(|| vec![f64::NAN; 1 << 16].into());
        let cells = Floats::Shared(MISSING.slice(0, rows.min(MISSING.len())));
        Self {
            cells,
            words: None,
            plain_count: 0,
            bounds: Bounds::UNKNOWN,
            plain: Plain::Numbers,
            first_row: 0,
        }
    }

    pub fn rows(&self) -> usize {
        self.cells.len()
    }

    /// This piece with each of `codes` made missing.
    pub(super) fn without(&self, codes: &[f64]) -> Self {
        let found = self.cells.iter().filter(|cell| codes.contains(cell)).count();
        if found == 0 || self.plain != Plain::Numbers {
            return self.clone();
        }
        let masked = |&cell: &f64| if codes.contains(&cell) { f64::NAN } else { cell };
        let cells = self.cells.iter().map(masked).collect::<Vec<_>>().into();
        Self { cells, plain_count: self.plain_count - found, ..self.clone() }
    }

    pub(super) fn word_count(&self) -> usize {
        self.words.as_ref().map_or(0, |words| words.iter().len())
    }

    pub(super) fn words(&self) -> impl Iterator<Item = Word<'_>> {
        self.words.iter().flat_map(|words| words.iter())
    }

    pub(super) fn word(&self, cell: f64) -> Option<Word<'_>> {
        Some(self.words.as_ref()?.get(word_index(cell)?))
    }

    pub(super) fn cell(&self, cell: f64) -> Cell<'_> {
        self.word(cell).map_or_else(|| self.plain.cell(cell), Word::cell)
    }
}
