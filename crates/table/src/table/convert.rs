//! Turns a column's cells into numbers of one type, or says which cell is not one and why.

use super::census::Census;
use super::date::Written;
use super::meaning::{INFINITE, Meaning};
use super::spelling::Spelled;
use super::words::{Word, word_index};
use super::{CellRules, Column, ColumnType, DateOrder, Decimal, Floats, Numbers, Piece, Plain};
use crate::error::{Code, Error, Result};

/// Why a cell is not of its column's type.
#[derive(Clone, Copy)]
enum Fault {
    OtherType,
    OtherUnit,
    OtherMark,
    OtherOrder,
    AmbiguousMark,
    AmbiguousOrder,
    Said(&'static str),
}

pub(super) struct Converter<'a> {
    column: &'a Column,
    kind: &'a ColumnType,
    rules: &'a CellRules,
    missing_numbers: Vec<f64>,
    decimal: Decimal,
    order: Option<DateOrder>,
    /// The type comes from these very cells, rather than from a model.
    inferred: bool,
}

impl<'a> Converter<'a> {
    pub fn new(
        column: &'a Column,
        kind: &'a ColumnType,
        census: &Census,
        rules: &'a CellRules,
        inferred: bool,
    ) -> Self {
        let order = match kind {
            ColumnType::Date(Some(order)) => Some(*order),
            _ => census.date_order(),
        };
        let (decimal, missing_numbers) = (census.decimal(column), rules.missing_numbers());
        Self { column, kind, rules, missing_numbers, decimal, order, inferred }
    }

    pub fn convert(&self, pieces: &[Piece]) -> Result<Numbers> {
        let mut numbers = Numbers::default();
        for (values, has_missing) in self.column.each_piece(pieces, |piece| self.piece(piece))? {
            numbers.push(values, has_missing);
        }
        Ok(numbers)
    }

    /// A piece's numbers, and whether any is missing.
    fn piece(&self, piece: &Piece) -> Result<(Floats, bool)> {
        let words: Vec<_> = piece.words().map(|word| self.word(word)).collect();
        let takes_all_plain = piece.plain_count == 0 || self.takes_all(piece.plain);
        if takes_all_plain && words.iter().all(|word| word.is_ok_and(f64::is_nan)) {
            return Ok((piece.cells.clone(), piece.plain_count < piece.rows()));
        }
        self.column.memory.charge(piece.rows() * size_of::<f64>())?;
        let mut values = Vec::with_capacity(piece.rows());
        for (row, &cell) in (piece.first_row..).zip(piece.cells.iter()) {
            let value = match word_index(cell).and_then(|index| words.get(index)) {
                Some(&word) => word,
                None if takes_all_plain || cell.is_nan() => Ok(cell),
                None => self.plain(cell, piece.plain),
            };
            values.push(value.map_err(|fault| self.error(fault, row))?);
        }
        let has_missing = values.iter().any(|value| value.is_nan());
        Ok((values.into(), has_missing))
    }

    fn takes_all(&self, plain: Plain) -> bool {
        match self.kind {
            ColumnType::Number => plain != Plain::Dates,
            ColumnType::Boolean => plain == Plain::Booleans,
            ColumnType::Date(_) => plain == Plain::Dates,
            ColumnType::Quantity(_) => plain == Plain::Numbers && !self.inferred,
        }
    }

    fn plain(&self, value: f64, plain: Plain) -> Result<f64, Fault> {
        match (self.kind, plain) {
            (ColumnType::Date(_), Plain::Dates) => Ok(value),
            (_, Plain::Dates) => Err(Fault::OtherType),
            (ColumnType::Date(_), _) => {
                let format = self.rules.date_format.as_deref();
                format.and_then(|format| Written::of_number(value, format)).ok_or(Fault::OtherType)
            }
            _ => self.without_unit(value),
        }
    }

    fn without_unit(&self, value: f64) -> Result<f64, Fault> {
        match self.kind {
            ColumnType::Boolean if value != 0.0 && value != 1.0 => Err(Fault::OtherType),
            // Beside `5k` or `5%`, a bare 5 could be on either scale.
            ColumnType::Quantity(unit) if self.inferred && value != 0.0 && is_scale(unit) => {
                Err(Fault::OtherUnit)
            }
            _ => Ok(value),
        }
    }

    fn word(&self, word: Word) -> Result<f64, Fault> {
        match (Meaning::of(word, self.rules), self.kind) {
            (Meaning::Missing, _) => Ok(f64::NAN),
            (Meaning::Unusable(complaint), _) => Err(Fault::Said(complaint)),
            (Meaning::Infinite, _) => Err(Fault::Said(INFINITE)),
            (Meaning::Date(date), ColumnType::Date(_)) => {
                date.days(self.order).ok_or(if self.order.is_some() {
                    Fault::OtherOrder
                } else {
                    Fault::AmbiguousOrder
                })
            }
            (Meaning::Date(_) | Meaning::Text, _) | (_, ColumnType::Date(_)) => {
                Err(Fault::OtherType)
            }
            (Meaning::Boolean(value), _) => Ok(f64::from(value)),
            (Meaning::Number(number), _) => self.number(number),
        }
    }

    fn number(&self, number: Spelled) -> Result<f64, Fault> {
        let value = number.settled(self.decimal).ok_or(match self.decimal {
            Decimal::Given(_) | Decimal::Seen(_) => Fault::OtherMark,
            Decimal::LikelyPoint | Decimal::Unknown => Fault::AmbiguousMark,
        })?;
        match (number.unit, self.kind) {
            _ if value.is_infinite() => Err(Fault::Said(INFINITE)),
            _ if self.missing_numbers.contains(&value) => Ok(f64::NAN),
            (None, _) => self.without_unit(value),
            (Some(unit), ColumnType::Quantity(expected)) if unit.is(expected) => Ok(value),
            (Some(_), ColumnType::Quantity(_)) => Err(Fault::OtherUnit),
            (Some(unit), ColumnType::Number) if unit.is_currency() => Ok(value),
            (Some(_), _) => Err(Fault::OtherType),
        }
    }

    fn error(&self, fault: Fault, row: usize) -> Error {
        let code = match fault {
            Fault::AmbiguousMark | Fault::AmbiguousOrder => Code::AmbiguousData,
            _ => Code::InvalidValue,
        };
        let complaint = match (fault, self.kind) {
            (Fault::Said(complaint), _) => complaint,
            (Fault::AmbiguousMark, _) => {
                "where the mark could separate thousands or decimals. Add decimal=. or decimal=, \
                 to name the decimal mark."
            }
            (Fault::OtherMark, _) => {
                "which has another decimal mark than the other numbers. Write them all alike, or \
                 name the mark with decimal=. or decimal=,"
            }
            (Fault::AmbiguousOrder, _) => {
                "where either the day or the month could come first. Add date_format=%d/%m/%Y or \
                 date_format=%m/%d/%Y (in a URL, write % as %25), or send ISO dates."
            }
            (Fault::OtherOrder, _) => {
                "which has its day and month in another order than this column's dates. Write \
                 them all alike, or give date_format."
            }
            (Fault::OtherUnit, ColumnType::Quantity(unit)) => &format!(
                "but the column is in {unit:?}. Convert its cells to one unit, or list it in \
                 categorical if they are levels."
            ),
            _ => &self.other_type(row),
        };
        self.column.refuse(code, row, complaint)
    }

    fn other_type(&self, row: usize) -> String {
        let expected = match self.kind {
            ColumnType::Number | ColumnType::Quantity(_) => "a number",
            ColumnType::Boolean => "true or false",
            ColumnType::Date(_) => "a date such as 2024-03-25, or in the given date_format",
        };
        let advice = match (self.inferred, row) {
            (false, _) => "Correct it, or list it in na_values if it means missing.",
            (true, 0) => {
                "If the row holds units or a second header, delete it. Otherwise correct the \
                 cell, list it in na_values, or list the column in categorical."
            }
            (true, _) => {
                "Correct it, list it in na_values if it means missing, or list the column in \
                 categorical."
            }
        };
        let replaced = self
            .rules
            .na_values
            .as_ref()
            .map_or("", |_| " na_values replaces the usual spellings, such as NA.");
        format!("which is not {expected}. {advice}{replaced}")
    }
}

fn is_scale(unit: &str) -> bool {
    ["%", "‰", "k", "K", "m", "M", "B", "bn", "thousand", "million", "billion"].contains(&unit)
}
