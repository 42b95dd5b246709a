//! A store of release 0.1.0 gains what the list needs.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::cluster::Cluster;
use super::durability::fixture;
use super::process::Server;
use super::tracking::{listed, suite};
use crate::harness::assert_close;

/// More than are catalogued in one transaction.
const COPIES: usize = 600;

/// Copies the model `linear` as the release would store it, under ids that begin with `start`.
fn copies(start: &str, count: usize, checksum: &str) -> String {
    format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers \
         WHERE n < 999 + {count}) \
         INSERT INTO regressd_models SELECT '{start}-0000-7000-8000-00000000' || n, brief, \
         {checksum}, document FROM numbers, released"
    )
}

const RELEASED: &str = "CREATE TABLE released AS SELECT * FROM regressd_models \
                        WHERE id = (SELECT model FROM regressd_aliases WHERE name = 'linear')";

fn is_upgraded(store: &str, run: impl Fn(&str)) {
    run(RELEASED);
    run(&copies("00000001", COPIES, "checksum"));
    run(&copies("00000000", 1, "0"));
    let [first, second] = Server::pair(store);
    let expected = json!([
        {"aliases": ["logistic"], "type": "logistic", "target": "sold", "tags": {}, "formula": null,
         "metrics": {"auc": 0.5972222222222222}},
        {"aliases": ["linear"], "features": ["area", "district"], "tags": {},
         "formula": "log(price)~poly(area,2)+district", "metrics": {"r_squared": 0.9858992272949555}},
    ]);
    assert_close(&listed(&first.api, "aliased=true&search=DISTRICT").into(), expected, 0.0);
    let linear = listed(&second.api, "type=linear&target=price");
    assert_eq!(linear.len(), COPIES + 2);
    let (damaged, sound) = linear.split_last().unwrap();
    assert!(sound.iter().all(|entry| entry["formula"].is_string()));
    assert_eq!((&damaged["formula"], &damaged["metrics"]), (&json!(null), &json!({})));

    // A replica of the release is still running.
    run(&copies("00000002", 1, "checksum"));
    assert_eq!(listed(&first.api, "search=price").len(), COPIES + 3);
    let rows = fs::read(fixture("rows.csv")).unwrap();
    first.api.upload("/v1/models/linear/predict", rows).expect(200);
    run("DELETE FROM regressd_models WHERE id < '00000003'");
    suite(&second.api);
}

#[test]
fn a_released_sqlite_store_is_catalogued() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("models.db");
    fs::copy(fixture("version_1.db"), &store).unwrap();
    let run = |sql: &str| Connection::open(&store).unwrap().execute_batch(sql).unwrap();
    is_upgraded(store.to_str().unwrap(), run);
}

/// The release made its tables with the same statements in both databases.
#[test]
#[ignore = "needs PostgreSQL"]
fn a_released_postgres_store_is_catalogued() {
    let (folder, cluster) = (tempfile::tempdir().unwrap(), Cluster::new());
    fs::copy(fixture("version_1.db"), folder.path().join("models.db")).unwrap();
    let released = Connection::open(folder.path().join("models.db")).unwrap();
    let dump = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL UNION ALL \
        SELECT format('INSERT INTO regressd_models VALUES (%Q, %Q, %d, %Q)', \
                      id, brief, checksum, document) FROM regressd_models UNION ALL \
        SELECT format('INSERT INTO regressd_aliases VALUES (%Q, %Q)', name, model) \
        FROM regressd_aliases";
    let mut dump = released.prepare(dump).unwrap();
    for statement in dump.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        cluster.sql(&statement.unwrap());
    }
    is_upgraded(&cluster.url("localhost", ""), |sql| drop(cluster.sql(sql)));
}
