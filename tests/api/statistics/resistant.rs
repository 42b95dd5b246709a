//! Quantile and Huber fits where R gives no answer, or would take a large table to record.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normal, normals, numbers, warning, with};
use crate::harness::{Api, assert_close, url};

fn line(method: &str, x: &[f64], y: &[f64]) -> Value {
    json!({"type": "linear", "method": method, "x": x, "y": y})
}

#[test]
fn a_quantile_beats_every_line_through_two_tied_points() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(1));
    for _ in 0..60 {
        let (rows, quantile) =
            (random.usize(4..16), random.choice([1e-6, 0.1, 0.25, 0.75, 0.99]).unwrap());
        let x: Vec<f64> = (0..rows).map(|row| (row % 4) as f64).collect();
        let y: Vec<f64> = x.iter().map(|x| x + f64::from(random.u8(..3))).collect();
        let loss = |(first, second): (usize, usize)| {
            let slope = (y[second] - y[first]) / (x[second] - x[first]);
            let residuals =
                x.iter().zip(&y).map(|(at, value)| value - y[first] - slope * (at - x[first]));
            residuals.map(|r| r * (quantile - f64::from(r < 0.0))).sum::<f64>() / rows as f64
        };
        let pairs = (0..rows).flat_map(|a| (0..a).map(move |b| (a, b)));
        let least = pairs.filter(|&(a, b)| x[a] != x[b]).map(loss).fold(f64::INFINITY, f64::min);
        let model = api.fit(with(&line("quantile", &x, &y), json!({"quantile": quantile})));
        assert!((model["metrics"]["quantile_loss"].as_f64().unwrap() - least).abs() < 1e-13);
    }
}

#[test]
fn a_quantile_of_many_rows_is_that_of_each_group() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(2));
    let mut groups: Vec<Vec<f64>> = [9001, 4003, 11].map(|rows| normals(random, rows)).into();
    groups[2].iter_mut().for_each(|y| *y += 1e4);
    let x: Vec<f64> = groups
        .iter()
        .zip(0..)
        .flat_map(|(rows, label)| vec![f64::from(label); rows.len()])
        .collect();
    let request =
        with(&line("quantile", &x, &groups.concat()), json!({"formula": "y ~ 0 + factor(x)"}));
    groups.iter_mut().for_each(|group| group.sort_by(f64::total_cmp));
    for quantile in [0.003, 0.9] {
        let want: Vec<f64> =
            groups.iter().map(|rows| rows[(quantile * rows.len() as f64) as usize]).collect();
        let model = api.fit(with(&request, json!({"quantile": quantile})));
        assert_close(&column(&model, "estimate"), json!(want), 1e-11);
    }
}

#[test]
fn a_level_of_one_row_has_no_quantile_error_and_spoils_no_other() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(3));
    let (x, y) = (normals(random, 201), normals(random, 201));
    for (rare, is_known) in [("z", [true, true, false]), ("a", [false, true, false])] {
        let g: Vec<&str> = (0..201).map(|row| if row == 0 { rare } else { "m" }).collect();
        let request = json!({"type": "linear", "method": "quantile", "formula": "y ~ x + g"});
        let model = api.fit(with(&request, json!({"data": {"x": x, "g": g, "y": y}})));
        let errors = numbers(&column(&model, "std_error"));
        assert_eq!(errors.iter().map(|error| *error > 0.0).collect::<Vec<_>>(), is_known);
        assert!(warning(&model, "not_enough_data").is_some());
        let others = api.fit(line("quantile", &x[1..], &y[1..]));
        assert_close(&json!(errors[1]), column(&others, "std_error")[1].clone(), 0.01);
    }
}

#[test]
fn where_most_rows_lie_on_a_line_it_is_the_fit_and_has_no_errors() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(4));
    let x: Vec<f64> = (0..100).map(f64::from).collect();
    let y: Vec<f64> = x
        .iter()
        .map(|x| 3.0 + 0.1 * x + if x % 10.0 == 5.0 { normal(random) } else { 0.0 })
        .collect();
    for method in ["quantile", "huber"] {
        let model = api.fit(line(method, &x, &y));
        assert_close(&column(&model, "estimate"), json!([3.0, 0.1]), 1e-11);
        assert_eq!(column(&model, "std_error"), json!([null, null]));
        assert!(warning(&model, "not_enough_data").is_some());
    }
}

#[test]
fn how_far_an_outlier_lies_does_not_matter() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(5));
    let (x, mut y) = (normals(random, 41), normals(random, 41));
    for method in ["quantile", "huber"] {
        let [near, far] = [100.0, 1e100].map(|outlier| {
            y[0] = outlier;
            api.fit(line(method, &x, &y))["coefficients"].clone()
        });
        assert_close(&far, near, 1e-8);
    }
}

/// The fit without weights is checked against R, whose sandwich leaves the weights out of ψ.
#[test]
fn hubers_fit_with_weights_is_that_of_the_scaled_rows_in_every_error() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(7));
    let row = |row: usize| {
        let (x, root) = (normal(random), 0.2 + 3.0 * random.f64());
        let y = 1.0 + x + normal(random).powi(3) / root;
        json!({"x": x, "y": y, "root": root, "rx": root * x, "ry": root * y, "firm": row % 15})
    };
    let huber =
        json!({"type": "linear", "method": "huber", "data": Vec::from_iter((0..90).map(row))});
    for errors in [json!({}), json!({"covariance": "hc1"}), json!({"cluster": "firm"})] {
        let fit = |options| api.fit(with(&with(&huber, errors.clone()), options));
        let weighted = fit(json!({"formula": "y ~ x", "weights": "root^2"}));
        let scaled = fit(json!({"formula": "ry ~ 0 + root + rx"}));
        for name in ["estimate", "std_error"] {
            assert_close(&column(&weighted, name), column(&scaled, name), 1e-8);
        }
    }
}

#[test]
fn they_serve_every_route_that_has_a_meaning() {
    let (api, random) = (Api::new(), &mut Rng::with_seed(6));
    let x = normals(random, 80);
    let y: Vec<f64> = x.iter().map(|x| 3.0 * x + normal(random)).collect();
    for (method, status) in [("quantile", 422), ("huber", 200)] {
        let model = api.fit(with(&line(method, &x, &y), json!({"folds": 4})));
        assert_eq!(
            model["cross_validation"]["metrics"]["quantile_loss"].is_f64(),
            method == "quantile"
        );
        let post = |route: &str, body| api.post(&url(&model, route), body);
        post("/predict", json!({"x": [1], "interval": "prediction"})).expect(status);
        let y_at_one = api.predict(&model, json!({"x": [1]}))["predictions"].clone();
        let inverse = post("/invert", json!({"y": y_at_one})).expect(200);
        assert_close(&inverse["x"], json!([1.0]), 1e-9);
        assert!(inverse["lower"][0].as_f64().unwrap() < 1.0);
        let diagnosis = post("/diagnose", json!({"x": [1], "y": y_at_one})).expect(200);
        assert_close(&diagnosis, json!({"residuals": [0.0], "leverage": [null]}), 1e-12);
        for route in ["/report", "/plot"] {
            assert_eq!(post(route, json!({"x": x, "y": y})).status, 200);
        }
        for format in ["sql", "onnx"] {
            assert_eq!(api.get(&url(&model, &format!("/export?format={format}"))).status, 200);
        }
    }
}
