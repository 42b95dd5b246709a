//! The inner loop of every text reader: rows that are laid out just like the one before.
//!
//! Programs write the same bytes between the cells of each row: `,` in CSV, `],[` between JSON
//! rows, `, "age": ` in records. So a format's own parser reads one row and notes where its cells
//! lay, and the rows after it need only a number and one comparison a cell. A row that differs in
//! any way goes back to the format's parser, which alone knows the grammar and its errors.

use std::ops::Range;

use smallvec::SmallVec;

use super::Block;
use super::number::{self, Reader, Task};

/// Cells are made ready in batches of about this many.
const BATCH_CELLS: usize = 512;
/// After this many rows that nothing repeated, only every so-manyth row is tried.
const PATIENCE: usize = 8;

struct Noted {
    column: usize,
    bytes: Range<usize>,
    is_text: bool,
}

pub struct Template {
    mark: u8,
    row_start: usize,
    noted: Vec<Noted>,
    steps: Vec<Step>,
    /// Rows since the last one that was repeated.
    misses: usize,
}

impl Template {
    pub fn new(mark: u8) -> Self {
        Self { mark, row_start: 0, noted: Vec::new(), steps: Vec::new(), misses: 0 }
    }

    #[inline]
    pub fn start_row(&mut self, at: usize) {
        self.row_start = at;
        self.noted.clear();
    }

    /// With `is_text`, this column's cells are never tried as plain numbers.
    #[inline]
    pub fn note(&mut self, column: usize, bytes: Range<usize>, is_text: bool) {
        // A block's first row may be its only one, as in most predictions.
        if self.row_start > 0 {
            self.noted.push(Noted { column, bytes, is_text });
        }
    }

    /// Adds to `block` the rows from `at` on that are like the noted row, which ends there, and
    /// gives the place after them. `other` reads a column's cell that is not a plain number.
    pub fn repeat(
        &mut self,
        bytes: &[u8],
        at: usize,
        stride: usize,
        block: &mut Block,
        mut other: impl FnMut(&mut Block, usize, usize) -> Option<(f64, usize)>,
    ) -> usize {
        self.misses += 1;
        let is_due = self.misses < PATIENCE || self.misses.is_multiple_of(PATIENCE);
        let Some(first) = self.noted.first().filter(|_| is_due) else { return at };
        let prefix = Gap::new(&bytes[self.row_start..first.bytes.start]);
        let next_starts = self.noted[1..].iter().map(|next| next.bytes.start).chain([at]);
        self.steps.clear();
        self.steps.extend(self.noted.iter().zip(next_starts).map(|(cell, next)| Step {
            column: cell.column,
            is_text: cell.is_text,
            is_plain: !cell.is_text && next - cell.bytes.end <= 8,
            gap: Gap::new(&bytes[cell.bytes.end..next]),
        }));

        let mut cells = std::mem::take(&mut block.cells);
        let other = &mut |column, at| other(block, column, at);
        let rows = Matcher { bytes, prefix: &prefix, steps: &self.steps, mark: self.mark, other };
        let end = number::dispatch(Repeat { rows, at, stride, cells: &mut cells });
        block.cells = cells;
        if end > at {
            self.misses = 0;
        }
        end
    }
}

/// A cell and the bytes after it.
struct Step {
    column: usize,
    is_text: bool,
    /// It is not text, and the start of its gap is all of it.
    is_plain: bool,
    gap: Gap,
}

struct Gap {
    /// Its first eight bytes, and which of those bits count.
    start: u64,
    mask: u64,
    bytes: SmallVec<[u8; 24]>,
    length: usize,
}

impl Gap {
    fn new(bytes: &[u8]) -> Self {
        let head = &bytes[..bytes.len().min(8)];
        let start = head.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let mask = u64::MAX.checked_shr(64 - 8 * head.len() as u32).unwrap_or(0);
        Self { start, mask, bytes: SmallVec::from_slice(bytes), length: bytes.len() }
    }

    /// Whether `text` starts as this gap does.
    #[inline(always)]
    fn may_start(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|&head| u64::from_le_bytes(head) & self.mask == self.start)
    }

    /// What follows this gap, if `text` starts with it.
    #[inline(always)]
    fn strip<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        if !self.may_start(text) {
            return None;
        }
        if self.length <= 8 {
            return Some(&text[self.length..]);
        }
        let (found, rest) = text.split_at_checked(self.length)?;
        let same_end = found.last_chunk::<8>() == self.bytes.last_chunk();
        (same_end && (self.length <= 16 || found == &self.bytes[..])).then_some(rest)
    }
}

struct Matcher<'a> {
    bytes: &'a [u8],
    prefix: &'a Gap,
    steps: &'a [Step],
    mark: u8,
    other: &'a mut dyn FnMut(usize, usize) -> Option<(f64, usize)>,
}

impl Matcher<'_> {
    /// Fills `row`, and gives the place after it.
    #[inline(always)]
    fn read(&mut self, reader: impl Reader, at: usize, row: &mut [f64]) -> Option<usize> {
        let (bytes, mark) = (self.bytes, self.mark);
        let (mut rest, mut steps) = (self.prefix.strip(&bytes[at..])?, self.steps);
        loop {
            // The commonest cells have a loop without calls, whose values all stay in registers.
            while let [step, later @ ..] = steps
                && step.is_plain
                && let Some(window) = rest.first_chunk()
                && let Some((value, length)) = reader.short(window, mark)
                && step.gap.may_start(&window[length..])
                && let Some(cell) = row.get_mut(step.column)
            {
                // The remainder changes nothing, but shows the compiler that this is in the window.
                (*cell, rest, steps) = (value, &rest[length + step.gap.length % 16..], later);
            }
            let Some(step) = steps.split_off_first() else { break };
            let window = rest.first_chunk()?;
            let cell = row.get_mut(step.column)?;
            if !step.is_text {
                if !step.is_plain
                    && let Some((value, length)) = reader.short(window, mark)
                    && let Some(next) = step.gap.strip(&rest[length..])
                {
                    (*cell, rest) = (value, next);
                    continue;
                }
                if window[0].is_ascii_digit() | (window[0] == b'-')
                    && let Some((value, length)) = reader.long(window, mark)
                    && let Some(next) = step.gap.strip(&rest[length..])
                {
                    (*cell, rest) = (value, next);
                    continue;
                }
            }
            let (value, end) = (self.other)(step.column, bytes.len() - rest.len())?;
            (*cell, rest) = (value, step.gap.strip(&bytes[end..])?);
        }
        // Whether a row without any value counts is for the format to say.
        let is_filled = row.iter().any(|cell| cell.to_bits() != f64::NAN.to_bits());
        is_filled.then_some(bytes.len() - rest.len())
    }
}

struct Repeat<'a> {
    rows: Matcher<'a>,
    at: usize,
    stride: usize,
    cells: &'a mut Vec<f64>,
}

impl Task for Repeat<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, reader: impl Reader) -> usize {
        let Self { mut rows, mut at, stride, cells } = self;
        let mut batch = 1;
        loop {
            let mut filled = cells.len();
            cells.resize(filled + batch * stride, f64::NAN);
            let mut room = &mut cells[filled..];
            while let Some((row, rest)) = room.split_at_mut_checked(stride) {
                let Some(next) = rows.read(reader, at, row) else {
                    cells.truncate(filled);
                    return at;
                };
                (at, room, filled) = (next, rest, filled + stride);
            }
            if batch * stride < BATCH_CELLS {
                batch *= 2;
            }
        }
    }
}
