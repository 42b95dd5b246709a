//! Tables as people and programs really send them.

mod cells;
mod csv;
mod declared;
mod json;
mod layouts;
mod levels;
mod newcomers;
mod quantities;
mod sheet_xml;
mod spellings;
mod workbooks;

use serde_json::{Value, json};

use crate::harness::{Api, Reply, assert_close, url};

/// Fits `y`, with `query` as further options.
fn fit(api: &Api, query: &str, body: impl AsRef<[u8]>) -> Reply {
    api.upload(&format!("/v1/models?type=linear&target=y&{query}"), body)
}

/// Least squares of y = 2, 4, 5, 9 on x = 1, 2, 3, 4, worked by hand.
#[track_caller]
fn assert_the_line(reply: &Reply, case: &str) {
    assert_eq!(reply.status, 201, "{case}: {}", reply.text());
    let model = reply.expect(201);
    assert_eq!(model["coefficients"].as_array().unwrap().len(), 2, "{case}: {model}");
    let line =
        json!({"coefficients": [{"estimate": -0.5}, {"estimate": 2.2}], "rows": {"used": 4}});
    assert_close(&model, line, 1e-12);
}

/// A table with these cells as `x`, beside a `y` that counts up.
fn table_of(cells: &[&str], delimiter: char) -> String {
    let rows = cells.iter().enumerate().map(|(y, cell)| format!("\"{cell}\"{delimiter}{y}\n"));
    format!("x{delimiter}y\n") + &rows.collect::<String>()
}

fn first_column(api: &Api, query: &str, body: impl AsRef<[u8]>) -> Value {
    api.upload(&format!("/v1/inspect?{query}"), body).expect(200)["columns"][0].take()
}

fn predict(api: &Api, model: &Value, query: &str, body: impl AsRef<[u8]>) -> Reply {
    api.upload(&url(model, &format!("/predict?{query}")), body)
}
