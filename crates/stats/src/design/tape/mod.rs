//! An expression with parameters, evaluated for a block of rows with its exact derivatives.
//!
//! Unlike a term, it may pass through infinity: (c / x)^h is a limit that a curve has at x = 0.

mod reverse;

use super::{Expression, Function, Node, Operator};
use crate::numeric::elementary::{exp, ln};
use crate::numeric::kernels;

/// A set of parameters, with a bit for each.
pub type Parameters = u64;

pub const MOST_PARAMETERS: usize = 50;
/// Whole powers up to this are multiplied out.
const LARGEST_PRODUCT: f64 = 8.0;

/// Operands are places on the tape, and come before their one use.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Parameter(usize),
    Column(usize),
    Number(f64),
    Call(Function, usize),
    Binary(Operator, usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub operation: Operation,
    pub uses: Parameters,
    /// Whether it differs from row to row.
    pub varies: bool,
}

#[derive(Debug)]
pub struct Tape {
    pub entries: Vec<Entry>,
    pub parameters: usize,
}

/// A run of a block's rows for each entry of a tape.
#[derive(Default)]
pub struct Runs {
    height: usize,
    values: Vec<f64>,
    /// The derivatives of the result in each entry. Before those, an exponent's run holds the
    /// logarithms of its base.
    adjoints: Vec<f64>,
}

impl Runs {
    pub fn of(&self, entry: usize) -> &[f64] {
        &self.values[entry * self.height..][..self.height]
    }

    pub fn result(&self) -> &[f64] {
        &self.values[self.values.len() - self.height..]
    }
}

impl Tape {
    /// The expression's first columns are the `parameters`, and the others are a design's.
    pub fn new(expression: &Expression, parameters: usize) -> Self {
        let mut entries: Vec<Entry> = Vec::new();
        expression.fold(|node| {
            let (operation, uses, varies) = match node {
                Node::Column(at) if at < parameters => (Operation::Parameter(at), 1 << at, false),
                Node::Column(at) => (Operation::Column(at - parameters), 0, true),
                Node::Level(..) => unreachable!("a curve's tests of levels are design columns"),
                Node::Number(value) => (Operation::Number(value), 0, false),
                Node::Call(function, of) => {
                    let Entry { uses, varies, .. } = entries[of];
                    (Operation::Call(function, of), uses, varies)
                }
                Node::Binary(operator, left, right) => {
                    let (a, b): (Entry, Entry) = (entries[left], entries[right]);
                    (Operation::Binary(operator, left, right), a.uses | b.uses, a.varies | b.varies)
                }
            };
            entries.push(Entry { operation, uses, varies });
            entries.len() - 1
        });
        Self { entries, parameters }
    }

    pub fn all(&self) -> Parameters {
        (1 << self.parameters) - 1
    }

    /// Whether the expression is linear in all of these parameters at once.
    pub fn is_linear_in(&self, set: Parameters) -> bool {
        let uses = |entry: usize| self.entries[entry].uses & set != 0;
        self.entries.iter().all(|entry| match entry.operation {
            Operation::Call(Function::Negate | Function::Identity, _)
            | Operation::Binary(Operator::Add | Operator::Subtract, ..) => true,
            Operation::Binary(Operator::Multiply, left, right) => !(uses(left) && uses(right)),
            Operation::Binary(Operator::Divide, _, right) => !uses(right),
            Operation::Call(..) | Operation::Binary(..) => entry.uses & set == 0,
            Operation::Parameter(_) | Operation::Column(_) | Operation::Number(_) => true,
        })
    }

    /// The parameters in which the expression may have a kink or a step.
    pub fn kinked(&self) -> Parameters {
        use Operator::{Add, Divide, Multiply, Power, Subtract};
        let is_kink = |entry: &&Entry| match entry.operation {
            Operation::Call(function, _) => matches!(function, Function::Abs | Function::Not),
            Operation::Binary(Add | Subtract | Multiply | Divide | Power, ..) => false,
            other => matches!(other, Operation::Binary(..)),
        };
        self.entries.iter().filter(is_kink).fold(0, |all, entry| all | entry.uses)
    }

    /// Computes every entry. `columns` has a run of `height` for each.
    pub fn forward(&self, parameters: &[f64], columns: &[f64], height: usize, runs: &mut Runs) {
        runs.height = height;
        runs.values.resize(self.entries.len() * height, 0.0);
        runs.adjoints.resize(runs.values.len(), 0.0);
        for (place, entry) in self.entries.iter().enumerate() {
            let (earlier, own) = runs.values.split_at_mut(place * height);
            let count = if entry.varies { height } else { 1 };
            let (target, of) = (&mut own[..count], |at: usize| &earlier[at * height..][..count]);
            match entry.operation {
                Operation::Parameter(at) => target[0] = parameters[at],
                Operation::Number(value) => target[0] = value,
                Operation::Column(at) => target.copy_from_slice(&columns[at * height..][..height]),
                Operation::Call(function, operand) => call(function, target, of(operand)),
                Operation::Binary(Operator::Power, base, exponent) => {
                    if let Some(whole) = self.whole_power(exponent, of(exponent)[0]) {
                        multiply_out(target, of(base), whole);
                    } else {
                        let logs = &mut runs.adjoints[exponent * height..][..height];
                        power(target, of(base), of(exponent), &mut logs[..count]);
                        spread(logs, count);
                    }
                }
                Operation::Binary(operator, left, right) => {
                    combine(operator, target, of(left), of(right));
                }
            }
            spread(&mut own[..height], count);
        }
    }

    fn whole_power(&self, exponent: usize, value: f64) -> Option<i32> {
        let Entry { uses, varies, .. } = self.entries[exponent];
        let is_small = value.fract() == 0.0 && (1.0..=LARGEST_PRODUCT).contains(&value.abs());
        (uses == 0 && !varies && is_small).then_some(value as i32)
    }
}

/// Gives the rest of a run the value of its first row.
fn spread(run: &mut [f64], computed: usize) {
    let first = run[0];
    run[computed..].fill(first);
}

fn call(function: Function, target: &mut [f64], operand: &[f64]) {
    match function {
        Function::Exp => kernels::update(
            target,
            operand,
            #[inline(always)]
            |_, x| exp(x),
        ),
        Function::Log => kernels::update(
            target,
            operand,
            #[inline(always)]
            |_, x| ln(x),
        ),
        Function::Negate => kernels::update(target, operand, |_, x| -x),
        Function::Sqrt => kernels::update(target, operand, |_, x| x.sqrt()),
        _ => kernels::update(target, operand, |_, x| function.of(x)),
    }
}

fn combine(operator: Operator, target: &mut [f64], left: &[f64], right: &[f64]) {
    match operator {
        Operator::Add => kernels::update_with(target, left, right, |_, a, b| a + b),
        Operator::Subtract => kernels::update_with(target, left, right, |_, a, b| a - b),
        Operator::Multiply => kernels::product(target, left, right),
        Operator::Divide => kernels::update_with(target, left, right, |_, a, b| a / b),
        _ => kernels::update_with(target, left, right, |_, a, b| operator.of(a, b)),
    }
}

fn multiply_out(target: &mut [f64], base: &[f64], exponent: i32) {
    target.copy_from_slice(base);
    (1..exponent.abs()).for_each(|_| kernels::multiply(target, base));
    if exponent < 0 {
        kernels::update(target, base, |power, _| power.recip());
    }
}

/// Also writes the `logs` of the base.
fn power(target: &mut [f64], base: &[f64], exponent: &[f64], logs: &mut [f64]) {
    call(Function::Log, logs, base);
    kernels::update_with(
        target,
        logs,
        exponent,
        #[inline(always)]
        |_, log, exponent| exp(log * exponent),
    );
    // A negative base may have a whole exponent, and a zero one an exponent of zero.
    if kernels::sum(target).is_nan() {
        for (row, power) in target.iter_mut().enumerate().filter(|(_, power)| power.is_nan()) {
            *power = Operator::Power.of(base[row], exponent[row]);
        }
    }
}
