//! Listing and finding models.
//!
//! The catalogue has one narrow row for each model, with all that the filters read. Any
//! combination of them is therefore at most one pass over it, which stops at a full page.
//! Models that have the same features share one list of them, so wide models do not slow a search.

use std::iter::once;
use std::sync::Arc;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::database::{Dialect, Effect, Fault, Row, Statement, Value};
use super::models::checksum;
use super::{Entry, Filter, Store, names, sql};
use crate::error::{Error, Result, name_of};

/// Earlier models are catalogued in transactions of at most this many models, and bytes of their
/// documents, which holds up other writes for some milliseconds.
const BATCH_MODELS: i64 = 500;
const BATCH_BYTES: i64 = 4 << 20;

pub struct Page {
    /// Newest first.
    pub models: Vec<Listed>,
    pub next: Option<String>,
}

pub struct Listed {
    pub id: String,
    pub entry: Entry,
    pub aliases: Vec<String>,
}

impl Listed {
    fn new(row: &Row) -> Self {
        let mut aliases: Vec<_> = row[2].text().split_terminator(',').map(str::to_owned).collect();
        aliases.sort_unstable();
        Self { id: row[0].text().to_owned(), entry: Entry::read(row[1].text()), aliases }
    }
}

impl Store {
    /// At most `limit` models that pass the filter and are older than the cursor.
    pub async fn list(&self, filter: &Filter, cursor: Option<&str>, limit: usize) -> Result<Page> {
        if !cursor.is_none_or(names::is_id) {
            return Err(Error::invalid_option("The option cursor must be a page's `next`."));
        }
        let statement = filter.statement(self.database.dialect(), cursor, limit + 1)?;
        // The whole list needs no catalogue, so a full disk does not hide what could be deleted.
        let catalogued = self.catalogue_earlier_models().await;
        if filter.is_given() || matches!(catalogued, Err(Fault::Late(_))) {
            catalogued?;
        }
        let rows = self.read(statement).await?;
        let models: Vec<_> = rows.iter().take(limit).map(Listed::new).collect();
        let next = models.last().filter(|_| rows.len() > limit).map(|last| last.id.clone());
        Ok(Page { models, next })
    }

    /// One model as the list has it, if it still exists and the database answers.
    pub async fn listed(&self, id: &str) -> Option<Listed> {
        if !self.is_reachable() {
            return None;
        }
        let rows = self.read(sql::entries("$1", vec![id.into()])).await.ok()?;
        rows.first().map(Listed::new)
    }

    /// Runs beside the first requests, of which only lists wait for it.
    pub(super) async fn upgrade(self: Arc<Self>) {
        if let Err(cause) = self.catalogue_earlier_models().await {
            tracing::warn!(%cause, "cannot catalogue earlier models; the next list tries again");
        }
    }

    /// Catalogues what release 0.1.0 stored, before an upgrade or in the course of one.
    /// It can be stopped at any point, and several replicas can be at it at once.
    async fn catalogue_earlier_models(&self) -> Result<(), Fault> {
        let dialect = self.database.dialect();
        while !self.read(sql::uncatalogued(1)).await?.is_empty() {
            let _turn = self.cataloguing.lock().await;
            let (mut ids, mut bytes) = (Vec::new(), 0);
            for row in self.read(sql::uncatalogued(BATCH_MODELS)).await? {
                bytes += row[1].integer().unwrap_or(0);
                if bytes > BATCH_BYTES && !ids.is_empty() {
                    break;
                }
                ids.push(row[0].text().to_owned());
            }
            let rows = self.read(sql::uncatalogued_rows(dialect, &ids)).await?;
            let statements = tokio::task::spawn_blocking(move || {
                rows.iter().flat_map(|row| complete(dialect, row)).collect()
            });
            let statements =
                statements.await.map_err(|error| Fault::Unavailable(error.to_string()))?;
            self.database.run(Effect::Grows, statements).await?;
        }
        Ok(())
    }
}

fn complete(dialect: &Dialect, row: &Row) -> impl Iterator<Item = Statement> + use<> {
    let (id, document) = (row[0].text(), row[3].text());
    let is_sound = row[2].integer() == Some(checksum(document));
    let entry = Entry::read(row[1].text()).completed(if is_sound { document } else { "" });
    once(sql::replace_entry(id, entry.write())).chain(Card::new(&entry).insert(dialect, id))
}

/// What the catalogue holds of one model.
pub struct Card {
    kind: String,
    target: String,
    tags: String,
    /// The target and the tags, for searching.
    words: String,
    /// Likewise the features.
    features: String,
    digest: i64,
}

impl Card {
    pub fn new(entry: &Entry) -> Self {
        let brief = entry.brief.as_ref();
        let (target, features) =
            brief.map_or(("", &[][..]), |brief| (&brief.target, &brief.features));
        let tags = entry.tags.pairs().map(|(name, value)| folded(&format!("{name}:{value}")));
        let features = features.iter().map(|name| folded(name)).collect::<Vec<_>>().join("\n");
        let digest = Sha256::digest(&features);
        Self {
            kind: brief.map(|brief| name_of(brief.kind)).unwrap_or_default(),
            target: exact(target),
            tags: entry.tags.pairs().map(exact_tag).collect(),
            words: once(folded(target)).chain(tags).collect::<Vec<_>>().join("\n"),
            features,
            digest: i64::from_be_bytes(std::array::from_fn(|index| digest[index])),
        }
    }

    pub fn insert(self, dialect: &Dialect, id: &str) -> [Statement; 2] {
        let texts = [id.to_owned(), self.kind, self.target, self.tags, self.words].map(Value::Text);
        let row = texts.into_iter().chain([Value::Integer(self.digest)]).collect();
        [
            sql::insert_features(dialect, self.digest, self.features, id),
            sql::insert_catalogue_row(row),
        ]
    }
}

/// As a JSON string, since PostgreSQL's text cannot hold every character.
pub fn exact(text: &str) -> String {
    json!(text).to_string()
}

/// Between line breaks, which it cannot hold, so that it is never part of another.
pub fn exact_tag((name, value): (&str, &str)) -> String {
    format!("\n{}\n", exact(&format!("{name}:{value}")))
}

/// Text as a search compares it. The databases' own ideas of letter case differ.
pub fn folded(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .flat_map(char::to_lowercase)
        .collect()
}
