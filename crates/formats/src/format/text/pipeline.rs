//! Parses a long run of rows on all cores while the rest of it arrives.
//!
//! Knowing where a row ends takes a scan from the start, because a separator may lie inside a
//! string. So blocks are cut where a row *seems* to end and parsed on that assumption. A block
//! that parses to exactly its end proves that the next one starts at a row. Otherwise, and when the
//! run closes, the bytes after the last whole row are put back and their results thrown away.
//!
//! Cuts depend only on the bytes, never on how they arrived or on the number of threads.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use bytes::Bytes;

use super::Fault;
use crate::error::{Code, Error, Result};
use crate::format::Incoming;
use crate::job::Job;

/// A run starts on the calling thread, so a body below this size never waits for a worker.
pub const FIRST_BYTES: usize = 64 << 10;
/// Measured: larger blocks fall out of the cache, and smaller ones waste more of their allocations.
const BLOCK_BYTES: usize = 512 << 10;
/// Blocks of wide tables are larger, so that each column's piece still has hundreds of rows.
const BLOCK_BYTES_A_COLUMN: usize = 4 << 10;
const LARGEST_BLOCK_BYTES: usize = 4 << 20;
/// Enough waiting blocks that no worker idles while the next one is received.
const BLOCKS_A_THREAD: usize = 3;
/// What a block in flight may hold for each of its bytes: itself, its cells and its dictionaries.
const WORKING_BYTES_A_BYTE: usize = 4;

pub struct Parsed<T> {
    pub rows: T,
    /// The cells in a row.
    pub width: usize,
    /// The bytes of the whole rows.
    pub consumed: usize,
    /// `Ok` if the run closed. `Fault::Short` if it goes on.
    pub end: Result<(), Fault>,
}

pub trait Run: Sync {
    type Batch: Send;

    /// Where the last whole row of `bytes` seems to end.
    fn cut(&self, bytes: &[u8]) -> Option<usize>;

    /// Parses whole rows from the start of `bytes`. With `last`, the body ends where they do.
    fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed<Self::Batch>>;
}

/// Hands each block's rows, in order, to `accept`, which answers with the count of rows so far.
pub fn read<R: Run>(
    run: &R,
    input: &mut Incoming,
    job: &Job,
    accept: impl FnMut(R::Batch) -> Result<usize>,
) -> Result<()> {
    let mut pipeline = Pipeline { run, input, job, accept };
    let mut size = FIRST_BYTES;
    loop {
        job.check()?;
        let offset = pipeline.input.offset();
        let _working =
            (size > FIRST_BYTES).then(|| job.reserve(size * WORKING_BYTES_A_BYTE)).transpose()?;
        let window = pipeline.input.peek(size)?;
        let last = window.len() < size;
        let parsed = run.parse(window, last)?;
        let (consumed, width) = (parsed.consumed, parsed.width);
        pipeline.input.advance(consumed);
        if pipeline.closes(parsed, offset, last)? {
            return Ok(());
        }
        let block = (width * BLOCK_BYTES_A_COLUMN).clamp(BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        if consumed == 0 {
            size *= 2;
        } else if pipeline.in_parallel(size, block.max(size))? {
            return Ok(());
        }
    }
}

struct Pipeline<'a, 'i, R, A> {
    run: &'a R,
    input: &'a mut Incoming<'i>,
    job: &'a Job,
    accept: A,
}

struct InFlight<T> {
    bytes: Bytes,
    offset: u64,
    last: bool,
    result: Receiver<Result<Parsed<T>>>,
    _working: crate::job::Reservation,
}

impl<R: Run, A: FnMut(R::Batch) -> Result<usize>> Pipeline<'_, '_, R, A> {
    /// Accepts a block, and says whether the run has closed.
    fn closes(&mut self, parsed: Parsed<R::Batch>, offset: u64, last: bool) -> Result<bool> {
        let rows = (self.accept)(parsed.rows)?;
        match parsed.end {
            Ok(()) => Ok(true),
            Err(Fault::Short) if !last => Ok(false),
            Err(fault) => Err(fault.into_error(offset, Some(rows))),
        }
    }

    /// Goes on until the run closes, which gives true, or until a cut is wrong or not found.
    /// Blocks grow in size and number, so the work thrown away is in proportion to that kept.
    fn in_parallel(&mut self, mut size: usize, largest: usize) -> Result<bool> {
        // Waiting for the workers is never quick enough for a connection's thread.
        self.job.spend(usize::MAX)?;
        let most = BLOCKS_A_THREAD * rayon::current_num_threads();
        rayon::in_place_scope(|scope| {
            let mut flights = VecDeque::new();
            let (mut depth, mut can_cut) = (2, true);
            loop {
                while can_cut && flights.len() < depth {
                    let flight = Self::launch(self.run, self.input, self.job, size, scope)?;
                    can_cut = flight.as_ref().is_some_and(|flight| !flight.last);
                    flights.extend(flight);
                    size = largest.min(size + size / 4);
                }
                let Some(flight) = flights.pop_front() else { return Ok(false) };
                // A worker that panicked sends nothing, and the scope passes its panic on.
                let lost = |_| Error::new(Code::Cancelled, "A block was not parsed.");
                let parsed = flight.result.recv().map_err(lost)??;
                let rest = flight.bytes.slice(parsed.consumed..);
                let closed = self.closes(parsed, flight.offset, flight.last)?;
                if closed || !rest.is_empty() {
                    flights.into_iter().rev().for_each(|flight| self.input.unread(flight.bytes));
                    self.input.unread(rest);
                    return Ok(closed);
                }
                depth = most.min(depth + 1);
            }
        })
    }

    fn launch<'s>(
        run: &'s R,
        input: &mut Incoming,
        job: &'s Job,
        size: usize,
        scope: &rayon::Scope<'s>,
    ) -> Result<Option<InFlight<R::Batch>>> {
        let _working = job.reserve(size * WORKING_BYTES_A_BYTE)?;
        let offset = input.offset();
        let window = input.peek(size)?;
        let last = window.len() < size;
        let Some(length) = (if last { Some(window.len()) } else { run.cut(window) }) else {
            return Ok(None);
        };
        let bytes = input.take_bytes(length);
        let (sender, result) = sync_channel(1);
        let block = bytes.clone();
        // The receiver is gone if the block has been put back, and then nobody needs the result.
        scope.spawn(move |_| drop(sender.send(job.check().and_then(|()| run.parse(&block, last)))));
        Ok(Some(InFlight { bytes, offset, last, result, _working }))
    }
}
