//! Overload is refused, not suffered: slots, deadlines and slow clients.

use std::io::Write;
use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::process::{Server, hear_out};
use super::{FIT_CSV, csv, endless, line};
use crate::harness::url;

fn assert_refused(answer: &str, status: u16, mention: &str) {
    let is_status = answer.starts_with(&format!("HTTP/1.1 {status}"));
    assert!(is_status && answer.contains(mention), "{answer:.500}");
}

#[test]
fn a_busy_server_refuses_fits_but_predicts_and_a_client_that_leaves_frees_its_slot() {
    let server = Server::start(&["--max-jobs", "1", "--queue-timeout", "0.1"]);
    let model = server.api.fit(line(1.0));
    let hog = server.begin_fit(endless());
    server.await_jobs(1);
    let refused = server.api.post("/v1/models", line(1.0));
    refused.problem(503, "overloaded", &["--max-jobs"]);
    assert_eq!(refused.header("retry-after"), "1");
    server.api.predict(&model, json!({"x": [1]}));
    server.api.get(&url(&model, "")).expect(200);

    drop(hog);
    println!("the slot was free after {:?}", server.await_jobs(0));
    server.api.fit(line(1.0));
    server.await_free_memory();
}

#[test]
fn a_deadline_stops_a_job() {
    let server = Server::start(&["--job-timeout", "0.3"]);
    server.api.post("/v1/models", endless()).problem(408, "deadline_exceeded", &["--job-timeout"]);
    println!("the slot was free after {:?}", server.await_jobs(0));
}

#[test]
fn a_body_over_the_limit_is_refused_even_to_a_client_that_sends_it_all_first() {
    let server = Server::start(&["--max-body", "1MB"]);
    let body = csv(30 << 20);
    assert_refused(&hear_out(server.begin(FIT_CSV, body.len(), b"")), 413, "--max-body");
    server.api.upload(FIT_CSV, &body).problem(413, "too_large", &["--max-body"]);
    let chunked = server.api.call("POST", FIT_CSV).header("transfer-encoding", "chunked");
    let refused = chunked.send(&body);
    refused.problem(413, "too_large", &["--max-body"]);
    assert_eq!(refused.header("connection"), "close");
}

#[test]
fn a_table_that_can_never_fit_is_a_413() {
    let server = Server::start(&["--memory-budget", "8MB"]);
    server.api.upload(FIT_CSV, csv(20 << 20)).problem(413, "too_large", &["--memory-budget"]);
    server.await_free_memory();
    server.api.fit(line(1.0));
}

#[test]
fn a_body_that_breaks_off_is_never_fitted() {
    let server = Server::start(&[]);
    for bytes in [1000, 2 << 20] {
        let body = csv(bytes);
        let stream = server.begin(FIT_CSV, body.len() + 90, body.as_bytes());
        stream.shutdown(Shutdown::Write).unwrap();
        assert!(!hear_out(stream).starts_with("HTTP/1.1 2"));
    }
    server.await_jobs(0);
    assert_eq!(server.api.get("/v1/models").expect(200)["models"], json!([]));
}

#[test]
fn stalled_and_trickling_clients_time_out() {
    let server = Server::start(&["--client-timeout", "0.5"]);
    let (silent, mut half_a_head) = (server.connect(), server.connect());
    half_a_head.write_all(b"POST /v1/models HTTP/1.1\r\nHost: loc").unwrap();
    let body = csv(1 << 20);
    let stalled = server.begin(FIT_CSV, 2 * body.len(), body.as_bytes());
    let trickling = server.begin(FIT_CSV, 1000, b"y");
    let mut tap = trickling.try_clone().unwrap();
    thread::spawn(move || {
        while tap.write_all(b"y").is_ok() {
            thread::sleep(Duration::from_millis(100));
        }
    });
    assert_refused(&hear_out(trickling), 408, "--client-timeout");
    assert_refused(&hear_out(stalled), 408, "--client-timeout");
    assert_eq!(hear_out(silent) + &hear_out(half_a_head), "");
}

#[test]
fn slow_bodies_hold_no_slot_and_still_finish() {
    let flags = ["--max-jobs", "1", "--client-timeout", "600", "--queue-timeout", "60"];
    let server = Server::start(&flags);
    let body = csv(1 << 20);
    let pause_at = |sent| (server.begin(FIT_CSV, body.len(), &body.as_bytes()[..sent]), sent);
    let paused = [10, 10, 500_000, 500_000, 500_000].map(pause_at);
    let prompt = server.api.upload(FIT_CSV, &body).expect(201);
    for (mut stream, sent) in paused {
        stream.write_all(&body.as_bytes()[sent..]).unwrap();
        let answer = hear_out(stream);
        assert!(answer.contains(&prompt["coefficients"].to_string()), "{answer:.500}");
    }
}

#[test]
fn a_slow_reader_holds_no_slot_and_is_dropped() {
    let flags = ["--max-jobs", "1", "--client-timeout", "2", "--queue-timeout", "60"];
    let server = Server::start(&flags);
    let model = server.api.fit(line(1.0 / 3.0));
    // The answer is some 30 MB, far more than the sockets between us hold.
    let rows = format!("x\n{}", "2\n".repeat(500_000));
    let path = url(&model, "/predict?interval=confidence");
    let unread = server.begin(&path, rows.len(), rows.as_bytes());
    unread.peek(&mut [0]).unwrap();
    assert_eq!(server.metric("jobs_running"), 0.0);
    server.await_free_memory();
    let answer = hear_out(unread);
    assert!(answer.starts_with("HTTP/1.1 200") && !answer.ends_with("0\r\n\r\n"));
}

#[test]
fn connections_past_the_limit_wait_their_turn() {
    let server = Server::start(&["--max-connections", "1"]);
    let idle = server.connect();
    let waiting = server.begin_fit(line(1.0));
    waiting.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    assert!(waiting.peek(&mut [0]).is_err());
    waiting.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    drop(idle);
    assert!(hear_out(waiting).starts_with("HTTP/1.1 201"));
}
