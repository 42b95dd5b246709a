//! Nonlinear fits, splines and computed weights.

use fastrand::Rng;
use serde_json::{Value, json};

use super::reference::check_all;
use super::{column, normal, numbers, warning, with};
use crate::harness::{Api, Reply, assert_close, url};

fn recorded() -> Value {
    serde_json::from_str(include_str!("../../fixtures/curves.json")).unwrap()
}

fn try_fit(options: Value) -> Reply {
    let request = json!({"type": "nonlinear", "data": recorded()["data"]});
    Api::new().post("/v1/models", with(&request, options))
}

fn of_points(formula: &str, start: Value, x: &[f64], curve: impl FnMut(f64) -> f64) -> Value {
    let y: Vec<f64> = x.iter().copied().map(curve).collect();
    json!({"type": "nonlinear", "formula": formula, "start": start, "data": {"x": x, "y": y}})
}

fn steps(count: usize, step: f64) -> Vec<f64> {
    (0..count).map(|row| row as f64 * step).collect()
}

/// Against the answers that `tests/generate/curves.R` recorded.
#[test]
fn splines_functions_weights_and_curves_agree_with_r() {
    let (api, recorded) = (Api::new(), recorded());
    check_all(&recorded["cases"], |_, case| {
        let tolerance = case["tolerance"].as_f64().unwrap();
        let model = api.fit(with(&case["options"], json!({"data": recorded["data"]})));
        assert_close(&model, case["expect"].clone(), tolerance);
        for step in case["then"].as_array().unwrap() {
            let path = url(&model, &format!("/{}", step["route"].as_str().unwrap()));
            let answer = api.post(&path, step["request"].clone()).expect(200);
            assert_close(&answer, step["expect"].clone(), tolerance);
        }
    });
}

#[test]
fn starts_are_found_whatever_the_units() {
    type Shape = fn(f64, [f64; 3]) -> f64;
    let (api, mut random) = (Api::new(), Rng::with_seed(3));
    for _ in 0..3 {
        let [wide, high] = [(); 2].map(|()| 10_f64.powi(random.i32(-9..9)));
        let x = steps(25, 0.4 * wide);
        let shapes: [(&str, [f64; 3], Shape); 3] = [
            ("y ~ a * exp(-((x - b) / c)^2)", [high, 6.0 * wide, 1.5 * wide], |x, [a, b, c]| {
                a * (-((x - b) / c).powi(2)).exp()
            }),
            ("y ~ a / (1 + exp(b - c * x))", [high, 4.0, 0.9 / wide], |x, [a, b, c]| {
                a / (1.0 + (b - c * x).exp())
            }),
            ("y ~ a + b * sin(c * x)", [high, 2.0 * high, 3.1 / wide], |x, [a, b, c]| {
                a + b * (c * x).sin()
            }),
        ];
        for (formula, truth, curve) in shapes {
            let model =
                api.fit(of_points(formula, json!(["a", "b", "c"]), &x, |x| curve(x, truth)));
            assert_close(&column(&model, "estimate"), json!(truth), 1e-10);
        }
    }
}

/// Long enough to be searched and tried on samples, which lack the one row that limits `c`.
#[test]
fn a_long_table_ends_where_the_gradient_of_all_its_rows_is_zero() {
    let mut random = Rng::with_seed(4);
    let mut x: Vec<f64> = (0..66_000).map(|_| 5.0 + 10.0 * random.f64()).collect();
    x[40_001] = 2.0;
    let noisy = |x: f64| 3.0 * (x - 1.9).sqrt() + 0.01 * normal(&mut random);
    let request = of_points("y ~ a * sqrt(x - c)", json!(["a", "c"]), &x, noisy);
    let y = numbers(&request["data"]["y"]);
    let [a, c] = numbers(&column(&Api::new().fit(request), "estimate"))[..] else { panic!() };
    for power in [0.5, -0.5] {
        let terms = x.iter().zip(&y).map(|(x, y)| (y - a * (x - c).sqrt()) * (x - c).powf(power));
        assert!(terms.clone().sum::<f64>().abs() < 1e-7 * terms.map(f64::abs).sum::<f64>());
    }
}

#[test]
fn a_minimum_on_a_kink_is_found() {
    // The row at 5 lies above both lines, so the best corner is exactly there.
    let bent = |x: f64| x.min(5.0) + if x == 5.0 { 1.0 } else { 0.0 };
    let request = of_points(
        "y ~ a + b * pmin(x, c)",
        json!({"a": 0, "b": 1, "c": 3.5}),
        &steps(11, 1.0),
        bent,
    );
    assert_close(&Api::new().fit(request)["coefficients"][2]["estimate"], json!(5), 1e-8);
}

#[test]
fn parameters_that_cannot_be_told_apart_are_named_and_have_no_errors() {
    let options = json!({"formula": "y ~ c + a * b * x", "start": {"c": 0, "a": 1, "b": 2}});
    let (model, line) =
        (try_fit(options.clone()).expect(201), json!({"type": "linear", "formula": "y ~ x"}));
    let message = warning(&model, "collinear").unwrap()["message"].as_str().unwrap();
    assert!(
        message.contains(r#""a""#) && message.contains(r#""b""#) && !message.contains(r#""c""#)
    );
    let line = try_fit(line).expect(201);
    assert_close(
        &column(&model, "std_error"),
        json!([column(&line, "std_error")[0], null, null]),
        1e-9,
    );
    assert_close(&model["metrics"]["aic"], line["metrics"]["aic"].clone(), 1e-9);
    try_fit(with(&options, json!({"strict": true}))).problem(422, "collinear", &["\"a\""]);
}

#[test]
fn parameters_that_run_away_are_refused_and_those_that_repeat_are_not() {
    let (api, days) = (Api::new(), steps(12, 2.0));
    // Growth that never slows has no upper asymptote.
    let growth = |day: f64| 20.0 + 25.0 * (0.08 * day).exp() + (3.0 * day).sin();
    for start in [json!(["A", "m", "s"]), json!(["s", "m", "A"])] {
        let request = of_points("y ~ A / (1 + exp((m - x) / s))", start, &days, growth);
        api.post("/v1/models", request).problem(422, "not_converged", &["runs away", "A = "]);
    }
    for formula in ["a * exp(b + k * x)", "exp(a + b + k * x)", "a^b * exp(k * x)", "a / b + k * x"]
    {
        let start = json!({"a": 3, "b": 2, "k": 0.1});
        let model = api.fit(of_points(&format!("y ~ {formula}"), start, &days, growth));
        assert!(warning(&model, "collinear").is_some(), "{formula}");
    }
}

#[test]
fn equal_bounds_fix_a_parameter() {
    let fixed = json!({"curve": "logistic4", "target": "live", "features": "dose", "bounds": {"top": [100, 100]}});
    let written =
        json!({"formula": "live ~ b + (100 - b) / (1 + (e / dose)^h)", "start": ["b", "e", "h"]});
    let [fixed, written] = [fixed, written].map(|options| try_fit(options).expect(201));
    for (key, top) in [("estimate", json!(100)), ("std_error", Value::Null)] {
        let mut want = column(&written, key);
        want.as_array_mut().unwrap().insert(1, top);
        assert_close(&column(&fixed, key), want, 1e-8);
    }
    assert_eq!(fixed["warnings"], json!([]));
}

#[test]
fn a_hopeless_start_is_replaced_with_a_warning() {
    let options =
        json!({"formula": "heat ~ a + b * exp(-k * x)", "start": {"a": 1, "b": 1, "k": 5000}});
    let model = try_fit(options.clone()).expect(201);
    assert!(warning(&model, "not_converged").is_some());
    assert_close(&column(&model, "estimate"), json!([20, 70, 0.4]), 0.05);
    try_fit(with(&options, json!({"strict": true}))).problem(422, "not_converged", &["start"]);
}

#[test]
fn what_cannot_be_fitted_is_refused_with_its_cause() {
    let own = json!({"formula": "y ~ v * x / (k + x)", "start": {"v": 1, "k": 30}});
    for (change, code, mention) in [
        (json!({"max_iterations": 1}), "not_converged", "k = "),
        (json!({"start": ["v"]}), "unknown_column", "list it in start"),
        (json!({"start": ["v", "k", "z"]}), "invalid_option", "\"z\""),
        (json!({"start": []}), "invalid_option", "start"),
        (json!({"start": {"v": "big", "k": 1}}), "invalid_option", "\"big\""),
        (json!({"bounds": {"k": [0, 5]}}), "invalid_option", "outside"),
        (json!({"bounds": {"k": [5, 0]}}), "invalid_option", "least"),
        (json!({"bounds": {"q": [0, 5]}}), "invalid_option", "\"q\""),
        (json!({"curve": "exponential"}), "invalid_option", "either"),
        (json!({"penalty": "ridge"}), "invalid_option", "bounds"),
        (json!({"offset": "u"}), "invalid_option", "offset"),
        (json!({"type": "linear"}), "invalid_option", "type=nonlinear"),
        (json!({"formula": "y ~ v * g + k"}), "invalid_value", "=="),
        (json!({"formula": "y ~ v * y + k"}), "invalid_option", "target"),
        (json!({"formula": "y ~ v * sqrt(-x) + k"}), "invalid_value", "negative"),
        (json!({"formula": "y ~ v * ns(x, 2) + k"}), "invalid_formula", "arithmetic"),
        (json!({"weights": "1 / dose"}), "invalid_value", "row 1"),
        (json!({"weights": "1 / dos"}), "unknown_column", "weights"),
    ] {
        try_fit(with(&own, change)).problem(422, code, &[mention]);
    }
    let named =
        |features| try_fit(json!({"curve": "logistic4", "target": "y", "features": features}));
    named(json!(["u"])).problem(422, "invalid_value", &["logarithms"]);
    named(json!(["u", "x"])).problem(422, "invalid_option", &["one feature"]);
}

#[test]
fn a_curve_is_shown_served_and_imported_like_any_model() {
    let (api, data) = (Api::new(), recorded()["data"].clone());
    let path = "/v1/models?type=nonlinear&formula=y~a*sqrt(x-c)&start=a:5,c&bounds=c::0.4";
    let model = api.post(path, data.clone()).expect(201);
    assert_eq!(model["type"], "nonlinear");
    let text = api.get_as(&url(&model, ""), "text/plain");
    assert!(text.text().contains(model["equation"].as_str().unwrap()));
    for route in ["/plot", "/plot?kind=residuals", "/report"] {
        assert!(api.post(&url(&model, route), data.clone()).text().contains("<svg"), "{route}");
    }
    let rows = json!({"x": [4, -50, null]});
    let answer = api.predict(&model, rows.clone());
    assert!(answer["predictions"][0].is_f64() && answer["predictions"][1].is_null());
    assert!(warning(&answer, "invalid_value").is_some());
    let tensor =
        json!({"inputs": [{"name": "x", "datatype": "FP64", "shape": [1, 1], "data": [4]}]});
    let inferred = api.post(&format!("/v2/models/{}/infer", model["id"].as_str().unwrap()), tensor);
    assert_eq!(inferred.expect(200)["outputs"][0]["data"][0], answer["predictions"][0]);
    api.post(&url(&model, "/predict?include=contributions"), rows.clone()).problem(
        422,
        "invalid_option",
        &["curve"],
    );

    let mut document = api.get(&url(&model, "/export")).expect(200);
    let copy = api.post("/v1/models/import", document.clone()).expect(201);
    assert_eq!(api.predict(&copy, rows)["predictions"], answer["predictions"]);
    document["model"]["predictor"]["form"]["nonlinear"]["expression"][0] = json!({"column": 9});
    api.post("/v1/models/import", document).problem(422, "invalid_model", &["curve"]);
}

#[test]
fn a_row_whose_computed_offset_has_no_value_gets_no_result() {
    let api = Api::new();
    let data = recorded()["data"].clone();
    let model =
        api.fit(json!({"type": "linear", "formula": "y ~ u", "offset": "log(x)", "data": data}));
    assert_close(&model["inputs"], json!([{"name": "u"}, {"name": "x"}]), 0.0);
    let answer = api.predict(&model, json!({"u": [0, 0], "x": [1, 0]}));
    assert_close(
        &answer["predictions"],
        json!([model["coefficients"][0]["estimate"], null]),
        1e-12,
    );
    assert_close(&answer["warnings"], json!([{"code": "invalid_value", "rows": [2]}]), 0.0);
}

#[test]
fn a_derivative_whose_square_underflows_still_counts() {
    let years: Vec<f64> = (2001..2021).map(f64::from).collect();
    let decay = |year: f64| 5.0 + 3.0 * (-0.2 * (year - 2000.0)).exp();
    let request = of_points("y ~ a + b * exp(-k * x)", json!(["a", "b", "k"]), &years, decay);
    let want = json!([5, 3.0 * 400_f64.exp(), 0.2]);
    assert_close(&column(&Api::new().fit(request), "estimate"), want, 1e-8);
}

#[test]
fn a_flat_response_determines_no_dose() {
    let data = json!({"x": steps(20, 1.0), "y": vec![1; 20]});
    let model = Api::new()
        .fit(json!({"type": "nonlinear", "curve": "logistic4", "target": "y", "data": data}));
    assert!(warning(&model, "collinear").is_some() && column(&model, "std_error")[2].is_null());
}

#[test]
fn growth_far_from_zero_is_refused_with_the_formula_that_fits() {
    let (api, years) = (Api::new(), (2000..=2020).map(f64::from).collect::<Vec<_>>());
    let growth = |year: f64| 100.0 + 50.0 * (0.1 * (year - 2000.0)).exp();
    let shifted =
        of_points("y ~ a + b * exp(r * (x - 2000))", json!(["a", "b", "r"]), &years, growth);
    let named = json!({"type": "nonlinear", "curve": "exponential", "target": "y", "data": shifted["data"]});
    api.post("/v1/models", named).problem(422, "not_converged", &["(x - 2000)"]);
    let estimates = json!([{"estimate": 100}, {"estimate": 50}, {"estimate": 0.1}]);
    assert_close(&api.fit(shifted)["coefficients"], estimates, 1e-8);
}

#[test]
fn a_curve_is_not_nested_in_one_whose_bounds_exclude_it() {
    let (api, x) = (Api::new(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let wavy = |x: f64| 3.0 * x + x.sin();
    let line = api.fit(of_points("y ~ a * x", json!({"a": 1}), &x, wavy));
    for (least, status) in [(0.5, 200), (2.0, 422)] {
        let power = of_points("y ~ a * x^h", json!({"a": 1, "h": 2}), &x, wavy);
        let power = api.fit(with(&power, json!({"bounds": {"h": [least, 5]}})));
        let [small, large] = [&line, &power].map(|model| model["id"].as_str().unwrap());
        api.upload(&format!("/v1/compare?models={small},{large}"), "").expect(status);
    }
}
