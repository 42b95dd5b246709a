//! No one gets in by default.

use std::process::Command;

use serde_json::{Value, json};

use super::line;
use super::process::{Server, binary, refusal};
use crate::harness::Api;

#[test]
fn unsafe_settings_are_refused_in_one_line() {
    let cases: [(&[&str], &str); 8] = [
        (&["--listen", "0.0.0.0:0"], "--no-auth"),
        (&["--listen", "[::]:0"], "--api-key"),
        (&["--api-key", ""], "empty"),
        (&["--predict-key", "secret"], "needs --api-key"),
        (&["--api-key", "secret", "--no-auth"], "contradicts"),
        (&["--store", "mysql://me:secret@localhost/models"], "postgres://"),
        (&["--store", "host=db password=secret"], "postgres://"),
        (&["--store", ""], "`memory`"),
    ];
    for (flags, cause) in cases {
        let said = refusal(Command::new(binary()), flags);
        assert!(said.contains(cause) && !said.contains("secret"), "{said}");
    }
}

#[test]
fn keys_from_variables_work_and_stay_out_of_the_help() {
    let with_key = || {
        let mut command = Command::new(binary());
        command.env("REGRESSD_API_KEY", "old-secret,new-secret");
        command
    };
    let help = with_key().arg("--help").output().unwrap().stdout;
    assert!(!String::from_utf8(help).unwrap().contains("secret"));
    let server = Server::start_by(with_key(), &[]);
    let list = |key| server.api.call("GET", "/v1/models").header("authorization", key).send("");
    list("Bearer old-secret").expect(200);
    list("bearer new-secret").expect(200);
    for wrong in ["Bearer old", "Bearer ", "old-secret", "Basic old-secret"] {
        let refused = list(wrong);
        refused.problem(401, "unauthorized", &["--api-key"]);
        assert_eq!(refused.header("www-authenticate"), "Bearer");
    }
}

#[test]
fn every_route_in_the_spec_asks_for_the_key_that_it_should() {
    let server = Server::start(&["--api-key", "admin", "--predict-key", "caller"]);
    let api = &server.api;
    let as_admin = api.call("POST", "/v1/models?alias=m").header("authorization", "Bearer admin");
    as_admin.json(line(1.0)).expect(201);
    let spec: Value = yaml_serde::from_str(api.get("/openapi.yaml").text()).unwrap();
    for (route, operations) in spec["paths"].as_object().unwrap() {
        let path = route.replace("{id}", "m").replace("{name}", "m").replace(['{', '}'], "");
        for method in operations.as_object().unwrap().keys() {
            let body = if method == "get" { "" } else { r#"{"x":[1]}"# };
            let call = || api.call(&method.to_uppercase(), &path);
            let keyless = call().send(body).status;
            let caller = call().header("authorization", "Bearer caller").send(body).status;
            if route.contains("/health") || route == "/readyz" {
                assert_eq!(keyless, 200, "{route}");
                continue;
            }
            let predicts = route.ends_with("/predict") || route.starts_with("/v2");
            assert_eq!(keyless, 401, "{method} {route}");
            assert!(caller == 403 || predicts, "{method} {route} gave {caller}");
        }
    }
    let predict = api.call("POST", "/v1/models/m/predict").header("authorization", "Bearer caller");
    predict.json(json!({"x": [1]})).expect(200);
}

#[test]
fn a_foreign_page_cannot_reach_a_server_without_a_key() {
    let server = Server::start(&["--allow-host", "models.internal"]);
    let fit_from = |origin: &str| {
        server.api.call("POST", "/v1/models").header("origin", origin).send(line(1.0).to_string())
    };
    for foreign in ["https://example.com", "null", "http://127.0.0.1:1"] {
        let refused = fit_from(foreign);
        refused.problem(403, "forbidden", &["--cors-origin"]);
        assert_eq!(refused.header("access-control-allow-origin"), "");
    }
    fit_from(&format!("http://{}", server.address)).expect(201);

    let list_as = |host| server.api.call("GET", "/v1/models").header("host", host).send("");
    for rebound in ["example.com:8080", "localhost.example.com", "127.0.0.1.example.com"] {
        list_as(rebound).problem(403, "forbidden", &["--allow-host"]);
    }
    for ours in ["localhost:8080", "LOCALHOST", "[::1]:8080", "[::1]", "Models.internal:80"] {
        list_as(ours).expect(200);
    }
}

/// In process, so that the test itself opens no port to the network.
#[test]
fn other_containers_may_call_by_service_name_but_rebound_pages_may_not() {
    let api = Api::with(&["--listen", "0.0.0.0:8080", "--no-auth"]);
    let fit_as = |host| api.call("POST", "/v1/models").header("host", host);
    fit_as("regressd:8080").json(line(1.0)).expect(201);
    let rebound = fit_as("example.com:8080").header("origin", "http://example.com:8080");
    rebound.json(line(1.0)).problem(403, "forbidden", &["--allow-host"]);
}

#[test]
fn cors_is_for_the_listed_origins_only() {
    let server = Server::start(&["--cors-origin", "https://App.example.com/", "--api-key", "k"]);
    let preflight = |origin| {
        let call = server.api.call("OPTIONS", "/v1/models").header("origin", origin);
        let call = call.header("access-control-request-method", "POST");
        call.header("access-control-request-headers", "authorization").send("")
    };
    let allowed = preflight("https://app.example.com");
    assert_eq!(allowed.status, 200);
    assert_eq!(allowed.header("access-control-allow-origin"), "https://app.example.com");
    assert_eq!(allowed.header("access-control-allow-headers"), "authorization");
    assert_eq!(preflight("https://example.com").header("access-control-allow-origin"), "");
}
