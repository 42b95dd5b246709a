//! A design's rows, visited a block at a time.
//!
//! Blocks, and the segments that workers take, are fixed by the design's shape, and summaries merge
//! in row order. So no result depends on the number of threads or on how the body arrived.

use std::ops::Range;
use std::sync::Mutex;

use super::{Block, Layout, Rows, Source};
use crate::error::Result;
use crate::job::Job;
use crate::pass::{Merge, merged};

/// So many rows of a few columns stay in the cache. Columns that lay a power of two apart would
/// compete for the same cache sets.
pub(crate) const BLOCK_ROWS: usize = 528;
const WIDE_BLOCK_ROWS: usize = 272;
const WIDE_FROM: usize = 48;
/// Memory is slow to start on a column, so those that no block has to hold are read in longer runs.
const IN_PLACE_BLOCK_ROWS: usize = 2064;
/// Enough to balance many workers.
const MOST_SEGMENTS: usize = 64;
/// Less work than this is not worth handing to another thread.
const FEWEST_SEGMENT_BLOCKS: usize = 4;
/// Up to four copies of a summary are always worth it, if they hold no more numbers than this.
/// A larger one is a Gram matrix, whose products are shared out within a block.
const COPIED_NUMBERS: usize = 1 << 23;

/// A matrix that is made block by block, as it is needed.
#[derive(Clone, Copy)]
pub struct Design<'a> {
    pub source: &'a Source,
    pub rows: &'a Rows,
    pub layout: &'a Layout,
    pub job: &'a Job,
    block_rows: usize,
    /// A pass visits one block in this many.
    stride: usize,
    /// Blocks carry the rounding errors of computed columns.
    pub(super) precise: bool,
}

impl<'a> Design<'a> {
    pub fn new(source: &'a Source, rows: &'a Rows, layout: &'a Layout, job: &'a Job) -> Self {
        let block_rows =
            if layout.row_entries() < WIDE_FROM { BLOCK_ROWS } else { WIDE_BLOCK_ROWS };
        Self { source, rows, layout, job, block_rows, stride: 1, precise: false }
    }

    /// In those of its columns that are not read in place. A sample keeps its blocks, and so its rows.
    pub(super) fn with_rest(self, layout: &'a Layout) -> Self {
        let mut own = Self::new(self.source, self.rows, layout, self.job);
        if layout.row_entries() <= 1 && self.height() >= MOST_SEGMENTS * BLOCK_ROWS {
            own.block_rows = IN_PLACE_BLOCK_ROWS;
        }
        if self.stride == 1 { own } else { Self { layout, ..self } }
    }

    pub fn with_rows(self, rows: &'a Rows) -> Self {
        Self { rows, ..self }
    }

    /// A sample that is spread over all the rows.
    pub fn thinned(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// For the products in double-double precision, on the plain layout.
    pub fn precisely(self) -> Self {
        Self { precise: true, ..self }
    }

    pub fn width(&self) -> usize {
        self.layout.width
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// These rows, of which there is at least one, as a single block.
    pub fn block(&self, places: Range<usize>) -> Block<'a> {
        let mut block = Block::empty(self.layout);
        block.load(self, places);
        block
    }

    /// Visits every block. Gives each segment's state, of about `state_size` numbers, in row order.
    pub fn fold<S: Send>(
        &self,
        state_size: usize,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &mut Block<'a>) + Sync,
    ) -> Result<Vec<S>> {
        let spacing = self.block_rows * self.stride;
        let blocks = self.height().div_ceil(spacing);
        // Clearing and merging the states must cost less than reading the rows.
        let affordable =
            blocks * self.block_rows * self.layout.row_entries() / (4 * state_size.max(1));
        let fewest = (COPIED_NUMBERS / state_size.max(1)).clamp(1, 4);
        let segments =
            affordable.clamp(fewest, MOST_SEGMENTS).min(blocks / FEWEST_SEGMENT_BLOCKS).max(1);
        let segments = 1 << segments.ilog2();
        let _states = self.job.reserve(segments * state_size * size_of::<f64>())?;
        let places = |index| index * spacing..self.height().min(index * spacing + self.block_rows);
        self.job.map(segments, |segment| {
            let (mut state, mut block) = (start(), Block::empty(self.layout));
            let end = (segment + 1) * blocks / segments;
            for index in segment * blocks / segments..end {
                self.job.check()?;
                block.load(self, places(index));
                if index + 1 < end {
                    block.expect(self, places(index + 1));
                }
                visit(&mut state, &mut block);
            }
            Ok(state)
        })
    }

    /// Like `fold`, with the states merged into one.
    pub fn reduce<S: Merge>(
        &self,
        state_size: usize,
        start: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &mut Block<'a>) + Sync,
    ) -> Result<S> {
        Ok(merged(self.fold(state_size, &start, visit)?).unwrap_or_else(start))
    }

    /// Gives `count` values for every row that is visited. `visit` fills `count` runs, one after another, of zeros.
    pub fn map_rows(
        &self,
        count: usize,
        visit: impl Fn(&mut Block<'a>, &mut [f64]) + Sync,
    ) -> Result<Vec<Vec<f64>>> {
        let spacing = self.block_rows * self.stride;
        let height = self.height() / spacing * self.block_rows
            + self.block_rows.min(self.height() % spacing);
        let _runs = self.job.reserve(count * height * size_of::<f64>())?;
        let mut columns: Vec<_> = (0..count).map(|_| vec![0.0; height]).collect();
        let parts = columns.iter_mut().flat_map(|column| column.chunks_mut(self.block_rows));
        let (parts, blocks): (Vec<_>, _) =
            (parts.map(Mutex::new).collect(), height.div_ceil(self.block_rows));
        self.fold(0, Vec::new, |runs: &mut Vec<f64>, block| {
            runs.clear();
            runs.resize(count * block.height(), 0.0);
            visit(block, runs);
            let own = parts.iter().skip(block.rows.start / spacing).step_by(blocks);
            for (part, run) in own.zip(runs.chunks_exact(block.height())) {
                part.lock().expect("one block has it").copy_from_slice(run);
            }
        })?;
        drop(parts);
        Ok(columns)
    }
}
