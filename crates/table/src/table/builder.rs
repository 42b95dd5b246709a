//! Builds a column from typed cells, one at a time or in whole buffers.

use arrow_buffer::ScalarBuffer;

use super::{Bounds, Cell, Column, Declared, Floats, Piece, Plain, WordKind, WordsBuilder};
use crate::error::Result;
use crate::job::Job;

/// Cells in one piece: memory is claimed, and cancellation noticed, this often.
const PIECE_ROWS: usize = 1 << 16;
/// A piece also ends when its dictionary is this large, so that long text is claimed in time.
const PIECE_TEXT_BYTES: usize = 4 << 20;

pub struct ColumnBuilder<'a> {
    column: Column,
    cells: Vec<f64>,
    words: WordsBuilder,
    job: &'a Job,
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(name: impl Into<String>, job: &'a Job) -> Self {
        Self { column: Column::new(name), cells: Vec::new(), words: WordsBuilder::default(), job }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) -> Result<()> {
        let value = self.words.encode(cell);
        self.push_stored(value)
    }

    /// Appends text. Bytes that are not UTF-8 are an error only if the column is used.
    pub fn extend_text<'t>(&mut self, cells: impl Iterator<Item = Option<&'t [u8]>>) -> Result<()> {
        for cell in cells {
            let value = match cell {
                Some(text) => self.words.intern(text, WordKind::Text),
                None => f64::NAN,
            };
            self.push_stored(value)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn push_stored(&mut self, value: f64) -> Result<()> {
        self.cells.push(value);
        if self.cells.len() >= PIECE_ROWS || self.words.size() >= PIECE_TEXT_BYTES {
            self.seal()?;
        }
        Ok(())
    }

    /// Appends a buffer without copying it; NaN is missing. The caller has claimed its memory.
    pub fn extend(&mut self, values: ScalarBuffer<f64>, plain: Plain) -> Result<()> {
        for start in (0..values.len()).step_by(PIECE_ROWS) {
            let values = values.slice(start, PIECE_ROWS.min(values.len() - start));
            let (bounds, plain_count) = Bounds::of(&values);
            if bounds.has_infinity() {
                values.iter().try_for_each(|&value| self.push(plain.cell(value)))?;
                continue;
            }
            self.seal()?;
            let cells = Floats::Shared(values);
            self.column.append(Piece {
                cells,
                words: None,
                plain_count,
                bounds,
                plain,
                first_row: 0,
            });
        }
        Ok(())
    }

    /// Appends dictionary-coded cells: each code is a place in `values`, and any other is missing.
    pub fn extend_coded<'c>(
        &mut self,
        values: impl Iterator<Item = Cell<'c>>,
        codes: impl Iterator<Item = Option<usize>>,
    ) -> Result<()> {
        self.seal()?;
        let values: Vec<f64> = values.map(|cell| self.words.encode(cell)).collect();
        let cell =
            |code: Option<usize>| *code.and_then(|code| values.get(code)).unwrap_or(&f64::NAN);
        self.cells.extend(codes.map(cell));
        self.seal()
    }

    /// Notes that the times have a zone.
    pub fn mark_as_zoned(&mut self) {
        self.column.zoned = true;
    }

    pub fn declare(&mut self, declared: Declared) {
        self.column.declared = declared;
    }

    pub fn finish(mut self) -> Result<Column> {
        self.seal()?;
        Ok(self.column)
    }

    fn seal(&mut self) -> Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        let (mut cells, words) = (std::mem::take(&mut self.cells), std::mem::take(&mut self.words));
        self.job.check()?;
        self.job.charge(size_of_val(cells.as_slice()) + words.size())?;
        cells.shrink_to_fit();
        self.column.append(Piece::new(cells.into(), Some(words)));
        Ok(())
    }
}

impl Column {
    /// NaN is a missing cell.
    pub fn of_numbers(name: &str, values: Vec<f64>, job: &Job) -> Result<Self> {
        let mut builder = ColumnBuilder::new(name, job);
        builder.extend(values.into(), Plain::Numbers)?;
        builder.finish()
    }
}
