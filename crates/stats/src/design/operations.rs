//! The functions and operators of an expression: their values, and how R writes them.

use serde::{Deserialize, Serialize};

use crate::numeric::DoubleDouble;

/// Whole powers up to this are multiplied out in double-double precision.
const LARGEST_EXACT_POWER: f64 = 64.0;

/// A value as doubles give it, and in double-double precision.
///
/// Only arithmetic uses the second. Comparisons and functions see what R and SQL do, for which
/// 0.1 + 0.9 − 1 is exactly zero.
#[derive(Clone, Copy)]
pub(super) struct Refined {
    plain: f64,
    pub precise: DoubleDouble,
}

impl From<f64> for Refined {
    fn from(plain: f64) -> Self {
        Self { plain, precise: plain.into() }
    }
}

impl Refined {
    /// NaN unless it is finite.
    pub fn defined(self) -> Self {
        if self.plain.is_finite() && self.precise.high.is_finite() { self } else { f64::NAN.into() }
    }
}

/// Comparisons and logic give 1 for true and 0 for false, and take any other number as true.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Negate,
    Not,
    /// `I()`.
    Identity,
    Log,
    Log1p,
    Log10,
    Log2,
    Exp,
    Sqrt,
    Abs,
    Sin,
    Cos,
    Tan,
    Atan,
    Tanh,
}

/// How tightly an operation binds in R, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Power,
    Call,
}

impl Function {
    pub(super) const NAMED: [(&str, Self); 13] = [
        ("I", Self::Identity),
        ("log", Self::Log),
        ("log1p", Self::Log1p),
        ("log10", Self::Log10),
        ("log2", Self::Log2),
        ("exp", Self::Exp),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("tan", Self::Tan),
        ("atan", Self::Atan),
        ("tanh", Self::Tanh),
    ];

    #[inline(always)]
    pub(crate) fn of(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::Negate => -x,
            Self::Not => Operator::Equal.of(x, 0.0),
            Self::Abs => x.abs(),
            Self::Log => x.ln(),
            Self::Log1p => x.ln_1p(),
            Self::Log10 => x.log10(),
            Self::Log2 => x.log2(),
            Self::Exp => x.exp(),
            Self::Sqrt => x.sqrt(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Atan => x.atan(),
            Self::Tanh => x.tanh(),
        }
    }

    pub(super) fn precisely(self, Refined { plain, precise }: Refined) -> Refined {
        let precise = match self {
            Self::Identity => precise,
            Self::Negate => -precise,
            Self::Abs => precise * precise.high.signum(),
            _ => return self.of(plain).into(),
        };
        Refined { plain: self.of(plain), precise }
    }

    /// The way back, for a transform of the target that predictions undo.
    pub(crate) fn inverse(self) -> Option<fn(f64) -> f64> {
        Some(match self {
            Self::Log => f64::exp,
            Self::Log1p => f64::exp_m1,
            Self::Log10 => libm::exp10,
            Self::Log2 => f64::exp2,
            // A root below zero is no root. Squaring it would turn the order of the rows around.
            Self::Sqrt => |root| root.clamp(0.0, f64::INFINITY).powi(2),
            _ => return None,
        })
    }

    pub(super) fn spelling(self) -> (&'static str, Binding) {
        match Self::NAMED.iter().find(|(_, named)| *named == self) {
            Some((name, _)) => (name, Binding::Call),
            None if self == Self::Not => ("!", Binding::Not),
            None => ("-", Binding::Negation),
        }
    }
}

impl Operator {
    /// NaN if either operand is.
    #[inline(always)]
    pub(crate) fn of(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            _ if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Power => left.powf(right),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::And => (left != 0.0 && right != 0.0).into(),
            Self::Or => (left != 0.0 || right != 0.0).into(),
        }
    }

    pub(super) fn precisely(self, left: Refined, right: Refined) -> Refined {
        let is_whole = || right.plain.fract() == 0.0 && right.plain.abs() <= LARGEST_EXACT_POWER;
        let precise = match self {
            Self::Add => left.precise + right.precise,
            Self::Subtract => left.precise - right.precise,
            Self::Multiply => left.precise * right.precise,
            Self::Divide => left.precise / right.precise,
            Self::Power if is_whole() && !left.plain.is_nan() => {
                let power = |base: DoubleDouble| base.powi(right.plain as i32);
                return Refined {
                    plain: power(left.plain.into()).high,
                    precise: power(left.precise),
                };
            }
            _ => return self.of(left.plain, right.plain).into(),
        };
        Refined { plain: self.of(left.plain, right.plain), precise }
    }

    pub(super) fn spelling(self) -> (&'static str, Binding) {
        match self {
            Self::Or => (" | ", Binding::Or),
            Self::And => (" & ", Binding::And),
            Self::Less => (" < ", Binding::Comparison),
            Self::AtMost => (" <= ", Binding::Comparison),
            Self::Greater => (" > ", Binding::Comparison),
            Self::AtLeast => (" >= ", Binding::Comparison),
            Self::Equal => (" == ", Binding::Comparison),
            Self::Unequal => (" != ", Binding::Comparison),
            Self::Add => (" + ", Binding::Sum),
            Self::Subtract => (" - ", Binding::Sum),
            Self::Multiply => (" * ", Binding::Product),
            Self::Divide => ("/", Binding::Product),
            Self::Power => ("^", Binding::Power),
            Self::Min => ("pmin", Binding::Call),
            Self::Max => ("pmax", Binding::Call),
        }
    }
}
