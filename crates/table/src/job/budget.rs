//! The memory that all running jobs share.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytesize::ByteSize;

use super::effort::Effort;
use crate::error::{Code, Error, Result};

/// What each job may hold outside the budget, so that a small prediction is not refused
/// for a large fit's sake, and does not contend for the shared count.
pub(super) const ALLOWANCE: usize = 32 << 10;
/// When memory runs out, stopping a job that holds under this part of the budget would not help.
const SPARED_PART: usize = 32;

#[derive(Debug)]
pub struct Budget {
    limit: usize,
    used: AtomicUsize,
    /// The sum of all claims ever made, which wraps. It tells a job whether it has been alone.
    claimed: AtomicUsize,
    /// The process is measured to be at its ceiling, whatever the claims add up to.
    exhausted: AtomicBool,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0.into(), claimed: 0.into(), exhausted: false.into() }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// Counts memory that is in use already and belongs to no one job, until it is vacated.
    pub fn occupy(&self, bytes: usize) {
        self.used.fetch_add(bytes, Relaxed);
        self.claimed.fetch_add(bytes, Relaxed);
    }

    pub fn vacate(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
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
        Self::opened(budget, None)
    }

    pub(super) fn for_task(&self) -> Self {
        let Some(owner) = &self.0 else { return Self(None) };
        let task = Self::opened(&owner.budget, Some(owner.clone()));
        task.share(counted(*owner.held()) + owner.shared.load(Relaxed));
        task
    }

    fn opened(budget: &Arc<Budget>, owner: Option<Arc<Account>>) -> Self {
        let known_claims = budget.claimed.load(Relaxed).wrapping_sub(budget.used());
        Self(Some(Arc::new(Account {
            budget: budget.clone(),
            cancelled: AtomicBool::new(false),
            held: Mutex::new(0),
            shared: 0.into(),
            known_claims: known_claims.into(),
            effort: Effort::unlimited(),
            owner,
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

    pub(super) fn share(&self, bytes: usize) {
        self.0.iter().for_each(|account| account.shared.store(bytes, Relaxed));
    }

    pub(super) fn effort(&self) -> Option<&Effort> {
        self.0.as_ref().map(|account| &account.effort)
    }

    /// Runs `work` with limited effort. If that is too little, what it claimed goes back.
    pub(super) fn attempt<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let Some(account) = &self.0 else { return Some(work()) };
        let before = *account.held();
        account.effort.limit();
        let result = Some(work()).filter(|_| account.effort.lift());
        if result.is_none() {
            let wasted = account.held().saturating_sub(before);
            account.give_back(wasted);
        }
        result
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
    /// What the job needs besides, which is counted once for all the jobs that use it.
    shared: AtomicUsize,
    /// The part of the budget's `claimed` that is this job's own, or was given back before it.
    known_claims: AtomicUsize,
    effort: Effort,
    cancelled: AtomicBool,
    /// The account of the job that this is a task of.
    owner: Option<Arc<Account>>,
}

impl Account {
    fn held(&self) -> MutexGuard<'_, usize> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn claim(&self, bytes: usize) -> Result<()> {
        self.check()?;
        self.effort.spend(bytes)?;
        let (mut held, limit) = (self.held(), self.budget.limit);
        let needed = held.saturating_add(bytes);
        if counted(needed).saturating_add(self.shared.load(Relaxed)) > limit {
            return Err(self.budget.too_large());
        }
        let more = counted(needed) - counted(*held);
        let within = |used: usize| used.checked_add(more).filter(|&total| total <= limit);
        if more > 0 {
            self.budget
                .used
                .fetch_update(Relaxed, Relaxed, within)
                .map_err(|_| taken_by_others())?;
            self.budget.claimed.fetch_add(more, Relaxed);
            self.owner.as_deref().unwrap_or(self).known_claims.fetch_add(more, Relaxed);
        }
        *held = needed;
        Ok(())
    }

    fn check(&self) -> Result<()> {
        if let Some(owner) = &self.owner {
            return owner.check();
        }
        if self.cancelled.load(Relaxed) {
            return Err(Error::new(Code::Cancelled, "The request was cancelled."));
        }
        if !self.budget.exhausted.load(Relaxed) {
            return Ok(());
        }
        let (held, little) = (counted(*self.held()), self.budget.limit / SPARED_PART);
        // Jobs that have just ended count too: the measurement may still include their memory.
        let by_others =
            self.budget.claimed.load(Relaxed).wrapping_sub(self.known_claims.load(Relaxed));
        if held < little {
            Ok(())
        } else if by_others < little {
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
