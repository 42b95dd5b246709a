//! Models so wide that their matrices are worked on in strips, against closed forms.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{column, normals, numbers, with};
use crate::harness::{Api, assert_close};

/// With orthogonal columns h of ±1, the features are xⱼ = hⱼ + hⱼ₋₁ and the residual is another h.
/// The inverse of that mixing is a triangle of ±1, so (XᵀX)⁻¹ has (width − j) / rows on its diagonal.
#[test]
fn eight_hundred_correlated_columns_have_their_exact_errors() {
    let (rows, width) = (1024_usize, 800);
    let h = |row: usize, j: usize| 1 - 2 * ((row & (j + 1)).count_ones() as i64 % 2);
    let x = |row, j| h(row, j) + if j > 0 { h(row, j - 1) } else { 0 };
    let slope = |j: usize| j as i64 % 7 + 1;
    let y = |row| 5 + h(row, width) + (0..width).map(|j| slope(j) * x(row, j)).sum::<i64>();
    let table = json!({
        "type": "linear",
        "x": (0..rows).map(|row| (0..width).map(|j| x(row, j)).collect::<Value>()).collect::<Value>(),
        "y": (0..rows).map(y).collect::<Value>(),
    });

    let classical = rows as f64 / (rows - width - 1) as f64;
    for (covariance, variance) in [("classical", classical), ("hc0", 1.0)] {
        let model = Api::new().fit(with(&table, json!({"covariance": covariance})));
        let estimates = [5].into_iter().chain((0..width).map(slope));
        assert_close(&column(&model, "estimate"), estimates.collect(), 1e-12);
        let diagonal = [1].into_iter().chain((0..width).map(|j| width - j));
        let errors = diagonal.map(|entry| (variance * entry as f64 / rows as f64).sqrt());
        assert_close(&column(&model, "std_error"), errors.collect(), 1e-8);
    }
}

#[test]
fn a_terms_test_is_the_f_of_dropping_it_wherever_it_stands() {
    let (api, mut random) = (Api::new(), Rng::with_seed(1));
    let mut data: Map<_, _> =
        (0..70).map(|j| (format!("x{j}"), json!(normals(&mut random, 300)))).collect();
    data.insert("twin".into(), data["x3"].clone());
    data.insert("y".into(), json!(normals(&mut random, 300)));
    let level = |value: &f64| format!("l{}", (2.0 * value).round());
    data.insert("g".into(), numbers(&data["x0"]).iter().map(level).collect());
    let fit = |formula| api.fit(json!({"type": "linear", "formula": formula, "data": data}));
    let error = |model: &Value| {
        let metric = |name: &str| model["metrics"][name].as_f64().unwrap();
        (metric("residual_std_error").powi(2) * metric("df_residual"), metric("df_residual"))
    };

    let (without, fewer) = error(&fit("y ~ . - g"));
    for formula in ["y ~ g + .", "y ~ x1 + x2 + g + .", "y ~ ."] {
        let model = fit(formula);
        let (squares, df) = error(&model);
        let f = (without - squares) / (fewer - df) / (squares / df);
        assert_close(&model["term_tests"], json!([{"df": fewer - df, "statistic": f}]), 1e-9);
    }
}

/// A trace of the lasso takes the elastic net's path through all the columns instead.
#[test]
fn ridge_on_few_rows_is_the_limit_of_the_elastic_net() {
    let (api, mut random) = (Api::new(), Rng::with_seed(2));
    let mut scaled =
        |j: i32| normals(&mut random, 40).iter().map(|z| 10f64.powi(j % 3) * z + 3.0).collect();
    let mut data: Map<_, _> = (0..90).map(|j| (format!("x{j}"), scaled(j))).collect();
    let cycle = |count: usize| (0..40).map(|row| row % count + 1).collect::<Value>();
    data.extend([
        ("g".into(), cycle(7)),
        ("w".into(), cycle(4)),
        ("two".into(), cycle(2)),
        ("three".into(), cycle(3)),
    ]);
    // The last row repeats the first, so the rows are not independent.
    data.values_mut().for_each(|cells| cells[39] = cells[0].clone());

    for options in [
        json!({"type": "linear", "target": "x0"}),
        json!({"type": "linear", "target": "x0", "standardize": false, "weights": "w"}),
        json!({"type": "linear", "target": "x0", "intercept": false, "standardize": false, "offset": "w"}),
        json!({"type": "logistic", "target": "two", "weights": "w", "offset": "three"}),
        json!({"type": "multinomial", "target": "three"}),
    ] {
        let request = with(&options, json!({"data": data, "categorical": ["g"], "alpha": 0.3}));
        let ridge = api.fit(with(&request, json!({"penalty": "ridge"})));
        let net = api.fit(with(&request, json!({"penalty": "elastic_net", "l1_ratio": 1e-14})));
        assert_close(&column(&ridge, "estimate"), column(&net, "estimate"), 1e-6);
    }

    // No column is left to rotate, or one alone.
    for (varied, slope) in [(0, json!(null)), (1, json!(0.5))] {
        let x = [0, 1, 2].map(|row| [[row * varied], [1], [1], [1], [1], [1], [1]].concat());
        let model = api
            .fit(json!({"type": "linear", "penalty": "ridge", "alpha": 1, "x": x, "y": [1, 2, 3]}));
        assert_close(&model["coefficients"][1]["estimate"], slope, 1e-12);
    }
}

/// The rows are h and h + d k, for orthogonal h and k of ±1, so the slopes are u h + v k.
#[test]
fn ridge_on_few_rows_keeps_its_digits_as_they_come_to_depend_on_each_other() {
    let (api, signs) = (Api::new(), [1.0, -1.0].repeat(4));
    for gap in [0.7, 0.07, 7e-3, 3e-3, 7e-4, 7e-5] {
        let d: f64 = (1.0 + gap) - 1.0;
        let second: Vec<_> = signs.iter().map(|sign| 1.0 + sign * d).collect();
        let model = api.fit(json!({
            "type": "linear", "penalty": "ridge", "alpha": d * d / 2.0, "standardize": false,
            "intercept": false, "x": [vec![1.0; 8], second], "y": [0, 1],
        }));
        let determinant = d * d * (80.0 + 9.0 * d * d);
        let (u, v) = (d * d / determinant, d * (8.0 + d * d) / determinant);
        for (estimate, sign) in numbers(&column(&model, "estimate")).iter().zip(&signs) {
            assert_close(&json!(estimate / (u + sign * v)), json!(1), 3e-11);
        }
    }
}

/// With two rows d apart, the slopes are d / (|d|² + 4 alpha).
#[test]
fn ridge_on_few_large_rows_is_exact_or_refused() {
    let api = Api::new();
    let x = json!([[1e7, 2e7, 3e7, 4e7, 5e7], [2e7, 4e7, 7e7, 1e7, 9e7]]);
    let request = json!({
        "type": "linear", "penalty": "ridge", "alpha": 1, "standardize": false, "x": x, "y": [0, 1],
    });
    let slopes = [1e7, 2e7, 4e7, -3e7, 4e7].map(|d| d / (46e14 + 4.0));
    let estimates = numbers(&column(&api.fit(request.clone()), "estimate"));
    assert_close(&json!(estimates[0]), json!(-25.0 / 46.0), 1e-12);
    for (estimate, slope) in estimates[1..].iter().zip(slopes) {
        assert_close(&json!(estimate / slope), json!(1), 1e-12);
    }

    // With the first row twice, they are d / (⅔ |d|² + 3 alpha).
    let (first, d) =
        ([1.1e7, 2.3e7, 3.7e7, 4.1e7, 5.3e7, 6.7e7, 7.1e7], [1e7, 2e7, 4e7, -3e7, 4e7, 1e7, 1e7]);
    let last: Vec<f64> = first.iter().zip(d).map(|(first, d)| first + d).collect();
    let model = api.fit(with(&request, json!({"x": [first, first, last], "y": [0, 1, 2]})));
    for (estimate, d) in numbers(&column(&model, "estimate"))[1..].iter().zip(d) {
        assert_close(&json!(estimate * (32e14 + 3.0) / d), json!(1), 1e-12);
    }

    let twins = json!({"x": [[1e8, 3e8], [2e8, 6e8], [5e8, 15e8]], "y": [1, 2, 4]});
    api.post("/v1/models", with(&request, twins)).problem(422, "collinear", &["alpha"]);
}

#[test]
fn no_more_coefficients_are_tested_together_than_the_clusters_can_bear() {
    let (api, mut random) = (Api::new(), Rng::with_seed(3));
    for (clusters, is_defined) in [(3, false), (4, true)] {
        let mut data: Map<_, _> = ["a", "b", "c", "y"]
            .map(|name| (name.to_owned(), json!(normals(&mut random, 60))))
            .into_iter()
            .collect();
        data["y"] = numbers(&data["a"])
            .iter()
            .zip(numbers(&data["y"]))
            .map(|(a, e)| a + 1e-7 * e)
            .collect();
        data.insert("g".into(), (0..60).map(|row| row % clusters).collect());
        let model = api.fit(json!({"type": "linear", "target": "y", "cluster": "g", "data": data}));
        assert_eq!(model["metrics"]["f_statistic"].is_number(), is_defined);
    }
}
