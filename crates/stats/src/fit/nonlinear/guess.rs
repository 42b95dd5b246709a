//! Random starting values on the scale that the data and the expression call for.
//!
//! A parameter is followed up the expression to the first place that says how large its part should
//! be: beside another term of a sum, in an exponent, or inside a function that bends near one. The
//! value that gives it such a size in a random row is then worked out on the way back down.

use std::f64::consts::PI;

use fastrand::Rng;

use super::Bounds;
use super::subsample::Subsample;
use super::tangent::members;
use crate::design::tape::{Operation, Parameters, Runs, Tape};
use crate::design::{Function, Operator};
use crate::numeric::kernels;

/// The rows whose values a guess looks at.
const PROBES: usize = 16;

pub struct Guesser<'a> {
    tape: &'a Tape,
    sample: &'a Subsample<'a>,
    bounds: &'a Bounds,
    pub random: Rng,
    /// The entry that uses each one.
    parents: Vec<Option<usize>>,
    runs: Runs,
}

impl<'a> Guesser<'a> {
    pub fn new(tape: &'a Tape, sample: &'a Subsample, bounds: &'a Bounds) -> Self {
        let mut parents = vec![None; tape.entries.len()];
        for (place, entry) in tape.entries.iter().enumerate() {
            match entry.operation {
                Operation::Call(_, operand) => parents[operand] = Some(place),
                Operation::Binary(_, left, right) => {
                    [parents[left], parents[right]] = [Some(place); 2]
                }
                _ => {}
            }
        }
        Self { tape, sample, bounds, random: Rng::with_seed(0), parents, runs: Runs::default() }
    }

    /// `from` with new values for the `drawn` parameters. Those that are `linear` have none yet.
    pub fn guess(&mut self, from: &[f64], drawn: Parameters, linear: Parameters) -> Vec<f64> {
        let (mut at, mut unset) = (from.to_vec(), drawn | linear);
        members(unset).for_each(|place| at[place] = 1.0);
        let mut order: Vec<usize> = members(drawn).collect();
        self.random.shuffle(&mut order);
        // Terms of a sum go first: the x − c of (x − c) / s decides what s should be.
        order.sort_by_key(|&parameter| !self.is_added(parameter));
        for parameter in order {
            let rows: Vec<usize> =
                (0..PROBES).map(|_| self.random.usize(..self.sample.height())).collect();
            self.tape.forward(&at, &self.sample.columns_at(&rows), PROBES, &mut self.runs);
            let leaves = self.leaves(parameter);
            let leaf = leaves[self.random.usize(..leaves.len())];
            let value = self.wanted(leaf, leaf, unset, self.sample.response[rows[0]]);
            let value = if value.is_finite() { value } else { self.signed(1e-3, 1e3) };
            at[parameter] = self.within_bounds(parameter, value);
            unset ^= 1 << parameter;
        }
        at
    }

    fn leaves(&self, parameter: usize) -> Vec<usize> {
        let is_leaf = |entry: &usize| matches!(self.tape.entries[*entry].operation, Operation::Parameter(at) if at == parameter);
        (0..self.tape.entries.len()).filter(is_leaf).collect()
    }

    fn is_added(&self, parameter: usize) -> bool {
        self.leaves(parameter).into_iter().filter_map(|leaf| self.parents[leaf]).any(|parent| {
            let operation = self.tape.entries[parent].operation;
            matches!(operation, Operation::Binary(Operator::Add | Operator::Subtract, ..))
        })
    }

    /// Evenly spread in its logarithm.
    fn between(&mut self, least: f64, greatest: f64) -> f64 {
        least * (greatest / least).powf(self.random.f64())
    }

    fn signed(&mut self, least: f64, greatest: f64) -> f64 {
        self.between(least, greatest) * if self.random.bool() { 1.0 } else { -1.0 }
    }

    fn within_bounds(&mut self, parameter: usize, value: f64) -> f64 {
        let [least, greatest] = [-1.0, 1.0].map(|towards| self.bounds.ahead(parameter, towards));
        let inside = least + (greatest - least) * self.random.f64();
        let choices = [value, -value, inside, least + value.abs(), greatest - value.abs()];
        let is_allowed = |choice: &f64| choice.is_finite() && (least..=greatest).contains(choice);
        choices.into_iter().find(is_allowed).unwrap_or(least)
    }

    /// The factor that gives an entry a spread of one over the rows where the first row has one.
    fn per_spread(&self, entry: usize) -> f64 {
        let (values, (least, greatest)) =
            (self.runs.of(entry), kernels::extent(self.runs.of(entry)));
        if least < greatest { values[0].abs() / (greatest - least) } else { 1.0 }
    }

    /// The argument of a function that bends near one, in the first row or across the rows.
    fn bending(&mut self, product: usize) -> f64 {
        let factor = if self.random.bool() { self.per_spread(product) } else { 1.0 };
        factor * self.signed(0.2, 20.0)
    }

    /// A value for an entry in the first row. `product` is the largest product that holds the
    /// parameter so far, and `response` is that row's.
    fn wanted(&mut self, entry: usize, product: usize, unset: Parameters, response: f64) -> f64 {
        let Some(parent) = self.parents[entry] else { return response };
        let grown = if product == entry { parent } else { product };
        let above = |guesser: &mut Self, product| guesser.wanted(parent, product, unset, response);
        let (operator, is_left, other) = match self.tape.entries[parent].operation {
            Operation::Binary(operator, left, right) => {
                (operator, left == entry, if left == entry { right } else { left })
            }
            Operation::Call(Function::Identity | Function::Abs, _) => return above(self, grown),
            Operation::Call(Function::Negate, _) => return -above(self, grown),
            Operation::Call(Function::Sqrt, _) => return above(self, grown).powi(2),
            Operation::Call(Function::Log, _) if self.random.bool() => {
                return above(self, product).exp();
            }
            Operation::Call(Function::Log10, _) if self.random.bool() => {
                return 10_f64.powf(above(self, product));
            }
            Operation::Call(Function::Sin | Function::Cos, _)
                if self.tape.entries[product].varies =>
            {
                // Up to half a turn from one row to the next. Faster waves are aliases of these.
                let fastest = PI * self.sample.height() as f64;
                let turn = match self.random.bool() {
                    true => self.between(0.5, fastest),
                    false => fastest * self.random.f64(),
                };
                return (self.per_spread(product) * turn).copysign(self.runs.of(product)[0]);
            }
            _ => return self.bending(product),
        };
        let (beside, partner) = (self.runs.of(other)[0], self.tape.entries[other]);
        match operator {
            Operator::Multiply => above(self, grown) / beside,
            Operator::Divide if is_left => above(self, grown) * beside,
            Operator::Divide => beside / above(self, grown),
            Operator::Power if !is_left && self.tape.entries[entry].varies => {
                self.bending(product) / beside.abs().ln()
            }
            Operator::Power if !is_left => self.signed(0.2, 5.0),
            Operator::Power if partner.uses != 0 || partner.varies => {
                (self.signed(0.02, 5.0) / beside).exp()
            }
            Operator::Power => above(self, grown).abs().powf(beside.recip()),
            _ if partner.uses & unset != 0 => match (operator, is_left) {
                (Operator::Subtract, false) => -above(self, product),
                _ => above(self, product),
            },
            // It cancels the other term in this row, or is some multiple of it.
            _ if partner.varies && self.random.bool() => {
                let toward = self.runs.of(other)[1] - beside;
                let near = beside + toward * 0.1 * self.random.f64();
                if operator == Operator::Add { -near } else { near }
            }
            _ if beside == 0.0 => above(self, product),
            _ => beside * self.signed(0.03, 30.0),
        }
    }
}
