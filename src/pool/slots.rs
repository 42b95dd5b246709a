//! Decides which jobs may run now, and refuses those that have waited too long.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{Code, Error, Result};

/// Forecasts are counted in hundredths of the memory budget.
const SHARES: usize = 100;

/// A first-come queue for jobs.
#[derive(Debug)]
pub struct Slots {
    count: usize,
    free: Arc<Semaphore>,
    /// Makes large uploads take turns. Started together, they would all run out of memory halfway.
    forecasts: Arc<Semaphore>,
    share_bytes: usize,
    longest_wait: Duration,
}

/// The right to run, until it is dropped.
#[derive(Debug)]
pub struct Slot {
    _held: [OwnedSemaphorePermit; 2],
}

impl Slots {
    pub fn new(count: usize, memory: usize, longest_wait: Duration) -> Self {
        Self {
            count,
            free: Arc::new(Semaphore::new(count)),
            forecasts: Arc::new(Semaphore::new(SHARES)),
            share_bytes: memory.div_ceil(SHARES).max(1),
            longest_wait,
        }
    }

    pub fn busy(&self) -> usize {
        self.count - self.free.available_permits()
    }

    /// Queues briefly for a job that is expected to need `forecast` bytes.
    pub async fn admit(&self, forecast: usize) -> Result<Slot> {
        tokio::time::timeout(self.longest_wait, self.wait(forecast)).await.map_err(|_| {
            let detail = format!(
                "The server stayed busy with other jobs for {:?}. Try again shortly, \
                 or raise --max-jobs, --memory-budget or --queue-timeout.",
                self.longest_wait
            );
            Error::new(Code::Overloaded, detail)
        })
    }

    /// Queues for as long as it takes: for a job that was admitted once and gave its slot up.
    pub async fn wait(&self, forecast: usize) -> Slot {
        let shares = (forecast / self.share_bytes).min(SHARES) as u32;
        let memory = self.forecasts.clone().acquire_many_owned(shares).await;
        let turn = self.free.clone().acquire_owned().await;
        Slot { _held: [memory, turn].map(|permit| permit.expect("nothing closes the queue")) }
    }
}
