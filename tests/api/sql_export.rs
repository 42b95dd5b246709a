//! SQL exports, run by the SQLite that is built in, which has no math functions.
//! tests/clients runs every kind of model in a full SQLite, in PostgreSQL and in onnxruntime.

use serde_json::{Value, json};

use crate::harness::{Api, assert_close, url};

fn model(api: &Api, kind: &str, formula: &str, level: &str) -> Value {
    let rows = (0..60).map(|row| {
        let group = ["a", level, "c"][row % 3];
        json!({"x": 1.0 + row as f64 / 7.0, "g\"": group, "y": row * row % 7 % 2, "k": row * row % 11 % 3})
    });
    api.fit(json!({"type": kind, "formula": formula, "data": rows.collect::<Vec<_>>()}))
}

#[test]
fn sqlite_agrees_with_predict_and_gives_null_where_that_does() {
    let api = Api::new();
    let level = "'); DROP TABLE t; --";
    let model = model(&api, "linear", "y ~ I(1/x) * `g\"` + poly(x, 2)", level);
    let sql = api.get(&url(&model, "/export?format=sql"));
    let query = format!("SELECT {} FROM (SELECT ?1 AS x, ?2 AS \"g\"\"\")", sql.text());

    let database = rusqlite::Connection::open_in_memory().unwrap();
    for (x, group) in
        [(Some(2.5), "a"), (Some(4.0), level), (Some(0.0), "c"), (None, "a"), (Some(2.0), "new")]
    {
        let got: Option<f64> = database.query_row(&query, (x, group), |row| row.get(0)).unwrap();
        let answer = api.predict(&model, json!([{"x": x, "g\"": group}]));
        assert_close(&answer["predictions"], json!([got]), 1e-12);
    }
}

#[test]
fn a_column_that_sqlite_lacks_is_never_imputed() {
    let api = Api::new();
    let data =
        json!({"a`ge": [1, 2, null, 3], "g": ["g", "h", "g", "h"], "y": [2.0, 4.5, 4.0, 6.0]});
    let model =
        api.fit(json!({"type": "linear", "target": "y", "missing": "impute", "data": data}));
    let database = rusqlite::Connection::open_in_memory().unwrap();
    let score = |query: &str, row: &str| {
        let sql = api.get(&url(&model, &format!("/export?format=sql{query}")));
        let select = format!("SELECT {} FROM (SELECT {row})", sql.text());
        database.query_row(&select, (), |row| row.get::<_, Option<f64>>(0))
    };
    let imputed = &api.predict(&model, json!([{"a`ge": null, "g": "g"}]))["predictions"][0];
    for query in ["", "&dialect=sqlite"] {
        let got = score(query, "NULL AS \"a`ge\", 'g' AS g").unwrap();
        assert_close(&json!(got), imputed.clone(), 1e-12);
    }
    for row in ["2 AS age, 'g' AS g", "2 AS \"a`ge\", 'g' AS gg"] {
        assert!(score("&dialect=sqlite", row).unwrap_err().to_string().contains("no such column"));
    }
    assert_eq!(score("", "2 AS age, 'g' AS g").unwrap(), None);
}

#[test]
fn what_one_safe_expression_cannot_say_is_refused() {
    let api = Api::new();
    let export = |model: &Value, query: &str| api.get(&url(model, &format!("/export?{query}")));
    let linear = model(&api, "linear", "y ~ `g\"`", "b\\");
    export(&linear, "format=sql").problem(422, "invalid_value", &["quoted safely"]);
    export(&linear, "format=sql&output=probabilities").problem(422, "invalid_option", &["linear"]);
    export(&linear, "format=onnx&dialect=sqlite").problem(422, "invalid_option", &["format=sql"]);
    assert_eq!(export(&linear, "format=onnx").status, 200);

    let classes = model(&api, "multinomial", "k ~ x", "b");
    export(&classes, "format=sql&output=scores").problem(422, "invalid_option", &["class"]);

    let nested = format!("y ~ {}x{}", "sqrt(".repeat(22), ")".repeat(22));
    export(&model(&api, "linear", &nested, "b"), "format=sql").problem(413, "too_large", &["onnx"]);
}
