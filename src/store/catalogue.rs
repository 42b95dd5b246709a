//! Listing and finding models.
//!
//! The catalogue has one narrow row for each model, with all that the filters read. Any
//! combination of them is therefore at most one pass over it, which stops at a full page.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;

use super::database::{Dialect, Effect, Fault, Row, Statement, Value};
use super::models::checksum;
use super::{Entry, Store, names, sql, tags};
use crate::error::{Error, Result, name_of};
use crate::model::ModelType;

/// Earlier models are catalogued in transactions of at most this many models, and bytes of their
/// documents, which holds up other writes for some milliseconds.
const BATCH_MODELS: i64 = 500;
const BATCH_BYTES: i64 = 4 << 20;

/// A model is listed if it passes all that are given.
#[derive(Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Models with this tag, or with all of several: `git:3f2a,env:prod`.
    #[param(pattern = ":")]
    tag: Option<String>,
    #[serde(rename = "type")]
    kind: Option<ModelType>,
    /// The target column's name, exactly.
    target: Option<String>,
    /// Part of an alias, the target, a feature or a tag, in any letter case.
    search: Option<String>,
    /// Whether an alias points to the model.
    aliased: Option<bool>,
}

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
            let rows = self.read(sql::uncatalogued_rows(self.database.dialect(), &ids)).await?;
            let statements =
                tokio::task::spawn_blocking(move || rows.iter().flat_map(complete).collect());
            let statements =
                statements.await.map_err(|error| Fault::Unavailable(error.to_string()))?;
            self.database.run(Effect::Grows, statements).await?;
        }
        Ok(())
    }
}

fn complete(row: &Row) -> [Statement; 2] {
    let (id, document) = (row[0].text(), row[3].text());
    let is_sound = row[2].integer() == Some(checksum(document));
    let entry = Entry::read(row[1].text()).completed(if is_sound { document } else { "" });
    [sql::replace_entry(id, entry.write()), insert(id, &entry)]
}

/// Adds a model's row to the catalogue.
pub fn insert(id: &str, entry: &Entry) -> Statement {
    let brief = entry.brief.as_ref();
    let columns = brief.iter().flat_map(|brief| brief.features.iter().chain([&brief.target]));
    let tags = entry.tags.pairs().map(|(name, value)| folded(&format!("{name}:{value}")));
    let words: Vec<_> = columns.map(|name| folded(name)).chain(tags).collect();
    let row = [
        id.to_owned(),
        brief.map(|brief| name_of(brief.kind)).unwrap_or_default(),
        brief.map(|brief| exact(&brief.target)).unwrap_or_default(),
        entry.tags.pairs().map(exact_tag).collect(),
        words.join("\n"),
    ];
    sql::insert_catalogue_row(row.map(Value::Text).into())
}

/// As a JSON string, since PostgreSQL's text cannot hold every character.
fn exact(text: &str) -> String {
    json!(text).to_string()
}

/// Between line breaks, which it cannot hold, so that it is never part of another.
fn exact_tag((name, value): (&str, &str)) -> String {
    format!("\n{}\n", exact(&format!("{name}:{value}")))
}

/// Text as a search compares it. The databases' own ideas of letter case differ.
fn folded(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .flat_map(char::to_lowercase)
        .collect()
}

impl Filter {
    fn is_given(&self) -> bool {
        *self != Self::default()
    }

    fn statement(
        &self,
        dialect: &Dialect,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Statement> {
        let mut values = Vec::new();
        let mut parameter = |text: String| {
            values.push(Value::Text(text));
            format!("${}", values.len())
        };
        let position = dialect.position;
        let mut conditions = vec!["TRUE".to_owned()];
        conditions.extend(cursor.map(|id| format!("id < {}", parameter(id.to_owned()))));
        conditions.extend(self.kind.map(|kind| format!("type = {}", parameter(name_of(kind)))));
        if let Some(target) = &self.target {
            conditions.push(format!("target = {}", parameter(exact(target))));
        }
        for pair in self.tag.as_deref().map(tags::wanted).transpose()?.unwrap_or_default() {
            conditions.push(format!("{position}(tags, {}) > 0", parameter(exact_tag(pair))));
        }
        let search = self.search.as_deref().map(|text| parameter(folded(text)));
        let conditions = conditions.join(" AND ");
        let page = |source: String, order: &str| {
            format!("SELECT id FROM ({source} ORDER BY {order} DESC LIMIT {limit}) AS page")
        };

        // The dearest condition comes last, and is asked only of the rows that pass the others.
        let table = if self.is_given() { "regressd_catalogue" } else { "regressd_models" };
        let mut models = format!("SELECT id FROM {table} WHERE {conditions}");
        if let Some(text) = &search {
            models += &format!(" AND {position}(words, {text}) > 0");
        }
        if let Some(aliased) = self.aliased {
            let not = if aliased { "" } else { "NOT" };
            models +=
                &format!(" AND {not} EXISTS (SELECT 1 FROM regressd_aliases WHERE model = id)");
        }
        let mut ids = page(models, "id");
        // A page of its own, from the aliases' side, so that a search reads each of them once.
        if let Some(text) = search.filter(|_| self.aliased != Some(false)) {
            let by_alias = format!(
                "SELECT DISTINCT model AS id FROM regressd_aliases CROSS JOIN regressd_catalogue \
                 WHERE {position}(lower(name), {text}) > 0 AND id = model AND {conditions}"
            );
            ids += &format!(" UNION {}", page(by_alias, "model"));
        }
        Ok(sql::entries(&ids, values))
    }
}
