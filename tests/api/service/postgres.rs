//! PostgreSQL as it is run: restored, failed over, locked, and with roles and defaults of its own.

use std::io::Write;
use std::net::TcpListener;
use std::process::Command;
use std::thread;

use serde_json::{Value, json};

use super::cluster::{Cluster, PASSWORD};
use super::contract::{contract, point};
use super::process::{Server, binary, refusal};
use super::tracking::listed;
use super::{eventually, line};
use crate::harness::url;

/// A URL that names these ports of this machine, in order.
fn among(ports: &[u16], query: &str) -> String {
    let hosts: Vec<_> = ports.iter().map(|port| format!("127.0.0.1:{port}")).collect();
    format!("postgres://regressd:{PASSWORD}@{}/postgres{query}", hosts.join(","))
}

fn is_gone(server: &Server, model: &Value) -> bool {
    server.api.post(&url(model, "/predict"), json!({"x": [1]})).status == 404
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_failover_or_a_restore_loses_is_no_longer_served() {
    let primary = Cluster::new();
    let kept = Server::on(among(&[primary.port], "")).api.post("/v1/models?alias=hot", line(1.0));
    let (kept, behind) = (kept.expect(201), primary.copy(""));
    let server = Server::on(among(&[primary.port, behind.port], ""));
    let serving = || server.api.predict(&json!({"id": "hot"}), json!({"x": [1]}))["model"].clone();
    let lost = server.api.post("/v1/models?alias=hot&replace=true", line(2.0)).expect(201);
    // The same revision, for another change.
    point(&Server::on(among(&[behind.port], "")).api, "other", &kept).expect(200);
    assert_eq!(serving(), lost["id"]);
    primary.crash();
    eventually("the failover", || serving() == kept["id"] && is_gone(&server, &lost));

    // No connection breaks, and the log of changes stays as it was.
    let address = behind.url("localhost", "");
    behind.shell(&format!("pg_dump --clean -f backup.sql '{address}'"));
    let lost = server.api.fit(line(3.0));
    let restore = "-v ON_ERROR_STOP=1 -1 -c 'LOCK regressd_models' -f backup.sql";
    behind.shell(&format!("psql {restore} '{address}'"));
    eventually("the restore", || is_gone(&server, &lost));
    assert_eq!(serving(), kept["id"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn hosts_are_tried_in_turn_until_one_answers_and_has_the_role() {
    let primary = Cluster::new();
    let model = Server::on(among(&[primary.port], "")).api.fit(line(1.0));
    let standby = primary.copy("-R");
    let (writer, reader) = (primary.port, standby.port);
    // It accepts connections, and never says a word.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = listener.local_addr().unwrap().port();
    for (ports, query, status) in [
        (&[silent, writer][..], "?connect_timeout=2", 201),
        (&[reader, writer], "?target_session_attrs=primary", 201),
        (&[reader, writer], "?target_session_attrs=read-write", 201),
        (&[writer, reader], "?target_session_attrs=standby", 503),
        (&[writer, reader], "?target_session_attrs=read-only", 503),
        (&[writer, reader], "?target_session_attrs=prefer-standby", 503),
        (&[writer], "?target_session_attrs=prefer-standby", 201),
        (&[reader], &format!("?port={writer}"), 201),
        (&[silent], &format!("?host=localhost,localhost&port={reader},{writer}"), 503),
    ] {
        let server = Server::on(among(ports, query));
        server.api.predict(&model, json!({"x": [1]}));
        assert_eq!(server.api.post("/v1/models", line(1.0)).status, status, "{query}");
    }
    let store = among(&[reader, reader], "?target_session_attrs=primary");
    let said = refusal(Command::new(binary()), &["--store", &store]);
    assert!(said.contains("host 2: the server is a standby"), "{said}");

    let server = Server::on(among(&[writer, reader], "?target_session_attrs=primary"));
    primary.crash();
    standby.shell("pg_ctl -w -D data promote");
    eventually("the new primary", || server.api.post("/v1/models", line(1.0)).status == 201);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_that_owns_nothing_can_start_a_replica() {
    let cluster = Cluster::new();
    let owner = cluster.url("localhost", "");
    drop(Server::on(&owner));
    cluster.sql(&format!(
        "CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'; \
         GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO guest"
    ));
    contract(&Server::on(owner.replace("regressd:", "guest:")).api);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn concurrent_promotions_succeed_under_any_default_isolation() {
    let cluster = Cluster::new();
    for level in ["repeatable read", "serializable"] {
        cluster.sql(&format!("ALTER ROLE regressd SET default_transaction_isolation = '{level}'"));
        let server = Server::on(cluster.url("localhost", ""));
        let promote = || server.api.post("/v1/models?alias=hot&replace=true", line(1.0));
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| (0..10).for_each(|_| drop(promote().expect(201))));
            }
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn writes_that_wait_for_a_lock_neither_pile_up_nor_commit_later() {
    let cluster = Cluster::new();
    let server = Server::on(cluster.url("localhost", ""));
    let ours = |condition: &str| -> usize {
        let all = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'regressd'";
        cluster.sql(&format!("{all} {condition}")).parse().unwrap()
    };
    let waiting = || ours("AND wait_event_type = 'Lock'");
    let mut holder = cluster.session();
    writeln!(holder.stdin.as_ref().unwrap(), "BEGIN; LOCK regressd_models IN SHARE MODE;").unwrap();
    let held = "SELECT 1 FROM pg_locks WHERE relation = 'regressd_models'::regclass \
                AND mode = 'ShareLock' AND granted";
    eventually("the lock", || cluster.sql(held) == "1");

    // Two clients leave, and six wait to be refused.
    let leaving = [(); 2].map(|()| server.begin_fit(line(1.0)));
    eventually("their writes", || waiting() == 2);
    drop(leaving);
    thread::scope(|scope| {
        let refused = || server.api.post("/v1/models", line(1.0));
        let clients = [(); 6].map(|()| scope.spawn(refused));
        while !clients.iter().all(|client| client.is_finished()) {
            assert!(ours("") <= 4);
            thread::sleep(std::time::Duration::from_millis(500));
        }
        for client in clients {
            client.join().unwrap().problem(503, "store_unavailable", &["did not answer"]);
        }
    });
    assert_eq!(waiting(), 0, "what timed out was stopped");

    // This one's turn comes in time, but only after its client has left.
    let leaving = server.begin_fit(line(1.0));
    eventually("its write", || waiting() == 1);
    drop(leaving);
    server.api.get("/healthz").expect(200);
    thread::sleep(std::time::Duration::from_secs(1));
    holder.wait().unwrap();
    server.api.fit(line(1.0));
    assert_eq!(cluster.sql("SELECT count(*) FROM regressd_models"), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn shared_lists_of_features_last_exactly_as_long_as_their_models() {
    let cluster = Cluster::new();
    let server = Server::on(cluster.url("localhost", ""));
    let request =
        json!({"type": "linear", "target": "y", "data": {"dose": [1, 2, 3], "y": [2, 4, 7]}});
    let round = |_| {
        let model = server.api.fit(request.clone());
        assert!(listed(&server.api, "search=dose").iter().any(|entry| entry["id"] == model["id"]));
        server.api.delete(&url(&model, "")).expect(204);
    };
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| (0..100).for_each(round)))));
    assert_eq!(cluster.sql("SELECT count(*) FROM regressd_features"), "0");
}
