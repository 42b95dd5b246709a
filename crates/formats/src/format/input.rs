//! A body as it arrives, with as much look-ahead as a reader asks for.

use bytes::{Buf, Bytes};

use super::Limits;
use crate::error::Result;
use crate::job::{Job, Reservation};

/// Look-ahead up to this size is not claimed from the budget.
const UNCLAIMED_BYTES: usize = 1 << 20;

pub struct Incoming<'a> {
    body: &'a mut dyn Iterator<Item = Result<Bytes>>,
    front: Bytes,
    /// What follows `front`, last first.
    held: Vec<Bytes>,
    ended: bool,
    received: u64,
    offset: u64,
    limits: Limits,
    job: &'a Job,
    claim: Option<Reservation>,
}

impl<'a> Incoming<'a> {
    pub fn new(
        body: &'a mut dyn Iterator<Item = Result<Bytes>>,
        limits: Limits,
        job: &'a Job,
    ) -> Self {
        let (front, held) = (Bytes::new(), Vec::new());
        Self { body, front, held, ended: false, received: 0, offset: 0, limits, job, claim: None }
    }

    /// How many bytes lie before the next one.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next `count` bytes, however they were split on arrival. Fewer means that the body ends.
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        if self.front.is_empty() {
            self.front = self.pull()?.unwrap_or_default();
        }
        if self.front.len() < count
            && let Some(next) = self.pull()?
        {
            self.held.push(next);
            self.gather(count)?;
        }
        Ok(&self.front[..count.min(self.front.len())])
    }

    /// Removes bytes that `peek` has shown.
    pub fn take_bytes(&mut self, count: usize) -> Bytes {
        self.offset += count as u64;
        self.front.split_to(count)
    }

    /// Drops bytes that `peek` has shown.
    pub fn advance(&mut self, count: usize) {
        self.offset += count as u64;
        self.front.advance(count);
    }

    /// Puts back the bytes that were taken last.
    pub fn unread(&mut self, bytes: Bytes) {
        self.offset -= bytes.len() as u64;
        let after = std::mem::replace(&mut self.front, bytes);
        if !after.is_empty() {
            self.held.push(after);
        }
    }

    fn gather(&mut self, count: usize) -> Result<()> {
        self.claim = None;
        if count > UNCLAIMED_BYTES {
            self.claim = Some(self.job.reserve(count)?);
        }
        let mut joined = Vec::with_capacity(count);
        joined.extend_from_slice(&self.front);
        while joined.len() < count
            && let Some(mut next) = self.pull()?
        {
            let wanted = next.len().min(count - joined.len());
            joined.extend_from_slice(&next[..wanted]);
            if wanted < next.len() {
                next.advance(wanted);
                self.held.push(next);
            }
        }
        self.front = joined.into();
        Ok(())
    }

    /// The next chunk after `front`; never an empty one.
    fn pull(&mut self) -> Result<Option<Bytes>> {
        if let Some(held) = self.held.pop() {
            return Ok(Some(held));
        }
        while !self.ended {
            let Some(chunk) = self.body.next().transpose()? else { break };
            self.received += chunk.len() as u64;
            self.limits.check_bytes(self.received)?;
            self.job.check()?;
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
        self.ended = true;
        Ok(None)
    }
}

/// The rest of the body, in the chunks that it came in.
impl Iterator for Incoming<'_> {
    type Item = Result<Bytes>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.front.is_empty() {
            match self.pull().transpose()? {
                Ok(chunk) => self.front = chunk,
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(self.take_bytes(self.front.len())))
    }
}
