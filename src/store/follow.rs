//! Keeps the cache true to the deletes and alias moves of other processes.
//!
//! Polling a log needs no recovery after a lost connection and works through poolers;
//! PostgreSQL's LISTEN has neither property.

use std::sync::Weak;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::audit::Audit;
use super::database::Fault;
use super::{Store, sql};
use crate::error::{Code, Result};

/// Several chances within the promised second.
const INTERVAL: Duration = Duration::from_millis(200);

pub async fn changes(store: Weak<Store>, mut seen: i64) {
    let mut audit = Audit::default();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let Some(store) = store.upgrade() else { return };
        let poll = async {
            store.catch_up(&mut seen).await?;
            audit.advance(&store).await
        };
        let outcome = poll.await;
        if outcome.is_err() {
            audit.suspect();
        }
        match (store.reachable.swap(outcome.is_ok(), Relaxed), outcome) {
            (true, Err(cause)) => tracing::error!(%cause, "lost the store; serving cached models"),
            (false, Ok(())) => tracing::info!("the store is back"),
            _ => {}
        }
    }
}

impl Store {
    pub(super) async fn latest_revision(&self) -> Result<i64, Fault> {
        let rows = self.read(sql::latest_revision()).await?;
        let revision = rows.first().and_then(|row| row[0].integer());
        revision.ok_or_else(|| Fault::Damaged("the table regressd_revision is empty".into()))
    }

    async fn catch_up(&self, seen: &mut i64) -> Result<()> {
        let changes = self.read(sql::changes_from(*seen)).await?;
        if changes.first().and_then(|row| row[0].integer()) != Some(*seen) {
            // The log no longer joins what we saw: we were away too long, or a backup was restored.
            *seen = self.latest_revision().await?;
            self.cache.clear();
            return Ok(());
        }
        for change in &changes[1..] {
            self.refresh(change[1].text()).await?;
            *seen += 1;
        }
        Ok(())
    }

    /// An alias in use goes on serving its old model until the new one is loaded.
    pub(super) async fn refresh(&self, name: &str) -> Result<()> {
        if !self.cache.expire_tickets(name) {
            return Ok(());
        }
        match self.load(name).await {
            Ok(_) => {}
            Err(error) if error.code == Code::StoreUnavailable => return Err(error),
            Err(_) => self.cache.forget(name),
        }
        Ok(())
    }
}
