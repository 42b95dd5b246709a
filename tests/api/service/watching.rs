//! It can be watched and stopped.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use super::process::{Server, binary, hear_out};
use super::{FIT_CSV, csv, endless, eventually, line};
use crate::harness::{Api, assert_close, url};

#[test]
fn metrics_are_labelled_by_route() {
    let server = Server::start(&[]);
    for _ in 0..2 {
        server.api.predict(&server.api.fit(line(1.0)), json!({"x": [1]}));
    }
    server.api.get("/nowhere").problem(404, "not_found", &[]);
    let labels = r#"{method="POST",route="/v1/models/{id}/predict",status="200"}"#;
    assert_eq!(server.metric(&format!("request_duration_seconds_count{labels}")), 2.0);
    assert_eq!(server.metric(r#"errors_total{code="not_found",route="unmatched"}"#), 1.0);
}

#[test]
fn logs_follow_a_request_by_its_id_and_hold_no_data_or_key() {
    let flags = ["--log-format", "json", "--log-level", "trace", "--api-key", "secret-key"];
    let server = Server::start(&flags);
    let call = |path, key| server.api.call("POST", path).header("authorization", key);
    let table = "y,x\n1,1\n2,2\n3,3\n4,4\n5,secret-cell\n";
    let refused = call(FIT_CSV, "Bearer secret-key").header("x-request-id", "job-17").send(table);
    refused.problem(422, "invalid_value", &["secret-cell"]);
    assert_eq!(refused.header("x-request-id"), "job-17");
    call("/v1/models/secret/predict?keep=secret", "Bearer secret-key").send("").expect(404);
    let denied = call(FIT_CSV, "Bearer secret-guess").header("x-request-id", "a \"b\"").send("");
    assert_eq!(denied.header("x-request-id").len(), 32);

    let log = server.log();
    assert!(!log.contains("secret"), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ours = lines.iter().find(|line| line["id"] == "job-17").unwrap();
    assert_close(ours, json!({"route": "/v1/models", "status": 422, "code": "invalid_value"}), 0.0);
}

#[test]
fn successful_predictions_are_not_logged_by_default() {
    let server = Server::start(&[]);
    let model = server.api.fit(line(1.0));
    server.api.predict(&model, json!({"x": [1]}));
    assert!(server.log().contains(&url(&model, "")) && !server.log().contains("predict"));
}

#[test]
fn server_timing_has_each_step() {
    let reply = Api::new().post("/v1/models", line(1.0));
    let steps = reply.header("server-timing").split(", ").map(|step| {
        let (name, milliseconds) = step.split_once(";dur=").unwrap();
        assert!(milliseconds.parse::<f64>().unwrap() >= 0.0);
        name
    });
    assert_eq!(steps.collect::<Vec<_>>(), ["queue", "read", "fit", "store"]);
}

#[test]
fn sigterm_fails_readiness_finishes_requests_and_exits_0() {
    let mut server = Server::start(&["--drain-timeout", "600"]);
    let address = server.address.to_string();
    let is_healthy = || {
        let check = Command::new(binary()).args(["--check-health", "--listen", &address]).output();
        check.unwrap().status.success()
    };
    assert!(is_healthy());
    let body = csv(200_000);
    let mut in_flight = server.begin(FIT_CSV, body.len(), &body.as_bytes()[..100_000]);
    eventually("its arrival", || server.metric("memory_used_bytes") > 0.0);

    server.terminate();
    eventually("readiness to fail", || !is_healthy());
    let newcomer = Api::at(server.address);
    newcomer.get("/readyz").problem(503, "shutting_down", &[]);
    newcomer.get("/healthz").expect(200);
    in_flight.write_all(&body.as_bytes()[100_000..]).unwrap();
    assert!(hear_out(in_flight).starts_with("HTTP/1.1 201"));
    assert_eq!(server.exit_status().code(), Some(0));
    assert!(!server.folder().join("regressd.db-wal").exists(), "the store is one file again");
}

#[test]
fn a_stalled_upload_does_not_keep_the_store_open() {
    let mut server = Server::start(&["--drain-timeout", "0.2"]);
    let body = csv(200_000);
    let _stalled = server.begin(FIT_CSV, body.len(), &body.as_bytes()[..100_000]);
    eventually("its arrival", || server.metric("memory_used_bytes") > 0.0);
    server.terminate();
    assert_eq!(server.exit_status().code(), Some(0));
    assert!(!server.folder().join("regressd.db-wal").exists());
}

#[test]
fn draining_ends_at_its_deadline() {
    let mut server = Server::start(&["--drain-timeout", "0.2"]);
    let _endless = server.begin_fit(endless());
    server.await_jobs(1);
    server.terminate();
    assert_eq!(server.exit_status().code(), Some(0));
    assert!(server.log().contains("--drain-timeout passed"));
}
