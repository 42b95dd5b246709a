//! 95% intervals hold the truth about 95% of the time.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{normal, normals, outcome, with};
use crate::harness::{Api, url};

const TRIALS: usize = 400;
const SLOPE: f64 = 0.8;

/// The bounds lie three standard deviations from 95% of the trials.
pub(super) fn assert_covers(seed: u64, trial: impl Fn(&Api, &mut Rng) -> (Value, Value, f64)) {
    let (api, mut random) = (Api::new(), Rng::with_seed(seed));
    let covers = |(lower, upper, truth): (Value, Value, f64)| {
        (lower.as_f64().unwrap()..upper.as_f64().unwrap()).contains(&truth)
    };
    let covered = (0..TRIALS).filter(|_| covers(trial(&api, &mut random))).count();
    assert!((367..=393).contains(&covered), "{covered} of {TRIALS}");
}

fn slope(api: &Api, options: Value) -> (Value, Value, f64) {
    let row = &api.fit(with(&json!({"type": "linear"}), options))["coefficients"][1];
    (row["lower"].clone(), row["upper"].clone(), SLOPE)
}

fn line(random: &mut Rng, x: &[f64], spread: impl Fn(f64) -> f64) -> Vec<f64> {
    x.iter().map(|&x| 1.0 + SLOPE * x + spread(x) * normal(random)).collect()
}

#[test]
fn least_squares_on_few_rows() {
    assert_covers(1, |api, random| {
        let x = normals(random, 6);
        slope(api, json!({"y": line(random, &x, |_| 1.0), "x": x}))
    });
}

#[test]
fn robust_errors_when_the_spread_varies() {
    assert_covers(2, |api, random| {
        let x = normals(random, 120);
        slope(api, json!({"y": line(random, &x, f64::abs), "x": x, "covariance": "hc3"}))
    });
}

#[test]
fn clustered_errors() {
    assert_covers(3, |api, random| {
        let (shared_x, shared_y) = (normals(random, 60), normals(random, 60));
        let cluster: Vec<usize> = (0..180).map(|row| row % 60).collect();
        let x: Vec<f64> = cluster.iter().map(|&at| shared_x[at] + 0.5 * normal(random)).collect();
        let y: Vec<f64> = line(random, &x, |_| 0.5)
            .iter()
            .zip(&cluster)
            .map(|(y, &at)| y + shared_y[at])
            .collect();
        slope(api, json!({"x": x, "y": y, "cluster": cluster}))
    });
}

#[test]
fn logistic_slopes() {
    assert_covers(4, |api, random| {
        let x = normals(random, 150);
        let y: Vec<u8> = x.iter().map(|x| outcome(random, SLOPE * x)).collect();
        slope(api, json!({"type": "logistic", "x": x, "y": y}))
    });
}

#[test]
fn deming_when_much_of_x_is_error() {
    assert_covers(5, |api, random| {
        let truth = normals(random, 150);
        let x: Vec<f64> = truth.iter().map(|x| x + 0.7 * normal(random)).collect();
        slope(
            api,
            json!({"x": x, "y": line(random, &truth, |_| 1.4), "method": "perpendicular", "variance_ratio": 4}),
        )
    });
}

#[test]
fn inverse_prediction() {
    assert_covers(6, |api, random| {
        let x: Vec<f64> = (0..8).map(f64::from).collect();
        let model = api.fit(json!({"type": "linear", "y": line(random, &x, |_| 0.2), "x": x}));
        let answer = api
            .post(&url(&model, "/invert"), json!({"y": line(random, &[5.5], |_| 0.2)}))
            .expect(200);
        (answer["lower"][0].clone(), answer["upper"][0].clone(), 5.5)
    });
}
