//! The store's tables. Each statement leaves alone what exists, so an earlier store is upgraded by
//! the same ones that make a new store.

use super::database::{Dialect, Effect, Fault, Statement};
use super::{Store, sql};

/// The schema is made in one transaction, so whoever sees this table sees all of it.
const NEWEST_TABLE: &str = "regressd_receipts";

impl Store {
    /// PostgreSQL lets only a table's owner ask for it to be created, even if it exists.
    pub(super) async fn create_tables(&self) -> Result<(), Fault> {
        let dialect = self.database.dialect();
        if let Some(exists) = dialect.table_exists
            && !self.read(Statement::new(exists, vec![NEWEST_TABLE.into()])).await?.is_empty()
        {
            return Ok(());
        }
        let statements = schema(dialect).map(|sql| Statement::new(sql, vec![]));
        self.database.run(Effect::CreatesTables, statements.into()).await.map(drop)
    }
}

/// The models are locked before the aliases, as a fit on a running replica locks them.
fn schema(dialect: &Dialect) -> [String; 13] {
    let (clustered, uncatalogued) = (dialect.clustered, sql::UNCATALOGUED);
    let of_a_model = "REFERENCES regressd_models (id) ON DELETE CASCADE";
    [
        "CREATE TABLE IF NOT EXISTS regressd_models (id TEXT PRIMARY KEY, brief TEXT NOT NULL, \
         checksum BIGINT NOT NULL, document TEXT NOT NULL)",
        &format!(
            "CREATE INDEX IF NOT EXISTS regressd_models_uncatalogued ON regressd_models (id) \
             WHERE {uncatalogued}"
        ),
        &format!(
            "CREATE TABLE IF NOT EXISTS regressd_features \
             (digest BIGINT PRIMARY KEY, names TEXT NOT NULL) {clustered}"
        ),
        &format!(
            "CREATE TABLE IF NOT EXISTS regressd_catalogue (id TEXT PRIMARY KEY {of_a_model}, \
             type TEXT NOT NULL, target TEXT NOT NULL, tags TEXT NOT NULL, words TEXT NOT NULL, \
             features BIGINT NOT NULL REFERENCES regressd_features (digest)) {clustered}"
        ),
        "CREATE INDEX IF NOT EXISTS regressd_catalogue_by_features ON regressd_catalogue (features)",
        &format!(
            "CREATE TABLE IF NOT EXISTS regressd_receipts (idempotency_key TEXT PRIMARY KEY, \
             fingerprint BIGINT NOT NULL, model TEXT NOT NULL {of_a_model})"
        ),
        "CREATE INDEX IF NOT EXISTS regressd_receipts_by_model ON regressd_receipts (model)",
        "CREATE TABLE IF NOT EXISTS regressd_aliases \
         (name TEXT PRIMARY KEY, model TEXT NOT NULL REFERENCES regressd_models (id))",
        "CREATE INDEX IF NOT EXISTS regressd_aliases_by_model ON regressd_aliases (model)",
        "CREATE TABLE IF NOT EXISTS regressd_changes \
         (revision BIGINT PRIMARY KEY, name TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS regressd_revision (revision BIGINT NOT NULL)",
        "INSERT INTO regressd_changes SELECT 0, '' \
         WHERE NOT EXISTS (SELECT 1 FROM regressd_revision)",
        "INSERT INTO regressd_revision SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM regressd_revision)",
    ]
    .map(str::to_owned)
}
