//! What running work sees of the pool: cancellation, memory, progress and parallel loops.

use rayon::prelude::*;

use crate::error::Result;

/// How far a job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

/// A share of the memory budget, given back when dropped.
#[derive(Debug)]
#[must_use]
pub struct Reservation;

/// One request's work. The default job has no limits and is never cancelled.
#[derive(Debug, Default)]
pub struct Job {}

impl Job {
    /// Fails once the client has left or the deadline has passed.
    pub fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Claims memory before it is allocated.
    pub fn reserve(&self, _bytes: usize) -> Result<Reservation> {
        Ok(Reservation)
    }

    /// Claims memory until the job ends.
    pub fn charge(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    pub fn report(&self, _progress: Progress) {}

    /// Runs `task` for each index on all workers. Results, and the first error, keep index order.
    pub fn map<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let checked = |index| self.check().and_then(|()| task(index));
        if count <= 1 {
            return (0..count).map(checked).collect();
        }
        let results: Vec<_> = (0..count).into_par_iter().map(checked).collect();
        results.into_iter().collect()
    }
}
