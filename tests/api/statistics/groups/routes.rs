//! A model of groups on every other route.

use serde_json::{Value, json};

use super::{fit_lines, groups, lines};
use crate::harness::{Api, assert_close, url};
use crate::statistics::warning;

#[test]
fn the_answer_says_how_the_coefficients_spread() {
    let api = Api::new();
    let model = fit_lines(&api);
    let slopes = json!({
        "name": "x", "groups": 3,
        "min": -1, "lower_quartile": 0.5, "median": 2, "upper_quartile": 2.5, "max": 3,
    });
    assert_close(&model["coefficient_spread"][1], slopes, 1e-12);
    let wanted = json!({
        "by": ["sku"], "features": ["sku", "x"], "warnings": [],
        "inputs": [{"name": "sku", "levels": ["a", "b", "c"]}, {"name": "x", "min": 0, "max": 3}],
    });
    assert_close(&model, wanted, 0.0);
    assert_eq!(api.get(&url(&model, "")).expect(200), model);
    assert_eq!(api.get("/v1/models").expect(200)["models"][0]["groups"]["fitted"], 3);
    let text = |rest| api.get_as(&url(&model, rest), "text/plain");
    assert!(text("").text().contains("Groups by sku: 3 fitted, 0 failed"));
    assert!(text("?group=b").text().contains("y = 10 - 1 * x"));
    api.get(&url(&model, "?group=z")).problem(422, "unseen_level", &["\"z\""]);
    api.get(&url(&model, "?include=covariance_matrix")).problem(
        422,
        "invalid_option",
        &["group=a"],
    );
}

#[test]
fn groups_come_in_pages_or_as_one_table() {
    let api = Api::new();
    let mut data = lines();
    data.as_array_mut().unwrap().push(json!({"sku": "=0", "x": 1, "y": null}));
    let model = api.fit(json!({"type": "linear", "target": "y", "by": "sku", "data": data}));
    let first = api.get(&url(&model, "/groups?limit=3")).expect(200);
    let rest = format!("/groups?limit=3&cursor={}", first["next"].as_str().unwrap());
    let rest = api.get(&url(&model, &rest)).expect(200);
    assert_close(&rest, json!({"groups": [{"key": {"sku": "c"}}], "next": null}), 0.0);
    api.get(&url(&model, "/groups?cursor=9")).problem(422, "invalid_option", &["cursor"]);

    let table = |accept| api.get_as(&url(&model, "/groups"), accept);
    let csv = table("text/csv");
    assert!(csv.text().starts_with("sku,term,interval,estimate,std_error,statistic,p_value,"));
    assert_eq!(csv.text().matches("interval").count(), 1);
    assert!(csv.text().lines().nth(1).unwrap().starts_with("'=0,,,"));
    let untested = json!({"type": "linear", "target": "y", "by": "sku", "penalty": "ridge", "alpha": 1, "data": lines()});
    let untested =
        api.call("GET", &url(&api.fit(untested), "/groups")).header("accept", "text/csv");
    assert!(untested.send("").text().lines().nth(1).unwrap().starts_with("a,(Intercept),,"));
    let lines = table("application/x-ndjson");
    let rows: Vec<Value> = lines.text().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((rows.len(), &rows[0]["warning"]), (7, &json!("group_failed")));
    let b = &groups(&api, &model)[2];
    assert_close(&rows[4], b["coefficients"][1].clone(), 0.0);
    assert_close(&rows[4], json!({"sku": "b", "rows": 4, "rmse": b["metrics"]["rmse"]}), 0.0);
    let arrow = table("application/vnd.apache.arrow.stream");
    let batches = arrow_ipc::reader::StreamReader::try_new(&arrow.body[..], None).unwrap();
    assert_eq!(batches.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 7);

    let plain = api.fit(json!({"type": "linear", "x": [1, 2, 3], "y": [1, 2, 4]}));
    api.get(&url(&plain, "/groups")).problem(422, "invalid_option", &["without by"]);
    api.get(&url(&plain, "?group=a")).problem(422, "invalid_option", &["without by"]);
}

#[test]
fn keys_match_as_levels_do() {
    let api = Api::new();
    let csv = "code,town,y\n007,Oslo,1\n020,Oslo,2\n020,Rome,3\n";
    let model = api.upload("/v1/models?type=linear&formula=y~1&by=code,town", csv).expect(201);
    let rows =
        json!({"code": ["007", 20, "020", "007"], "town": ["Oslo", " OSLO", "rome.", "Rome"]});
    let answer = api.predict(&model, rows);
    assert_close(&answer["predictions"], json!([1, 2, 3, null]), 1e-12);
    assert_eq!(warning(&answer, "unseen_level").unwrap()["rows"], json!([4]));
}

#[test]
fn thousands_of_groups_each_score_their_own_rows() {
    const GROUPS: usize = 9000;
    let api = Api::new();
    let ids: Vec<usize> = (0..GROUPS).map(|row| row * 7 % GROUPS).collect();
    let data = json!({"id": ids, "y": ids});
    let model = api.fit(json!({"type": "linear", "formula": "y ~ 1", "by": "id", "data": data}));
    assert_close(&api.predict(&model, json!({"id": ids}))["predictions"], json!(ids), 1e-12);
    assert_close(&api.predict(&model, json!([{"id": 8999}]))["predictions"], json!([8999]), 1e-12);
    let bytes = api.get(&url(&model, "/export")).body.len();
    assert!(bytes < 400 * GROUPS, "{bytes}");
}

#[test]
fn all_groups_or_one_are_exported_and_imported() {
    let api = Api::new();
    let model = fit_lines(&api);
    let export = api.get(&url(&model, "/export")).expect(200);
    let copy = api.post("/v1/models/import", export.clone()).expect(201);
    assert_eq!(groups(&api, &copy), groups(&api, &model));
    let one = api.get(&url(&model, "/export?group=c")).expect(200);
    let one = api.post("/v1/models/import", one).expect(201);
    assert_close(&api.predict(&one, json!({"x": [2]}))["predictions"], json!([6]), 1e-12);

    let frames = export["model"]["fits"]["frames"].as_str().unwrap();
    for (part, value) in [
        ("/model/fits/frames", json!(frames[..frames.len() / 8 * 4])),
        ("/model/fits/dictionary", json!("AAAA")),
        ("/model/keys/codes", json!([0, 1, 3])),
        ("/model/first", json!(3)),
        ("/model/response", json!({"classes": {"labels": [1, 2]}})),
        ("/model/summary/coefficient_spread/0/groups", json!(0)),
    ] {
        let mut damaged = export.clone();
        *damaged.pointer_mut(part).unwrap() = value;
        api.post("/v1/models/import", damaged).problem(422, "invalid_model", &[]);
    }
}

#[test]
fn the_inference_protocol_takes_the_key_as_a_tensor() {
    let api = Api::new();
    let path = format!("/v2/models/{}", fit_lines(&api)["id"].as_str().unwrap());
    let inputs = json!([{"name": "sku", "datatype": "BYTES"}, {"name": "x", "datatype": "FP64"}]);
    assert_close(&api.get(&path).expect(200)["inputs"], inputs, 0.0);
    let answer = api.post(
        &format!("{path}/infer"),
        json!({"inputs": [
            {"name": "sku", "datatype": "BYTES", "shape": [2, 1], "data": ["c", "a"]},
            {"name": "x", "datatype": "FP64", "shape": [2, 1], "data": [1, 2]},
        ]}),
    );
    assert_close(&answer.expect(200)["outputs"][0]["data"], json!([3, 5]), 1e-12);
}

#[test]
fn the_report_shows_all_groups_or_one() {
    let api = Api::new();
    let model = fit_lines(&api);
    let all = api.post(&url(&model, "/report"), lines());
    for text in ["model of y by sku", "Coefficients across the groups", "median of 3 groups, 2."] {
        assert!(all.text().contains(text), "{text}");
    }
    let one = api.post(&url(&model, "/report?group=b"), lines());
    assert!(one.text().contains("for sku &quot;b&quot;") && one.text().contains("4 rows."));
    roxmltree::Document::parse(api.upload(&url(&model, "/plot"), "").text()).unwrap();
    api.post(&url(&model, "/plot?kind=qq"), lines()).problem(422, "invalid_option", &["group="]);
}
