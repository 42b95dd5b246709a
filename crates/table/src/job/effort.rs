//! What a request may cost while it runs on the thread that serves its connection.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Code, Error, Result};

/// In multiplications, or bytes of memory filled, which cost about the same. These take well
/// under a millisecond.
const INLINE_EFFORT: usize = 1 << 20;
const UNLIMITED: usize = usize::MAX;

/// The effort that is left. It is counted, not timed, so that a busy machine does not push small
/// requests into the queue. Only one thread works while it is limited.
#[derive(Debug)]
pub(super) struct Effort(AtomicUsize);

impl Effort {
    pub fn unlimited() -> Self {
        Self(AtomicUsize::new(UNLIMITED))
    }

    pub fn limit(&self) {
        self.0.store(INLINE_EFFORT, Relaxed);
    }

    /// Lifts the limit, and says whether the work kept within it.
    pub fn lift(&self) -> bool {
        self.0.swap(UNLIMITED, Relaxed) > 0
    }

    #[inline]
    pub fn is_limited(&self) -> bool {
        self.0.load(Relaxed) != UNLIMITED
    }

    #[inline]
    pub fn spend(&self, cost: usize) -> Result<()> {
        if !self.is_limited() {
            return Ok(());
        }
        let left = self.0.load(Relaxed).saturating_sub(cost);
        self.0.store(left, Relaxed);
        if left > 0 { Ok(()) } else { Err(Error::new(Code::Cancelled, "It needs a job slot.")) }
    }
}
