//! Holds the process's measured memory to the budget.
//!
//! Claims are estimates, and the allocator keeps freed memory for reuse. This is the check on both.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::config::reported_bytes;
use crate::job::Budget;

/// Jobs can touch some 20 MB in this time.
const INTERVAL: Duration = Duration::from_millis(10);
/// With no job running there is nothing to catch, but one may start.
const IDLE_INTERVAL: Duration = Duration::from_millis(40);
/// Freed memory is kept this long after the last job, since fresh memory is slow to touch.
const KEEP_FREED: Duration = Duration::from_secs(10);
/// The program, its threads' stacks and its connections.
const PROGRAM_BYTES: usize = 64 << 20;

/// Never returns. `release` makes the allocator give freed memory back.
pub fn watch(budget: &Budget, model_memory: usize, release: fn()) {
    // Under default settings, 80% of the container's limit plus the program.
    let ceiling = [budget.limit() / 6, model_memory, PROGRAM_BYTES]
        .into_iter()
        .fold(budget.limit(), usize::saturating_add);
    let mut last_busy = None;
    loop {
        let resident = resident_bytes();
        let is_busy = budget.used() > 0;
        if is_busy {
            last_busy = Some(Instant::now());
        }
        let has_rested = last_busy.take_if(|since| since.elapsed() > KEEP_FREED).is_some();
        if has_rested || resident > budget.limit() {
            release();
        }
        budget.set_exhausted(resident > ceiling && resident_bytes() > ceiling);
        sleep(if is_busy { INTERVAL } else { IDLE_INTERVAL });
    }
}

/// Without the pages of files, which the system can drop. Zero where it does not say.
fn resident_bytes() -> usize {
    reported_bytes("/proc/self/status", "RssAnon:").map_or(0, |bytes| bytes as usize)
}
