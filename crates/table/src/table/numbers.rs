//! A column of numbers, held in the pieces that it was parsed in so that nothing is copied.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Bounds, Floats};

#[derive(Clone, Debug)]
struct Piece {
    first_row: usize,
    values: Floats,
    bounds: Bounds,
}

/// Finite numbers, with NaN for a missing cell. Clones share their memory.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pieces: SmallVec<[Piece; 1]>,
    rows: usize,
    has_missing: bool,
}

impl Numbers {
    /// Appends a piece. The caller, who has just seen its values, says whether any is NaN.
    #[inline]
    pub fn push(&mut self, values: Floats, has_missing: bool) {
        self.push_within(Bounds::UNKNOWN, values, has_missing);
    }

    #[inline]
    pub(super) fn push_within(&mut self, bounds: Bounds, values: Floats, has_missing: bool) {
        let first_row = self.rows;
        self.rows += values.len();
        self.has_missing |= has_missing;
        self.pieces.push(Piece { first_row, values, bounds });
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    /// The values of these rows, in order.
    pub fn slices(&self, rows: Range<usize>) -> impl Iterator<Item = &[f64]> {
        let first = self.pieces.partition_point(|piece| piece.first_row <= rows.start);
        self.pieces[first.saturating_sub(1)..]
            .iter()
            .take_while(move |piece| piece.first_row < rows.end)
            .map(move |piece| {
                let end = piece.values.len().min(rows.end - piece.first_row);
                &piece.values[rows.start.saturating_sub(piece.first_row).min(end)..end]
            })
    }

    /// The values from this row to the end of its piece. `piece` is where to look first, and
    /// becomes the one that has the row: a table's columns are mostly cut at the same rows.
    #[inline]
    pub fn starting_at(&self, row: usize, piece: &mut usize) -> &[f64] {
        let has_row = |at: &Piece| row.wrapping_sub(at.first_row) < at.values.len();
        if !self.pieces.get(*piece).is_some_and(has_row) {
            *piece = self.pieces.partition_point(|at| at.first_row <= row) - 1;
        }
        let Piece { first_row, values, .. } = &self.pieces[*piece];
        &values[row - first_row..]
    }

    pub fn pieces(&self) -> impl Iterator<Item = &[f64]> {
        self.pieces.iter().map(|piece| &piece.values[..])
    }

    pub fn missing_rows(&self) -> Vec<u32> {
        if self.has_missing { rows_where(self.pieces.iter(), f64::is_nan) } else { Vec::new() }
    }

    #[inline]
    pub fn rows_outside(&self, least: f64, greatest: f64) -> Vec<u32> {
        let suspects = self.pieces.iter().filter(|piece| !piece.bounds.lie_within(least, greatest));
        rows_where(suspects, |value| (value < least) | (value > greatest))
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        self.pieces().flatten().copied()
    }
}

/// The rows whose value passes a test that few do.
#[inline]
fn rows_where<'a>(pieces: impl Iterator<Item = &'a Piece>, test: impl Fn(f64) -> bool) -> Vec<u32> {
    /// So many values are tested at once, without a branch.
    const RUN: usize = 16;
    let mut rows = Vec::new();
    for Piece { first_row, values, .. } in pieces {
        let (runs, rest) = values.as_chunks::<RUN>();
        let mut add = |start: usize, run: &[f64]| {
            let found = (first_row + start..).zip(run).filter(|cell| test(*cell.1));
            found.for_each(|(row, _)| rows.push(row as u32));
        };
        for (place, run) in runs.iter().enumerate() {
            if run.iter().fold(false, |any, &value| any | test(value)) {
                add(place * RUN, run);
            }
        }
        add(runs.len() * RUN, rest);
    }
    rows
}

impl From<Vec<f64>> for Numbers {
    fn from(values: Vec<f64>) -> Self {
        let has_missing = values.iter().fold(false, |any, value| any | value.is_nan());
        let mut numbers = Self::default();
        numbers.push(values.into(), has_missing);
        numbers
    }
}
