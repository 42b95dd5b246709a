mod absorb;
mod classifiers;
mod correlated;
mod counts;
mod coverage;
mod curves;
mod digits;
mod far_rows;
mod formulas;
mod groups;
mod invariants;
mod linear;
mod optimality;
mod predictions;
mod questions;
mod reference;
mod refusals;
mod resistant;
mod vanishing;
mod wide;

use fastrand::Rng;
use serde_json::Value;

/// `base` with the keys of `more`.
fn with(base: &Value, more: Value) -> Value {
    let mut all = base.clone();
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    all
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

/// One column of a model's coefficient table.
fn column(model: &Value, key: &str) -> Value {
    model["coefficients"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn warning<'a>(answer: &'a Value, code: &str) -> Option<&'a Value> {
    answer["warnings"].as_array().unwrap().iter().find(|warning| warning["code"] == code)
}

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

fn normals(random: &mut Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| normal(random)).collect()
}

/// 1 with the probability that a logit of `score` gives.
fn outcome(random: &mut Rng, score: f64) -> u8 {
    u8::from(random.f64() * (1.0 + (-score).exp()) < 1.0)
}
