//! Classifiers with a row that lies very far from the others.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{column, normals, numbers, outcome, with};
use crate::harness::{Api, assert_close};

/// The first feature raises the class, and the second lowers it.
fn rows(seed: u64, classes: u8) -> (Vec<[f64; 2]>, Vec<u8>) {
    let random = &mut Rng::with_seed(seed);
    let x: Vec<[f64; 2]> = normals(random, 160).as_chunks().0.to_vec();
    let mut class = |[a, b]: [f64; 2]| (1..classes).map(|_| outcome(random, 1.5 * a - b)).sum();
    let y = x.iter().map(|&row| class(row)).collect();
    (x, y)
}

fn table((x, y): &(Vec<[f64; 2]>, Vec<u8>), more: &[([f64; 2], u8)]) -> Value {
    let x: Vec<_> = x.iter().copied().chain(more.iter().map(|row| row.0)).collect();
    let y: Vec<_> = y.iter().copied().chain(more.iter().map(|row| row.1)).collect();
    json!({"x": x, "y": y})
}

#[test]
fn a_fill_value_on_the_right_side_changes_nothing() {
    let api = Api::new();
    let links = ["logit", "probit", "cloglog", "cauchit"];
    let families = links.map(|link| (json!({"type": "logistic", "link": link}), 2));
    for (seed, (family, classes)) in
        (1..).zip(families.into_iter().chain([(json!({"type": "multinomial"}), 3)]))
    {
        let near = rows(seed, classes);
        for (method, is_penalised) in [
            (json!({}), false),
            (json!({"method": "firth"}), false),
            (json!({"penalty": "lasso", "standardize": false}), true),
            (json!({"penalty": "ridge", "standardize": false}), true),
        ] {
            let fit = |more: &[([f64; 2], u8)]| {
                // The penalty is against the mean loss.
                let alpha = is_penalised.then(|| 0.5 / (near.1.len() + more.len()) as f64);
                let options =
                    with(&with(&family, method.clone()), json!({"alpha": alpha, "strict": true}));
                let model = api.fit(with(&options, table(&near, more)));
                json!([column(&model, "estimate"), column(&model, "std_error")])
            };
            let usual = fit(&[]);
            for far in [1e12, 1e20, 9.97e36, 1e100] {
                assert_close(&fit(&[([far, 0.3], classes - 1)]), usual.clone(), 1e-7);
                assert_close(&fit(&[([-far, 0.3], 0), ([0.1, 1e15], 0)]), usual.clone(), 1e-7);
            }
        }
    }
}

/// Such a row holds its column's slope at zero, and leaves the other free to meet its own far row.
#[test]
fn a_fill_value_on_the_wrong_side_takes_its_column_out() {
    let (api, near) = (Api::new(), rows(6, 2));
    let second: Vec<f64> = near.0.iter().map(|row| row[1]).collect();
    for link in ["logit", "probit", "cloglog"] {
        let options = json!({"type": "logistic", "link": link});
        let alone = numbers(&column(
            &api.fit(with(&options, json!({"x": second, "y": near.1}))),
            "estimate",
        ));
        for more in [&[([1e20, 0.3], 0)][..], &[([1e12, 0.3], 0), ([0.1, -1e20], 1)]] {
            let model = api.fit(with(&options, table(&near, more)));
            assert_close(&column(&model, "estimate"), json!([alone[0], 0.0, alone[1]]), 1e-7);
        }
    }
}

/// With one column and no intercept, one minus a leverage is a ratio of sums, in which nothing cancels.
#[test]
fn a_leverage_of_nearly_one_keeps_its_digits() {
    let api = Api::new();
    for (seed, far) in (0..9).zip([1e6, 1e7, 1e8].into_iter().cycle()) {
        let (near, mut y) = rows(seed, 2);
        let x: Vec<f64> = near.iter().map(|row| row[0]).chain([far]).collect();
        y.push(0);
        for (covariance, power) in [("hc2", 1), ("hc3", 2)] {
            let model = api.fit(json!({"type": "logistic", "x": x, "y": y, "intercept": false, "covariance": covariance}));
            let slope = numbers(&column(&model, "estimate"))[0];
            let p = |row: usize| 1.0 / (1.0 + (-slope * x[row]).exp());
            let information = |skipped: usize| {
                let others = (0..x.len()).filter(|&row| row != skipped);
                others.map(|row| p(row) * (1.0 - p(row)) * x[row] * x[row]).sum::<f64>()
            };
            let whole = information(x.len());
            let meat = |row: usize| {
                ((f64::from(y[row]) - p(row)) * x[row]).powi(2)
                    / (information(row) / whole).powi(power)
            };
            let error = (0..x.len()).map(meat).sum::<f64>().sqrt() / whole;
            assert_close(&json!(numbers(&column(&model, "std_error"))[0] / error), json!(1), 1e-6);
        }
    }
}

#[test]
fn a_row_of_fill_values_is_not_taken_for_collinearity() {
    let (api, near) = (Api::new(), rows(6, 2));
    for (kind, far) in [("logistic", 1e20), ("linear", 9.97e36)] {
        let request = with(&json!({"type": kind}), table(&near, &[([far, far], 1)]));
        api.post("/v1/models", request).problem(422, "collinear", &["na_values"]);
    }
}
