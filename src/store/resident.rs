//! Every model that is in memory, whether the cache or a request holds it.
//!
//! Each is here once, and is counted once. What passes `--model-memory` is taken from the budget
//! of the jobs until the requests that hold it end.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::Stored;
use crate::job::Budget;

pub struct Residents {
    capacity: usize,
    budget: Arc<Budget>,
    register: Mutex<Register>,
}

#[derive(Default)]
struct Register {
    models: HashMap<String, Weak<Stored>>,
    bytes: usize,
}

/// A model's entry in the register, which ends with the model.
pub struct Residence {
    residents: Arc<Residents>,
    key: String,
    bytes: usize,
}

impl Residents {
    pub fn new(capacity: usize, budget: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self { capacity, budget, register: Mutex::default() })
    }

    pub fn find(&self, key: &str) -> Option<Arc<Stored>> {
        self.register().models.get(key)?.upgrade()
    }

    /// Cannot fail, because whoever made the model has claimed its memory until now.
    pub fn admit(self: &Arc<Self>, stored: &Arc<Stored>) {
        if stored.is_whole_form() {
            self.admit(stored.lean());
        }
        stored.residence.get_or_init(|| {
            let (key, bytes) = (stored.key(), stored.bytes);
            let mut register = self.register();
            let before = self.excess(register.bytes);
            register.bytes += bytes;
            self.budget.occupy(self.excess(register.bytes) - before);
            let known = register.models.entry(key.clone()).or_default();
            if known.strong_count() == 0 {
                *known = Arc::downgrade(stored);
            }
            Residence { residents: self.clone(), key, bytes }
        });
    }

    /// The part of this much memory that the jobs' budget must bear.
    pub fn excess(&self, bytes: usize) -> usize {
        bytes.saturating_sub(self.capacity)
    }

    fn register(&self) -> MutexGuard<'_, Register> {
        self.register.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Residence {
    fn drop(&mut self) {
        let Self { residents, key, bytes } = self;
        let mut register = residents.register();
        let before = residents.excess(register.bytes);
        register.bytes -= *bytes;
        residents.budget.vacate(before - residents.excess(register.bytes));
        // The key may stand for another copy, if the model was loaded again.
        if register.models.get(key).is_some_and(|model| model.strong_count() == 0) {
            register.models.remove(key);
        }
    }
}
