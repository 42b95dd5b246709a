//! What running work sees of the pool: cancellation, memory, progress and parallel loops.

mod budget;
mod effort;
mod progress;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

pub use budget::{Budget, Memory, Reservation};
use effort::Effort;
pub use progress::{Counting, Progress};

use crate::error::Result;

/// Reading fewer cells than this takes about as long as waking another thread.
const FEWEST_SHARED_CELLS: usize = 1 << 18;

/// One request's work. The default job has no limits and is never cancelled.
#[derive(Debug, Default)]
pub struct Job {
    memory: Memory,
    progress: Mutex<progress::Latest>,
}

impl Job {
    /// A job whose memory counts against `budget`.
    pub fn within(budget: &Arc<Budget>) -> Self {
        Self { memory: Memory::within(budget), ..Self::default() }
    }

    /// One of many tasks of this job. It ends with the job, keeps its progress to itself, and gives
    /// back its memory when it is dropped. Small claims of such tasks do not contend for one count.
    pub fn task(&self) -> Self {
        Self { memory: self.memory.for_task(), ..Self::default() }
    }

    /// Fails once the client has left, the deadline has passed or memory has run out.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.memory.check()
    }

    pub fn cancel(&self) {
        self.memory.cancel();
    }

    /// Claims memory before it is allocated.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        self.memory.reserve(bytes)
    }

    /// Claims memory until the job ends.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        self.memory.charge(bytes)
    }

    /// Says how much memory the job needs that is counted elsewhere, such as a shared model's.
    /// A job that cannot fit beside it is too large, and is not told to try again.
    pub fn share(&self, bytes: usize) {
        self.memory.share(bytes);
    }

    /// For what outlives a borrow of the job, and still allocates on its behalf.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Runs `work` with `map` kept on this thread, so that it never queues behind another job.
    /// Gives `None` if it stopped because it claimed or spent more than a small request does.
    pub fn inline<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        self.memory.attempt(work)
    }

    /// Announces work, in multiplications, that is out of proportion to the memory it claims.
    /// Only `inline` work can fail here.
    #[inline]
    pub fn spend(&self, cost: usize) -> Result<()> {
        self.memory.effort().map_or(Ok(()), |effort| effort.spend(cost))
    }

    /// Runs `task` for each index on all workers. Results, and the first error, keep index order.
    pub fn map<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map_cells(count, usize::MAX, task)
    }

    /// Like `map`, for tasks that between them read so many cells once. A few are read on this
    /// thread.
    pub fn map_cells<T: Send>(
        &self,
        count: usize,
        cells: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map_erased(count, cells, &task)
    }

    /// Runs both at once, if each takes about as long as reading so many cells, which are many.
    pub fn join<A: Send, B: Send>(
        &self,
        cells: usize,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.shares(cells) { rayon::join(first, second) } else { (first(), second()) }
    }

    /// Whether reading so many cells is worth other threads, and may wait for them.
    fn shares(&self, cells: usize) -> bool {
        cells >= FEWEST_SHARED_CELLS && !self.memory.effort().is_some_and(Effort::is_limited)
    }

    /// Changes `values` a run at a time, on all workers if they are many. `change` is also given
    /// the place at which its run starts.
    pub fn update<T: Send>(
        &self,
        values: &mut [T],
        change: &(dyn Fn(usize, &mut [T]) + Sync),
    ) -> Result<()> {
        const RUN: usize = 1 << 15;
        if values.len() <= RUN {
            change(0, values);
            return Ok(());
        }
        let runs: Vec<_> = values.chunks_mut(RUN).map(Mutex::new).collect();
        let task = |index: usize| {
            change(index * RUN, &mut runs[index].lock().expect("one task has it"));
            Ok(())
        };
        self.map_cells(runs.len(), runs.len() * RUN, task).map(drop)
    }

    /// Behind `dyn`, neither a task nor rayon's machinery is compiled twice.
    fn map_erased<T: Send>(
        &self,
        count: usize,
        cells: usize,
        task: &(dyn Fn(usize) -> Result<T> + Sync),
    ) -> Result<Vec<T>> {
        let checked = |index| self.check().and_then(|()| task(index));
        if count <= 1 || !self.shares(cells) {
            let mut results = Vec::with_capacity(count);
            for index in 0..count {
                results.push(checked(index)?);
            }
            return Ok(results);
        }
        in_parallel(count, &checked)
    }
}

/// As [`Job::map`], on all workers whatever the size.
pub(crate) fn in_parallel<T: Send>(
    count: usize,
    task: &(dyn Fn(usize) -> Result<T> + Sync),
) -> Result<Vec<T>> {
    fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).into_par_iter().for_each(task);
    }
    let slots: Vec<_> = (0..count).map(|_| Mutex::new(None)).collect();
    for_each(count, &|index| *slots[index].lock().expect("one task has it") = Some(task(index)));
    let filled = |slot: Mutex<Option<_>>| slot.into_inner().ok().flatten().expect("every task ran");
    slots.into_iter().map(filled).collect()
}
