//! Finding a model that is not cached: one load for all who wait, within the memory budget.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{OnceCell, Semaphore};
use tokio::time::{sleep, timeout};

use super::database::Row;
use super::footprint::opening_bytes;
use super::models::{checksum, no_model};
use super::stored::{Extent, whole_key};
use super::{Alias, Store, Stored, names, sql};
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
    /// The whole model with this id or alias.
    pub async fn get(&self, name: &str) -> Result<Arc<Stored>> {
        let stored = match self.cache.get(name) {
            Some(stored) => stored,
            None => self.load(name).await?,
        };
        self.whole(&stored).await
    }

    /// Like `get`, but a wide model comes without its covariance. See `Model::lean`.
    pub async fn get_lean(&self, name: &str) -> Result<Arc<Stored>> {
        match self.cache.get(name) {
            Some(stored) => Ok(stored),
            // Boxed, so that the future of every cached prediction stays small.
            None => Ok(Box::pin(self.load(name)).await?.lean().clone()),
        }
    }

    /// The whole of a model that may be lean, for a job that finds it needs that. It may block.
    pub fn whole_for(&self, stored: &Arc<Stored>, job: &Job) -> Result<Arc<Stored>> {
        let Extent::Lean { document_bytes } = stored.extent else { return Ok(stored.clone()) };
        let whole = match self.cache.get_whole(&stored.id) {
            Some(whole) => whole,
            None => {
                // A connection's thread may not wait.
                job.spend(usize::MAX)?;
                job.share(opening_bytes(document_bytes, document_bytes));
                job.charge(0)?;
                self.runtime.block_on(self.whole(stored))?
            }
        };
        job.share(self.burden(&whole));
        Ok(whole)
    }

    async fn whole(&self, stored: &Arc<Stored>) -> Result<Arc<Stored>> {
        let (id, ticket) = (&stored.id, self.cache.ticket(&stored.id));
        let whole = match stored.extent {
            Extent::Only => return Ok(stored.clone()),
            Extent::Whole { .. } => stored.clone(),
            Extent::Lean { .. } if let Some(whole) = self.cache.get_whole(id) => return Ok(whole),
            Extent::Lean { document_bytes } => {
                let whole = self.shared(&whole_key(id), id, document_bytes).await?;
                whole.ok_or_else(|| no_model(id))?
            }
        };
        self.cache.insert_whole(&whole, ticket);
        Ok(whole)
    }

    /// What a job that uses this model must leave free for it. See `Job::share`.
    pub fn burden(&self, stored: &Stored) -> usize {
        self.residents.excess(stored.bytes)
    }

    /// Asks the database what the name means. Gives whichever form of the model is at hand.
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
            if let Some(stored) = self.shared(id, id, length).await? {
                self.cache.insert(name, &stored, ticket);
                return Ok(stored);
            }
        }
        Err(no_model(name))
    }

    /// The form with this key if it is in memory, or else the whole model from the database.
    async fn shared(&self, key: &str, id: &str, length: usize) -> Result<Option<Arc<Stored>>> {
        match self.residents.find(key) {
            Some(stored) => Ok(Some(stored)),
            None => self.loads.join(id).get_or_init(|| self.fetch(id, length)).await.clone(),
        }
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
    Stored::open(id, json, claim).map_err(|error| match error.code {
        Code::TooLarge | Code::Overloaded => error,
        // The reader's own message may quote the model's levels, and this one is logged.
        _ => damaged("this release does not know its version of the format"),
    })
}
