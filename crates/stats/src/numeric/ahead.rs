//! Fetches the next values from memory while the present ones are computed with.
//!
//! Reading a table takes about as long as a pass's arithmetic, and the processor foresees only a
//! few columns. Requests must be spread over a busy loop: a burst of them stalls as reading does.

/// The values in a line of the cache.
pub(super) const LINE: usize = 8;

/// Values that will be read next, if any are known.
#[derive(Clone, Copy, Default)]
pub struct Ahead<'a>(pub &'a [f64]);

impl<'a> Ahead<'a> {
    /// For a loop over `present` values to call with the number of each line. Where nothing is
    /// known it asks for those values themselves, which costs less than a branch.
    #[inline(always)]
    pub(super) fn beside(self, present: &'a [f64]) -> impl Fn(usize) {
        let start = if self.0.is_empty() { present } else { self.0 }.as_ptr();
        move |line| prefetch(start.wrapping_add(line * LINE))
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch(address: *const f64) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: every x86-64 processor has this instruction, which is harmless at any address.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: *const f64) {}
