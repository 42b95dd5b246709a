//! Arithmetic on columns, as a formula writes it inside `I()` or a function.

use std::f64::consts::PI;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::formula::MOST_STEPS;
use super::operations::{Binding, Refined};
use super::{Function, Input, InputKind, Operator, Variable};
use crate::numeric::DoubleDouble;

/// One operation, with the values of its operands.
pub enum Node<'a, T> {
    Column(usize),
    /// Whether a categorical column has this level.
    Level(usize, &'a str),
    Number(f64),
    Call(Function, T),
    Binary(Operator, T, T),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    Column(usize),
    Level(usize, String),
    Number(f64),
    Call(Function),
    Binary(Operator),
}

impl Step {
    pub(super) fn reading(column: usize, level: Option<&str>) -> Self {
        level.map_or(Self::Column(column), |level| Self::Level(column, level.to_owned()))
    }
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

    pub fn constants(&self) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(|step| if let Step::Number(at) = step { Some(*at) } else { None })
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
            Step::Column(index) | Step::Level(index, _) => Some(*index),
            _ => None,
        })
    }

    pub(crate) fn compares_levels(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::Level(..)))
    }

    /// With each step that reads a column replaced. `replace` gets any level that it looks for.
    pub(crate) fn substituted<E>(
        &self,
        mut replace: impl FnMut(usize, Option<&str>) -> Result<Step, E>,
    ) -> Result<Self, E> {
        let step = |step: &Step| match step {
            Step::Column(index) => replace(*index, None),
            Step::Level(index, level) => replace(*index, Some(level)),
            other => Ok(other.clone()),
        };
        self.0.iter().map(step).collect::<Result<_, E>>().map(Self)
    }

    pub(super) fn renumbered<E>(
        &self,
        mut renumber: impl FnMut(usize) -> Result<usize, E>,
    ) -> Result<Self, E> {
        self.substituted(|index, level| Ok(Step::reading(renumber(index)?, level)))
    }

    /// Combines the nodes from the leaves up. `None` if the steps are not one whole expression.
    pub fn fold<T>(&self, mut combine: impl FnMut(Node<T>) -> T) -> Option<T> {
        let mut stack = Vec::new();
        for step in &self.0 {
            let node = match *step {
                Step::Level(index, ref level) => Node::Level(index, level),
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

    /// Whether it is sound, and reads each of its inputs as what it is.
    pub(crate) fn fits(&self, inputs: &[Input]) -> bool {
        let is_numeric = |input: &Input| matches!(input.kind, InputKind::Numeric { .. });
        self.is_sound()
            && self.0.iter().all(|step| match step {
                Step::Column(place) => inputs.get(*place).is_some_and(is_numeric),
                Step::Level(place, _) => inputs.get(*place).is_some_and(|at| at.level_count() > 0),
                _ => true,
            })
    }

    /// The values at these rows: NaN wherever any step is not finite. `inputs` name the levels.
    pub(crate) fn evaluate<'a>(
        &self,
        inputs: &[Input],
        column: impl Fn(usize) -> &'a Variable,
        rows: Range<usize>,
    ) -> Vec<DoubleDouble> {
        let values = self.fold(|node: Node<Vec<Refined>>| match node {
            Node::Column(index) => {
                let values = column(index).numbers().slices(rows.clone()).flatten();
                values.map(|&value| value.into()).collect()
            }
            Node::Level(index, level) => {
                let table = inputs[index].indicator(level);
                let value = |&code: &u32| table.get(code as usize).map_or(f64::NAN, |&is| is);
                column(index).codes()[rows.clone()].iter().map(|code| value(code).into()).collect()
            }
            Node::Number(value) => vec![value.into(); rows.len()],
            Node::Call(function, values) => {
                values.into_iter().map(|value| function.precisely(value).defined()).collect()
            }
            Node::Binary(operator, left, right) => {
                let pairs = left.into_iter().zip(right);
                pairs.map(|(left, right)| operator.precisely(left, right).defined()).collect()
            }
        });
        values.into_iter().flatten().map(|value| value.precise).collect()
    }

    /// As R prints it, without back-ticks.
    pub fn name<'a>(&self, column: impl Fn(usize) -> &'a str) -> String {
        let bracketed = |(text, _): (String, Binding), needs: bool| {
            if needs { format!("({text})") } else { text }
        };
        let named = self.fold(|node: Node<(String, Binding)>| match node {
            Node::Column(index) => (column(index).to_owned(), Binding::Call),
            Node::Level(index, level) => {
                (format!("{} == \"{level}\"", column(index)), Binding::Comparison)
            }
            Node::Number(PI) => ("pi".to_owned(), Binding::Call),
            Node::Number(value) => (value.to_string(), Binding::Call),
            Node::Call(function, operand) => {
                let (name, binding) = function.spelling();
                let needs = binding == Binding::Call || operand.1 < Binding::Negation;
                (format!("{name}{}", bracketed(operand, needs)), binding)
            }
            Node::Binary(operator, left, right) => {
                let (symbol, binding) = operator.spelling();
                let (on_left, on_right) = match binding {
                    Binding::Call => {
                        return (format!("{symbol}({}, {})", left.0, right.0), binding);
                    }
                    Binding::Power => (left.1 <= binding, right.1 < Binding::Negation),
                    Binding::Comparison => (left.1 <= binding, right.1 <= binding),
                    _ => (left.1 < binding, right.1 <= binding),
                };
                let (left, right) = (bracketed(left, on_left), bracketed(right, on_right));
                (format!("{left}{symbol}{right}"), binding)
            }
        });
        named.map(|(text, _)| text).unwrap_or_default()
    }
}
