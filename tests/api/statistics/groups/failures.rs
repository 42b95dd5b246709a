//! What goes wrong in one group stays there, and is told in the table's own row numbers.

use serde_json::{Value, json};

use super::{fit_lines, groups, lines};
use crate::harness::{Api, assert_close, url};
use crate::statistics::{warning, with};

fn with_a_bad_row() -> Value {
    json!({"type": "linear", "formula": "y ~ log(x)", "by": "g", "data": {
        "g": ["a", "b", "a", "b", "a", "b", null, "a"],
        "x": [1, 1, 2, 2, 3, 0, 1, null],
        "y": [1, 2, 3, 4, 4, 6, 7, 8],
    }})
}

#[test]
fn a_failed_group_leaves_the_others() {
    let api = Api::new();
    let model = api.fit(with_a_bad_row());
    assert_close(&model, json!({"groups": {"fitted": 1, "failed": 1}, "rows": {"used": 3}}), 0.0);
    assert_eq!(warning(&model, "group_failed").unwrap()["rows"], json!([2, 4, 6]));
    assert_eq!(model["warnings"][0]["rows"], json!([7]));
    let [a, b] = &groups(&api, &model)[..] else { panic!("two groups") };
    assert_eq!(warning(a, "rows_dropped").unwrap()["rows"], json!([8]));
    assert!(b["error"]["detail"].as_str().unwrap().contains("in row 6,"), "{b}");

    let rows = json!({"g": ["b", "a", "z", null, "a"], "x": [1, 2, 1, 1, null]});
    let csv = api.call("POST", &url(&model, "/predict?keep=g")).header("accept", "text/csv");
    let csv = csv.json(rows.clone());
    let flags: Vec<_> = csv.text().lines().map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(
        flags,
        ["warning", "group_failed", "", "unseen_level", "missing_value", "missing_value"]
    );
    api.post(&url(&model, "/predict?strict=true"), json!({"g": ["b"], "x": [1]})).problem(
        422,
        "group_failed",
        &["row 6"],
    );
    api.get(&url(&model, "?group=b")).problem(422, "group_failed", &["log(x)"]);
    api.post("/v1/models", with(&with_a_bad_row(), json!({"strict": true}))).expect(422);
}

#[test]
fn a_faulty_request_is_refused_whole() {
    let api = Api::new();
    let refused = |options: Value| {
        let request = json!({"type": "linear", "target": "y", "by": "sku", "data": lines()});
        api.post("/v1/models", with(&request, options))
    };
    refused(json!({"by": "shop"})).problem(422, "unknown_column", &["shop"]);
    refused(json!({"features": ["z"]})).problem(422, "unknown_column", &["z"]);
    refused(json!({"by": ["sku", "SKU"]})).problem(422, "invalid_option", &["twice"]);
    refused(json!({"by": []})).problem(422, "invalid_option", &["at least one"]);
    refused(json!({"type": "multinomial", "target": "sku"})).problem(
        422,
        "invalid_target",
        &["No group"],
    );

    let model = fit_lines(&api);
    api.post(&url(&model, "/predict"), json!([{"x": 1}])).problem(422, "unknown_column", &["sku"]);
    let rows = json!({"sku": ["a", "b", "b"], "x": [1, 2, "many"]});
    let problem =
        api.post(&url(&model, "/predict"), rows).problem(422, "invalid_value", &["Row 3"]);
    assert_eq!(problem["row"], 3);
    let strangers = json!({"sku": ["z"], "x": [1]});
    api.post(&url(&model, "/predict?threshold=0.5"), strangers).problem(422, "invalid_option", &[]);
}

#[test]
fn a_group_with_other_labels_cannot_change_what_a_probability_means() {
    let api = Api::new();
    let model = api.fit(json!({"type": "logistic", "formula": "y ~ 1", "by": "g", "data": {
        "g": [1, 1, 2, 2, 3, 3],
        "y": ["maybe", "no", "no", "yes", "NO", "Yes"],
    }}));
    assert_close(
        &model,
        json!({"groups": {"fitted": 2, "failed": 1}, "positive_class": "yes"}),
        0.0,
    );
    assert_eq!(groups(&api, &model)[0]["error"]["code"], "invalid_target");
}

#[test]
fn what_one_group_cannot_do_costs_only_its_own_rows() {
    let api = Api::new();
    let model = api.fit(json!({"type": "linear", "formula": "y ~ x", "by": "g", "data": {
        "g": ["flat", "flat", "flat", "good", "good", "good", "pair", "pair"],
        "x": [1, 2, 3, 1, 2, 3, 1, 2],
        "y": [5, 5, 5, 1.01, 1.98, 3.01, 2, 4],
    }}));
    let rows = json!({"g": ["pair", "good"], "x": [1.5, 2]});
    let answer = api.post(&url(&model, "/predict?interval=prediction"), rows).expect(200);
    assert_close(&answer["predictions"], json!([3, 2]), 1e-12);
    assert!(answer["lower"][0].is_null() && answer["lower"][1].is_number(), "{answer}");
    assert_eq!(warning(&answer, "unbounded_interval").unwrap()["rows"], json!([1]));

    let answer = api.post(&url(&model, "/invert"), json!({"g": ["good", "flat"], "y": [2, 5]}));
    let answer = answer.expect(200);
    assert_close(&answer["x"], json!([2, null]), 1e-9);
    assert_eq!(warning(&answer, "group_failed").unwrap()["rows"], json!([2]));
}

#[test]
fn groups_that_differ_in_a_reference_level_are_not_compared_in_silence() {
    let row = |row: usize| {
        let (k, level) =
            (row % 2, if row.is_multiple_of(2) { row / 2 % 3 } else { 1 + row / 2 % 2 });
        json!({"k": k, "g": (["a", "b", "c"][level]), "y": (row * row % 7) as f64})
    };
    let (api, data) = (Api::new(), Vec::from_iter((0..120).map(row)));
    for (kind, formula) in [("linear", "y ~ g"), ("multinomial", "g ~ y")] {
        let fit = |reference: Value| {
            api.fit(json!({"type": kind, "formula": formula, "by": "k", "reference": reference, "data": data}))
        };
        assert_eq!(warning(&fit(json!(null)), "unseen_level").unwrap()["columns"], json!(["g"]));
        assert!(warning(&fit(json!("g:b")), "unseen_level").is_none());
    }
}

#[test]
fn the_whole_table_decides_a_columns_type_and_unit() {
    let api = Api::new();
    let fit = |body: &str| api.upload("/v1/models?type=linear&formula=y~x&by=g", body).expect(201);
    let counts = fit("g,x,y\nA,0,1\nA,3+,4\nA,0,2\nB,0,1\nB,1,5\nB,2,2\nB,1,5.2\n");
    let answer = api.upload(&url(&counts, "/predict"), "g,x\nB,1\nB,3+\n").expect(200);
    let expected = json!({"predictions": [5.1, null], "warnings": [{"code": "unseen_level"}]});
    assert_close(&answer, expected, 1e-12);

    let weights = fit("g,x,y\nA,1 kg,1\nA,2 kg,3\nA,3 kg,4\nB,2 lb,1\nB,4 lb,3\nB,6 lb,4\n");
    assert_eq!(weights["groups"], json!({"fitted": 1, "failed": 1}));
    assert!(groups(&api, &weights)[1]["error"]["detail"].as_str().unwrap().contains("one unit"));
}
