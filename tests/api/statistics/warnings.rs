//! Options and warnings that must not be lost on the way.

use serde_json::{Value, json};

use super::{warning, with};
use crate::harness::{Api, assert_close, url};

fn levels() -> Value {
    let data = json!({"g": ["a", "a", "b", "b", "c", "c"], "x": [1, 2, 4, 3, 6, 9], "y": [1, 3, 4, 4, 9, 7]});
    json!({"type": "linear", "target": "y", "data": data})
}

#[test]
fn a_reference_level_that_lost_its_rows_is_refused() {
    let api = Api::new();
    let lost = json!({"reference": "g:c", "weights": [1, 1, 1, 1, 0, 0]});
    api.post("/v1/models", with(&levels(), lost.clone())).problem(
        422,
        "invalid_option",
        &["\"c\""],
    );
    let classes = with(&with(&levels(), lost), json!({"type": "multinomial", "target": "g"}));
    api.post("/v1/models", classes).problem(422, "invalid_option", &["no row left"]);
}

#[test]
fn a_fold_passes_on_its_warnings() {
    let api = Api::new();
    // Without the last row, the column `rare` is constant.
    let data =
        json!({"x": [1, 2, 4, 3, 6, 9], "rare": [0, 0, 0, 0, 0, 1], "y": [1, 3, 4, 4, 9, 7]});
    let request = with(&levels(), json!({"data": data, "fold_column": [1, 2, 3, 1, 2, 3]}));
    let model = api.fit(request.clone());
    assert_eq!(warning(&model, "collinear").unwrap()["columns"], json!(["rare"]));
    let strict = with(&request, json!({"strict": true}));
    api.post("/v1/models", strict).problem(422, "collinear", &["1 of 3 folds"]);
}

#[test]
fn an_interval_without_ends_is_warned_of() {
    let api = Api::new();
    let ends = |fit: Value, rows: Value| {
        let answer = api.predict(&api.fit(with(&levels(), fit)), rows);
        let has_ends = answer["lower"].as_array().unwrap().iter().map(Value::is_number);
        json!([
            has_ends.collect::<Vec<_>>(),
            warning(&answer, "unbounded_interval").unwrap()["rows"]
        ])
    };
    let rows = json!({"data": {"g": ["a", "b"], "x": [2, 3]}, "interval": "confidence"});
    let weighted = with(&rows, json!({"interval": "prediction", "weights": [1, 0]}));
    assert_eq!(ends(json!({"weights": vec![1; 6]}), weighted), json!([[true, false], [2]]));
    assert_eq!(
        ends(json!({"cluster": "g", "features": ["x", "g"]}), rows.clone()),
        json!([[false, false], [1, 2]])
    );
    let lone = json!({"features": ["g"], "covariance": "hc1", "data": {"g": ["a", "b", "b"], "y": [1, 2, 4]}});
    assert_eq!(ends(lone, rows), json!([[false, true], [1]]));
}

#[test]
fn an_alpha_of_zero_leaves_nothing_to_iterate() {
    let options = json!({"penalty": "ridge", "alpha": 0, "max_iterations": 5});
    Api::new().post("/v1/models", with(&levels(), options)).problem(
        422,
        "invalid_option",
        &["max_iterations"],
    );
}

#[test]
fn a_constant_feature_that_moves_is_named_once() {
    let api = Api::new();
    let model =
        api.fit(with(&levels(), json!({"data": {"x": [1, 2, 4], "k": [5, 5, 5], "y": [1, 3, 4]}})));
    let answer =
        api.post(&url(&model, "/predict"), json!({"data": {"x": [2], "k": [6]}})).expect(200);
    assert_close(&answer["warnings"], json!([{"code": "extrapolation", "columns": ["k"]}]), 0.0);
}
