//! The store's tables and statements, the same for every database.
//!
//! Keys and references enforce the rules, so they hold between replicas. Each delete and alias move
//! also logs the name that it affects, in the same transaction, for other replicas' caches.

use super::database::{Dialect, Statement, Value};

/// A replica that has missed more changes than this empties its cache instead.
const CHANGES_KEPT: i64 = 10_000;

/// The schema is made in one transaction, so whoever sees this table sees all of it.
pub const NEWEST_TABLE: &str = "regressd_revision";

pub fn create_tables() -> Vec<Statement> {
    const SCHEMA: [&str; 7] = [
        "CREATE TABLE IF NOT EXISTS regressd_models (id TEXT PRIMARY KEY, brief TEXT NOT NULL, \
         checksum BIGINT NOT NULL, document TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS regressd_aliases \
         (name TEXT PRIMARY KEY, model TEXT NOT NULL REFERENCES regressd_models (id))",
        "CREATE INDEX IF NOT EXISTS regressd_aliases_by_model ON regressd_aliases (model)",
        "CREATE TABLE IF NOT EXISTS regressd_changes (revision BIGINT PRIMARY KEY, name TEXT NOT \
         NULL)",
        "CREATE TABLE IF NOT EXISTS regressd_revision (revision BIGINT NOT NULL)",
        "INSERT INTO regressd_changes SELECT 0, '' WHERE NOT EXISTS (SELECT 1 FROM \
         regressd_revision)",
        "INSERT INTO regressd_revision SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM regressd_revision)",
    ];
    SCHEMA.map(|sql| Statement::new(sql, vec![])).into()
}

pub fn insert_model(id: &str, brief: String, checksum: i64, document: String) -> Statement {
    let row = vec![id.into(), Value::Text(brief), Value::Integer(checksum), Value::Text(document)];
    Statement::new("INSERT INTO regressd_models VALUES ($1, $2, $3, $4)", row)
}

pub fn model_by_id(id: &str) -> Statement {
    Statement::new(
        "SELECT id, checksum, document FROM regressd_models WHERE id = $1",
        vec![id.into()],
    )
}

/// The id, and the length of the document, which neither database reads to tell it.
pub fn size_by_id(id: &str) -> Statement {
    let sql =
        "SELECT id, CAST(octet_length(document) AS BIGINT) FROM regressd_models WHERE id = $1";
    Statement::new(sql, vec![id.into()])
}

pub fn size_by_alias(name: &str) -> Statement {
    let sql = "SELECT id, CAST(octet_length(document) AS BIGINT) FROM regressd_models \
               WHERE id = (SELECT model FROM regressd_aliases WHERE name = $1)";
    Statement::new(sql, vec![name.into()])
}

pub fn models_before(id: &str, limit: i64) -> Statement {
    let sql = "SELECT id, brief FROM regressd_models WHERE id < $1 ORDER BY id DESC LIMIT $2";
    Statement::new(sql, vec![id.into(), Value::Integer(limit)])
}

pub fn delete_model(id: &str) -> Statement {
    Statement::new("DELETE FROM regressd_models WHERE id = $1 RETURNING id", vec![id.into()])
}

pub fn insert_alias(name: &str, id: &str, replace: bool) -> Statement {
    let sql = if replace {
        "INSERT INTO regressd_aliases VALUES ($1, $2) \
         ON CONFLICT (name) DO UPDATE SET model = excluded.model"
    } else {
        "INSERT INTO regressd_aliases VALUES ($1, $2)"
    };
    Statement::new(sql, vec![name.into(), id.into()])
}

pub fn aliases() -> Statement {
    Statement::new("SELECT name, model FROM regressd_aliases", vec![])
}

pub fn alias(name: &str) -> Statement {
    Statement::new("SELECT model FROM regressd_aliases WHERE name = $1", vec![name.into()])
}

pub fn aliases_of(id: &str) -> Statement {
    Statement::new(
        "SELECT name FROM regressd_aliases WHERE model = $1 ORDER BY name",
        vec![id.into()],
    )
}

pub fn delete_alias(name: &str) -> Statement {
    Statement::new("DELETE FROM regressd_aliases WHERE name = $1 RETURNING name", vec![name.into()])
}

/// The counter's row stays locked until the commit, so revisions become visible in order,
/// which a sequence does not promise.
pub fn log_change(name: &str) -> Vec<Statement> {
    let log = "INSERT INTO regressd_changes SELECT revision, $1 FROM regressd_revision";
    let prune = "DELETE FROM regressd_changes \
                 WHERE revision = (SELECT revision FROM regressd_revision) - $1";
    vec![
        Statement::new("UPDATE regressd_revision SET revision = revision + 1", vec![]),
        Statement::new(log, vec![name.into()]),
        Statement::new(prune, vec![Value::Integer(CHANGES_KEPT)]),
    ]
}

pub fn latest_revision() -> Statement {
    Statement::new("SELECT revision FROM regressd_revision", vec![])
}

pub fn changes_from(revision: i64) -> Statement {
    let sql = "SELECT revision, name FROM regressd_changes WHERE revision >= $1 ORDER BY revision";
    Statement::new(sql, vec![Value::Integer(revision)])
}

/// Each of these ids and aliases that exists, with the id that it means.
pub fn meanings(dialect: &Dialect, names: &[String]) -> Statement {
    let elements = dialect.elements;
    let sql = format!(
        "SELECT id, id FROM regressd_models WHERE id IN (SELECT value FROM {elements}) UNION ALL \
         SELECT name, model FROM regressd_aliases WHERE name IN (SELECT value FROM {elements})"
    );
    Statement::new(sql, vec![Value::Text(serde_json::json!(names).to_string())])
}
