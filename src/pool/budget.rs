//! The memory that all running jobs share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytesize::ByteSize;

use crate::error::{Code, Error, Result};

#[derive(Debug)]
pub struct Budget {
    limit: usize,
    used: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0) }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }
}

/// One job's part of the budget. What it still holds goes back when it is dropped.
#[derive(Debug)]
pub(super) struct Account {
    budget: Arc<Budget>,
    held: AtomicUsize,
}

impl Account {
    pub(super) fn new(budget: Arc<Budget>) -> Self {
        Self { budget, held: AtomicUsize::new(0) }
    }

    pub(super) fn claim(&self, bytes: usize) -> Result<()> {
        let limit = self.budget.limit;
        let needed = self.held.load(Relaxed).saturating_add(bytes);
        if needed > limit {
            let (needed, limit) = (ByteSize(needed as u64), ByteSize(limit as u64));
            let detail = format!(
                "This request needs at least {needed} of memory, and the budget is {limit}. \
                 Send fewer rows, columns or terms, or raise --memory-budget."
            );
            return Err(Error::new(Code::TooLarge, detail));
        }
        let within = |used: usize| used.checked_add(bytes).filter(|&total| total <= limit);
        if self.budget.used.fetch_update(Relaxed, Relaxed, within).is_err() {
            let detail = "Other requests are using the memory that this one needs. \
                          Try again shortly, or raise --memory-budget.";
            return Err(Error::new(Code::Overloaded, detail));
        }
        self.held.fetch_add(bytes, Relaxed);
        Ok(())
    }

    fn give_back(&self, bytes: usize) {
        self.held.fetch_sub(bytes, Relaxed);
        self.budget.used.fetch_sub(bytes, Relaxed);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.give_back(self.held.load(Relaxed));
    }
}

/// A share of the memory budget, given back when dropped.
#[derive(Debug, Default)]
#[must_use]
pub struct Reservation {
    pub(super) account: Option<Arc<Account>>,
    pub(super) bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(account) = &self.account {
            account.give_back(self.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool::Job;

    #[test]
    fn a_claim_that_could_never_fit_differs_from_one_that_must_wait() {
        let budget = Arc::new(Budget::new(100));
        let (first, second) = (Job::within(&budget), Job::within(&budget));
        first.charge(30).unwrap();
        let reservation = first.reserve(40).unwrap();
        assert_eq!(first.charge(31).unwrap_err().code, Code::TooLarge);
        assert_eq!(first.charge(usize::MAX).unwrap_err().code, Code::TooLarge);
        assert_eq!(second.charge(31).unwrap_err().code, Code::Overloaded);
        drop(reservation);
        second.charge(70).unwrap();
        drop((first, second));
        assert_eq!(budget.used(), 0);
    }
}
