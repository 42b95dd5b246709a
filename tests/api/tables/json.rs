use serde_json::json;

use super::{assert_the_line, fit, predict};
use crate::harness::{Api, assert_close, url};

#[test]
fn every_form_gives_the_same_model() {
    let api = Api::new();
    let records = r#"[{"a":1,"y":2},{"y":4,"a":2},{"a":3,"y":5},{"a":"4","y":9.0}]"#;
    for body in [
        records,
        &format!(r#"{{"data":{records}}}"#),
        &records.replace("},{", "}\r\n\r\n{").replace(['[', ']'], ""),
        r#"{"a":[1,2,3,4],"y":[2,4,5,9]}"#,
        r#"{"data":{"a":[1,2,NaN,3,4],"y":[2,4,0,5,9]},"intercept":true}"#,
        r#"{"type":[1,2,3,4],"y":[2,4,5,9]}"#,
        r#"{"data":[1,2,3,4],"y":[2,4,5,9]}"#,
        r#"{"X":[[1],[2],[3],[4]],"y":[[2],[4],[5],[9]]}"#,
        // pandas: columns, index, split and table.
        r#"{"a":{"7":1,"3":2,"5":3,"1":4},"y":{"1":9,"3":4,"5":5,"7":2}}"#,
        r#"{"data":{"0":1,"1":2,"2":3,"3":4},"y":{"0":2,"1":4,"2":5,"3":9}}"#,
        r#"{"0":{"a":1,"y":2},"1":{"a":2,"y":4},"2":{"a":3,"y":5},"3":{"a":4,"y":9}}"#,
        r#"{"columns":["a","y"],"index":[9,1,5,2],"data":[[1,2],[2,4],[3,5],[4,9]]}"#,
        r#"{"schema":{"fields":[{"name":"index"}],"primaryKey":["index"]},"data":[
            {"index":0,"a":1,"y":2},{"index":5,"a":2,"y":4},{"index":2,"a":3,"y":5},{"index":3,"a":4,"y":9}]}"#,
        // R's jsonlite.
        r#"[{"a":1,"y":2,"_row":"5"},{"a":2,"y":4,"_row":"1"},{"y":0,"_row":"7"},{"a":3,"y":5,"_row":"2"},{"a":4,"y":9,"_row":"9"}]"#,
    ] {
        assert_the_line(&fit(&api, "", body), body);
    }
}

#[test]
fn a_column_that_is_not_used_fails_nothing() {
    let api = Api::new();
    let junk = ["[1,[2]]", r#"{"k":1}"#, "Infinity", r#""1,234","j":1e999"#];
    let records = junk.iter().zip([2, 4, 5, 9]).zip(1..);
    let records = records.map(|((junk, y), x)| format!(r#"{{"j":{junk},"x":{x},"y":{y}}}"#));
    let body = format!("[{}]", records.collect::<Vec<_>>().join(","));
    let reply = fit(&api, "features=x", &body);
    assert_the_line(&reply, "junk");
    let problem = fit(&api, "", &body).problem(422, "invalid_value", &["[1,[2]]"]);
    assert_eq!((&problem["row"], &problem["column"]), (&json!(1), &json!("j")));

    for rows in [
        r#"{"tags":["a","b"],"x":5,"meta":{"x":[[1],[1,2]]},"none":[],"n":1,"n":2}"#,
        r#"{"data":{"x":[5],"note":"hello","tags":["a","b"]}}"#,
    ] {
        let answer = predict(&api, &reply.expect(201), "", rows).expect(200);
        assert_close(&answer, json!({"predictions": [10.5]}), 1e-12);
    }
}

#[test]
fn x_and_y_are_columns_where_the_model_has_such_columns() {
    let api = Api::new();
    let data = json!({"y": [0, 1, 0, 1], "x": [0, 0, 1, 1], "z": [1, 11, 101, 111]});
    let model = api.fit(json!({"type": "linear", "target": "z", "data": data}));
    for rows in [json!({"x": [2], "y": [3]}), json!({"x": [[3, 2]]}), json!({"x": 2, "y": 3})] {
        assert_close(&api.predict(&model, rows), json!({"predictions": [231]}), 1e-12);
    }
    api.post(&url(&model, "/predict"), json!({"x": [3, 2]})).problem(
        422,
        "invalid_table",
        &["[[…]"],
    );
    for rows in [json!([]), json!({"x": []}), json!({"data": []})] {
        assert_eq!(api.predict(&model, rows)["predictions"], json!([]));
    }
}

#[test]
fn an_option_among_the_columns_is_neither_ignored_nor_fitted() {
    let api = Api::new();
    for body in [
        r#"{"a":[1,2,3,4],"y":[2,4,5,9],"intercept":false}"#,
        r#"{"a":[1,2,3,4],"y":[2,4,5,9],"weights":[1,1,2,2]}"#,
        r#"{"a":[1,2],"b":[2,1],"y":[2,4],"features":["a","b"]}"#,
    ] {
        fit(&api, "", body).problem(422, "invalid_option", &["data"]);
    }
    let named =
        fit(&api, "weights=weights", r#"{"a":[1,2,3,4],"y":[2,4,5,9],"weights":[2,2,2,2]}"#);
    assert_the_line(&named, "a column named by the query");
}

#[test]
fn a_table_of_the_wrong_shape_says_what_to_send() {
    let api = Api::new();
    for (body, mention) in [
        (r#"{"a":[1,2,3],"y":[2,4]}"#, "3"),
        (r#"{"a":[1,2],"b":7,"y":[2,4]}"#, "not a list"),
        ("[[1,2],[2,4]]", "columns"),
        ("[1,2,3]", "x"),
        (r#"[{"a":1,"y":2},7]"#, "Row 2"),
        (r#"{"columns":["a"],"data":[[1,2]]}"#, "1 names"),
        (r#"{"data":[{"y":1}],"x":[1]}"#, "more than one table"),
        (r#"{"a":{"0":1,"0":2},"y":{"0":2,"1":4}}"#, "twice"),
    ] {
        fit(&api, "", body).problem(422, "invalid_table", &[mention]);
    }
    fit(&api, "", r#"[{"a":1,"y":2,"y":3}]"#).problem(422, "invalid_value", &["one key"]);
    fit(&api, "", r#"{"a":[1,2],"y":[2,4],"y":[1,1]}"#).problem(422, "duplicate_column", &["y"]);
}

#[test]
fn broken_json_is_a_bad_request() {
    let api = Api::new();
    let deep = format!(r#"[{{"y":{}"#, "[".repeat(100_000));
    for (body, mention) in [
        (r#"[{"a":1,"y":2},{"a":2,"y":4}"#, "cut short"),
        ("{\"a\":1,\"y\":2}\n{\"a\":2,\"y\":4", "cut short"),
        (r#"{"a":[1,2,],"y":[2,4]}"#, "byte 11"),
        (r#"{"a":1,"y":2}{"a":2,"y":4}"#, "--data-binary"),
        (&deep, "deep"),
    ] {
        fit(&api, "", body).problem(400, "malformed_body", &[mention]);
    }
    let bad_key = b"{\"a\":{\"0\xFF\":1,\"1\":2},\"y\":{\"1\":1,\"0\":4}}";
    fit(&api, "", bad_key).problem(400, "malformed_body", &["UTF-8"]);
}
