//! What a language must be able to say for a model to be written in it.

use crate::design::{Function, Operator};
use crate::table::{CellRules, ColumnType, Label};

/// A categorical column. Its codes are the places in `labels`, then one for a missing cell.
pub(super) struct Categories<'a> {
    pub name: &'a str,
    pub labels: &'a [Label],
    /// The cells, beside null and NaN, that have that last code. Absent if missing has no level.
    pub missing: Option<&'a Missing>,
}

impl Categories<'_> {
    pub fn count(&self) -> usize {
        self.labels.len() + usize::from(self.missing.is_some())
    }
}

/// The ways in which a missing cell is spelled.
pub(super) struct Missing {
    pub texts: Vec<String>,
    pub numbers: Vec<f64>,
}

impl Missing {
    /// Exports compare text exactly, so each spelling is listed in its usual letter cases.
    pub fn of(rules: &CellRules) -> Self {
        let cases =
            |text: &str| [text.to_owned(), text.to_ascii_lowercase(), text.to_ascii_uppercase()];
        let mut texts: Vec<_> = rules.missing_spellings().chain([""]).flat_map(cases).collect();
        let mut numbers = rules.missing_numbers();
        texts.sort();
        texts.dedup();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        Self { texts, numbers }
    }
}

/// A value is a double for each row, or undefined. Whatever depends on an undefined value is
/// undefined, and so is a result that is not finite.
pub(super) trait Language {
    type Value: Clone;
    type Codes;

    /// NaN is the undefined value.
    fn number(&mut self, value: f64) -> Self::Value;

    /// A numeric column, undefined where it is missing or one of `missing`.
    fn column(&mut self, name: &str, kind: &ColumnType, missing: &[f64]) -> Self::Value;

    /// The `value` of the column `name`, or `fill` where that is undefined.
    fn impute(&mut self, name: &str, value: &Self::Value, fill: f64) -> Self::Value;

    fn codes(&mut self, categories: &Categories) -> Self::Codes;

    /// The entry for a row's codes, of which the last varies fastest in `table`.
    fn look_up(&mut self, codes: &[&Self::Codes], table: &[f64]) -> Self::Value;

    fn call(&mut self, function: Function, value: &Self::Value) -> Self::Value;

    /// An exponential that is huge, rather than undefined, where it overflows.
    fn saturating_exp(&mut self, value: &Self::Value) -> Self::Value;

    fn binary(
        &mut self,
        operator: Operator,
        left: &Self::Value,
        right: &Self::Value,
    ) -> Self::Value;

    /// As `call`, where infinity is a value like any other: a curve may pass through it.
    fn call_extended(&mut self, function: Function, value: &Self::Value) -> Self::Value;

    /// As `binary`, likewise.
    fn binary_extended(
        &mut self,
        operator: Operator,
        left: &Self::Value,
        right: &Self::Value,
    ) -> Self::Value;

    /// Undefined where the value is infinite.
    fn bounded(&mut self, value: &Self::Value) -> Self::Value;

    /// The label of the first of the largest values.
    fn pick(&mut self, values: &[Self::Value], labels: &[Label]) -> Self::Value;

    fn sum(&mut self, values: &[Self::Value]) -> Self::Value {
        match values {
            [] => self.number(0.0),
            [value] => value.clone(),
            _ => {
                // Halving keeps the tree shallow, which SQL parsers insist on.
                let (left, right) = values.split_at(values.len() / 2);
                let (left, right) = (self.sum(left), self.sum(right));
                self.binary(Operator::Add, &left, &right)
            }
        }
    }

    /// `value` on the left of a constant.
    fn with(&mut self, value: &Self::Value, operator: Operator, constant: f64) -> Self::Value {
        let constant = self.number(constant);
        self.binary(operator, value, &constant)
    }

    /// A constant over `value`.
    fn over(&mut self, constant: f64, value: &Self::Value) -> Self::Value {
        let constant = self.number(constant);
        self.binary(Operator::Divide, &constant, value)
    }
}
