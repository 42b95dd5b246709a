//! How far a job has come.

use std::sync::{MutexGuard, PoisonError};

use serde::Serialize;

use super::Job;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Latest {
    progress: Option<Progress>,
    is_counting: bool,
}

/// A stage whose steps are counted until this is dropped.
#[must_use]
pub struct Counting<'a>(Option<&'a Job>);

impl Job {
    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn progress(&self) -> Option<Progress> {
        self.latest().progress
    }

    pub fn report(&self, progress: Progress) {
        let mut latest = self.latest();
        if !latest.is_counting {
            latest.progress = Some(progress);
        }
    }

    /// Starts a stage of so many steps, which may be taken on any thread and in any order. The work
    /// within it goes unreported, since that would count up and down.
    pub fn count(&self, stage: &'static str, steps: usize) -> Counting<'_> {
        let mut latest = self.latest();
        if latest.is_counting {
            return Counting(None);
        }
        let progress = Some(Progress { stage, done: 0, total: Some(steps as u64) });
        *latest = Latest { progress, is_counting: true };
        Counting(Some(self))
    }

    /// Notes a finished step, if this is the stage that is being counted.
    pub fn advance(&self, stage: &'static str) {
        self.advance_by(stage, 1);
    }

    pub fn advance_by(&self, stage: &'static str, steps: usize) {
        if let Some(progress) = self.latest().progress.as_mut().filter(|at| at.stage == stage) {
            progress.done += steps as u64;
        }
    }
}

impl Drop for Counting<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|job| job.latest().is_counting = false);
    }
}
