//! Cuts an answer into pieces of even size and formats a bounded number of them at a time.

use std::ops::Range;
use std::vec;

use bytes::Bytes;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::Layout;
use super::bulk::{BYTES_PER_VALUE, Bulk};
use crate::error::Result;
use crate::job::Job;

/// About 600 kB of text: large enough to hide the cost of a task and a write, small enough for
/// cache.
const VALUES_PER_PIECE: usize = 32 * 1024;
/// Pieces formatted ahead of a slow reader, for each thread.
const PIECES_PER_THREAD: usize = 2;
/// Pieces that have left the stream and are still on their way to the socket.
const PIECES_IN_TRANSIT: usize = 4;
/// Writing a number as text takes about as long as this many multiplications.
const COST_OF_WRITING: usize = 50;
/// The model's id, the keys and the classes of a typical answer.
const ENVELOPE_BYTES: usize = 256;

/// An answer's bytes, in order.
pub enum Pieces {
    /// A small answer, already written.
    Whole(Bytes),
    /// A large one. Advancing it waits for the thread pool, so do that off the async threads.
    Stream(Box<Stream>),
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
    plan: Plan,
    ready: vec::IntoIter<Bytes>,
}

impl Iterator for Stream {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        if self.ready.len() == 0 {
            let batch: Vec<_> = self.plan.by_ref().take(pieces_ahead()).collect();
            let write = |spans: Vec<Span>| self.plan.write(&*self.layout, spans.into_iter());
            self.ready = batch.into_par_iter().map(write).collect::<Vec<_>>().into_iter();
        }
        self.ready.next()
    }
}

fn pieces_ahead() -> usize {
    PIECES_PER_THREAD * rayon::current_num_threads()
}

/// Some rows of one pass.
pub(super) type Span = (usize, Range<usize>);

/// Gives the spans of one piece after another. A piece may hold many short passes.
pub(super) struct Plan {
    rows: usize,
    /// One for each time that the answer runs through the rows.
    passes: SmallVec<[Bulk; 4]>,
    /// Where the next piece starts.
    pass: usize,
    row: usize,
}

impl Plan {
    /// Claims the memory that writing will take.
    pub fn new(rows: usize, passes: SmallVec<[Bulk; 4]>, job: &Job) -> Result<Self> {
        let plan = Self { rows, passes, pass: 0, row: 0 };
        let all = plan.bulk();
        job.spend(rows * all.values * COST_OF_WRITING)?;
        let mut bytes = all.bytes(rows);
        if !plan.is_single() {
            let piece = |pass: &Bulk| pass.bytes(VALUES_PER_PIECE.div_ceil(pass.load()));
            let largest = plan.passes.iter().map(piece).max().unwrap_or(0);
            bytes = bytes.min(largest * (pieces_ahead() + PIECES_IN_TRANSIT));
        }
        job.charge(bytes)?;
        Ok(plan)
    }

    fn bulk(&self) -> Bulk {
        self.passes.iter().copied().sum()
    }

    pub fn is_single(&self) -> bool {
        self.rows <= VALUES_PER_PIECE.div_ceil(self.bulk().load())
    }

    pub fn whole(self, layout: &impl Layout) -> Pieces {
        Pieces::Whole(self.write(layout, (0..self.passes.len()).map(|pass| (pass, 0..self.rows))))
    }

    pub fn pieces(self, layout: impl Layout + Send + Sync + 'static) -> Pieces {
        if self.is_single() {
            return self.whole(&layout);
        }
        let (layout, ready) = (Box::new(layout), vec::IntoIter::default());
        Pieces::Stream(Box::new(Stream { layout, plan: self, ready }))
    }

    fn write(
        &self,
        layout: &(impl Layout + ?Sized),
        spans: impl Iterator<Item = Span> + Clone,
    ) -> Bytes {
        let values = spans.clone().map(|(pass, rows)| rows.len() * self.passes[pass].values);
        let mut out = Vec::with_capacity(ENVELOPE_BYTES + values.sum::<usize>() * BYTES_PER_VALUE);
        spans.for_each(|(pass, rows)| layout.write(pass, rows, &mut out));
        out.into()
    }
}

impl Iterator for Plan {
    type Item = Vec<Span>;

    fn next(&mut self) -> Option<Vec<Span>> {
        let (mut spans, mut room) = (Vec::new(), VALUES_PER_PIECE);
        while room > 0 && self.pass < self.passes.len() {
            let load = self.passes[self.pass].load();
            let end = self.rows.min(self.row + room.div_ceil(load));
            spans.push((self.pass, self.row..end));
            room = room.saturating_sub((end - self.row) * load);
            (self.pass, self.row) =
                if end == self.rows { (self.pass + 1, 0) } else { (self.pass, end) };
        }
        (!spans.is_empty()).then_some(spans)
    }
}
