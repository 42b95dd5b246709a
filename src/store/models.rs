//! Adding, finding, listing and deleting models.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::database::{Effect, Fault, Row, Statement};
use super::{Alias, Store, names, sql};
use crate::document;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::model::{Brief, Model};

/// A model in memory is taken to be this many times its JSON: short strings cost far more than
/// their text, and numbers less.
const BYTES_PER_JSON_BYTE: usize = 3;
/// For a turn to load a model.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Sorts after every id.
const LAST_ID: &str = "ffffffff-ffff-ffff-ffff-ffffffffffff";

pub struct Stored {
    pub id: String,
    pub model: Model,
    /// Roughly what it takes in memory, which is also enough to write it as JSON.
    pub bytes: usize,
}

impl Stored {
    fn new(id: String, model: Model, document: &str) -> Arc<Self> {
        let bytes = size_of::<Self>() + BYTES_PER_JSON_BYTE * document.len();
        Arc::new(Self { id, model, bytes })
    }
}

/// A model with its id and its row. Making one is real work, and belongs in a job.
pub struct NewModel {
    pub stored: Arc<Stored>,
    insert: Statement,
}

impl NewModel {
    pub fn new(model: Model) -> Result<Self> {
        let id = names::new_id();
        let brief = serde_json::to_string(&model.brief()).map_err(|_| Error::internal())?;
        let document = document::write(&model)?;
        let stored = Stored::new(id, model, &document);
        let insert = sql::insert_model(&stored.id, brief, checksum(&document), document);
        Ok(Self { stored, insert })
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
        let NewModel { stored, insert } = new;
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

    /// The model with this id or alias.
    pub async fn get(&self, name: &str) -> Result<Arc<Stored>> {
        match self.cache.get(name) {
            Some(stored) => Ok(stored),
            // Boxed, so that the future of every cached prediction stays small.
            None => Box::pin(self.load_in_turn(name)).await,
        }
    }

    /// Of many callers who miss the same model, most find it cached when their turn comes.
    async fn load_in_turn(&self, name: &str) -> Result<Arc<Stored>> {
        let _turn = timeout(LONGEST_WAIT, self.loads.acquire()).await.map_err(|_| {
            let detail = "Too many models are being loaded from the store. \
                          Try again shortly, or raise --model-memory.";
            Error::new(Code::Overloaded, detail)
        })?;
        match self.cache.get(name) {
            Some(stored) => Ok(stored),
            None => self.load(name).await,
        }
    }

    /// Like `get`, but the database says what the name means.
    pub(super) async fn load(&self, name: &str) -> Result<Arc<Stored>> {
        let statement = match Alias::new(name) {
            Ok(_) => sql::model_by_alias(name),
            Err(_) if names::is_id(name) => sql::model_by_id(name),
            Err(_) => return Err(no_model(name)),
        };
        let ticket = self.cache.ticket(name);
        let row = self.read(statement).await?.pop().ok_or_else(|| no_model(name))?;
        let stored = match self.cache.get(row[0].text()) {
            Some(stored) => stored,
            None => tokio::task::spawn_blocking(move || restore(&row))
                .await
                .map_err(|_| Error::internal())??,
        };
        self.cache.insert(name, &stored, ticket);
        Ok(stored)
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
fn checksum(document: &str) -> i64 {
    crc32fast::hash(document.as_bytes()).into()
}

fn restore(row: &Row) -> Result<Arc<Stored>> {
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
    // The reader's own message may quote the model's levels, and this one is logged.
    let model = document::read(json.as_bytes())
        .map_err(|_| damaged("this release does not know its version of the format"))?;
    Ok(Stored::new(id.to_owned(), model, json))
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
