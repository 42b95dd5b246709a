//! Models that do not fit the cache are shared and counted.

use std::io::Write;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use super::process::{Server, hear_out};
use super::{eventually, line};
use crate::harness::url;

const MIB: f64 = (1 << 20) as f64;

fn serving(store: &Path, flags: &[&str]) -> Server {
    Server::start(&[&["--store", store.to_str().unwrap()], flags].concat())
}

/// A mean for each of these levels, which is the level's number.
fn fit_levels(server: &Server, levels: usize, label: &str) -> Value {
    let pair = |level| format!("{level}.5,{label}{level}\n{},{label}{level}\n", level as f64 - 0.5);
    let table = format!("y,code\n{}", (0..levels).map(pair).collect::<String>());
    server.api.upload("/v1/models?type=linear&target=y&features=code", table).expect(201)
}

#[test]
fn waiting_requests_share_one_counted_copy() {
    let folder = tempdir().unwrap();
    let (store, label) = (folder.path().join("store"), "l".repeat(20_000));
    let model = fit_levels(&serving(&store, &[]), 100, &label);
    let server = serving(&store, &["--model-memory", "1KB"]);
    let (path, rows) = (url(&model, "/predict"), format!("code\n{label}7\n"));
    let (start, end) = rows.as_bytes().split_at(5);
    let waiting: Vec<_> = (0..20).map(|_| server.begin(&path, rows.len(), start)).collect();
    server.api.upload(&path, &rows).expect(200);
    eventually("one copy of 2 MB", || {
        (1.9 * MIB..3.0 * MIB).contains(&server.metric("memory_used_bytes"))
    });
    for mut stream in waiting {
        stream.write_all(end).unwrap();
        assert!(hear_out(stream).starts_with("HTTP/1.1 200"));
    }
    eventually("the memory's return", || server.metric("memory_used_bytes") == 0.0);
}

#[test]
fn a_model_that_the_budget_cannot_open_is_a_413() {
    let folder = tempdir().unwrap();
    let (store, label) = (folder.path().join("store"), "l".repeat(20_000));
    let model = fit_levels(&serving(&store, &[]), 100, &label);
    let server = serving(&store, &["--memory-budget", "3MB"]);
    server.api.get(&url(&model, "")).problem(413, "too_large", &["--memory-budget", "loaded"]);
    server.api.fit(line(1.0));
}
