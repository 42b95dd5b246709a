//! The models in use, by id and by alias, within a bound. The database always has them too.

use std::hash::BuildHasher;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use foldhash::fast::FixedState;

use super::Stored;
use super::stored::whole_key;

/// Enough that a change to one name seldom spoils the loading of another.
const STRIPES: usize = 256;

pub struct Cache(RwLock<Contents>);

struct Contents {
    models: quick_cache::unsync::Cache<String, Arc<Stored>, ByBytes>,
    /// How often a name in each stripe has changed.
    epochs: [u64; STRIPES],
}

/// Taken before the database is asked. What it answered is stale if the name has changed since.
#[derive(Clone, Copy)]
pub struct Ticket(u64);

#[derive(Clone)]
struct ByBytes;

impl quick_cache::Weighter<String, Arc<Stored>> for ByBytes {
    fn weight(&self, _: &String, stored: &Arc<Stored>) -> u64 {
        let lean = if stored.is_whole_form() { stored.lean().bytes } else { 0 };
        (stored.bytes + lean) as u64
    }
}

impl Cache {
    pub fn new(bytes: usize) -> Self {
        let models = quick_cache::unsync::Cache::with_weighter(bytes as u64, ByBytes);
        Self(RwLock::new(Contents { models, epochs: [0; STRIPES] }))
    }

    /// The lean form, if the model has one.
    pub fn get(&self, name: &str) -> Option<Arc<Stored>> {
        self.read().models.get(name).filter(|stored| !stored.is_whole_form()).cloned()
    }

    pub fn get_whole(&self, id: &str) -> Option<Arc<Stored>> {
        self.read().models.get(&whole_key(id)).cloned()
    }

    pub fn names(&self) -> Vec<String> {
        let contents = self.read();
        let named = contents.models.iter().filter(|(_, stored)| !stored.is_whole_form());
        named.map(|(name, _)| name.clone()).collect()
    }

    /// The id that the name means here. Asking does not count as a use.
    pub fn id_of(&self, name: &str) -> Option<String> {
        self.read().models.peek(name).map(|stored| stored.id.clone())
    }

    pub fn ticket(&self, name: &str) -> Ticket {
        Ticket(self.read().epochs[stripe(name)])
    }

    /// Replaces what the name meant. With a stale ticket, the name is only removed.
    pub fn insert(&self, name: &str, stored: &Arc<Stored>, ticket: Ticket) {
        let mut contents = self.write();
        contents.models.remove(name);
        if contents.epochs[stripe(name)] == ticket.0 {
            contents.models.insert(name.to_owned(), stored.lean().clone());
        }
    }

    /// Keeps the whole form of a wide model, apart from its names. The ticket is for its id.
    pub fn insert_whole(&self, stored: &Arc<Stored>, ticket: Ticket) {
        let mut contents = self.write();
        if stored.is_whole_form() && contents.epochs[stripe(&stored.id)] == ticket.0 {
            contents.models.insert(stored.key(), stored.clone());
        }
    }

    /// Keeps every form of a model that has just been stored.
    pub fn insert_new(&self, stored: &Arc<Stored>, ticket: Ticket) {
        self.insert_whole(stored, ticket);
        self.insert(&stored.id, stored, ticket);
    }

    /// Makes the name's tickets stale, and tells whether it is here.
    pub fn expire_tickets(&self, name: &str) -> bool {
        let mut contents = self.write();
        contents.epochs[stripe(name)] += 1;
        contents.models.contains_key(name)
    }

    pub fn forget(&self, name: &str) {
        let mut contents = self.write();
        contents.epochs[stripe(name)] += 1;
        contents.models.remove(name);
        contents.models.remove(&whole_key(name));
    }

    pub fn clear(&self) {
        let mut contents = self.write();
        contents.epochs.iter_mut().for_each(|epoch| *epoch += 1);
        contents.models.clear();
    }

    pub fn bytes(&self) -> u64 {
        self.read().models.weight()
    }

    fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stripe(name: &str) -> usize {
    FixedState::default().hash_one(name) as usize % STRIPES
}
