//! Cuts an answer into blocks of rows and formats a bounded number of them at a time.

use std::ops::Range;
use std::vec;

use bytes::Bytes;
use rayon::prelude::*;

use super::Layout;
use super::value::Value;
use crate::table::{RowResults, Values};

/// About 600 kB of text: large enough to hide the cost of a task and a write, small enough for
/// cache.
const VALUES_PER_BLOCK: usize = 32 * 1024;
/// A long name or label is written again in every row, so such rows come fewer to a block.
const MOST_TEXT_PER_BLOCK: usize = 16 << 20;
/// Blocks formatted ahead of a slow reader, for each thread.
const BLOCKS_PER_THREAD: usize = 2;
/// A double's shortest form and a separator.
const BYTES_PER_VALUE: usize = 20;
/// The model's id, the keys and the classes of a typical answer.
const ENVELOPE_BYTES: usize = 256;

/// An answer's bytes, in order.
pub enum Pieces {
    /// A small answer, already written.
    Whole(Bytes),
    /// A large one. Advancing it waits for the thread pool, so do that off the async threads.
    Stream(Stream),
}

impl Iterator for Pieces {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        match self {
            Self::Whole(bytes) => Some(std::mem::take(bytes)).filter(|bytes| !bytes.is_empty()),
            Self::Stream(stream) => stream.next(),
        }
    }
}

/// The pieces of a large answer that are still to be sent.
pub struct Stream {
    layout: Box<dyn Layout + Send + Sync>,
    blocks: Blocks,
    unwritten: Range<usize>,
    ready: vec::IntoIter<Bytes>,
}

impl Stream {
    fn piece(&self, index: usize) -> Bytes {
        let count = self.blocks.count();
        let rows = self.blocks.rows(index % count);
        let mut out = self.blocks.buffer(rows.len().div_ceil(self.layout.passes()));
        self.layout.write(index / count, rows, &mut out);
        out.into()
    }
}

impl Iterator for Stream {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        if self.ready.len() == 0 && !self.unwritten.is_empty() {
            let ahead = BLOCKS_PER_THREAD * rayon::current_num_threads();
            let batch = self.unwritten.start..self.unwritten.end.min(self.unwritten.start + ahead);
            self.unwritten.start = batch.end;
            let pieces: Vec<_> = batch.into_par_iter().map(|index| self.piece(index)).collect();
            self.ready = pieces.into_iter();
        }
        self.ready.next()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Blocks {
    total_rows: usize,
    values_per_row: usize,
    rows_per_block: usize,
}

impl Blocks {
    pub(super) fn of(results: &RowResults) -> Self {
        let widths = results.fields.iter().map(|field| field.values.width());
        let values_per_row = (results.kept.len() + widths.sum::<usize>()).max(1);
        let mut rows_per_block = VALUES_PER_BLOCK.div_ceil(values_per_row);
        if results.rows > 1 {
            rows_per_block =
                rows_per_block.min(MOST_TEXT_PER_BLOCK.div_ceil(most_text(results) + 1));
        }
        Self { total_rows: results.rows, values_per_row, rows_per_block }
    }

    pub(super) fn is_single(self) -> bool {
        self.total_rows <= self.rows_per_block
    }

    pub(super) fn whole(self, layout: &impl Layout) -> Pieces {
        let mut out = self.buffer(self.total_rows);
        (0..layout.passes()).for_each(|pass| layout.write(pass, 0..self.total_rows, &mut out));
        Pieces::Whole(out.into())
    }

    pub(super) fn write(self, layout: impl Layout + Send + Sync + 'static) -> Pieces {
        if self.is_single() {
            return self.whole(&layout);
        }
        Pieces::Stream(Stream {
            unwritten: 0..layout.passes() * self.count(),
            layout: Box::new(layout),
            blocks: self,
            ready: vec::IntoIter::default(),
        })
    }

    fn count(self) -> usize {
        self.total_rows.div_ceil(self.rows_per_block)
    }

    fn rows(self, block: usize) -> Range<usize> {
        let start = block * self.rows_per_block;
        start..self.total_rows.min(start + self.rows_per_block)
    }

    fn buffer(self, rows: usize) -> Vec<u8> {
        Vec::with_capacity(ENVELOPE_BYTES + rows * self.values_per_row * BYTES_PER_VALUE)
    }
}

/// The most bytes of names and text that one row can hold.
fn most_text(results: &RowResults) -> usize {
    fn longest<'a>(values: impl Iterator<Item = Value<'a>>) -> usize {
        let length = |value| if let Value::Text(text) = value { text.len() } else { 0 };
        values.map(length).max().unwrap_or(0)
    }
    let kept = (results.kept.iter())
        .map(|column| column.name().len() + longest(Value::kept(column, 0..results.rows)));
    let fields = results.fields.iter().map(|field| match &field.values {
        Values::Numbers(_) => 0,
        Values::Labels(levels) => longest(levels.labels.iter().map(Value::label)),
        Values::Lists(columns) | Values::Objects(columns) => {
            columns.iter().map(|(name, _)| name.len()).sum()
        }
    });
    kept.chain(fields).sum()
}
