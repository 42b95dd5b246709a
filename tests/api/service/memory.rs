//! Memory stays within its cap, and flat. These read the server's memory from Linux's `/proc`.

use std::collections::BTreeMap;
use std::io::Write;
use std::thread;
use std::time::Instant;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use super::process::{Server, hear_out};
use super::{FIT_CSV, csv, line, scaled};
use crate::harness::url;

const CAP_MIB: usize = 512;
const MODELS: &str = "/v1/models";

/// With the settings that it would give itself in a container of that size.
fn capped_with(flags: &[&str]) -> Server {
    let cap = ["--memory-budget", "307MiB", "--model-memory", "51MiB", "--threads", "2"];
    Server::start(&[&cap, flags].concat())
}

fn assert_lives_within_the_cap(server: &Server, after: &str) {
    server.await_free_memory();
    server.api.fit(line(1.0));
    let peak = server.memory("VmHWM");
    println!("{after}: peak {peak} MiB");
    assert!(peak < CAP_MIB, "{after} took {peak} MiB");
}

#[test]
#[ignore = "sends 5 GB"]
fn fifty_uploads_of_100_mb_each_get_an_answer() {
    let (server, body) = (capped_with(&[]), csv(100_000_000));
    let mut statuses = BTreeMap::new();
    thread::scope(|scope| {
        for upload in [(); 50].map(|()| scope.spawn(|| server.api.upload(FIT_CSV, &body))) {
            *statuses.entry(upload.join().unwrap().status).or_insert(0) += 1;
        }
    });
    assert!(statuses.contains_key(&201), "{statuses:?}");
    assert!(statuses.keys().all(|status| [201, 503].contains(status)), "{statuses:?}");
    assert_lives_within_the_cap(&server, &format!("{statuses:?}"));
}

/// Gzip members may follow one another, so 4 GB costs one megabyte of compressing.
fn bomb(start: &str, repeated: &str) -> Vec<u8> {
    let member = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    [member(start), member(&repeated.repeat((1 << 20) / repeated.len())).repeat(4096)].concat()
}

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> Vec<u8> {
    let lines: String = (0..rows).map(|index| row(index) + "\n").collect();
    format!("{header}\n{lines}").into()
}

fn wide(columns: usize, rows: usize) -> Vec<u8> {
    let header: String = (0..columns).map(|column| format!(",x{column}")).collect();
    let cells = |row| {
        let mut random = fastrand::Rng::with_seed(row as u64);
        (0..=columns).map(|_| random.u8(..).to_string()).collect::<Vec<_>>().join(",")
    };
    table(&format!("y{header}"), rows, cells)
}

#[test]
#[ignore = "takes a minute"]
fn outsized_requests_get_an_answer_within_the_cap() {
    let levels = table("y,code", 2_000_000, |row| format!("{},c{}", row % 7, row / 2));
    let sparse: Vec<_> =
        (0..200_000).map(|row| json!({"y": 1, (format!("x{}", row % 9000)): 1})).collect();
    let by_formula = |formula: &str| format!("/v1/models?type=linear&formula={formula}");
    let powers = "abcdefghi".chars().map(|name| format!("poly({name},25)")).collect::<Vec<_>>();
    let cases = [
        ("a bomb of rows", FIT_CSV.into(), bomb("y,x\n", "1,2\n"), 413),
        ("a bomb of words", FIT_CSV.into(), bomb("y,x\n", "1,abc\n"), 413),
        ("a bomb of one cell", FIT_CSV.into(), bomb("y,x\n1,", "a"), 413),
        ("a bomb of JSON", MODELS.into(), bomb(r#"{"x":["#, "1,"), 413),
        ("a bomb of an option", MODELS.into(), bomb(r#"{"x":[1],"features":["#, "1,"), 413),
        ("100,000 columns", FIT_CSV.into(), wide(100_000, 20), 413),
        ("9,000 columns", FIT_CSV.into(), wide(9_000, 20), 422),
        ("sparse records", FIT_CSV.into(), json!(sparse).to_string().into(), 413),
        ("a million levels", format!("{FIT_CSV}&features=code"), levels.clone(), 422),
        (
            "a million classes",
            format!("{MODELS}?type=multinomial&target=code"),
            levels.clone(),
            422,
        ),
        ("a million levels inspected", "/v1/inspect".into(), levels, 200),
        ("an exploding formula", by_formula("y~.%5E8"), wide(60, 100), 422),
        ("a high power", by_formula("y~poly(a,100000)"), csv(1 << 20).into(), 422),
        (
            "many derived columns",
            by_formula(&format!("y~{}", powers.join("%2B"))),
            csv(20 << 20).into(),
            413,
        ),
    ];
    let server = capped_with(&[]);
    for (name, path, body, status) in cases {
        let started = Instant::now();
        server.api.upload(&path, body).expect(status);
        assert_lives_within_the_cap(
            &server,
            &format!("{name}: {status} in {:?}", started.elapsed()),
        );
    }
}

#[test]
#[ignore = "takes a minute"]
fn batches_for_a_model_of_2000_levels_all_succeed_within_the_cap() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("models.db");
    let rows = table("y,code", 4000, |row| format!("{},c{}", row % 7, row / 2));
    let model =
        Server::on(&store).api.upload(&format!("{FIT_CSV}&features=code"), &rows).expect(201);
    let server = capped_with(&["--store", store.to_str().unwrap(), "--client-timeout", "600"]);
    let batch = table("code", 10_000, |row| format!("c{}", row % 2000));
    let (path, (start, end)) = (url(&model, "/predict"), batch.split_at(100));
    let mut waiting = Vec::new();
    for _ in 0..40 {
        waiting.push(server.begin(&path, batch.len(), start));
        // By the time that this is answered, the one before has its model too.
        server.api.predict(&model, json!({"code": "c1"}));
    }
    for mut stream in waiting {
        stream.write_all(end).unwrap();
        assert!(hear_out(stream).starts_with("HTTP/1.1 200"));
    }
    assert_lives_within_the_cap(&server, "40 batches at once");
}

#[test]
#[ignore = "takes a minute"]
fn memory_is_flat_over_a_soak() {
    const CLIENTS: usize = 2;
    let server = Server::start(&[]);
    let round = || {
        let model = server.api.fit(line(1.0));
        server.api.predict(&model, json!({"x": [1]}));
        server.api.delete(&url(&model, "")).expect(204);
    };
    let rounds = |count: usize| {
        thread::scope(|scope| {
            for _ in 0..CLIENTS {
                scope.spawn(|| (0..count / CLIENTS).for_each(|_| round()));
            }
        });
        server.memory("VmRSS")
    };
    let (warm, last) = (rounds(scaled(2_000)), rounds(scaled(8_000)));
    println!("{warm} MiB after a fifth of {} rounds, {last} MiB after all", scaled(10_000));
    assert!(last <= warm + 8);
    assert_eq!(server.metric("model_cache_bytes"), 0.0);
}
