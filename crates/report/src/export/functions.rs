//! Functions that runtimes lack, made of those that they all have.

use std::f64::consts::{LN_2, LN_10};

use super::language::Language;
use crate::design::Operator::{Add, AtLeast, Divide, Less, Max, Multiply, Power, Subtract};
use crate::design::{Function, Piece};

/// ln u − ((u − 1) − x) / u for u = 1 + x, which puts back the digits that u lost.
pub(super) fn log1p<L: Language>(language: &mut L, x: &L::Value) -> L::Value {
    let sum = language.with(x, Add, 1.0);
    let (log, kept) = (language.call(Function::Log, &sum), language.with(&sum, Subtract, 1.0));
    let excess = language.binary(Subtract, &kept, x);
    let correction = language.binary(Divide, &excess, &sum);
    language.binary(Subtract, &log, &correction)
}

pub(super) fn log<L: Language>(language: &mut L, x: &L::Value, base: f64) -> L::Value {
    let natural = language.call(Function::Log, x);
    language.with(&natural, Divide, base.ln())
}

/// `Log10` or `Log2`, with minus infinity at zero.
pub(super) fn extended_log<L: Language>(language: &mut L, of: Function, x: &L::Value) -> L::Value {
    let natural = language.call_extended(Function::Log, x);
    language.with(&natural, Divide, if of == Function::Log2 { LN_2 } else { LN_10 })
}

/// Undoes a transform of the target.
pub(super) fn inverse<L: Language>(language: &mut L, of: Function, x: &L::Value) -> L::Value {
    let mut power_of = |base: f64| {
        let exponent = language.with(x, Multiply, base.ln());
        language.call(Function::Exp, &exponent)
    };
    match of {
        Function::Log10 => power_of(10.0),
        Function::Log2 => power_of(2.0),
        Function::Log1p => {
            // exp(x) − 1 = tanh(x / 2) (exp(x) + 1), which keeps its digits near zero.
            let (half, power) = (language.with(x, Multiply, 0.5), language.call(Function::Exp, x));
            let (tangent, sum) =
                (language.call(Function::Tanh, &half), language.with(&power, Add, 1.0));
            language.binary(Multiply, &tangent, &sum)
        }
        Function::Sqrt => {
            let root = language.with(x, Max, 0.0);
            language.with(&root, Power, 2.0)
        }
        _ => language.call(Function::Exp, x),
    }
}

/// Each column of a spline, as the sum of its pieces, each times whether x lies in it.
pub(super) fn spline<L: Language>(
    language: &mut L,
    x: &L::Value,
    pieces: &[Piece],
) -> Vec<L::Value> {
    let mut columns = vec![Vec::new(); pieces[0].columns.len()];
    for piece in pieces {
        let ends = [(AtLeast, piece.start), (Less, piece.end)].into_iter();
        let tests: Vec<_> = (ends.filter(|(_, end)| end.is_finite()))
            .map(|(comparison, end)| language.with(x, comparison, end))
            .collect();
        let shifted = language.with(x, Subtract, piece.origin);
        let at = language.with(&shifted, Divide, piece.width);
        for (parts, terms) in columns.iter_mut().zip(&piece.columns) {
            let mut terms = terms.iter().rev().skip_while(|term| **term == 0.0);
            let Some(&highest) = terms.next() else { continue };
            let horner = terms.fold(language.number(highest), |sum, &term| {
                let raised = language.binary(Multiply, &sum, &at);
                language.with(&raised, Add, term)
            });
            parts
                .push(tests.iter().fold(horner, |all, test| language.binary(Multiply, &all, test)));
        }
    }
    columns.iter().map(|parts| language.sum(parts)).collect()
}
