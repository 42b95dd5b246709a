//! Adding, listing and deleting models.

use std::sync::{Arc, OnceLock};

use super::database::{Effect, Fault, Row, Statement};
use super::footprint::{footprint, opening_bytes};
use super::resident::Residence;
use super::{Alias, Store, names, sql};
use crate::document;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::{Job, Reservation};
use crate::model::{Brief, Model};

/// Sorts after every id.
const LAST_ID: &str = "ffffffff-ffff-ffff-ffff-ffffffffffff";

pub struct Stored {
    pub id: String,
    pub model: Model,
    /// Roughly what it takes in memory, which is more than its JSON.
    pub bytes: usize,
    pub(super) residence: OnceLock<Residence>,
}

impl Stored {
    pub(super) fn new(id: String, model: Model, footprint: usize) -> Arc<Self> {
        let bytes = size_of::<Self>() + footprint;
        Arc::new(Self { id, model, bytes, residence: OnceLock::new() })
    }
}

/// A model with its id and its row. Making one is real work, and belongs in a job.
pub struct NewModel {
    pub stored: Arc<Stored>,
    insert: Statement,
    _claim: Reservation,
}

impl NewModel {
    pub fn new(model: Model, job: &Job) -> Result<Self> {
        let id = names::new_id();
        let brief = serde_json::to_string(&model.brief()).map_err(|_| Error::internal())?;
        let document = document::write(&model)?;
        let bytes = footprint(document.as_bytes());
        // Writing takes about as much as opening, so a budget that stored it can also load it.
        let _claim = job.reserve(opening_bytes(document.len(), bytes))?;
        let stored = Stored::new(id, model, bytes);
        let insert = sql::insert_model(&stored.id, brief, checksum(&document), document);
        Ok(Self { stored, insert, _claim })
    }
}

pub struct Page {
    /// Ids, newest first, each with its entry unless that is damaged.
    pub models: Vec<(String, Option<Brief>)>,
    pub next: Option<String>,
}

impl Store {
    /// Stores the model and points the alias at it, or does neither.
    pub async fn insert(&self, new: NewModel, alias: Option<&Alias>, replace: bool) -> Result<()> {
        let NewModel { stored, insert, _claim } = new;
        self.residents.admit(&stored);
        let ticket = self.cache.ticket(&stored.id);
        let Some(name) = alias.map(Alias::as_str) else {
            self.database.run(Effect::Grows, vec![insert]).await?;
            self.cache.insert(&stored.id, &stored, ticket);
            return Ok(());
        };
        let statements = [insert, sql::insert_alias(name, &stored.id, replace)];
        self.change(name, Effect::Grows, statements).await.map_err(|fault| match fault {
            Fault::Duplicate => alias_exists(name),
            fault => fault.into(),
        })?;
        self.cache.insert(&stored.id, &stored, ticket);
        self.warm(name).await;
        Ok(())
    }

    /// At most `limit` models that are older than the cursor.
    pub async fn list(&self, cursor: Option<&str>, limit: usize) -> Result<Page> {
        if !cursor.is_none_or(names::is_id) {
            return Err(Error::invalid_option("The option cursor must be a page's `next`."));
        }
        let statement = sql::models_before(cursor.unwrap_or(LAST_ID), limit as i64 + 1);
        let rows = self.read(statement).await?;
        let entry = |row: &Row| (row[0].text().into(), serde_json::from_str(row[1].text()).ok());
        let models: Vec<(String, _)> = rows.iter().take(limit).map(entry).collect();
        let next = models.last().filter(|_| rows.len() > limit).map(|(id, _)| id.clone());
        Ok(Page { models, next })
    }

    /// Works on a damaged model too, since it reads nothing of it.
    pub async fn delete(&self, name: &str) -> Result<()> {
        let id = if names::is_id(name) { name.to_owned() } else { self.alias(name).await? };
        match self.change(&id, Effect::Shrinks, [sql::delete_model(&id)]).await {
            Ok(deleted) if deleted.is_empty() => Err(no_model(name)),
            Ok(_) => Ok(()),
            Err(Fault::Reference) => {
                let aliases = self.read(sql::aliases_of(&id)).await?;
                let aliases = listed(aliases.iter().map(|row| quoted(row[0].text())));
                let detail = format!(
                    "An alias points to this model: {aliases}. \
                     Move or delete it at /v1/aliases first."
                );
                Err(Error::new(Code::ModelInUse, detail))
            }
            Err(fault) => Err(fault.into()),
        }
    }
}

/// A changed digit would still parse, and predict wrongly.
pub(super) fn checksum(document: &str) -> i64 {
    crc32fast::hash(document.as_bytes()).into()
}

pub(super) fn no_model(name: &str) -> Error {
    let name = quoted(name);
    let detail =
        format!("There is no model with the id or alias {name}. GET /v1/models lists them.");
    Error::new(Code::NotFound, detail)
}

fn alias_exists(name: &str) -> Error {
    let detail = format!("The alias {} exists. Add replace=true to move it.", quoted(name));
    Error::new(Code::AliasExists, detail)
}
