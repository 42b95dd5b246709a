//! Only what is really small runs on a connection's thread, and an answer is part of its job.

use std::io::Read;

use serde_json::{Value, json};

use super::line;
use super::process::Server;
use crate::harness::{Api, url};

/// Whether the request waited for a slot, as only a job does.
#[track_caller]
fn is_a_job(api: &Api, path: &str, body: Value) -> bool {
    assert!(body.to_string().len() < 32 << 10);
    let reply = api.post(path, body);
    reply.expect(200);
    reply.header("server-timing").starts_with("queue")
}

fn curve(api: &Api, formula: &str) -> Value {
    let x: Vec<_> = (1..=40).map(f64::from).collect();
    let y: Vec<_> = x.iter().map(|x| x + (7.0 * x).sin() / 100.0).collect();
    api.fit(json!({"type": "linear", "formula": formula, "data": {"x": x, "y": y}}))
}

#[test]
fn a_small_body_that_costs_much_is_a_job() {
    let server = Server::start(&[]);
    let api = &server.api;
    let (straight, x) = (curve(api, "y ~ x"), |rows| json!({"x": vec![2; rows]}));
    let predict = url(&straight, "/predict");
    assert!(!is_a_job(api, &predict, x(1)) && !is_a_job(api, &predict, x(2000)));
    assert!(!is_a_job(api, &url(&straight, "/invert"), json!({"y": [3]})));

    let own_keys = (0..1500).map(|row| json!({"x": 1, (format!("k{row}")): 1}));
    assert!(is_a_job(api, &predict, own_keys.collect()));
    let codes: Vec<_> = (10..110).map(|code| code.to_string()).collect();
    assert!(is_a_job(api, &format!("{predict}?na_values={}", codes.join(",")), x(6000)));

    let wide = format!("x{}\n1{}\n", ",a".repeat(7000), ",1".repeat(7000));
    assert!(api.upload(&predict, wide).header("server-timing").starts_with("queue"));
    assert!(
        api.upload(&predict, format!("x\n{}", "2\n".repeat(2000)))
            .header("server-timing")
            .starts_with("read")
    );

    let long = curve(api, &format!("y ~ I(x{})", " + sin(x)^0".repeat(35)));
    assert!(!is_a_job(api, &url(&long, "/predict"), x(1)));
    assert!(is_a_job(api, &url(&long, "/predict"), x(2000)));
    let polynomial = curve(api, "y ~ poly(x, 8)");
    assert!(is_a_job(api, &url(&polynomial, "/invert"), json!({"y": vec![3; 100]})));
}

#[test]
fn records_with_keys_of_their_own_keep_their_cells_in_place() {
    let api = Api::new();
    let model = api.fit(line(1.0));
    let record = |row| json!({"x": row, (format!("k{}", row % 700)): format!("v{row}")});
    let path = url(&model, "/predict?keep=x,k0,k350,k699");
    let kept = &api.post(&path, (0..1500).map(record).collect()).expect(200)["kept"];
    assert_eq!(kept["x"], (0..1500).collect::<Value>());
    for key in [0, 350, 699] {
        let cell = |row| (row % 700 == key).then(|| format!("v{row}"));
        assert_eq!(kept[format!("k{key}")], (0..1500).map(cell).collect::<Value>());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn records_with_keys_of_their_own_take_little_memory() {
    let server = Server::start(&[]);
    let model = server.api.fit(line(1.0));
    let before = server.memory("VmHWM");
    let own_keys = (0..3000).map(|row| json!({(format!("{row:x}")): 1}));
    server.api.post(&url(&model, "/predict"), own_keys.collect()).problem(
        422,
        "unknown_column",
        &[],
    );
    let growth = server.memory("VmHWM") - before;
    assert!(growth < 40, "{growth} MiB");
}

#[test]
fn the_deadline_stops_the_writing_of_an_answer() {
    let server = Server::start(&["--job-timeout", "2"]);
    let model = server.api.fit(line(1.0));
    // Every line repeats the name, which would make 20 GB.
    let name = "n".repeat(1 << 20);
    let rows = json!({"keep": [&name], "data": {"x": vec![1; 20_000], (&name): vec![1; 20_000]}});
    let (rows, accept) = (rows.to_string(), "Accept: application/x-ndjson\r\n");
    let mut answer =
        server.begin_with(&url(&model, "/predict"), accept, rows.len(), rows.as_bytes());
    let mut status = [0; 12];
    answer.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    let sent = std::io::copy(&mut answer, &mut std::io::sink()).unwrap();
    assert!(sent < 20_000 << 20 && server.log().contains("deadline_exceeded"), "{sent}");
}
