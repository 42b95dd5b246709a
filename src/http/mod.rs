//! The HTTP service: routes, and what they share.

mod access;
mod answer;
mod body;
mod conditions;
mod edge;
mod events;
mod extract;
mod metrics;
mod patience;
mod prefix;
mod problem;
mod readers;
mod routes;
mod rows;
mod server;
mod socket;
#[cfg(feature = "openapi")]
pub mod spec;
mod task;
mod upload;
mod v2;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use routes::router;
pub use server::{listen, serve};

use crate::config::Config;
use crate::error::{Code, Error};
use crate::job::Budget;
use crate::pool::{self, Slots, Workers};
use crate::store::Store;

pub type StartError = Box<dyn std::error::Error + Send + Sync>;

/// Everything that requests share.
pub struct App {
    config: Config,
    store: Arc<Store>,
    budget: Arc<Budget>,
    slots: Slots,
    workers: Workers,
    metrics: metrics::Metrics,
    draining: AtomicBool,
}

impl App {
    /// Checks the settings and opens the store.
    pub async fn start(config: Config) -> Result<Arc<Self>, StartError> {
        config.check()?;
        let limits = &config.limits;
        let memory = limits.memory_budget();
        let budget = Arc::new(Budget::new(memory));
        // A job may wait on its connection's client, so each connection can need a thread.
        let threads = limits.max_connections.get() + limits.max_jobs();
        Ok(Arc::new(Self {
            store: Store::open(&config.store, limits.model_memory(), budget.clone()).await?,
            budget,
            slots: Slots::new(limits.max_jobs(), memory, config.timeouts.queue_timeout),
            workers: Workers::new(threads, limits.nice)?,
            metrics: metrics::Metrics::new()?,
            draining: AtomicBool::new(false),
            config,
        }))
    }

    /// Starts the thread that holds the whole process to the budget. See `pool::watch`.
    pub fn watch_memory(&self, release: fn()) {
        let (budget, models) = (self.budget.clone(), self.config.limits.model_memory());
        std::thread::spawn(move || pool::watch(&budget, models, release));
    }

    fn start_draining(&self) {
        self.draining.store(true, Relaxed);
    }

    fn check_ready(&self) -> Result<(), Error> {
        if self.is_draining() {
            return Err(Error::new(
                Code::ShuttingDown,
                "The server is stopping. Use another replica.",
            ));
        }
        Ok(())
    }

    fn is_draining(&self) -> bool {
        self.draining.load(Relaxed)
    }
}
