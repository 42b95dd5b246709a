//! Means and probabilities from scores, in functions that every runtime has in double precision.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::language::Language;
use crate::design::Function;
use crate::design::Operator::{Add, Divide, Multiply, Power, Subtract};
use crate::family::Link;

/// The step of the quadrature in `normal`, whose error is about exp(−π²/h²) = 7e-18.
const STEP: f64 = 0.5;
/// The next node's weight is below 1e-16.
const NODES: u8 = 12;

pub(super) fn mean<L: Language>(language: &mut L, link: Link, score: &L::Value) -> L::Value {
    match link {
        Link::Identity => score.clone(),
        Link::Log => language.call(Function::Exp, score),
        Link::Inverse => {
            let positive = unless_negative(language, score);
            language.over(1.0, &positive)
        }
        Link::Logit => logistic(language, score),
        Link::Probit => normal(language, score),
        Link::Cauchit => {
            let angle = language.call(Function::Atan, score);
            let turns = language.with(&angle, Divide, PI);
            language.with(&turns, Add, 0.5)
        }
        Link::Cloglog => {
            // 1 − exp(−u) = 2t / (1 + t) for t = tanh(u / 2), which keeps the lower tail's digits.
            let hazard = language.saturating_exp(score);
            let half = language.with(&hazard, Multiply, 0.5);
            let tangent = language.call(Function::Tanh, &half);
            let above = language.with(&tangent, Multiply, 2.0);
            let below = language.with(&tangent, Add, 1.0);
            language.binary(Divide, &above, &below)
        }
    }
}

/// The value itself, but undefined below zero.
pub(super) fn unless_negative<L: Language>(language: &mut L, value: &L::Value) -> L::Value {
    let root = language.call(Function::Sqrt, value);
    language.with(&root, Power, 2.0)
}

/// One class's share, as 1 / Σ exp(other − own), in which an overflow only means "none".
pub(super) fn softmax<L: Language>(
    language: &mut L,
    scores: &[L::Value],
    class: usize,
) -> L::Value {
    let mut odds = vec![language.number(1.0)];
    for other in (0..scores.len()).filter(|&other| other != class) {
        let lead = language.binary(Subtract, &scores[other], &scores[class]);
        odds.push(language.saturating_exp(&lead));
    }
    let total = language.sum(&odds);
    language.over(1.0, &total)
}

fn logistic<L: Language>(language: &mut L, score: &L::Value) -> L::Value {
    let negated = language.call(Function::Negate, score);
    let odds_against = language.saturating_exp(&negated);
    let total = language.with(&odds_against, Add, 1.0);
    language.over(1.0, &total)
}

/// Φ(z) = erfc(x) / 2 for x = −z / √2. The midpoint rule on erfc's integral, with the residue of
/// its poles, gives Φ = (h x / π) exp(−x²) Σ exp(−t²) / (t² + x²) + 1 / (1 + exp(2π x / h)),
/// summed over t = h/2, 3h/2, …
fn normal<L: Language>(language: &mut L, score: &L::Value) -> L::Value {
    let x = language.with(score, Multiply, -FRAC_1_SQRT_2);
    let square = language.with(&x, Power, 2.0);
    let terms: Vec<_> = (0..NODES)
        .map(|node| {
            let node_square = ((f64::from(node) + 0.5) * STEP).powi(2);
            let distance = language.with(&square, Add, node_square);
            language.over((-node_square).exp() * STEP / PI, &distance)
        })
        .collect();
    let sum = language.sum(&terms);
    let scaled = language.binary(Multiply, &x, &sum);
    let exponent = language.call(Function::Negate, &square);
    let density = language.saturating_exp(&exponent);
    let integral = language.binary(Multiply, &scaled, &density);
    let pole = language.with(&x, Multiply, -2.0 * PI / STEP);
    let residue = logistic(language, &pole);
    language.binary(Add, &integral, &residue)
}
