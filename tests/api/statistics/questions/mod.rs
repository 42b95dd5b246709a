//! Effects, hypotheses, comparisons and profiles. `tests/generate/questions.R` writes R's answers.

mod coverage;
mod digest;
mod edges;

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::with;
use crate::harness::{Api, Reply, assert_close, url};

static REFERENCE: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../fixtures/questions.json")).unwrap()
});

fn fit(api: &Api, kind: &str, formula: &str, more: Value) -> Value {
    api.fit(with(&json!({"type": kind, "formula": formula, "data": REFERENCE["data"]}), more))
}

/// The reference table, with these options beside it.
fn rows(options: Value) -> Value {
    with(&json!({"data": REFERENCE["data"]}), options)
}

/// Without a body, if that is null.
fn compare(api: &Api, models: &[&Value], body: Value) -> Reply {
    let ids: Vec<_> = models.iter().map(|model| model["id"].as_str().unwrap()).collect();
    let path = format!("/v1/compare?models={}", ids.join(","));
    if body.is_null() { api.upload(&path, "") } else { api.post(&path, body) }
}

fn agrees_with_r(route: &str, ask: impl Fn(&Api, &[&Value], Value) -> Value) {
    let (api, cases) = (Api::new(), REFERENCE["cases"].as_object().unwrap());
    let cases: Vec<_> = cases.iter().filter(|(_, case)| case["route"] == route).collect();
    assert!(!cases.is_empty());
    for (name, case) in cases {
        println!("{name}");
        let fits = case["fits"].as_array().unwrap();
        let models: Vec<_> = fits.iter().map(|options| api.fit(rows(options.clone()))).collect();
        let options = if case["options"].is_null() { json!({}) } else { case["options"].clone() };
        let answer = ask(&api, &Vec::from_iter(&models), options);
        assert_close(&answer, case["expect"].clone(), case["tolerance"].as_f64().unwrap());
    }
}

#[test]
fn effects_agree_with_r() {
    agrees_with_r("effects", |api, models, options| {
        api.post(&url(models[0], "/effects"), rows(options)).expect(200)
    });
}

#[test]
fn hypotheses_agree_with_r() {
    agrees_with_r("test", |api, models, body| api.post(&url(models[0], "/test"), body).expect(200));
}

#[test]
fn nested_models_agree_with_r() {
    agrees_with_r("nested", |api, models, _| compare(api, models, Value::Null).expect(200));
}

#[test]
fn paired_differences_agree_with_r() {
    agrees_with_r("holdout", |api, models, more| compare(api, models, rows(more)).expect(200));
}

#[test]
fn profiles_agree_with_r() {
    agrees_with_r("fit", |api, models, _| api.get(&url(models[0], "")).expect(200));
}
