//! Runs work without the GIL, while this thread watches for Ctrl-C and passes on progress.

use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::Duration;

use pyo3::prelude::*;
use regressd_stats::{Error, Job, Result};
use regressd_table::job::Budget;

use crate::crossing::raised;

const INTERVAL: Duration = Duration::from_millis(50);
/// As for the service's jobs: formulas are parsed by recursion.
const STACK_BYTES: usize = 8 << 20;

/// Spark and Dask tell a task how many cores are its own with OpenMP's variable. It is read on
/// import, since starting a Dask cluster sets it in the driver too.
pub static THREADS: LazyLock<Option<usize>> =
    LazyLock::new(|| std::env::var("OMP_NUM_THREADS").ok()?.parse().ok());

fn new_job() -> Job {
    Job::within(&Arc::new(Budget::new(usize::MAX)))
}

/// Like `interruptibly`, but small work (see `Job::inline`) starts no thread.
pub fn lightly<T: Send>(py: Python, work: impl Fn(&Job) -> Result<T> + Sync) -> PyResult<T> {
    let job = new_job();
    match py.detach(|| job.inline(|| work(&job))) {
        Some(result) => result.map_err(|error| raised(py, error)),
        None => interruptibly(py, None, &work),
    }
}

/// `progress` is called with the stage, the steps done and their total, if that is known.
pub fn interruptibly<T: Send>(
    py: Python,
    progress: Option<&Bound<PyAny>>,
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> PyResult<T> {
    let job = &new_job();
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    let wait = || receiver.lock().expect("one thread waits").recv_timeout(INTERVAL);
    let watch = || {
        py.check_signals()?;
        if let Some((report, latest)) = progress.zip(job.progress()) {
            report.call1((latest.stage, latest.done, latest.total))?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, move || sender.send(within_threads(|| work(job))).is_ok())?;
        let mut stopped: PyResult<()> = Ok(());
        // Even once stopped it waits without the GIL, which the work may need in order to end.
        let result = loop {
            match py.detach(wait) {
                Ok(result) => break result,
                Err(mpsc::RecvTimeoutError::Disconnected) => break Err(Error::internal()),
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    stopped = stopped.and_then(|()| watch()).inspect_err(|_| job.cancel());
                }
            }
        };
        stopped?;
        result.map_err(|error| raised(py, error))
    })
}

fn within_threads<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let Some(threads) = *THREADS else { return work() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    pool.build().map_err(|_| Error::internal())?.install(work)
}
