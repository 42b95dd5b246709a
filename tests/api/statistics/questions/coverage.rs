//! The 95% intervals of effects, contrasts, differences and profiles hold the truth that often.

use fastrand::Rng;
use serde_json::{Value, json};

use super::compare;
use crate::harness::{Api, url};
use crate::statistics::coverage::assert_covers;
use crate::statistics::{normal, normals, outcome};

fn interval(row: &Value, truth: f64) -> (Value, Value, f64) {
    (row["lower"].clone(), row["upper"].clone(), truth)
}

fn chance(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

#[test]
fn the_effect_of_a_treatment() {
    assert_covers(11, |api, random| {
        let (x, arm) = (normals(random, 200), Vec::from_iter((0..200).map(|row| row % 2)));
        let score = |(x, arm): (&f64, &i32)| x + 0.7 * f64::from(*arm);
        let y: Vec<u8> = x.iter().zip(&arm).map(|row| outcome(random, score(row))).collect();
        let truth = x.iter().map(|x| chance(x + 0.7) - chance(*x)).sum::<f64>() / 200.0;
        let data = json!({"arm": arm, "x": x, "y": y});
        let model = api.fit(json!({"type": "logistic", "target": "y", "data": data}));
        interval(&api.post(&url(&model, "/effects"), data).expect(200)["effects"][0], truth)
    });
}

#[test]
fn a_curved_slope_with_clustered_errors() {
    assert_covers(12, |api, random| {
        let (shared, cluster) = (normals(random, 60), Vec::from_iter((0..180).map(|row| row % 60)));
        let x: Vec<f64> = cluster.iter().map(|&at| at as f64 / 30.0 + 0.3 * random.f64()).collect();
        let y = x.iter().zip(&cluster).map(|(x, &at)| x * x + shared[at] + 0.5 * normal(random));
        let data = json!({"y": Vec::from_iter(y), "x": x, "c": cluster});
        let formula = "y ~ poly(x, 2)";
        let model =
            api.fit(json!({"type": "linear", "formula": formula, "cluster": "c", "data": data}));
        let truth = 2.0 * x.iter().sum::<f64>() / 180.0;
        interval(&api.post(&url(&model, "/effects"), data).expect(200)["effects"][0], truth)
    });
}

#[test]
fn a_contrast() {
    assert_covers(13, |api, random| {
        let (a, b) = (normals(random, 8), normals(random, 8));
        let y: Vec<f64> = a.iter().zip(&b).map(|(a, b)| 3.0 + a - b + normal(random)).collect();
        let model =
            api.fit(json!({"type": "linear", "target": "y", "data": {"a": a, "b": b, "y": y}}));
        let asked = json!({"hypotheses": ["(Intercept) + 2 * a = b"]});
        interval(&api.post(&url(&model, "/test"), asked).expect(200)["estimates"][0], 6.0)
    });
}

/// A level of five rows, in which nearly half of the samples have no event.
#[test]
fn a_penalised_profile_of_a_rare_level() {
    assert_covers(14, |api, random| {
        let x: Vec<f64> =
            (0..40).map(|row| if row < 5 { 1.0 + random.f64() } else { 0.0 }).collect();
        let y: Vec<u8> = x.iter().map(|x| outcome(random, -1.2 * x)).collect();
        let model = api.fit(
            json!({"type": "logistic", "x": x, "y": y, "method": "firth", "intervals": "profile"}),
        );
        interval(&model["coefficients"][1], -1.2)
    });
}

#[test]
fn a_profile_with_an_estimated_dispersion() {
    assert_covers(15, |api, random| {
        let x = normals(random, 12);
        let mut noise = || -(0..5).map(|_| (1.0 - random.f64()).ln()).sum::<f64>() / 5.0;
        let y: Vec<f64> = x.iter().map(|x| (0.5 * x).exp() * noise()).collect();
        let model = api.fit(json!({"type": "gamma", "x": x, "y": y, "intervals": "profile"}));
        interval(&model["coefficients"][1], 0.5)
    });
}

/// Two models are fitted once, and a large holdout stands for the truth.
fn assert_differences_cover(seed: u64, kind: &str, metric: &str, draw: fn(&mut Rng, f64) -> f64) {
    let table = |random: &mut Rng, rows: usize| {
        let (a, b) = (normals(random, rows), normals(random, rows));
        let y: Vec<f64> = a.iter().zip(&b).map(|(a, b)| draw(random, a + 0.8 * b)).collect();
        json!({"a": a, "b": b, "y": y})
    };
    let (api, mut random) = (Api::new(), Rng::with_seed(seed));
    let data = table(&mut random, 200);
    let [small, large] = ["y ~ a", "y ~ a + b"]
        .map(|formula| api.fit(json!({"type": kind, "formula": formula, "data": data})));
    let difference = |rows: Value| {
        compare(&api, &[&small, &large], rows).expect(200)["models"][1]["differences"][metric]
            .take()
    };
    let truth = difference(table(&mut random, 30_000))["estimate"].as_f64().unwrap();
    assert_covers(seed, |_, random| interval(&difference(table(random, 200)), truth));
}

#[test]
fn differences_in_auc() {
    assert_differences_cover(16, "logistic", "auc", |random, score| outcome(random, score).into());
}

#[test]
fn differences_in_log_loss() {
    assert_differences_cover(17, "logistic", "log_loss", |random, at| outcome(random, at).into());
}

#[test]
fn differences_in_rmse() {
    assert_differences_cover(18, "linear", "rmse", |random, score| score + normal(random));
}
