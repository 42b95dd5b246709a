//! What all routes share: the spec, errors, negotiation, events, and checking imports.

use serde_json::{Value, json};

use super::{FIT_CSV, csv, line};
use crate::harness::{Api, url};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");

#[test]
fn openapi_yaml_is_what_the_handlers_declare() {
    let declared = regressd::http::spec::yaml();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(SPEC, &declared).unwrap();
    }
    let is_current = std::fs::read_to_string(SPEC).unwrap() == declared;
    assert!(is_current, "openapi.yaml is stale: run `UPDATE=1 cargo test openapi`");
}

#[test]
fn every_path_takes_the_methods_that_its_spec_has() {
    let api = Api::new();
    let spec: Value = yaml_serde::from_str(api.get("/openapi.yaml").text()).unwrap();
    for (path, item) in spec["paths"].as_object().unwrap() {
        let reply = api.call("PATCH", &path.replace(['{', '}'], "")).send("");
        let mut routed: Vec<_> =
            reply.header("allow").split(',').filter(|&m| m != "HEAD").collect();
        let mut declared: Vec<_> =
            item.as_object().unwrap().keys().map(|m| m.to_uppercase()).collect();
        routed.sort();
        declared.sort();
        assert_eq!(routed, declared, "{path}");
    }
}

#[test]
fn openapi_references_resolve_and_examples_work() {
    let api = Api::new();
    let text = api.get("/openapi.yaml").text().to_owned();
    let spec: Value = yaml_serde::from_str(&text).unwrap();
    for target in text.split("$ref: '#").skip(1).map(|rest| rest.split('\'').next().unwrap()) {
        assert!(spec.pointer(target).is_some(), "{target} is not defined");
    }
    // The fit comes first, and makes the alias that the others call.
    let mut tried = 0;
    for (route, item) in spec["paths"].as_object().unwrap() {
        let example = &item["post"]["requestBody"]["content"]["application/json"]["example"];
        if !example.is_null() {
            let path = route.replace("{id}", "exams");
            let path = path.replace("/v1/compare", "/v1/compare?models=exams,exams");
            let reply = api.post(&path, example.clone());
            assert!(reply.status < 300, "{route}: {}", reply.text());
            tried += 1;
        }
    }
    assert!(tried >= 6);
}

#[test]
fn the_viewer_is_served_whole_from_the_binary() {
    let api = Api::new();
    let page = api.get("/docs");
    let files: Vec<_> = page.text().split('"').filter(|text| text.starts_with("docs/")).collect();
    assert_eq!(files.len(), 3);
    for file in files {
        assert_eq!(api.get(&format!("/{file}")).status, 200, "{file}");
    }
    assert!(api.get("/docs/start.js").text().contains(r#""validatorUrl": "none""#));
    api.get("/docs/absent.js").problem(404, "not_found", &[]);
}

#[test]
fn wrong_routes_methods_and_options_are_problem_documents() {
    let api = Api::new();
    api.get("/v1/model").problem(404, "not_found", &["/docs"]);
    let refused = api.delete("/v1/models");
    refused.problem(405, "method_not_allowed", &["DELETE"]);
    assert!(refused.header("allow").contains("POST"));
    api.get("/v1/models?limt=1").problem(422, "unknown_option", &["limt", "limit"]);
    api.post("/v1/models?replace=true", line(1.0)).problem(422, "invalid_option", &["alias"]);
    let large = api.upload(&format!("{FIT_CSV}&alais=a"), csv(1 << 20));
    large.problem(422, "unknown_option", &["alais", "alias"]);
    api.call("PUT", "/v1/aliases/a").send("{").problem(400, "malformed_body", &["model"]);
}

#[test]
fn accept_picks_the_best_rated_format() {
    let api = Api::new();
    let model = api.fit(line(1.0));
    let shown = |accept| api.get_as(&url(&model, ""), accept);
    assert!(shown("text/plain").text().contains("(Intercept)"));
    for (accept, media_type) in [
        ("Text/Plain, */*", "text/plain"),
        ("application/json, text/plain, */*", "application/json"),
        ("text/plain;q=0.5, application/json", "application/json"),
        ("text/plain;q=0", "application/json"),
        ("text/html, */*;q=0.8", "application/json"),
    ] {
        assert!(shown(accept).header("content-type").starts_with(media_type), "{accept}");
    }
}

#[test]
fn answers_that_accept_chooses_say_that_they_vary() {
    let api = Api::with(&["--cors-origin", "https://app.example"]);
    let (created, rows) = (api.post("/v1/models", line(1.0)), json!({"x": [1, 2], "y": [1, 2]}));
    let model = created.expect(201);
    let imported = api.upload("/v1/models/import", api.get(&url(&model, "/export")).body);
    let followed = api.call("POST", "/v1/models").header("accept", "text/event-stream");
    let scored = ["/predict", "/evaluate", "/diagnose", "/invert"]
        .map(|route| api.post(&url(&model, route), rows.clone()));
    let others = [created, imported, followed.json(line(1.0)), api.get(&url(&model, ""))];
    for reply in scored.into_iter().chain(others) {
        assert!(reply.headers.get_all("vary").iter().any(|name| name == "Accept"), "{reply:?}");
    }
}

#[test]
fn a_fit_can_be_followed_as_events() {
    let api = Api::new();
    let events = |request| {
        let reply =
            api.call("POST", "/v1/models").header("accept", "text/event-stream").json(request);
        assert_eq!((reply.status, reply.header("content-type")), (200, "text/event-stream"));
        let parse = |event: &str| {
            let (name, data) = event.strip_prefix("event: ")?.split_once("\ndata: ")?;
            Some((name.to_owned(), serde_json::from_str::<Value>(data).ok()?))
        };
        let mut all: Vec<_> =
            reply.text().split_terminator("\n\n").map(|e| parse(e).unwrap()).collect();
        let last = all.pop().unwrap();
        assert!(!all.is_empty());
        assert!(all.iter().all(|(name, data)| name == "progress" && data["stage"].is_string()));
        last
    };
    let (name, model) = events(line(1.0));
    assert_eq!((name.as_str(), &model), ("model", &api.get(&url(&model, "")).expect(200)));
    let (name, problem) = events(json!({"type": "cubic", "x": [1], "y": [1]}));
    assert_eq!((name.as_str(), &problem["code"]), ("error", &json!("invalid_option")));
}

#[test]
fn small_and_large_predictions_agree() {
    let api = Api::new();
    let model = api.fit(line(0.3));
    let one = api.predict(&model, json!({"x": [3]}))["predictions"][0].clone();
    // Inline; read inline and run as a job; read as a job; and written as a stream.
    for rows in [100, 15_000, 25_000, 200_000] {
        let answer = api.predict(&model, json!({"x": vec![3; rows]}));
        assert!(answer["predictions"] == json!(vec![&one; rows]), "{rows} rows");
    }
}

#[test]
fn an_import_must_be_an_export_of_a_known_version() {
    let api = Api::new();
    let model = api.fit(line(1.0));
    let mut export = api.get(&url(&model, "/export")).expect(200);
    api.upload("/v1/models/import", "{").problem(400, "malformed_body", &[]);
    api.post("/v1/models/import", model).problem(422, "invalid_model", &["/export"]);
    export["version"] = 99.into();
    api.post("/v1/models/import", export).problem(422, "invalid_model", &["version 99"]);
}

/// The JSON pointer of every value within `value`.
fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    let keys: Vec<String> = match value {
        Value::Object(fields) => fields.keys().cloned().collect(),
        Value::Array(items) => (0..items.len().min(2)).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    for key in keys {
        pointers(value.pointer(&format!("/{key}")).unwrap(), format!("{here}/{key}"), found);
    }
    found.push(here);
}

#[test]
fn an_altered_export_is_refused_or_else_harmless() {
    let api = Api::new();
    let rows = include_str!("../../fixtures/store/rows.csv");
    for fit in [
        "type=linear&formula=log(price)~poly(area,2)%2Bdistrict*area",
        "type=logistic&target=sold&features=area&missing=impute",
        "type=multinomial&target=district&features=area,sold",
    ] {
        let model = api.upload(&format!("/v1/models?{fit}"), rows).expect(201);
        let export = api.get(&url(&model, "/export")).expect(200);
        let mut places = Vec::new();
        pointers(&export["model"], "/model".into(), &mut places);
        for place in places {
            let others = match export.pointer(&place).unwrap() {
                Value::Array(items) => vec![json!([]), json!([&items[..], items].concat())],
                Value::Number(_) => {
                    vec![json!(0), json!(-1), json!(4_000_000_000_u32), json!(1e308)]
                }
                _ => vec![json!(null), json!("")],
            };
            for other in others {
                let mut altered = export.clone();
                *altered.pointer_mut(&place).unwrap() = other.clone();
                let statuses = use_imported(&api, altered, rows);
                assert!(
                    statuses.iter().all(|&status| status < 500),
                    "{place} = {other}: {statuses:?}"
                );
            }
        }
    }
}

fn use_imported(api: &Api, export: Value, rows: &str) -> Vec<u16> {
    let imported = api.post("/v1/models/import?include=covariance_matrix", export);
    if imported.status != 201 {
        return vec![imported.status];
    }
    let model = imported.expect(201);
    let uses = [
        "/predict?include=contributions",
        "/predict?interval=confidence",
        "/evaluate",
        "/diagnose",
        "/invert",
    ];
    let text = api.get_as(&url(&model, ""), "text/plain").status;
    uses.iter().map(|route| api.upload(&url(&model, route), rows).status).chain([text]).collect()
}
