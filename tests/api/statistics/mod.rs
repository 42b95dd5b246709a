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
mod warnings;
mod wide;

use fastrand::Rng;
use serde_json::Value;

use crate::harness::{numbers, warning, with};

/// One column of a model's coefficient table.
fn column(model: &Value, key: &str) -> Value {
    model["coefficients"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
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
