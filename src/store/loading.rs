//! Finding a model that is not cached: one load for all who wait, within the memory budget.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{OnceCell, Semaphore};
use tokio::time::{sleep, timeout};

use super::database::Row;
use super::footprint::{footprint, opening_bytes};
use super::models::{checksum, no_model};
use super::{Alias, Store, Stored, names, sql};
use crate::document;
use crate::error::{Code, Error, Result};
use crate::job::{Job, Reservation};

/// Each takes a thread that the job slots do not count.
const LOADS_AT_ONCE: usize = 4;
/// For a turn to load a model, and for the memory.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const MEMORY_POLL: Duration = Duration::from_millis(10);

/// `None` if the model has been deleted.
type Load = OnceCell<Result<Option<Arc<Stored>>>>;

pub struct Loads {
    turns: Semaphore,
    by_id: Mutex<HashMap<String, Weak<Load>>>,
}

impl Loads {
    pub fn new() -> Self {
        Self { turns: Semaphore::new(LOADS_AT_ONCE), by_id: Mutex::default() }
    }

    /// The load that others are waiting for, or else a new one.
    fn join(&self, id: &str) -> Arc<Load> {
        let mut loads = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        loads.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let load = Arc::default();
            loads.retain(|_, load| load.strong_count() > 0);
            loads.insert(id.to_owned(), Arc::downgrade(&load));
            load
        })
    }
}

impl Store {
    /// The model with this id or alias.
    pub async fn get(&self, name: &str) -> Result<Arc<Stored>> {
        match self.cache.get(name) {
            Some(stored) => Ok(stored),
            // Boxed, so that the future of every cached prediction stays small.
            None => Box::pin(self.load(name)).await,
        }
    }

    /// What a job that uses this model must leave free for it. See `Job::share`.
    pub fn burden(&self, stored: &Stored) -> usize {
        self.residents.excess(stored.bytes)
    }

    /// Like `get`, but the database says what the name means.
    pub(super) async fn load(&self, name: &str) -> Result<Arc<Stored>> {
        // An alias may be moved, and its old model deleted, between the two questions.
        for _ in 0..2 {
            let statement = match Alias::new(name) {
                Ok(_) => sql::size_by_alias(name),
                Err(_) if names::is_id(name) => sql::size_by_id(name),
                Err(_) => break,
            };
            let ticket = self.cache.ticket(name);
            let Some(row) = self.read(statement).await?.pop() else { break };
            let (id, length) = (row[0].text(), row[1].integer().unwrap_or(0) as usize);
            let load = self.loads.join(id);
            let fetched = || async {
                match self.residents.find(id) {
                    Some(stored) => Ok(Some(stored)),
                    None => self.fetch(id, length).await,
                }
            };
            if let Some(stored) = load.get_or_init(fetched).await.clone()? {
                self.cache.insert(name, &stored, ticket);
                return Ok(stored);
            }
        }
        Err(no_model(name))
    }

    async fn fetch(&self, id: &str, length: usize) -> Result<Option<Arc<Stored>>> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let _turn = timeout(LONGEST_WAIT, self.loads.turns.acquire()).await.map_err(|_| {
            let detail = "Too many models are being loaded from the store. \
                          Try again shortly, or raise --model-memory.";
            Error::new(Code::Overloaded, detail)
        })?;
        let mut claim = Job::within(&self.budget).reserve(0)?;
        grow(&mut claim, opening_bytes(length, length), deadline).await?;
        let Some(row) = self.read(sql::model_by_id(id)).await?.pop() else { return Ok(None) };
        let residents = self.residents.clone();
        // The claim goes with the work, which goes on even if every caller leaves.
        let restored = tokio::task::spawn_blocking(move || {
            let stored = restore(&row, &mut claim)?;
            residents.admit(&stored);
            Ok(Some(stored))
        });
        restored.await.map_err(|_| Error::internal())?
    }
}

/// A prediction should not fail because a fit has the memory for a moment.
async fn grow(claim: &mut Reservation, bytes: usize, deadline: Instant) -> Result<()> {
    loop {
        match claim.grow_to(bytes) {
            Err(error) if error.code == Code::Overloaded && Instant::now() < deadline => {
                sleep(MEMORY_POLL).await;
            }
            outcome => {
                return outcome.map_err(|error| error.advised("Its model must be loaded first."));
            }
        }
    }
}

fn restore(row: &Row, claim: &mut Reservation) -> Result<Arc<Stored>> {
    let (id, json) = (row[0].text(), row[2].text());
    let damaged = |cause: &str| {
        let detail = format!(
            "The stored model {id} cannot be read: {cause}. Other models are not affected. \
             Restore it from a backup, or delete it and fit it again."
        );
        Error::new(Code::DamagedModel, detail)
    };
    if row[1].integer() != Some(checksum(json)) {
        return Err(damaged("it is damaged, and fails its checksum"));
    }
    let bytes = footprint(json.as_bytes());
    claim.grow_to(opening_bytes(json.len(), bytes))?;
    // The reader's own message may quote the model's levels, and this one is logged.
    let model = document::read(json.as_bytes())
        .map_err(|_| damaged("this release does not know its version of the format"))?;
    Ok(Stored::new(id.to_owned(), model, bytes))
}
