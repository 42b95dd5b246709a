use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normal, normals, numbers, warning, with};
use crate::harness::{Api, assert_close};

#[test]
fn an_exact_fit_has_exact_coefficients_and_no_error() {
    let x: Vec<Vec<i64>> =
        (0..21).map(|t: i64| (1..=5).map(|power| t.pow(power)).collect()).collect();
    let y: Vec<i64> = x.iter().map(|row| 1 + row[0] + 3 * row[4]).collect();
    let model = Api::new().fit(json!({"type": "linear", "x": x, "y": y}));
    assert_eq!(column(&model, "estimate"), json!([1.0, 1.0, 0.0, 0.0, 0.0, 3.0]));
    assert_close(
        &model["metrics"],
        json!({"r_squared": 1, "rmse": 0, "log_likelihood": null, "f_p_value": 0}),
        0.0,
    );
}

#[test]
fn a_constant_target_has_no_r_squared_and_no_tests() {
    let model = Api::new().fit(json!({"type": "linear", "x": [1, 2, 7], "y": [0.1, 0.1, 0.1]}));
    let want = json!({"coefficients": [{"estimate": 0.1}, {"estimate": 0, "p_value": null}], "metrics": {"r_squared": null, "f_p_value": null}});
    assert_close(&model, want, 0.0);
}

#[test]
fn collinear_terms_are_named_whatever_their_units_offset_or_rounding() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(1));
    let [a, b, y] = [(); 3].map(|()| normals(random, 200));
    let saved = |value: f64| format!("{value:.14e}").parse::<f64>().unwrap();
    let copies: [&dyn Fn(f64, f64) -> f64; 6] = [
        &|a, _| a + 273.15,
        &|a, _| a + 1e11,
        &|a, b| 1e-9 * (a - b),
        &|a, b| saved(a / 3.0 + b),
        &|_, _| 7.0,
        &|a, _| (a + 0.3) - a,
    ];
    let without =
        api.fit(json!({"type": "linear", "target": "y", "data": {"a": a, "b": b, "y": y}}));
    for copy in copies {
        let copy: Vec<f64> = a.iter().zip(&b).map(|(&a, &b)| copy(a, b)).collect();
        let model = api.fit(json!({"type": "linear", "target": "y", "data": {"a": a, "b": b, "copy": copy, "y": y}}));
        assert_eq!(warning(&model, "collinear").unwrap()["columns"], json!(["copy"]));
        let mut want = without["coefficients"].as_array().unwrap().clone();
        want.push(json!({"term": "copy", "estimate": null, "std_error": null, "vif": null}));
        assert_close(&model, json!({"coefficients": want, "metrics": without["metrics"]}), 1e-12);
    }
}

#[test]
fn nested_levels_and_surplus_terms_are_collinear() {
    let api = Api::new();
    let rows: Vec<Value> = (0..90)
        .map(|row| json!({"town": row % 15, "region": row % 5, "y": (row * row) % 17}))
        .collect();
    let model = api.fit(
        json!({"type": "linear", "formula": "y ~ factor(town) + factor(region)", "data": rows}),
    );
    assert_eq!(
        numbers(&column(&model, "estimate")).iter().position(|estimate| estimate.is_nan()),
        Some(15)
    );
    assert_eq!(model["metrics"]["df_residual"], 75);

    let random = &mut Rng::with_seed(2);
    let x: Vec<Vec<f64>> = (0..12).map(|_| normals(random, 40)).collect();
    let model = api.fit(json!({"type": "linear", "x": x, "y": normals(random, 12)}));
    assert_eq!(
        numbers(&column(&model, "estimate")).iter().filter(|estimate| !estimate.is_nan()).count(),
        12
    );
    assert!(warning(&model, "collinear").unwrap()["message"].as_str().unwrap().contains("12 rows"));
}

#[test]
fn the_perpendicular_line_is_the_root_that_minimises() {
    // Sxx = 2, Syy = 14 and Sxy = 1, so the slopes are 6 ± √37.
    let model = Api::new()
        .fit(json!({"type": "linear", "method": "perpendicular", "x": [0, 1, 2], "y": [0, -4, 1]}));
    let (slope, other) = (6.0 + 37_f64.sqrt(), 6.0 - 37_f64.sqrt());
    let r_squared = |slope: f64| (2.0 * slope - 2.0 * slope * slope) / 14.0;
    let want = json!({
        "coefficients": [{"estimate": -1.0 - slope, "std_error": null}, {"estimate": slope}],
        "metrics": {"r_squared": r_squared(slope), "aic": null, "f_statistic": null},
        "other_root": {"slope": other, "intercept": -1.0 - other, "r_squared": r_squared(other)},
    });
    assert_close(&model, want, 1e-13);
}

#[test]
fn a_vertical_or_undecided_perpendicular_line_is_refused() {
    let fit = |x: Value, y: Value| {
        Api::new().post(
            "/v1/models",
            json!({"type": "linear", "method": "perpendicular", "x": x, "y": y}),
        )
    };
    fit(json!([-1, 1, -1, 1]), json!([-5, -5, 5, 5])).problem(422, "no_solution", &["vertical"]);
    fit(json!([3, 3, 3]), json!([1, 2, 4])).problem(422, "no_solution", &["vertical"]);
    fit(json!([-1, 1, -1, 1]), json!([-1, -1, 1, 1])).problem(422, "no_solution", &["equally"]);
}

#[test]
fn least_absolute_deviations_beat_every_line_through_two_points() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(3));
    for round in 0..40 {
        // Few distinct values make ties, at which a simplex can stall.
        let x: Vec<f64> =
            (0..25).map(|row| f64::from(if row < 2 { row } else { random.u8(0..6) })).collect();
        let mut y: Vec<f64> = x.iter().map(|x| (x + 2.0 * normal(random)).round()).collect();
        y[7] += f64::from(round % 2) * 1e6;
        let loss = |a: f64, b: f64| {
            x.iter().zip(&y).map(|(x, y)| (y - a - b * x).abs()).sum::<f64>() / 25.0
        };
        let pairs =
            (0..25).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|&(i, j)| x[i] != x[j]);
        let least = pairs
            .map(|(i, j)| ((y[i] - y[j]) / (x[i] - x[j]), i))
            .map(|(b, i)| loss(y[i] - b * x[i], b))
            .fold(f64::MAX, f64::min);
        let model = api.fit(json!({"type": "linear", "method": "least_absolute", "x": x, "y": y}));
        assert_close(&model["metrics"]["mae"], json!(least), 1e-12);
    }
}

#[test]
fn least_absolute_deviations_of_many_rows_are_the_medians_of_their_groups() {
    let random = &mut Rng::with_seed(4);
    let groups: Vec<Vec<f64>> = [4001, 3001, 2001, 5, 1001]
        .map(|rows| (0..rows).map(|_| normal(random) / normal(random)).collect())
        .into();
    let median =
        |group: &Vec<f64>| *group.clone().select_nth_unstable_by(group.len() / 2, f64::total_cmp).1;
    let labels: Vec<usize> =
        groups.iter().enumerate().flat_map(|(label, group)| vec![label; group.len()]).collect();
    let request = json!({"type": "linear", "method": "least_absolute", "formula": "y ~ 0 + factor(x)", "x": labels, "y": groups.concat()});
    assert_close(
        &column(&Api::new().fit(request), "estimate"),
        groups.iter().map(median).collect(),
        1e-13,
    );
}

#[test]
fn a_penalty_copes_with_copies_and_more_terms_than_rows() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(5));
    let x: Vec<Vec<f64>> =
        (0..30).map(|_| normals(random, 50)).map(|row| [&row[..1], &row].concat()).collect();
    let y: Vec<f64> = x.iter().map(|row| 4.0 * row[0] + 0.1 * normal(random)).collect();
    let request = json!({"type": "linear", "x": x, "y": y, "strict": true});
    let ridge = numbers(&column(
        &api.fit(with(&request, json!({"penalty": "ridge", "alpha": 0.1}))),
        "estimate",
    ));
    assert_close(&json!(ridge[1]), json!(ridge[2]), 1e-9);

    let lasso = api.fit(with(&request, json!({"penalty": "lasso"})));
    let estimates = numbers(&column(&lasso, "estimate"));
    assert!((estimates[1] + estimates[2] - 4.0).abs() < 0.2, "{estimates:?}");
    assert_close(
        &lasso,
        json!({"metrics": {"aic": null}, "cross_validation": {"folds": 5, "alpha": lasso["alpha"]}}),
        0.0,
    );
    assert!(numbers(&column(&lasso, "std_error")).iter().all(|error| error.is_nan()));
}

#[test]
fn a_penalty_without_an_intercept_keeps_a_column_of_ones() {
    for standardize in [true, false] {
        let request = json!({"type": "linear", "x": [[1, 1], [1, 2], [1, 3], [1, 4]], "y": [11, 13, 12, 15], "intercept": false,
                             "penalty": "ridge", "alpha": 1e-9, "standardize": standardize, "strict": true});
        assert_close(&column(&Api::new().fit(request), "estimate"), json!([10, 1.1]), 1e-6);
    }
}

#[test]
fn a_robust_error_that_is_zero_by_construction_is_null() {
    let api = Api::new();
    let treated = [0, 0, 0, 0, 1, 1, 1, 1];
    for (kind, y) in [("linear", [1, 3, 2, 5, 4, 7, 9, 8]), ("logistic", [0, 0, 1, 0, 1, 0, 1, 1])]
    {
        let model = api.fit(json!({"type": kind, "x": treated, "y": y, "cluster": treated}));
        assert_close(&model["coefficients"][1], json!({"std_error": null, "p_value": null}), 0.0);
        assert!(
            model["metrics"]["f_statistic"].is_null()
                && warning(&model, "not_enough_data").is_some()
        );
    }
    let lone = api.fit(json!({"type": "linear", "formula": "y ~ 0 + factor(x)", "x": [1, 1, 2], "y": [1, 3, 7], "covariance": "hc0"}));
    assert_close(&column(&lone, "std_error"), json!([0.5_f64.sqrt(), null]), 1e-12);
}

#[test]
fn the_text_summary_reads_like_r() {
    let request = json!({"type": "linear", "target": "y", "data": {"a\u{1b}[2J": [1, 2, 3, 4], "y": [2, 4, 5, 9]}});
    let reply = Api::new().call("POST", "/v1/models").header("accept", "text/plain").json(request);
    let lines: Vec<String> = reply
        .text()
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for line in [
        "Estimate Std. Error t value Pr(>|t|) 2.5 % 97.5 %",
        r"a\u{1b}[2J 2.2 0.42426 5.1854 0.0352 0.37454 4.0255 *",
        "r_squared 0.93077",
    ] {
        assert!(lines.iter().any(|shown| shown == line), "no {line:?} in\n{}", reply.text());
    }
}
