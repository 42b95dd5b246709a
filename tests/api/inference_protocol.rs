//! The /v2 routes. tests/clients tries them with a real client.

use serde_json::{Value, json};

use crate::harness::{Api, Reply, assert_close};

/// y = 1 + 2a − b.
fn plane(api: &Api) -> String {
    let data = json!({"a": [0, 1, 0, 2], "b": [0, 0, 1, 3], "y": [1, 3, 0, 2]});
    let model = api.fit(json!({"type": "linear", "target": "y", "data": data}));
    format!("/v2/models/{}/infer", model["id"].as_str().unwrap())
}

fn tensor(name: &str, shape: &[usize], data: Value) -> Value {
    json!({"name": name, "shape": shape, "datatype": "FP64", "data": data})
}

#[track_caller]
fn assert_refused(reply: Reply, status: u16, mention: &str) {
    let error = reply.expect(status);
    assert!(error["error"].as_str().unwrap().contains(mention), "{error}");
}

#[test]
fn a_matrix_and_named_columns_give_the_same_answer() {
    let api = Api::new();
    let path = plane(&api);
    for inputs in [
        json!([tensor("input", &[2, 2], json!([1, 0.5, null, 1]))]),
        json!([tensor("a", &[2, 2], json!([[1, 0.5], [null, 1]]))]),
        json!([tensor("b", &[2], json!([0.5, 1])), tensor("a", &[2, 1], json!([1, null]))]),
    ] {
        let answer = api.post(&path, json!({"id": "7", "inputs": inputs})).expect(200);
        let output = json!({"name": "predictions", "shape": [2, 1], "data": [2.5, null]});
        assert_close(&answer, json!({"id": "7", "outputs": [output]}), 1e-12);
        assert!(answer["parameters"]["warnings"].as_str().unwrap().starts_with("missing_value: "));
    }
}

#[test]
fn a_long_tensor_keeps_its_rows_in_order() {
    let api = Api::new();
    let rows = 40_000;
    let data: Vec<_> = (0..rows).flat_map(|row| [row % 1000, row % 7]).collect();
    let request = json!({"inputs": [tensor("input", &[rows, 2], json!(data))]});
    let answer = api.post(&plane(&api), request).expect(200);
    let expected: Vec<_> = data.chunks(2).map(|x| 1.0 + 2.0 * x[0] as f64 - x[1] as f64).collect();
    assert_close(&answer["outputs"][0]["data"], json!(expected), 1e-9);
}

#[test]
fn pythons_bare_nan_is_a_missing_cell_and_text_stays_text() {
    let api = Api::new();
    let path = plane(&api);
    let send = |data: &str| {
        let input = format!(r#"{{"name":"m","shape":[2,2],"datatype":"FP64","data":{data}}}"#);
        api.upload(&path, format!(r#"{{"id":"NaN \" NaN \\","inputs":[{input}]}}"#))
    };
    let expected = json!({"id": "NaN \" NaN \\", "outputs": [{"data": [2.5, null]}]});
    assert_close(&send("[1, 0.5, NaN, 1]").expect(200), expected, 1e-12);
    assert_refused(send("[1, 0.5, -Infinity, 1]"), 422, "-Infinity");
    assert_refused(send("[1, 0.5, NaNo, 1]"), 400, "not an Open Inference Protocol request");
}

#[test]
fn binary_tensors_follow_the_json_both_ways() {
    let api = Api::new();
    let path = plane(&api);
    let input = json!({"name": "x", "shape": [1, 2], "datatype": "INT16", "parameters": {"binary_data_size": 4}});
    let header = json!({"inputs": [input], "parameters": {"binary_data_output": true}}).to_string();
    let send = |elements: &[u8]| {
        let call = api
            .call("POST", &path)
            .header("inference-header-content-length", &header.len().to_string());
        call.send([header.as_bytes(), elements].concat())
    };
    let reply = send(&[2, 0, 0xFF, 0xFF]);
    let length = reply.header("inference-header-content-length").parse().unwrap();
    let prediction = f64::from_le_bytes(reply.body[length..].try_into().unwrap());
    assert!((prediction - 6.0).abs() < 1e-12);

    assert_refused(send(&[2, 0, 0]), 400, "cut short");
    assert_refused(send(&[0; 5]), 400, "more bytes");
}

#[test]
fn a_request_that_contradicts_itself_or_the_model_is_refused() {
    let api = Api::with(&["--max-body", "100000"]);
    let path = plane(&api);
    for (input, status, mention) in [
        (tensor("x", &[1, 3], json!([1, 2, 3])), 422, "[rows, 2]"),
        (tensor("x", &[2, 2], json!([1, 2])), 422, "2 elements"),
        (tensor("x", &[2, 2], json!([[1], [2, 3, 4]])), 400, "row's length"),
        (tensor("x", &[usize::MAX, 2], json!([])), 413, "--max-body"),
        (tensor("a", &[1], json!([1])), 422, "\"b\""),
        (json!({"name": "x"}), 400, "shape"),
    ] {
        assert_refused(api.post(&path, json!({"inputs": [input]})), status, mention);
    }
    let inputs = json!([tensor("x", &[1, 2], json!([1, 2]))]);
    let ask = |key: &str, value| api.post(&path, json!({"inputs": inputs, key: value}));
    assert_refused(ask("outputs", json!([{"name": "lower"}])), 422, "interval");
    assert_refused(ask("parameters", json!({"intervall": "prediction"})), 422, "interval");
    assert_refused(api.get("/v2/models/absent"), 404, "absent");
}

#[test]
fn keys_guard_everything_but_health() {
    let api =
        Api::with(&["--api-key", "a-key-for-everything", "--predict-key", "a-key-for-predicting"]);
    api.get("/v2/health/live").expect(200);
    api.get("/v2/health/ready").expect(200);
    for (method, route) in [("GET", ""), ("GET", "/ready"), ("POST", "/infer")] {
        let call = || api.call(method, &format!("/v2/models/absent{route}"));
        assert_refused(call().send(""), 401, "key");
        call().header("authorization", "Bearer a-key-for-predicting").send("").expect(404);
    }
}
