//! Keeps models by id and alias: written through to a database, and served from a cache.

mod aliases;
mod audit;
mod cache;
mod catalogue;
mod database;
mod entry;
mod filter;
mod follow;
mod footprint;
mod loading;
mod models;
mod names;
mod resident;
mod schema;
mod sql;
mod stored;
mod tags;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use aliases::{Models, Precondition};
use cache::Cache;
pub use catalogue::Listed;
use database::{Database, Effect, Fault, Row, Statement};
pub use entry::Entry;
pub use filter::Filter;
pub use footprint::footprint;
use loading::Loads;
pub use models::{NewModel, Promotion, Receipt, Written};
pub use names::{Alias, created_at, is_id, new_id};
use resident::Residents;
pub use stored::Stored;
pub use tags::Tags;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use crate::error::{Code, Error, Result};
use crate::job::Budget;

pub struct Store {
    database: Database,
    cache: Cache,
    residents: Arc<Residents>,
    loads: Loads,
    budget: Arc<Budget>,
    /// For a job's thread to load a model with.
    runtime: Handle,
    reachable: AtomicBool,
    /// Held while earlier models are catalogued, so that this process does each once.
    cataloguing: Mutex<()>,
}

impl Store {
    /// Opens what `--store` names. Models take `memory` bytes, and any more from `budget`.
    pub async fn open(location: &str, memory: usize, budget: Arc<Budget>) -> Result<Arc<Self>> {
        let opening = async {
            let half = memory / 2;
            let capacity = if location == database::MEMORY { half } else { memory };
            let store = Arc::new(Self {
                database: Database::open(location, half).await?,
                cache: Cache::new(capacity),
                residents: Residents::new(capacity, budget.clone()),
                loads: Loads::new(),
                budget,
                runtime: Handle::current(),
                reachable: AtomicBool::new(true),
                cataloguing: Mutex::default(),
            });
            store.create_tables().await?;
            let revision = store.latest_revision().await?;
            tokio::spawn(follow::changes(Arc::downgrade(&store), revision));
            tokio::spawn(store.clone().upgrade());
            Ok(store)
        };
        opening.await.map_err(|fault: Fault| {
            Error::new(Code::StoreUnavailable, format!("Cannot open --store: {fault}."))
        })
    }

    /// Whether the database answered when it was last asked for changes.
    pub fn is_reachable(&self) -> bool {
        self.reachable.load(Relaxed)
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.bytes()
    }

    async fn read(&self, statement: Statement) -> Result<Vec<Row>, Fault> {
        self.database.run(Effect::Reads, vec![statement]).await
    }

    /// Runs statements that change what `name` means, here at once and on other replicas shortly.
    async fn change(
        &self,
        name: &str,
        effect: Effect,
        statements: impl IntoIterator<Item = Statement>,
    ) -> Result<Vec<Row>, Fault> {
        let statements = sql::log_change(name).into_iter().chain(statements).collect();
        let rows = self.database.run(effect, statements).await?;
        self.cache.forget(name);
        Ok(rows)
    }

    /// Loads an alias that was just set, so that it outlasts an outage.
    async fn warm(&self, alias: &str) {
        // The change is made; a failure here is reported to whoever asks for the model next.
        let _ = self.get_lean(alias).await;
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (code, state, advice) = match fault {
            Fault::Full(_) => (Code::StoreFull, "is full", "Delete models or give it more room."),
            Fault::Damaged(_) => (Code::DamagedModel, "is damaged", "Restore it from a backup."),
            Fault::Unavailable(_) | Fault::Late(_) => {
                (Code::StoreUnavailable, "failed", "Try again shortly.")
            }
            Fault::Duplicate | Fault::Reference | Fault::Unmatched => return Self::internal(),
        };
        Self::new(code, format!("The model store {state}: {fault}. {advice}"))
    }
}
