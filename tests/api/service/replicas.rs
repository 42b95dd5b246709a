//! Several processes on one store.

use std::thread;

use serde_json::json;

use super::cluster::{Cluster, PASSWORD};
use super::contract::{point, under_load};
use super::process::Server;
use super::tracking::racers_agree_on_one_outcome;
use super::{eventually, line, unaliased};
use crate::harness::url;

fn share_models_and_survive_each_other([first, second]: [Server; 2]) {
    let serving = || second.api.predict(&json!({"id": "hot"}), json!({"x": [1]}))["model"].clone();
    let mut old = first.api.post("/v1/models?alias=hot", line(1.0)).expect(201);
    assert_eq!(serving(), old["id"]);
    let mut slowest = std::time::Duration::ZERO;
    under_load(&second.api, || {
        for _ in 0..10 {
            assert_eq!(unaliased(&second.api.get(&url(&old, "")).expect(200)), unaliased(&old));
            let new = first.api.fit(line(2.0));
            point(&first.api, "hot", &new).expect(200);
            first.api.delete(&url(&old, "")).expect(204);
            let arrived = || serving() == new["id"] && second.api.get(&url(&old, "")).status == 404;
            slowest = slowest.max(eventually("the move and the delete", arrived));
            old = new;
        }
    });
    println!("changes reached the other replica in at most {slowest:?}");
    racers_agree_on_one_outcome([&first.api, &second.api]);
    let last = first.api.fit(line(3.0));
    under_load(&second.api, || drop(first));
    assert_eq!(second.api.get(&url(&last, "")).expect(200), last);
    point(&second.api, "hot", &last).expect(200);
}

#[test]
fn two_processes_share_a_sqlite_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("models.db");
    share_models_and_survive_each_other([Server::on(&store), Server::on(&store)]);
}

#[test]
fn a_process_waits_for_another_that_is_making_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("models.db");
    let other = rusqlite::Connection::open(&store).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    thread::scope(|scope| {
        let starting = scope.spawn(|| Server::on(&store));
        thread::sleep(std::time::Duration::from_secs(1));
        drop(other);
        starting.join().unwrap().api.fit(line(1.0));
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_replicas_share_postgres() {
    let cluster = Cluster::new();
    share_models_and_survive_each_other(Server::pair(&cluster.url("localhost", "")));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn cached_models_outlast_a_postgres_outage() {
    let cluster = Cluster::new();
    let [first, second] = Server::pair(&cluster.url("localhost", ""));
    let hot = first.api.post("/v1/models?alias=hot", line(1.0)).expect(201);
    let cold = first.api.fit(line(2.0));
    second.api.get("/v1/models/hot").expect(200);
    under_load(&second.api, || {
        cluster.crash();
        eventually("the loss", || second.metric("store_up") == 0.0);
        first.api.predict(&json!({"id": "hot"}), json!({"x": [1]}));
        first.api.predict(&hot, json!({"x": [1]}));
        let shown = second.api.get("/v1/models/hot").expect(200);
        assert!(shown["id"] == hot["id"] && shown["aliases"].is_null() && shown["tags"].is_null());
        second.api.get("/readyz").expect(200);
        second.api.get(&url(&cold, "")).problem(503, "store_unavailable", &[]);
        let refused = second.api.post("/v1/models", line(3.0));
        refused.problem(503, "store_unavailable", &[]);
        assert_eq!(refused.header("retry-after"), "1");
        cluster.start("");
        eventually("the return", || second.metric("store_up") == 1.0);
    });
    assert_eq!(second.api.get(&url(&cold, "")).expect(200), cold);
    point(&first.api, "hot", &cold).expect(200);
    eventually("the move", || second.api.get("/v1/models/hot").expect(200)["id"] == cold["id"]);
    assert!(second.log().contains("lost the store") && !second.log().contains(PASSWORD));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_that_missed_part_of_the_log_drops_its_cache() {
    let cluster = Cluster::new();
    let server = Server::on(cluster.url("localhost", ""));
    let model = server.api.fit(line(1.0));
    cluster.sql(
        "DELETE FROM regressd_models; UPDATE regressd_changes SET revision = 50000; \
         UPDATE regressd_revision SET revision = 50000",
    );
    eventually("the delete", || server.api.get(&url(&model, "")).status == 404);
}
