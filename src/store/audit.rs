//! Checks the cache against the tables themselves, a part at a time.
//!
//! The log of changes cannot tell of its own loss. After a restore, or a failover to a standby that
//! was behind, models are gone without a delete, and revisions that we have seen are used again.

use std::collections::HashMap;

use super::{Store, sql};
use crate::error::Result;

/// With the polls' interval, this is a part each second.
const POLLS_BETWEEN_PARTS: u32 = 5;
/// About a millisecond of the database's time.
const NAMES_IN_A_PART: usize = 1000;

#[derive(Default)]
pub struct Audit {
    /// The names that this round has still to check.
    remaining: Vec<String>,
    polls: u32,
    is_suspicious: bool,
}

impl Audit {
    /// Has the whole cache checked at the next poll.
    pub fn suspect(&mut self) {
        self.is_suspicious = true;
    }

    pub async fn advance(&mut self, store: &Store) -> Result<()> {
        self.polls = (self.polls + 1) % POLLS_BETWEEN_PARTS;
        if self.is_suspicious {
            for part in store.cache.names().chunks(NAMES_IN_A_PART) {
                store.correct(part).await?;
            }
            self.is_suspicious = false;
        } else if self.polls == 0 {
            if self.remaining.is_empty() {
                self.remaining = store.cache.names();
            }
            let start = self.remaining.len().saturating_sub(NAMES_IN_A_PART);
            // Where one name was wrong, others may be.
            self.is_suspicious = store.correct(&self.remaining.split_off(start)).await?;
        }
        Ok(())
    }
}

impl Store {
    /// Makes these names mean in the cache what they do in the database. Tells whether any did not.
    async fn correct(&self, names: &[String]) -> Result<bool> {
        if names.is_empty() {
            return Ok(false);
        }
        let rows = self.read(sql::meanings(self.database.dialect(), names)).await?;
        let meanings: HashMap<_, _> =
            rows.iter().map(|row| (row[0].text(), row[1].text())).collect();
        let mut was_wrong = false;
        for name in names {
            let meant = meanings.get(name.as_str()).copied();
            if self.cache.id_of(name).is_some_and(|id| Some(id.as_str()) != meant) {
                self.refresh(name).await?;
                was_wrong = true;
            }
        }
        Ok(was_wrong)
    }
}
