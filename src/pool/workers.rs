//! The threads that jobs run on, kept apart from the async threads and below them in priority.

use std::io;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::error::{Error, Result};

/// Formulas and JSON are walked by recursion, to a limited depth; untouched stack costs nothing.
const STACK_BYTES: usize = 8 << 20;

#[derive(Debug)]
pub struct Workers {
    handle: Handle,
    /// Only its blocking threads are used. Taken when dropped.
    runtime: Option<Runtime>,
}

impl Workers {
    /// Threads start on demand, up to `most`.
    pub fn new(most: usize, niceness: u8) -> io::Result<Self> {
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(most)
            .thread_name("job")
            .thread_stack_size(STACK_BYTES)
            .on_thread_start(move || lower_priority(niceness))
            .build()?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }

    /// Starts `work` at once. It runs to its end even if the returned future is dropped.
    pub fn spawn<T, F>(&self, work: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce() -> Result<T> + Send + 'static,
    {
        let task = self.handle.spawn_blocking(work);
        async { task.await.unwrap_or_else(|_| Err(Error::internal())) }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        // A plain drop would wait for running jobs, which an async thread may not do.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Lets threads that answer predictions take the processor from this one.
/// Only Linux keeps a priority for each thread; elsewhere this does nothing.
pub fn lower_priority(niceness: u8) {
    #[cfg(target_os = "linux")]
    // SAFETY: `nice` takes an integer and touches no memory of ours.
    unsafe {
        libc::nice(niceness.into());
    }
    #[cfg(not(target_os = "linux"))]
    let _ = niceness;
}
