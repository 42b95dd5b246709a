//! The memory that all running jobs share.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytesize::ByteSize;

use crate::error::{Code, Error, Result};

/// What each job may hold outside the budget, so that a small prediction is not refused
/// for a large fit's sake, and does not contend for the shared count.
const ALLOWANCE: usize = 32 << 10;
/// When memory runs out, stopping a job that holds under this part of the budget would not help.
const SPARED_PART: usize = 32;

#[derive(Debug)]
pub struct Budget {
    limit: usize,
    used: AtomicUsize,
    /// The process is measured to be at its ceiling, whatever the claims add up to.
    exhausted: AtomicBool,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0), exhausted: AtomicBool::new(false) }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn set_exhausted(&self, exhausted: bool) {
        self.exhausted.store(exhausted, Relaxed);
    }

    fn too_large(&self) -> Error {
        let detail = format!(
            "This request needs more memory than the budget of {}. \
             Send fewer rows, columns or terms, or raise --memory-budget.",
            ByteSize(self.limit as u64)
        );
        Error::new(Code::TooLarge, detail)
    }
}

fn taken_by_others() -> Error {
    let detail = "Other requests are using the memory that this one needs. \
                  Try again shortly, or raise --memory-budget.";
    Error::new(Code::Overloaded, detail)
}

/// One job's part of the budget, which goes back with the last clone. The default has no limit.
#[derive(Clone, Debug, Default)]
pub struct Memory(Option<Arc<Account>>);

impl Memory {
    pub(super) fn within(budget: &Arc<Budget>) -> Self {
        Self(Some(Arc::new(Account {
            budget: budget.clone(),
            cancelled: AtomicBool::new(false),
            held: Mutex::new(0),
        })))
    }

    /// Claims memory before it is allocated.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        self.charge(bytes)?;
        Ok(Reservation { memory: self.clone(), bytes })
    }

    /// Claims memory until the job ends.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |account| account.claim(bytes))
    }

    pub(super) fn cancel(&self) {
        self.0.iter().for_each(|account| account.cancelled.store(true, Relaxed));
    }

    /// Like `Job::check`, for work that holds only the job's memory.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |account| account.check())
    }
}

#[derive(Debug)]
struct Account {
    budget: Arc<Budget>,
    held: Mutex<usize>,
    cancelled: AtomicBool,
}

impl Account {
    fn held(&self) -> MutexGuard<'_, usize> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn claim(&self, bytes: usize) -> Result<()> {
        self.check()?;
        let (mut held, limit) = (self.held(), self.budget.limit);
        let needed = held.saturating_add(bytes);
        if counted(needed) > limit {
            return Err(self.budget.too_large());
        }
        let more = counted(needed) - counted(*held);
        let within = |used: usize| used.checked_add(more).filter(|&total| total <= limit);
        if more > 0 && self.budget.used.fetch_update(Relaxed, Relaxed, within).is_err() {
            return Err(taken_by_others());
        }
        *held = needed;
        Ok(())
    }

    fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            return Err(Error::new(Code::Cancelled, "The request was cancelled."));
        }
        if !self.budget.exhausted.load(Relaxed) {
            return Ok(());
        }
        let (held, little) = (counted(*self.held()), self.budget.limit / SPARED_PART);
        if held < little {
            Ok(())
        } else if self.budget.used().saturating_sub(held) < little {
            Err(self.budget.too_large())
        } else {
            Err(taken_by_others())
        }
    }

    fn give_back(&self, bytes: usize) {
        let mut held = self.held();
        let before = counted(*held);
        *held = held.saturating_sub(bytes);
        if before > 0 {
            self.budget.used.fetch_sub(before - counted(*held), Relaxed);
        }
    }
}

fn counted(held: usize) -> usize {
    held.saturating_sub(ALLOWANCE)
}

impl Drop for Account {
    fn drop(&mut self) {
        self.give_back(usize::MAX);
    }
}

/// A share of the memory budget, given back when dropped.
#[derive(Debug, Default)]
#[must_use]
pub struct Reservation {
    memory: Memory,
    bytes: usize,
}

impl Reservation {
    pub fn grow_to(&mut self, bytes: usize) -> Result<()> {
        self.memory.charge(bytes.saturating_sub(self.bytes))?;
        self.bytes = self.bytes.max(bytes);
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(account) = &self.memory.0 {
            account.give_back(self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Job;

    #[test]
    fn a_claim_that_could_never_fit_differs_from_one_that_must_wait() {
        let budget = Arc::new(Budget::new(100));
        let (first, second) = (Job::within(&budget), Job::within(&budget));
        first.charge(ALLOWANCE + 30).unwrap();
        let mut reservation = first.reserve(10).unwrap();
        reservation.grow_to(40).unwrap();
        assert_eq!(first.charge(31).unwrap_err().code, Code::TooLarge);
        assert_eq!(first.charge(usize::MAX).unwrap_err().code, Code::TooLarge);
        second.charge(ALLOWANCE).unwrap();
        assert_eq!(second.charge(31).unwrap_err().code, Code::Overloaded);
        drop(reservation);
        second.charge(70).unwrap();
        drop((first, second));
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn an_exhausted_process_stops_large_jobs_and_spares_small_ones() {
        let budget = Arc::new(Budget::new(3200));
        let [small, first, second] = [10, 500, 500].map(|bytes| {
            let job = Job::within(&budget);
            job.charge(ALLOWANCE + bytes).unwrap();
            job
        });
        budget.set_exhausted(true);
        small.check().unwrap();
        assert_eq!(first.check().unwrap_err().code, Code::Overloaded);
        drop(first);
        assert_eq!(second.check().unwrap_err().code, Code::TooLarge);
    }
}
