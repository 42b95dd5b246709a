//! The API behind a proxy, at the root and under a path prefix.

use std::fs::{read_to_string, write};
use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{Server, hear_out};
use super::{FIT_CSV, csv, eventually, line};
use crate::harness::{Api, Reply, url};

#[test]
fn an_event_stream_has_no_status_until_the_body_has_ended() {
    let server = Server::start(&[]);
    let body = csv(2 << 20);
    let (start, end) = body.as_bytes().split_at(body.len() - 10);
    for (query, outcome) in [("", "event: model"), ("&alais=a", "event: error")] {
        let (path, accept) = (format!("{FIT_CSV}{query}"), "Accept: text/event-stream\r\n");
        let mut stream = server.begin_with(&path, accept, body.len(), start);
        stream.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        assert!(stream.peek(&mut [0]).is_err(), "it answered early");
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(end).unwrap();
        let answer = hear_out(stream);
        assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(outcome), "{answer:.500}");
    }
}

#[test]
fn a_body_that_fails_gets_a_plain_refusal_in_place_of_events() {
    let server = Server::start(&["--max-body", "1MB"]);
    let call = server.api.call("POST", FIT_CSV).header("accept", "text/event-stream");
    let refused = call.header("transfer-encoding", "chunked").send(csv(2 << 20));
    refused.problem(413, "too_large", &["--max-body"]);
}

#[test]
fn location_follows_a_forwarded_prefix_that_is_a_plain_path() {
    let api = Api::new();
    for (given, used) in [("/a/b", "/a/b"), ("/a/", "/a"), ("//a", ""), ("/\\a", ""), ("a:b", "")] {
        let call = api.call("POST", "/v1/models").header("x-forwarded-prefix", given);
        let created = call.json(line(1.0));
        assert_eq!(created.header("location"), format!("{used}{}", url(&created.expect(201), "")));
    }
}

/// nginx in front of a server: under `/stats` with the settings that the manual gives, and at the
/// root with its own defaults.
struct Nginx {
    api: Api,
    process: Child,
    _folder: TempDir,
}

impl Nginx {
    fn before(server: &Server) -> Self {
        let manual = read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/operations.md"));
        let manual = manual.unwrap().replace("127.0.0.1:8080", &server.address.to_string());
        let (prefixed, _) = manual.split_once("```nginx").unwrap().1.split_once("```").unwrap();
        let address: SocketAddr = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{}}
             http {{ access_log off; {scratch} server {{
                 listen {address};
                 location / {{ proxy_pass http://{}; client_max_body_size 0; }}
                 {prefixed}
             }} }}",
            server.address
        );
        let folder = tempfile::tempdir().unwrap();
        write(folder.path().join("nginx.conf"), settings).unwrap();
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
        let process = command.spawn().expect("nginx on PATH");
        let nginx = Self { api: Api::at(address), process, _folder: folder };
        eventually("nginx's start", || TcpStream::connect(address).is_ok());
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn last_event(reply: &Reply) -> (&str, Value) {
    let event = reply.text().rsplit_once("event: ").unwrap_or_else(|| panic!("{reply:?}")).1;
    let (name, data) = event.split_once("\ndata: ").unwrap();
    (name, serde_json::from_str(data).unwrap())
}

#[test]
#[ignore = "needs nginx"]
fn large_fits_and_predictions_pass_through_nginx() {
    let server = Server::start(&[]);
    let nginx = Nginx::before(&server);
    let body = csv(21_000_000);
    let direct = server.api.upload(FIT_CSV, &body).expect(201);
    let predicted = server.api.upload(&url(&direct, "/predict"), &body);
    for prefix in ["", "/stats"] {
        let followed = |query: &str| {
            let call = nginx.api.call("POST", &format!("{prefix}{FIT_CSV}{query}"));
            call.header("accept", "text/event-stream").send(&body)
        };
        let (fitted, refused) = (followed(""), followed("&alais=a"));
        let (name, model) = last_event(&fitted);
        assert_eq!((name, &model["coefficients"]), ("model", &direct["coefficients"]));
        let (name, problem) = last_event(&refused);
        assert_eq!((name, &problem["code"]), ("error", &json!("unknown_option")));

        let proxied = nginx.api.upload(&format!("{prefix}{}", url(&direct, "/predict")), &body);
        assert!(proxied.status == 200 && proxied.body == predicted.body);
    }
}

#[test]
#[ignore = "needs nginx"]
fn addresses_stay_under_a_prefix_behind_nginx() {
    let server = Server::start(&[]);
    let nginx = Nginx::before(&server);
    let api = &nginx.api;
    let fitted = api.post("/stats/v1/models", line(1.0));
    let export = api.get(&format!("{}/export", fitted.header("location")));
    for created in [fitted, api.upload("/stats/v1/models/import", export.body)] {
        let (model, location) = (created.expect(201), created.header("location"));
        assert_eq!(location, format!("/stats{}", url(&model, "")));
        assert_eq!(api.get(location).expect(200), model);
    }

    let viewer = api.get("/stats/docs/");
    let files = viewer.text().split('"').filter(|text| text.starts_with("docs/"));
    assert_eq!(
        files.map(|file| api.get(&format!("/stats/{file}")).status).collect::<Vec<_>>(),
        [200; 3]
    );
    let spec: Value = yaml_serde::from_str(api.get("/stats/openapi.yaml").text()).unwrap();
    assert_eq!(spec["servers"][0]["url"], ".");
}
