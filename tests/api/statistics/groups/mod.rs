//! `by`: a fit for each group under one id.

mod equivalence;
mod failures;
mod routes;

use serde_json::{Value, json};

use crate::harness::{Api, url};

/// Three lines, in mixed order: a is 1 + 2x, b is 10 − x and c is 3x, each ± 0.1.
fn lines() -> Value {
    let row = |place: usize| {
        let x = (place / 3) as f64;
        let (sku, y) = [("b", 10.0 - x), ("a", 1.0 + 2.0 * x), ("c", 3.0 * x)][place % 3];
        json!({"sku": sku, "x": x, "y": y + [0.1, -0.1, -0.1, 0.1][place / 3]})
    };
    (0..12).map(row).collect()
}

fn fit_lines(api: &Api) -> Value {
    api.fit(json!({"type": "linear", "target": "y", "by": "sku", "data": lines()}))
}

fn groups(api: &Api, model: &Value) -> Vec<Value> {
    api.get(&url(model, "/groups")).expect(200)["groups"].as_array().unwrap().clone()
}
