//! How long to wait for a client: one rule for both stalling and trickling.

use std::time::Duration;

/// Slower than any real link, in bytes a second. A client below it is holding on, not working.
pub const SLOWEST_CLIENT: u64 = 8 << 10;

/// Waiting time, which waits use up and moved bytes earn back.
pub struct Patience {
    left: Duration,
    most: Duration,
    bytes_per_second: u64,
}

impl Patience {
    pub fn new(most: Duration, bytes_per_second: u64) -> Self {
        Self { left: most, most, bytes_per_second }
    }

    pub fn left(&self) -> Duration {
        self.left
    }

    pub fn record(&mut self, waited: Duration, bytes: usize) {
        let earned = Duration::from_micros(bytes as u64 * 1_000_000 / self.bytes_per_second);
        self.left = self.most.min(self.left.saturating_sub(waited) + earned);
    }
}
