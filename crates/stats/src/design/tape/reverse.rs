//! The chain rule, from a tape's result back to its parameters.

use std::f64::consts::{LN_2, LN_10};

use super::{Operation, Parameters, Runs, Tape};
use crate::design::{Function, Operator};
use crate::numeric::kernels::{self, update_with};

/// A product in which zero wins over infinity. Where a curve has reached a limit, as 1 / (1 + u)
/// has for an infinite u, no parameter within moves it.
#[inline(always)]
fn times(a: f64, b: f64) -> f64 {
    if (a == 0.0) | (b == 0.0) { 0.0 } else { a * b }
}

impl Tape {
    /// After `forward`, writes a run of derivatives for each of the `wanted` parameters, and zeros
    /// for the others.
    pub fn reverse(&self, wanted: Parameters, runs: &mut Runs, gradient: &mut [f64]) {
        let (height, is_wanted) =
            (runs.height, |entry: usize| self.entries[entry].uses & wanted != 0);
        let value = |entry: usize| &runs.values[entry * height..][..height];
        gradient.fill(0.0);
        runs.adjoints[(self.entries.len() - 1) * height..].fill(1.0);
        for place in (0..self.entries.len()).rev().filter(|&place| is_wanted(place)) {
            let (earlier, own) = runs.adjoints.split_at_mut(place * height);
            let own = &own[..height];
            match self.entries[place].operation {
                Operation::Parameter(at) => {
                    kernels::add(&mut gradient[at * height..][..height], own)
                }
                Operation::Column(_) | Operation::Number(_) => {}
                Operation::Call(function, operand) => {
                    let target = &mut earlier[operand * height..][..height];
                    through_call(function, target, own, value(operand), value(place));
                }
                Operation::Binary(operator, left, right) => {
                    let values = [left, right, place].map(value);
                    if is_wanted(left) {
                        to_left(operator, &mut earlier[left * height..][..height], own, values);
                    }
                    if is_wanted(right) {
                        to_right(operator, &mut earlier[right * height..][..height], own, values);
                    }
                }
            }
        }
    }
}

/// `y` is the function of `x`.
fn through_call(function: Function, target: &mut [f64], outer: &[f64], x: &[f64], y: &[f64]) {
    let mut scalar = |of: &[f64], slope: fn(f64) -> f64| {
        update_with(target, outer, of, |_, outer, at| times(outer, slope(at)))
    };
    match function {
        Function::Identity => target.copy_from_slice(outer),
        Function::Negate => kernels::update(target, outer, |_, outer| -outer),
        Function::Exp => update_with(target, outer, y, |_, outer, y| times(outer, y)),
        Function::Log => update_with(target, outer, x, |_, outer, x| times(outer, x.recip())),
        Function::Sqrt => update_with(target, outer, y, |_, outer, y| times(outer, 0.5 / y)),
        Function::Not => target.fill(0.0),
        Function::Log1p => scalar(x, |x| (1.0 + x).recip()),
        Function::Log10 => scalar(x, |x| (LN_10 * x).recip()),
        Function::Log2 => scalar(x, |x| (LN_2 * x).recip()),
        Function::Abs => scalar(x, f64::signum),
        Function::Sin => scalar(x, f64::cos),
        Function::Cos => scalar(x, |x| -x.sin()),
        Function::Tan => scalar(y, |y| 1.0 + y * y),
        Function::Atan => scalar(x, |x| (1.0 + x * x).recip()),
        Function::Tanh => scalar(x, |x| x.cosh().powi(-2)),
    }
}

/// `y` is `a` and `b` combined. At a tie, an extreme is its left operand.
fn to_left(operator: Operator, target: &mut [f64], outer: &[f64], [a, b, y]: [&[f64]; 3]) {
    match operator {
        Operator::Add | Operator::Subtract => return target.copy_from_slice(outer),
        Operator::Multiply => return update_with(target, outer, b, |_, outer, b| times(outer, b)),
        Operator::Divide => kernels::update(target, b, |_, b| b.recip()),
        Operator::Power => {
            update_with(target, a, y, |_, a, y| y / a);
            // At a base of zero or infinity, a^(b − 1) is a limit too.
            update_with(target, a, b, |lowered, a, b| {
                let at_limit = if (b > 1.0) == (a == 0.0) { 0.0 } else { f64::INFINITY };
                let limit = if b == 1.0 { 1.0 } else { at_limit };
                times(b, if (a == 0.0) | a.is_infinite() { limit } else { lowered })
            });
        }
        Operator::Min | Operator::Max => update_with(target, a, y, |_, a, y| (a == y).into()),
        _ => target.fill(0.0),
    }
    kernels::update(target, outer, times);
}

fn to_right(operator: Operator, target: &mut [f64], outer: &[f64], [a, b, y]: [&[f64]; 3]) {
    match operator {
        Operator::Add => return target.copy_from_slice(outer),
        Operator::Subtract => return kernels::update(target, outer, |_, outer| -outer),
        Operator::Multiply => return update_with(target, outer, a, |_, outer, a| times(outer, a)),
        Operator::Divide => update_with(target, b, y, |_, b, y| -y / b),
        Operator::Power => kernels::update(target, y, times),
        Operator::Min | Operator::Max => update_with(target, a, y, |_, a, y| (a != y).into()),
        _ => target.fill(0.0),
    }
    kernels::update(target, outer, times);
}
