use serde_json::{Value, json};

use super::{numbers, warning, with};
use crate::harness::{Api, assert_close, url};

/// y = 2 + 3 log(a), plus 10 in the north, exactly.
fn towns() -> Value {
    let row = |a: u32| json!({"a": a, "side": if a.is_multiple_of(2) { "north" } else { "east" }, "y": 2.0 + 3.0 * f64::from(a).ln() + f64::from(10 - a % 2 * 10)});
    json!({"type": "linear", "formula": "y ~ log(a) + side", "data": (1..=9).map(row).collect::<Vec<_>>()})
}

#[test]
fn a_row_that_cannot_be_scored_gets_null_and_a_warning() {
    let api = Api::new();
    let model = api.fit(towns());
    let rows = json!({"data": {"a": [1, null, 2, 0, 20, 1], "side": ["north", "east", "west", "east", "east", null]}});
    let about = |code: &str, columns: Value, rows: Value| json!({"code": code, "columns": columns, "rows": rows});
    let want = json!({
        "predictions": [12, null, null, null, 2.0 + 3.0 * 20_f64.ln(), null],
        "warnings": [
            about("missing_value", json!(["a", "side"]), json!([2, 6])),
            about("unseen_level", json!(["side"]), json!([3])),
            about("invalid_value", json!(["a"]), json!([4])),
            about("extrapolation", json!(["a"]), json!([4, 5])),
        ],
    });
    assert_close(&api.predict(&model, rows.clone()), want, 1e-13);
    let refused = api.post(&url(&model, "/predict"), with(&rows, json!({"strict": true})));
    assert_close(
        &refused.problem(422, "missing_value", &[]),
        json!({"row": 2, "column": "a"}),
        0.0,
    );
}

#[test]
fn a_combination_of_levels_that_training_lacked_is_unseen() {
    let api = Api::new();
    let data = json!({"a": ["p", "p", "q", "p", "p", "q"], "b": ["u", "v", "u", "u", "v", "u"], "y": [1, 2, 4, 1, 2, 4]});
    let model = api.fit(json!({"type": "linear", "formula": "y ~ a * b", "data": data}));
    let answer = api.predict(&model, json!({"data": {"a": ["q", "q"], "b": ["u", "v"]}}));
    assert_close(
        &answer,
        json!({"predictions": [4, null], "warnings": [{"code": "unseen_level", "rows": [2]}]}),
        1e-13,
    );
}

#[test]
fn a_row_that_breaks_a_collinear_relation_is_flagged() {
    let api = Api::new();
    let data = json!({"g": ["a", "a", "b", "b", "c", "c"], "h": ["u", "u", "u", "u", "v", "v"], "celsius": [3, 8, 14, 21, 27, 9],
                      "kelvin": [276.15, 281.15, 287.15, 294.15, 300.15, 282.15], "y": [1, 3, 2, 5, 4, 7]});
    let model = api.fit(json!({"type": "linear", "target": "y", "data": data}));
    let rows = json!({"g": ["a", "a", "c"], "h": ["u", "v", "v"], "celsius": [10.7, 10, 10], "kelvin": [283.85, 283.15, 290]});
    assert_close(
        &api.predict(&model, json!({"data": rows}))["warnings"],
        json!([{"code": "extrapolation", "rows": [2, 3]}]),
        0.0,
    );
    assert_eq!(api.predict(&model, json!({"data": data}))["warnings"], json!([]));
}

#[test]
fn inversion_undoes_prediction_beside_poles_and_turns() {
    let api = Api::new();
    let x = [0.1, 0.11, 0.5, 1.0, 10.0, 100.0];
    for formula in ["y ~ I(1/x)", "y ~ I(x^2)", "y ~ I(x/(1 + x))", "y ~ log(x)", "y ~ x"] {
        let model =
            api.fit(json!({"type": "linear", "formula": formula, "x": x, "y": [1, 2, 4, 5, 7, 9]}));
        let points = json!([0.03, 0.1, 0.2, 7, 100, 130]);
        let y = &api.predict(&model, json!({"x": points}))["predictions"];
        assert_close(
            &api.post(&url(&model, "/invert"), json!({"y": y})).expect(200)["x"],
            points,
            1e-8,
        );
    }
}

#[test]
fn a_prediction_that_overflows_is_null_with_a_warning() {
    let api = Api::new();
    let model = api
        .fit(json!({"type": "linear", "formula": "log(y) ~ x", "x": [0, 1, 2], "y": [1, 10, 100]}));
    let answer = api.predict(&model, json!({"x": [1, 400, 1e308]}));
    assert_close(&answer["predictions"], json!([10, null, null]), 1e-13);
    assert_eq!(
        answer["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|w| w["code"] == "invalid_value")
            .count(),
        2
    );
}

#[test]
fn imputation_is_replayed() {
    let api = Api::new();
    let data = json!({"a": [1, 2, 6, 9, null, 4], "g": ["p", "p", "p", null, "p", null], "y": [1, 2, 6, 109, 4, 104]});
    let model =
        api.fit(json!({"type": "linear", "target": "y", "data": data, "missing": "impute"}));
    assert_eq!(model["coefficients"][2]["term"], "g[(missing)]");
    assert_close(
        &api.predict(&model, json!({"data": {"a": [null, 3], "g": ["p", null]}})),
        json!({"predictions": [4, 103], "warnings": [{"code": "imputed", "rows": [1, 2]}]}),
        1e-13,
    );
}

#[test]
fn contributions_are_measured_from_the_mean_and_sum_to_the_score() {
    let api = Api::new();
    let model = api.fit(with(&towns(), json!({"offset": vec![1; 9]})));
    let answer = api.predict(&model, json!({"data": [{"a": 5, "side": "north"}], "offset": [7], "include": ["scores", "contributions"]}));
    let mean_log = (1..=9).map(|a| f64::from(a).ln()).sum::<f64>() / 9.0;
    let mean_side = 10.0 * 4.0 / 9.0;
    let parts = json!({
        "(Intercept)": 1.0 + 3.0 * mean_log + mean_side,
        "log(a)": 3.0 * (5_f64.ln() - mean_log),
        "side": 10.0 - mean_side,
        "(Offset)": 7,
    });
    assert_close(
        &answer,
        json!({"contributions": [parts], "scores": [18.0 + 3.0 * 5_f64.ln()]}),
        1e-13,
    );
}

#[test]
fn predictions_keep_their_digits_far_from_zero() {
    let api = Api::new();
    let x: Vec<f64> = (0..9).map(|step| 1.76e15 + 3.0 * f64::from(step)).collect();
    let model = api.fit(json!({"type": "linear", "x": x, "y": (0..9).collect::<Vec<_>>()}));
    assert_close(
        &api.predict(&model, json!({"x": [1.76e15 + 1.0]}))["predictions"],
        json!([1.0 / 3.0]),
        1e-14,
    );
}

#[test]
fn inversion_follows_transforms_and_says_when_it_is_unbounded() {
    let api = Api::new();
    let invert = |request: Value, y: Value| {
        api.post(
            &url(&api.fit(with(&json!({"type": "linear"}), request)), "/invert"),
            json!({"y": y}),
        )
    };
    let cubes = json!({"formula": "log(y) ~ log(x)", "x": [1, 2, 3, 5], "y": [1, 8, 27, 125]});
    assert_close(
        &invert(cubes, json!([64, 0.001, null])).expect(200)["x"],
        json!([4, 0.1, null]),
        1e-12,
    );

    let weak = invert(json!({"x": [1, 2, 3, 4], "y": [2, 1, 4, 3]}), json!([2.5, 40])).expect(200);
    assert_close(
        &weak,
        json!({"x": [2.5, 65], "lower": [null, null], "upper": [null, null]}),
        1e-12,
    );
    assert_eq!(warning(&weak, "unbounded_interval").unwrap()["count"], 2);

    let arch = json!({"formula": "y ~ poly(x, 2)", "x": [1, 2, 3, 4, 5], "y": [0, 3, 4, 3, 0]});
    invert(arch, json!([3])).problem(422, "no_solution", &["turns"]);
}

#[test]
fn multinomial_probabilities_are_the_shares_of_each_group() {
    let api = Api::new();
    let model = api.fit(json!({"type": "multinomial", "x": [0, 0, 0, 0, 1, 1, 1, 1, 1], "y": ["a", "a", "b", "c", "a", "b", "c", "c", "c"]}));
    let answer = api.predict(&model, json!({"x": [0, 1, null], "include": "scores"}));
    assert_close(
        &answer,
        json!({"predictions": ["a", "c", null], "probabilities": [[0.5, 0.25, 0.25], [0.2, 0.2, 0.6], null]}),
        1e-12,
    );
    assert!((numbers(&answer["scores"][1])[2] - 3_f64.ln()).abs() < 1e-12);
    let against_c = api.fit(json!({"type": "multinomial", "formula": "y ~ 1", "data": {"y": ["a", "b", "b", "c"]}, "reference": "y:c"}));
    assert_close(
        &against_c,
        json!({"classes": ["c", "a", "b"], "coefficients": [{"odds_ratio": 1}, {"odds_ratio": 2}]}),
        1e-12,
    );
    assert_eq!(model["metrics"]["confusion_matrix"], json!([[2, 0, 1], [1, 0, 1], [1, 0, 3]]));
}

#[test]
fn a_response_that_the_model_jumps_over_has_no_x() {
    let api = Api::new();
    let data = json!({"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [1, 2, 3, 4, 55, 56, 57, 58]});
    let model = api.fit(json!({"type": "linear", "formula": "y ~ x + I(x > 4.5)", "data": data}));
    let answer = api.post(&url(&model, "/invert"), json!({"y": [2.5, 30, 56.5]})).expect(200);
    assert_close(&answer, json!({"x": [2.5, null, 6.5]}), 1e-12);
    assert_eq!(warning(&answer, "no_solution").unwrap()["rows"], json!([2]));
}

#[test]
fn an_interval_that_passes_the_end_of_its_link_is_flagged() {
    let api = Api::new();
    let data = json!({"x": [1, 2, 3, 4, 5], "y": [1, 3, 1.5, 9, 4]});
    let model = api.fit(json!({"type": "gamma", "link": "inverse", "target": "y", "data": data}));
    let answer = api.predict(&model, json!({"x": [5], "interval": "confidence"}));
    assert_eq!(answer["upper"][0], Value::Null);
    assert_eq!(warning(&answer, "unbounded_interval").unwrap()["rows"], json!([1]));
}

#[test]
fn a_comparison_sees_the_doubles_that_r_sees() {
    let api = Api::new();
    let data = json!({"x": [1, 1, 0, 0, 2, 3], "y": [1, 2, 3, 5, 7, 9]});
    let request = |formula| json!({"type": "linear", "formula": formula, "data": data});
    let model = api.fit(request("y ~ I(x/10 - 0.1 >= 0)"));
    assert_close(&model["coefficients"], json!([{"estimate": 4}, {"estimate": 0.75}]), 1e-12);
    api.post("/v1/models", request("y ~ 1/x")).problem(422, "invalid_formula", &["I(1/x)"]);
}

#[test]
fn an_interaction_whose_cells_are_the_clusters_has_no_clustered_errors() {
    let (api, mut random) = (Api::new(), fastrand::Rng::with_seed(1));
    let row = |at: usize| {
        let (g, h) = (["a", "b", "c"][at % 3], ["u", "v"][at % 2]);
        json!({"g": g, "h": h, "cell": at % 6, "x": random.f64(), "y": random.f64()})
    };
    let request =
        json!({"type": "linear", "cluster": "cell", "data": (0..60).map(row).collect::<Value>()});
    let without_errors = |formula| {
        let model = api.fit(with(&request, json!({"formula": formula})));
        let rows = model["coefficients"].as_array().unwrap().iter();
        rows.filter(|row| row["std_error"].is_null()).count()
    };
    assert_eq!([without_errors("y ~ x + g + h"), without_errors("y ~ x + g * h")], [0, 6]);
}
