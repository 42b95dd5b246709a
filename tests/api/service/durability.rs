//! An acknowledged model is never lost.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::tempdir;

use super::cluster::{set_mode, unprivileged};
use super::process::{Server, binary, refusal};
use super::{eventually, line, scaled, unaliased};
use crate::harness::{Api, assert_close, url};

fn predictions(api: &Api, model: &Value) -> Value {
    api.predict(model, json!({"x": [0.1, 2.7, 1e9], "interval": "prediction"}))
}

#[test]
fn predictions_are_bit_identical_after_a_restart() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    let server = Server::on(&store);
    let model = server.api.post("/v1/models?alias=kept", line(1.0 / 3.0)).expect(201);
    let before = predictions(&server.api, &model);
    drop(server);
    let server = Server::on(&store);
    assert_eq!(predictions(&server.api, &json!({"id": "kept"})), before);
    assert_eq!(server.api.get(&url(&model, "")).expect(200), model);
}

#[test]
fn kill_9_under_writes_loses_nothing_acknowledged() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    let acknowledged = Mutex::new(Vec::new());
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..scaled(10) {
        let server = Server::on(&store);
        let (api, before) = (server.api.clone(), acknowledged.lock().unwrap().len());
        let write = |path| {
            while let Ok(reply) = api.call("POST", path).try_send(line(0.7).to_string()) {
                let model = reply.expect(201);
                acknowledged.lock().unwrap().push(model);
            }
        };
        thread::scope(|scope| {
            for path in ["/v1/models", "/v1/models", "/v1/models?alias=last&replace=true"] {
                scope.spawn(move || write(path));
            }
            eventually("some writes", || acknowledged.lock().unwrap().len() > before + 5);
            thread::sleep(Duration::from_micros(random.u64(..30_000)));
            drop(server);
        });
    }
    let (server, acknowledged) = (Server::on(&store), acknowledged.into_inner().unwrap());
    for model in &acknowledged {
        assert_eq!(unaliased(&server.api.get(&url(model, "")).expect(200)), unaliased(model));
    }
    server.api.get("/v1/models/last").expect(200);
    println!("{} acknowledged models survived {} kills", acknowledged.len(), scaled(10));
}

/// Fits until the store refuses, and gives the models that it took.
fn fill(api: &Api, cause: &str) -> Vec<Value> {
    let mut models = Vec::new();
    loop {
        let reply = api.post("/v1/models", line(1.0));
        if reply.status != 201 || models.len() > 10_000 {
            reply.problem(507, "store_full", &[cause]);
            assert!(!models.is_empty());
            return models;
        }
        models.push(reply.expect(201));
    }
}

fn assert_all_served(api: &Api, models: &[Value]) {
    for model in models {
        assert_eq!(&api.get(&url(model, "")).expect(200), model);
    }
}

#[test]
fn a_disk_that_takes_no_more_is_a_507_and_harms_nothing() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 600; exec "$0" "$@""#]).arg(binary());
    let server = Server::start_by(limited, &["--store", store.to_str().unwrap()]);
    let models = fill(&server.api, "disk");
    assert_all_served(&server.api, &models);
    drop(server);
    let server = Server::on(&store);
    assert_all_served(&server.api, &models);
    server.api.fit(line(1.0));
}

fn refuses_when_full_until_models_are_deleted(api: &Api, cause: &str) {
    let models = fill(api, cause);
    assert_all_served(api, &models);
    for model in &models {
        api.delete(&url(model, "")).expect(204);
    }
    api.fit(line(1.0));
}

#[test]
fn a_full_memory_store_refuses_rather_than_evicts() {
    let server = Server::start(&["--store", "memory", "--model-memory", "400KiB"]);
    refuses_when_full_until_models_are_deleted(&server.api, "--model-memory");
}

fn on_a_small_disk(size: &str) -> Server {
    let mut confined = Command::new("unshare");
    let script =
        format!(r#"mkdir disk && mount -t tmpfs -o size={size} none disk && exec "$0" "$@""#);
    confined.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(binary());
    Server::start_by(confined, &["--store", "disk/models.db"])
}

#[test]
#[ignore = "mounts a small disk in a namespace of its own"]
fn a_full_disk_leaves_room_to_delete() {
    refuses_when_full_until_models_are_deleted(&on_a_small_disk("22m").api, "disk");
}

#[test]
#[ignore = "mounts a small disk in a namespace of its own"]
fn a_model_too_large_for_the_disk_takes_none_of_its_room() {
    let server = on_a_small_disk("17m");
    // The covariance of 800 numeric features is some megabytes of JSON.
    let mut random = fastrand::Rng::with_seed(5);
    let mut numbers = |count| (0..count).map(|_| random.u8(..)).collect::<Vec<_>>();
    let x: Vec<_> = (0..820).map(|_| numbers(800)).collect();
    let large = json!({"type": "linear", "x": x, "y": numbers(820)});
    server.api.post("/v1/models", large).problem(507, "store_full", &["disk"]);
    server.api.fit(line(1.0));
}

#[test]
fn the_cache_keeps_to_its_bound() {
    let server = Server::start(&["--model-memory", "50KB"]);
    assert_all_served(&server.api, &[(); 50].map(|()| server.api.fit(line(1.0))));
    assert!((1.0..=50_000.0).contains(&server.metric("model_cache_bytes")));
}

#[test]
fn a_store_that_cannot_be_written_stops_the_start_and_stays_intact() {
    let folder = tempdir().unwrap();
    let (store, program) = (folder.path().join("models.db"), folder.path().join("regressd"));
    let model = Server::on(&store).api.fit(line(1.0));
    // Copied by another process: a file that this one is writing could not be run.
    assert!(Command::new("cp").arg(binary()).arg(&program).status().unwrap().success());
    let set_all = |mode| {
        folder.path().read_dir().unwrap().for_each(|file| set_mode(&file.unwrap().path(), mode));
        set_mode(folder.path(), mode);
    };
    set_all(0o555);
    for store in [&store, &folder.path().join("new.db")] {
        let mut command = Command::new(&program);
        unprivileged(&mut command);
        let said = refusal(command, &["--store", store.to_str().unwrap()]);
        assert!(said.contains("--store") && said.contains("writable"), "{said}");
    }
    set_all(0o755);
    assert_all_served(&Server::on(&store).api, &[model]);
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let folder = tempdir().unwrap();
    let (store, text) = (folder.path().join("data.csv"), "x,y\n1,2\n".repeat(100));
    fs::write(&store, &text).unwrap();
    let said = refusal(Command::new(binary()), &["--store", store.to_str().unwrap()]);
    assert!(said.contains("not a database"), "{said}");
    assert_eq!(fs::read_to_string(store).unwrap(), text);
}

#[test]
fn a_damaged_record_is_named_and_harms_no_other() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    let server = Server::on(&store);
    let [damaged, sound] = [1.0, 2.0].map(|slope| server.api.fit(line(slope)));
    drop(server);
    // Still valid JSON: only the checksum can tell.
    let damage = "UPDATE regressd_models SET document = replace(document, '9', '8'), \
                  brief = x'FF' WHERE id = ?";
    let id = damaged["id"].as_str().unwrap();
    rusqlite::Connection::open(&store).unwrap().execute(damage, [id]).unwrap();

    let server = Server::on(&store);
    let refused = server.api.post(&url(&damaged, "/predict"), json!({"x": [1]}));
    refused.problem(500, "damaged_model", &[id, "checksum"]);
    assert_all_served(&server.api, std::slice::from_ref(&sound));
    let listed = json!({"models": [{"id": sound["id"], "type": "linear"}, {"id": id}]});
    assert_close(&server.api.get("/v1/models").expect(200), listed, 0.0);
    server.api.delete(&url(&damaged, "")).expect(204);
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store").join(name)
}

/// `tests/generate/store_version_1.sh` made the file. Once released, it must never be made again.
#[test]
fn a_store_of_version_1_still_serves() {
    let folder = tempdir().unwrap();
    let store = folder.path().join("models.db");
    fs::copy(fixture("version_1.db"), &store).unwrap();
    let server = Server::on(&store);
    let rows = fs::read(fixture("rows.csv")).unwrap();
    for alias in ["linear", "logistic"] {
        let path = format!("/v1/models/{alias}/predict?interval=confidence");
        let then = fs::read(fixture(&format!("{alias}.json"))).unwrap();
        let then: Value = serde_json::from_slice(&then).unwrap();
        let now = server.api.upload(&path, &rows).expect(200);
        // Vector instructions round differently from one processor to another.
        for key in ["model", "predictions", "lower", "upper"] {
            assert_close(&now[key], then[key].clone(), 1e-12);
        }
    }
}
