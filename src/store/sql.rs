//! The store's statements, the same for every database but for a `Dialect`'s few words.
//!
//! Keys and references enforce the rules, so they hold between replicas. Each delete and alias move
//! also logs the name that it affects, in the same transaction, for other replicas' caches.

use super::database::{Dialect, Statement, Value};

/// A replica that has missed more changes than this empties its cache instead.
const CHANGES_KEPT: i64 = 10_000;

/// The models that release 0.1.0 stored, whose entries have no tags. An index holds just these.
pub const UNCATALOGUED: &str = r#"substr(brief, 1, 8) <> '{"tags":'"#;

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

/// The id, entry and aliases of the models that `ids` selects, newest first.
pub fn entries(ids: &str, values: Vec<Value>) -> Statement {
    let sql = format!(
        "SELECT id, brief, (SELECT string_agg(name, ',') FROM regressd_aliases WHERE model = id) \
         FROM regressd_models WHERE id IN ({ids}) ORDER BY id DESC"
    );
    Statement::new(sql, values)
}

pub fn replace_entry(id: &str, entry: String) -> Statement {
    let sql = "UPDATE regressd_models SET brief = $1 WHERE id = $2";
    Statement::new(sql, vec![Value::Text(entry), id.into()])
}

/// Adds a model's list of features. One that exists is kept from being deleted meanwhile.
pub fn insert_features(dialect: &Dialect, digest: i64, names: String, id: &str) -> Statement {
    let sql = format!(
        "INSERT INTO regressd_features SELECT $1, $2 FROM regressd_models WHERE id = $3 \
         AND NOT EXISTS (SELECT 1 FROM regressd_features WHERE digest = $1 {}) \
         ON CONFLICT DO NOTHING",
        dialect.pinned
    );
    Statement::new(sql, vec![Value::Integer(digest), Value::Text(names), id.into()])
}

pub fn features_of(id: &str) -> Statement {
    Statement::new("SELECT features FROM regressd_catalogue WHERE id = $1", vec![id.into()])
}

pub fn delete_unused_features(digest: i64) -> Statement {
    let sql = "DELETE FROM regressd_features WHERE digest = $1 \
               AND NOT EXISTS (SELECT 1 FROM regressd_catalogue WHERE features = $1)";
    Statement::new(sql, vec![Value::Integer(digest)])
}

/// Does nothing if the model has been deleted or catalogued meanwhile.
pub fn insert_catalogue_row(row: Vec<Value>) -> Statement {
    let sql = "INSERT INTO regressd_catalogue SELECT $1, $2, $3, $4, $5, $6 FROM regressd_models \
               WHERE id = $1 ON CONFLICT DO NOTHING";
    Statement::new(sql, row)
}

/// Ids, each with the length of its document.
pub fn uncatalogued(limit: i64) -> Statement {
    let sql = format!(
        "SELECT id, CAST(octet_length(document) AS BIGINT) FROM regressd_models \
         WHERE {UNCATALOGUED} ORDER BY id LIMIT {limit}"
    );
    Statement::new(sql, vec![])
}

pub fn uncatalogued_rows(dialect: &Dialect, ids: &[String]) -> Statement {
    let sql = format!(
        "SELECT id, brief, checksum, document FROM regressd_models \
         WHERE id IN (SELECT value FROM {}) AND {UNCATALOGUED} ORDER BY id",
        dialect.elements
    );
    Statement::new(sql, vec![list(ids)])
}

pub fn insert_receipt(key: &str, fingerprint: i64, id: &str) -> Statement {
    let row = vec![key.into(), Value::Integer(fingerprint), id.into()];
    Statement::new("INSERT INTO regressd_receipts VALUES ($1, $2, $3)", row)
}

pub fn receipt(key: &str) -> Statement {
    let sql = "SELECT fingerprint, model FROM regressd_receipts WHERE idempotency_key = $1";
    Statement::new(sql, vec![key.into()])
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

/// Gives a row if the alias points, or does not, to one of these ids; with none, to any model.
pub fn alias_points(
    dialect: &Dialect,
    name: &str,
    ids: Option<&[String]>,
    does: bool,
) -> Statement {
    let condition = match ids {
        Some(_) => format!("model IN (SELECT value FROM {}) AND name = $2", dialect.elements),
        None => "name = $1".to_owned(),
    };
    let not = if does { "" } else { "NOT" };
    let sql =
        format!("SELECT 1 WHERE {not} EXISTS (SELECT 1 FROM regressd_aliases WHERE {condition})");
    Statement::new(sql, ids.map(list).into_iter().chain([name.into()]).collect())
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
    Statement::new(sql, vec![list(names)])
}

/// As `Dialect::elements` reads it.
fn list(items: &[String]) -> Value {
    Value::Text(serde_json::json!(items).to_string())
}
