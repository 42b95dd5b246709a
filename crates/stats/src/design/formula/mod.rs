//! R's model formulas: `log(price) ~ poly(area, 2) + district * garden`.

mod absorbed;
mod arithmetic;
mod bases;
mod expand;
mod implied;
mod lexer;
mod names;
pub(super) mod nonlinear;
mod parser;

pub use absorbed::take_absorbed;
pub use arithmetic::parse_arithmetic;
pub use implied::ImpliedOptions;
pub use parser::parse;

pub(super) use expand::{Expansion, expand};

use super::spline::Shape;
use super::{Expression, Step};
use crate::error::{Code, Error, quoted};
use names::Names;

/// Brackets and calls nested deeper than this are refused, which bounds the parser's stack.
const DEEPEST: usize = 32;
/// Room to name each column of the widest model.
const LONGEST: usize = 256 * 1024;
/// The steps of one expression. Each is a pass over its columns.
pub(super) const MOST_STEPS: usize = 200;
/// Beyond this, a polynomial's recurrence no longer keeps its columns orthogonal.
pub(super) const HIGHEST_DEGREE: usize = 25;
/// A spline's pieces are held as polynomials, which lose digits at higher degrees.
pub(super) const HIGHEST_SPLINE_DEGREE: usize = 5;
/// The interior knots of a spline. Each takes a few passes to place.
pub(super) const MOST_KNOTS: usize = 100;
/// The factors of one interaction.
pub(super) const HIGHEST_ORDER: usize = 8;

/// What the formula's operators combine. Columns are numbered by whoever holds the atom.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Atom {
    /// A bare column, which may turn out to be categorical, or arithmetic.
    Value(Expression),
    Polynomial {
        of: Expression,
        degree: usize,
        raw: bool,
    },
    Spline {
        of: Expression,
        shape: Shape,
    },
    Scaled(Expression),
    /// `factor()`, `as.factor()` or `C()`.
    Levels(usize),
}

impl Atom {
    /// As [`Expression::substituted`].
    pub(super) fn substituted<E>(
        &self,
        mut replace: impl FnMut(usize, Option<&str>) -> Result<Step, E>,
    ) -> Result<Self, E> {
        let mut atom = self.clone();
        match &mut atom {
            Self::Value(of)
            | Self::Scaled(of)
            | Self::Polynomial { of, .. }
            | Self::Spline { of, .. } => *of = of.substituted(replace)?,
            Self::Levels(column) => {
                if let Step::Column(new) = replace(*column, None)? {
                    *column = new;
                }
            }
        }
        Ok(atom)
    }

    pub(super) fn columns(&self) -> Vec<usize> {
        match self {
            Self::Value(of)
            | Self::Scaled(of)
            | Self::Polynomial { of, .. }
            | Self::Spline { of, .. } => of.columns().collect(),
            Self::Levels(column) => vec![*column],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Join {
    Add,
    Remove,
    /// `*`
    Cross,
    /// `/`
    Nest,
    /// `:`
    Interact,
}

/// The right-hand side. Chains are flat, so its depth is that of the brackets.
#[derive(Debug)]
enum Tree {
    Atom(Atom),
    Dot,
    /// `1` or `0`.
    Intercept(bool),
    Power(Box<Tree>, usize),
    /// Joined from the left, starting from no terms.
    Chain(Vec<(Join, Tree)>),
}

/// A parsed formula, whose atoms number their columns by `names`.
#[derive(Debug)]
pub struct Formula<'a> {
    names: Names<'a>,
    target: Atom,
    terms: Tree,
    pub implied: ImpliedOptions,
}

/// An error that points at a byte offset of the formula.
fn error_at(text: &str, offset: usize, problem: &str) -> Error {
    let place = match &text[offset..] {
        "" => "at its end".to_owned(),
        rest => format!("at character {}, {}", text[..offset].chars().count() + 1, quoted(rest)),
    };
    Error::new(Code::InvalidFormula, format!("The formula has a problem {place}: {problem}"))
}
