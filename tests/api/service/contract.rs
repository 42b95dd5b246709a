//! What every store must do: one suite, run against each.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use serde_json::{Value, json};

use super::cluster::Cluster;
use super::process::Server;
use super::{line, tracking, unaliased};
use crate::harness::{Api, Reply, assert_close, url};

#[test]
fn memory_keeps_the_contract_and_writes_no_file() {
    let server = Server::start(&["--store", "memory"]);
    contract(&server.api);
    assert_eq!(server.folder().read_dir().unwrap().count(), 1, "only the log");
}

#[test]
fn sqlite_keeps_the_contract_and_is_the_default() {
    let server = Server::start(&[]);
    contract(&server.api);
    assert!(server.folder().join("regressd.db").exists());
}

#[test]
fn the_contract_holds_when_no_model_fits_the_cache() {
    contract(&Server::start(&["--model-memory", "100"]).api);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_keeps_the_contract() {
    let cluster = Cluster::new();
    contract(&Server::on(cluster.url("localhost", "")).api);
}

pub fn contract(api: &Api) {
    lists_newest_first_in_pages(api);
    gives_back_what_was_stored_until_it_is_deleted(api);
    aliases_guard_their_models(api);
    one_of_many_racers_gets_an_alias(api);
    promotes_and_rolls_back_under_load(api);
    exports_and_imports_exactly(api);
    tracking::suite(api);
}

pub fn point(api: &Api, alias: &str, model: &Value) -> Reply {
    api.call("PUT", &format!("/v1/aliases/{alias}")).json(json!({"model": model["id"]}))
}

fn count(api: &Api) -> usize {
    api.get("/v1/models?limit=1000").expect(200)["models"].as_array().unwrap().len()
}

fn lists_newest_first_in_pages(api: &Api) {
    assert_eq!(api.get("/v1/models").expect(200), json!({"models": [], "next": null}));
    let models: Vec<_> = (1..=4).map(|slope| api.fit(line(slope.into()))).collect();
    let entry = |index: usize| {
        let model = &models[index];
        json!({"id": model["id"], "created_at": model["created_at"], "type": "linear"})
    };
    let first = api.get("/v1/models?limit=2").expect(200);
    assert_close(&first["models"], json!([entry(3), entry(2)]), 0.0);
    // A cursor outlives the model that it came from.
    api.delete(&url(&models[2], "")).expect(204);
    let next = format!("/v1/models?limit=2&cursor={}", first["next"].as_str().unwrap());
    let last = json!({"models": [entry(1), entry(0)], "next": null});
    assert_close(&api.get(&next).expect(200), last, 0.0);
    api.get("/v1/models?cursor=%00").problem(422, "invalid_option", &["cursor"]);
    api.get("/v1/models?limit=0").problem(422, "invalid_option", &["limit"]);
}

fn gives_back_what_was_stored_until_it_is_deleted(api: &Api) {
    let odd = "it's \"odd\"; \u{0} $1 é";
    let data = json!({odd: [1, 2, 3, 4], "y": [2, 4, 5, 9]});
    let created = api.post("/v1/models", json!({"type": "linear", "target": "y", "data": data}));
    let (model, location) = (created.expect(201), created.header("location"));
    assert_eq!(api.get(location).expect(200), model);
    api.delete(location).expect(204);
    for absent in [location, "/v1/models/absent", "/v1/models/%00'", "/v1/models/%FF"] {
        api.get(absent).problem(404, "not_found", &[]);
        api.delete(absent).problem(404, "not_found", &[]);
    }
}

fn aliases_guard_their_models(api: &Api) {
    let first = api.post("/v1/models?alias=live", line(1.0)).expect(201);
    let before = count(api);
    api.post("/v1/models?alias=live", line(2.0)).problem(409, "alias_exists", &["replace=true"]);
    assert_eq!(count(api), before, "a refused fit stores nothing");
    assert_eq!(api.get("/v1/models/live").expect(200), first);
    api.delete(&url(&first, "")).problem(409, "model_in_use", &["live"]);
    api.delete("/v1/models/live").problem(409, "model_in_use", &["live"]);

    let second = api.post("/v1/models?alias=live&replace=true", line(2.0)).expect(201);
    assert_eq!(api.get("/v1/models/live").expect(200), second);
    point(api, "Live", &json!({"id": "live"})).expect(200);
    let both = ["Live", "live"].map(|name| json!({"name": name, "model": second["id"]}));
    assert_eq!(api.get("/v1/aliases").expect(200), json!({"aliases": both}));
    api.delete(&url(&first, "")).expect(204);
    point(api, "live", &first).problem(404, "not_found", &[]);
    assert_eq!(api.get("/v1/aliases/live").expect(200)["model"], second["id"]);
    for bad in ["import", "a%20b", first["id"].as_str().unwrap()] {
        point(api, bad, &second).problem(422, "invalid_option", &["cannot be an alias"]);
    }

    api.delete("/v1/aliases/live").expect(204);
    api.delete("/v1/aliases/live").problem(404, "not_found", &["live"]);
    api.get("/v1/models/live").problem(404, "not_found", &["live"]);
    assert_eq!(unaliased(&api.get(&url(&second, "")).expect(200)), unaliased(&second));
}

fn one_of_many_racers_gets_an_alias(api: &Api) {
    let mut statuses = thread::scope(|scope| {
        let race = |_| scope.spawn(|| api.post("/v1/models?alias=prize", line(1.0)).status);
        [(); 6].map(race).map(|racer| racer.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);
}

/// Predicts through the alias `hot` until `change` returns. Each answer must be whole.
pub fn under_load(api: &Api, change: impl FnOnce() + Send) {
    let done = AtomicBool::new(false);
    let predict = || {
        loop {
            let answer = api.predict(&json!({"id": "hot"}), json!({"x": [1]}));
            assert!(answer["predictions"][0].is_f64(), "{answer}");
            if done.load(Relaxed) {
                break;
            }
        }
    };
    thread::scope(|scope| {
        scope.spawn(predict);
        scope.spawn(predict);
        let changed = scope.spawn(change).join();
        done.store(true, Relaxed);
        changed.unwrap();
    });
}

fn promotes_and_rolls_back_under_load(api: &Api) {
    let stable = api.post("/v1/models?alias=hot", line(1.0)).expect(201);
    let serving = || api.predict(&json!({"id": "hot"}), json!({"x": [1]}))["model"].clone();
    under_load(api, || {
        for _ in 0..20 {
            let trial = api.post("/v1/models?alias=hot&replace=true", line(2.0)).expect(201);
            assert_eq!(serving(), trial["id"]);
            point(api, "hot", &stable).expect(200);
            assert_eq!(serving(), stable["id"]);
            api.delete(&url(&trial, "")).expect(204);
        }
    });
}

fn exports_and_imports_exactly(api: &Api) {
    let original = api.fit(line(0.1));
    let export = api.get(&url(&original, "/export")).body;
    let mut copy = api.upload("/v1/models/import?alias=copy", &export).expect(201);
    assert_ne!(copy["id"], original["id"]);
    assert_eq!(api.get("/v1/models/copy/export").body, export);
    for key in ["id", "created_at", "aliases"] {
        copy[key] = original[key].clone();
    }
    assert_eq!(copy, original);
}
