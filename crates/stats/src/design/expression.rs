//! Arithmetic on columns, as a formula writes it inside `I()` or a function.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::formula::MOST_STEPS;
use crate::numeric::DoubleDouble;
use crate::table::Numbers;

/// Whole powers up to this are multiplied out in double-double precision.
const LARGEST_EXACT_POWER: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Negate,
    /// `I()`.
    Identity,
    Log,
    Exp,
    Sqrt,
    Abs,
    Sin,
    Cos,
}

impl Function {
    pub(super) const NAMED: [(&str, Self); 7] = [
        ("I", Self::Identity),
        ("log", Self::Log),
        ("exp", Self::Exp),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
    ];

    fn apply(self, value: DoubleDouble) -> DoubleDouble {
        match self {
            Self::Identity => value,
            Self::Negate => -value,
            Self::Abs => value * value.high.signum(),
            Self::Log => value.high.ln().into(),
            Self::Exp => value.high.exp().into(),
            Self::Sqrt => value.high.sqrt().into(),
            Self::Sin => value.high.sin().into(),
            Self::Cos => value.high.cos().into(),
        }
    }
}

impl Operator {
    fn apply(self, left: DoubleDouble, right: DoubleDouble) -> DoubleDouble {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power if right.high.fract() == 0.0 && right.high.abs() <= LARGEST_EXACT_POWER => {
                left.powi(right.high as i32)
            }
            Self::Power => left.high.powf(right.high).into(),
        }
    }

    /// How R prints it, and how tightly it binds.
    fn spelling(self) -> (&'static str, u8) {
        match self {
            Self::Add => (" + ", 1),
            Self::Subtract => (" - ", 1),
            Self::Multiply => (" * ", 2),
            Self::Divide => ("/", 2),
            Self::Power => ("^", 4),
        }
    }
}

/// One operation, with the values of its operands.
pub enum Node<T> {
    Column(usize),
    Number(f64),
    Call(Function, T),
    Binary(Operator, T, T),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    Column(usize),
    Number(f64),
    Call(Function),
    Binary(Operator),
}

/// Steps in postfix order, so that nothing that reads a stored one needs to recurse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expression(pub(crate) Vec<Step>);

impl Expression {
    pub fn column(index: usize) -> Self {
        Self(vec![Step::Column(index)])
    }

    /// The column, when the expression is nothing more.
    pub fn as_column(&self) -> Option<usize> {
        match self.0[..] {
            [Step::Column(index)] => Some(index),
            _ => None,
        }
    }

    /// The function, when the expression is one call on a bare column.
    pub fn as_call(&self) -> Option<Function> {
        match self.0[..] {
            [Step::Column(_), Step::Call(function)] => Some(function),
            _ => None,
        }
    }

    /// The function that is applied last.
    pub fn outermost(&self) -> Option<Function> {
        match self.0.last() {
            Some(&Step::Call(function)) => Some(function),
            _ => None,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|step| match step {
            Step::Column(index) => Some(*index),
            _ => None,
        })
    }

    pub(super) fn renumbered<E>(
        &self,
        mut renumber: impl FnMut(usize) -> Result<usize, E>,
    ) -> Result<Self, E> {
        let step = |step: &Step| match *step {
            Step::Column(index) => renumber(index).map(Step::Column),
            other => Ok(other),
        };
        self.0.iter().map(step).collect::<Result<_, E>>().map(Self)
    }

    /// Combines the nodes from the leaves up. `None` if the steps are not one whole expression.
    pub fn fold<T>(&self, mut combine: impl FnMut(Node<T>) -> T) -> Option<T> {
        let mut stack = Vec::new();
        for &step in &self.0 {
            let node = match step {
                Step::Column(index) => Node::Column(index),
                Step::Number(value) => Node::Number(value),
                Step::Call(function) => Node::Call(function, stack.pop()?),
                Step::Binary(operator) => {
                    let right = stack.pop()?;
                    Node::Binary(operator, stack.pop()?, right)
                }
            };
            stack.push(combine(node));
        }
        stack.pop().filter(|_| stack.is_empty())
    }

    /// Whether it is one that the parser could have made.
    pub fn is_sound(&self) -> bool {
        self.0.len() <= MOST_STEPS && self.columns().next().is_some() && self.fold(|_| ()).is_some()
    }

    /// The values at these rows: NaN wherever any step is not finite.
    pub fn evaluate<'a>(
        &self,
        column: impl Fn(usize) -> &'a Numbers,
        rows: Range<usize>,
    ) -> Vec<DoubleDouble> {
        let defined =
            |value: DoubleDouble| if value.high.is_finite() { value } else { f64::NAN.into() };
        let values = self.fold(|node: Node<Vec<DoubleDouble>>| match node {
            Node::Column(index) => {
                column(index).slices(rows.clone()).flatten().map(|&value| value.into()).collect()
            }
            Node::Number(value) => vec![value.into(); rows.len()],
            Node::Call(function, values) => {
                values.into_iter().map(|value| defined(function.apply(value))).collect()
            }
            Node::Binary(operator, left, right) => {
                let pairs = left.into_iter().zip(right);
                pairs.map(|(left, right)| defined(operator.apply(left, right))).collect()
            }
        });
        values.unwrap_or_default()
    }

    /// As R prints it, without back-ticks.
    pub fn name<'a>(&self, column: impl Fn(usize) -> &'a str) -> String {
        const NEGATION: u8 = 3;
        const ATOM: u8 = 5;
        let within = |(text, binding): (String, u8), needed: u8| {
            if binding < needed { format!("({text})") } else { text }
        };
        let named = self.fold(|node: Node<(String, u8)>| match node {
            Node::Column(index) => (column(index).to_owned(), ATOM),
            Node::Number(value) => (value.to_string(), ATOM),
            Node::Call(function, operand) => {
                match Function::NAMED.iter().find(|(_, named)| *named == function) {
                    Some((name, _)) => (format!("{name}({})", operand.0), ATOM),
                    None => (format!("-{}", within(operand, NEGATION)), NEGATION),
                }
            }
            Node::Binary(operator, left, right) => {
                let (symbol, binding) = operator.spelling();
                let (left, right) = match operator {
                    Operator::Power => (within(left, ATOM), within(right, NEGATION)),
                    _ => (within(left, binding), within(right, binding + 1)),
                };
                (format!("{left}{symbol}{right}"), binding)
            }
        });
        named.map(|(text, _)| text).unwrap_or_default()
    }
}
