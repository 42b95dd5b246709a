//! The promises of `docs/operations.md`, against the real binary over real sockets.
//!
//! Ignored tests need PostgreSQL, nginx or minutes; `.ci/run` runs them. `SCALE=10` makes the long ones
//! ten times as long, and `SERVER_BINARY` names another build to test.

mod access;
mod cluster;
mod contract;
mod durability;
mod inline;
mod large_models;
mod memory;
mod overload;
mod postgres;
mod postgres_tls;
mod process;
mod proxy;
mod replicas;
mod round_trip;
mod routes;
mod tracking;
mod upgrade;
mod watching;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// A request to fit `y = slope * x`, near enough.
fn line(slope: f64) -> Value {
    let y = [1.1, 1.9, 3.05, 3.95].map(|y| slope * y);
    json!({"type": "linear", "x": [1, 2, 3, 4], "y": y})
}

/// A fit that runs until it is stopped: gradient ascent on separated classes.
fn endless() -> Value {
    let x: Vec<_> = (0..20_000).collect();
    let y: Vec<_> = x.iter().map(|&x| x >= 10_000).collect();
    json!({"type": "logistic", "method": "gradient_ascent", "max_iterations": 1_000_000,
           "tolerance": 1e-14, "x": x, "y": y})
}

/// A CSV of `y` and nine features, of at least this size.
fn csv(bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut row = || (0..10).map(|_| format!("{:.6}", random.f64())).collect::<Vec<_>>().join(",");
    let block: String = (0..1000).map(|_| row() + "\n").collect();
    format!("y,a,b,c,d,e,f,g,h,i\n{}", block.repeat(bytes.div_ceil(block.len())))
}

const FIT_CSV: &str = "/v1/models?type=linear&target=y";

/// A model without the one part of it that changes.
fn unaliased(model: &Value) -> Value {
    let mut model = model.clone();
    model["aliases"].take();
    model
}

fn scaled(count: usize) -> usize {
    count * std::env::var("SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// Waits for a condition, with far more time than a busy machine needs. Gives the time it took.
#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) -> Duration {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
    started.elapsed()
}
