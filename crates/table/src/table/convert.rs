//! Turns a column's cells into numbers of one type, or finds the first cell that is not one.

use super::census::Census;
use super::date::{self, Written};
use super::duration::{CLOCK, SHORT_CLOCK};
use super::fault::{Fault, Setting};
use super::meaning::Meaning;
use super::spelling::{Spelled, may_be_list};
use super::text::trimmed;
use super::typing::Evidence;
use super::unit::Unit;
use super::words::{Word, word_index};
use super::{ColumnType, DateOrder, Decimal, Floats, Mark, NumberStyle, Numbers, Piece, Plain};
use crate::error::{Error, Result};

pub(super) struct Converter<'a> {
    evidence: Evidence<'a>,
    kind: &'a ColumnType,
    style: &'a NumberStyle,
    missing_numbers: Vec<f64>,
    decimal: Decimal,
    order: Option<DateOrder>,
    refuses_lists: bool,
    /// Beside `5k` or `5%`, a bare 5 could be on either scale.
    refuses_bare: bool,
    /// The type comes from these very cells, rather than from a model.
    inferred: bool,
}

impl<'a> Converter<'a> {
    pub fn new(evidence: Evidence<'a>, kind: &'a ColumnType, inferred: bool) -> Self {
        let Evidence { column, census, rules, .. } = evidence;
        let order = match kind {
            ColumnType::Date(style) => style.order.or(census.date_order()),
            _ => None,
        };
        let style = kind.number_style();
        let has_points = inferred || !(style.as_stored || kind.may_have_decimal_comma());
        Self {
            evidence,
            kind,
            style,
            missing_numbers: rules.missing_numbers(),
            decimal: census.decimal(column).recalling(style.decimal),
            order,
            refuses_lists: has_points && census.may_hold_lists(column),
            refuses_bare: inferred && style.unit.as_deref().is_some_and(may_be_scale),
            inferred,
        }
    }

    pub fn convert(&self) -> Result<Numbers> {
        let Evidence { column, pieces, .. } = self.evidence;
        let mut numbers = Numbers::default();
        for (values, has_missing) in column.each_piece(pieces, |piece| self.piece(piece))? {
            numbers.push(values, has_missing);
        }
        match self.likely_fraction(&numbers) {
            Some(row) => Err(self.error(Fault::MayBeFraction, row)),
            None => Ok(numbers),
        }
    }

    /// The first row with a bare number, if all of those look like fractions for percentages.
    fn likely_fraction(&self, numbers: &Numbers) -> Option<usize> {
        let bound = Some(self.style.fractions_below).filter(|&bound| bound > 0.0)?;
        let has_sign = |word| match Meaning::of(word, self.evidence.rules) {
            Meaning::Number(number) => number.unit.is_some(),
            _ => false,
        };
        let pieces = self.evidence.pieces.iter();
        let is_bare = pieces.flat_map(|piece| {
            let signed: Vec<bool> = piece.words().map(has_sign).collect();
            piece.cells.iter().map(move |&cell| !word_index(cell).is_some_and(|word| signed[word]))
        });
        let cells = numbers.iter().map(f64::abs).zip(is_bare).enumerate();
        let mut bare = cells.filter(|(_, (size, is_bare))| *is_bare && *size > 0.0).peekable();
        let first = bare.peek()?.0;
        bare.all(|(_, (size, _))| size < bound).then_some(first)
    }

    /// A piece's numbers, and whether any is missing.
    fn piece(&self, piece: &Piece) -> Result<(Floats, bool)> {
        let words: Vec<_> = piece.words().map(|word| self.word(word)).collect();
        let takes_all_plain = piece.plain_count == 0 || self.takes_all(piece.plain);
        if takes_all_plain && words.iter().all(|word| word.is_ok_and(f64::is_nan)) {
            return Ok((piece.cells.clone(), piece.plain_count < piece.rows()));
        }
        self.evidence.column.memory.charge(piece.rows() * size_of::<f64>())?;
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
            ColumnType::Boolean => plain == Plain::Booleans,
            ColumnType::Date(style) => {
                plain == Plain::Dates
                    && style.zoned.is_none_or(|zoned| zoned == self.evidence.column.zoned)
            }
            _ if self.style.unit.is_none() => plain != Plain::Dates,
            _ => plain == Plain::Numbers && !self.inferred,
        }
    }

    fn plain(&self, value: f64, plain: Plain) -> Result<f64, Fault> {
        match (self.kind, plain) {
            (ColumnType::Date(_), Plain::Dates) => {
                self.check_zone(date::has_time(value).then_some(false)).map(|()| value)
            }
            (_, Plain::Dates) => Err(Fault::OtherType),
            (ColumnType::Date(_), _) => {
                let format = self.evidence.rules.date_format.as_deref();
                let date = format.and_then(|format| Written::of_number(value, format));
                self.date(date.ok_or(Fault::OtherType)?)
            }
            _ => self.without_unit(value),
        }
    }

    fn without_unit(&self, value: f64) -> Result<f64, Fault> {
        match self.kind {
            ColumnType::Boolean if value != 0.0 && value != 1.0 => Err(Fault::OtherType),
            _ if self.refuses_bare && value != 0.0 => Err(Fault::OtherUnit),
            _ => Ok(value),
        }
    }

    fn word(&self, word: Word) -> Result<f64, Fault> {
        if self.style.as_stored
            && let Some(stored) = word.shown()
        {
            let is_missing = self.missing_numbers.contains(&stored);
            return if is_missing { Ok(f64::NAN) } else { self.plain(stored, Plain::Numbers) };
        }
        match (Meaning::of(word, self.evidence.rules), self.kind) {
            (Meaning::Missing | Meaning::Placeholder, _) => Ok(f64::NAN),
            (Meaning::Dash, _) => Err(Fault::Dash),
            (Meaning::Unusable(complaint), _) => Err(Fault::Said(complaint)),
            (Meaning::Infinite, _) => Err(Fault::Infinite),
            (Meaning::Date(date), ColumnType::Date(_)) => self.date(date),
            (Meaning::UnreadDate, ColumnType::Date(_)) => Err(Fault::UnreadDate),
            (Meaning::Date(_) | Meaning::UnreadDate | Meaning::Text, _)
            | (_, ColumnType::Date(_)) => Err(Fault::OtherType),
            (Meaning::Boolean(value), _) => Ok(f64::from(value)),
            (Meaning::Number(number), _) => self.number(number, word),
        }
    }

    fn date(&self, date: Written) -> Result<f64, Fault> {
        let ColumnType::Date(style) = self.kind else { return Err(Fault::OtherType) };
        let unordered =
            if self.order.is_some() { Fault::OtherOrder } else { Fault::AmbiguousOrder };
        let day = date.day(self.order).ok_or(unordered)?;
        self.check_zone(date.zoned)?;
        match style.years.filter(|_| date.has_short_year()) {
            Some(years) => date.days_within(day, years).ok_or(Fault::AmbiguousCentury),
            None if self.inferred && date.has_short_year() => {
                let may_lead = self.evidence.census.may_lead_with_year();
                Err(if may_lead { Fault::AmbiguousYear } else { Fault::AmbiguousCentury })
            }
            None => Ok(date.days(day)),
        }
    }

    /// A local time is hours away from the instant with the same digits. A date alone is neither.
    fn check_zone(&self, zoned: Option<bool>) -> Result<(), Fault> {
        let zoned = if self.evidence.column.zoned { Some(true) } else { zoned };
        match self.kind {
            ColumnType::Date(style) if style.zoned.zip(zoned).is_some_and(|(a, b)| a != b) => {
                Err(Fault::OtherZone)
            }
            _ => Ok(()),
        }
    }

    fn number(&self, number: Spelled, word: Word) -> Result<f64, Fault> {
        let Census { open_ended, filled, .. } = *self.evidence.census;
        if self.inferred && open_ended == filled {
            return Err(Fault::MayBeBand);
        }
        if self.refuses_lists
            && number.only_mark() == Some(Mark::Comma)
            && may_be_list(trimmed(word.text))
        {
            return Err(Fault::MayBeList);
        }
        let value = number.settled(self.decimal).ok_or(match self.decimal {
            Decimal::Given(_) | Decimal::Seen(_) => Fault::OtherMark,
            _ => Fault::AmbiguousMark,
        })?;
        match (number.unit, &self.style.unit) {
            _ if value.is_infinite() => Err(Fault::Infinite),
            _ if self.missing_numbers.contains(&value) => Ok(f64::NAN),
            (None, _) => self.without_unit(value),
            _ if number
                .currency
                .zip(self.style.currency.as_deref())
                .is_some_and(|(a, b)| a != b) =>
            {
                Err(Fault::OtherUnit)
            }
            (Some(unit), Some(expected)) if unit.is(expected) => Ok(value),
            (Some(_), Some(_)) => Err(Fault::OtherUnit),
            (Some(unit), None) if unit.is_currency() && *self.kind != ColumnType::Boolean => {
                Ok(value)
            }
            _ if word.shown().is_some() => Err(Fault::ShownOtherwise),
            _ => Err(Fault::OtherType),
        }
    }

    fn error(&self, fault: Fault, row: usize) -> Error {
        let Evidence { column, rules, .. } = self.evidence;
        let setting = Setting {
            kind: self.kind,
            cell: &column.cell_text(row),
            inferred: self.inferred,
            is_first_row: row == 0,
            may_be_codes: self.inferred && self.evidence.all_numbers(|value| value.fract() == 0.0),
            has_na_values: rules.na_values.is_some(),
        };
        column.refuse(fault.code(), row, &fault.complaint(&setting))
    }
}

/// A word that is no known unit may be a multiplier too, as `mln` and `Mio` are.
fn may_be_scale(unit: &str) -> bool {
    ["%", "‰", "k", "K", "m", "M", "bn", CLOCK, SHORT_CLOCK].contains(&unit)
        || Unit::from_suffix(unit).is_none_or(|unit| !unit.certain)
}
