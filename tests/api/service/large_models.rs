//! Models that do not fit the cache are shared and counted.

use std::io::Write;

use serde_json::{Value, json};
use tempfile::tempdir;

use super::process::{Server, hear_out};
use super::{eventually, line};
use crate::harness::{assert_close, url};

const MIB: f64 = (1 << 20) as f64;

/// A mean for each of these levels, which is the level's number.
fn fit_levels(server: &Server, levels: usize, label: &str) -> Value {
    let pair = |level| format!("{level}.5,{label}{level}\n{},{label}{level}\n", level as f64 - 0.5);
    let table = format!("y,code\n{}", (0..levels).map(pair).collect::<String>());
    // A robust covariance is a whole matrix, where the classical one of a category is compact.
    let path = "/v1/models?type=linear&target=y&features=code&covariance=hc1";
    server.api.upload(path, table).expect(201)
}

#[test]
fn waiting_requests_share_one_counted_copy() {
    let folder = tempdir().unwrap();
    let (store, label) = (folder.path().join("store"), "l".repeat(20_000));
    let model = fit_levels(&Server::on(&store), 100, &label);
    let server = Server::on_with(&store, &["--model-memory", "1KB"]);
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
    server.await_free_memory();
}

#[test]
fn a_model_that_the_budget_cannot_open_is_a_413() {
    let folder = tempdir().unwrap();
    let (store, label) = (folder.path().join("store"), "l".repeat(20_000));
    let model = fit_levels(&Server::on(&store), 100, &label);
    let server = Server::on_with(&store, &["--memory-budget", "3MB"]);
    server.api.get(&url(&model, "")).problem(413, "too_large", &["--memory-budget", "loaded"]);
    server.api.fit(line(1.0));
}

#[test]
fn plain_prediction_goes_on_without_a_covariance_that_does_not_fit_the_cache() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("store");
    let roomy = Server::on(&store);
    let model = fit_levels(&roomy, 400, "c");
    let (rows, with_interval) =
        (json!({"code": ["c7"]}), url(&model, "/predict?interval=confidence"));
    let bounded = roomy.api.post(&with_interval, rows.clone()).expect(200);

    let server = Server::on_with(&store, &["--model-memory", "500KB"]);
    let plain = || {
        assert_close(&server.api.predict(&model, rows.clone()), json!({"predictions": [7]}), 1e-12)
    };
    plain();
    assert_eq!(server.api.post(&with_interval, rows.clone()).expect(200), bounded);
    assert_eq!(server.api.get(&url(&model, "")).expect(200), model);
    let export = |server: &Server| server.api.get(&url(&model, "/export")).body;
    assert!(export(&server) == export(&roomy));

    // Only a request that reads the record again can notice this.
    let damage = "UPDATE regressd_models SET checksum = 0";
    rusqlite::Connection::open(&store).unwrap().execute(damage, []).unwrap();
    server.await_free_memory();
    plain();
    server.api.post(&with_interval, rows.clone()).problem(500, "damaged_model", &[]);
    assert_eq!(roomy.api.post(&with_interval, rows).expect(200), bounded);

    roomy.api.delete(&url(&model, "")).expect(204);
    assert_eq!(roomy.metric("model_cache_bytes"), 0.0);
}

#[test]
fn a_long_name_is_refused_before_every_level_repeats_it() {
    let server = Server::start(&[]);
    let (long, api) = ("n".repeat(300_000), &server.api);
    let table = |name: &str, label: &str| {
        let first = |row| if row < 2 { label } else { "a" };
        let row = |row| format!("{},c{},{}\n", row % 7, row / 2, first(row));
        format!("y,{name},kind\n{}", (0..2000).map(row).collect::<String>())
    };
    for (query, table, cause) in [
        ("type=linear&formula=y~.", table(&long, "b"), "The term \"nnn"),
        ("type=linear&formula=y~code:kind", table("code", &long), "code:kind"),
        ("type=logistic&formula=kind~code&positive_class=a", table("code", &long), "class"),
    ] {
        api.upload(&format!("/v1/models?{query}"), table).problem(413, "too_large", &[cause]);
    }
    let export = api.get(&url(&fit_levels(&server, 100, "c"), "/export"));
    let renamed = export.text().replace("\"code\"", &format!("\"{long}\""));
    api.upload("/v1/models/import", renamed).problem(413, "too_large", &["16 MiB"]);
    // Alone, such a name is harmless.
    api.upload("/v1/models?type=linear&target=y", format!("y,{long}\n1,1\n2,2\n4,3\n")).expect(201);
    if cfg!(target_os = "linux") {
        assert!(server.memory("VmHWM") < 150, "{} MiB", server.memory("VmHWM"));
    }
}
