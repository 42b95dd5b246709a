//! Counts what all of a column's cells look like.

use super::century::Years;
use super::date::{self, Written};
use super::inexact::Inexact;
use super::meaning::{MarkVotes, Meaning};
use super::spelling::{Spelled, may_be_list};
use super::text::trimmed;
use super::unit::Unit;
use super::words::Word;
use super::{
    CellRules, Column, DateOrder, DateStyle, Decimal, Mark, NumberStyle, Piece, Plain, WordKind,
};
use crate::error::Result;

/// Each count is of cells.
#[derive(Default)]
pub(super) struct Census<'a> {
    /// Without the placeholders.
    pub filled: usize,
    pub placeholders: usize,
    pub dashes: usize,
    pub booleans: usize,
    pub has_unusable: bool,

    pub numbers: usize,
    /// Numbers followed by a word that may or may not be a unit.
    doubtful: usize,
    doubtful_unit: Option<Unit<'a>>,
    doubtful_units_differ: bool,
    /// The first unit seen, and the first currency beside one.
    unit: Option<Unit<'a>>,
    currency: Option<&'a str>,
    with_unit: usize,
    /// Whole numbers that end in a minus, as `20-`.
    pub open_ended: usize,
    /// Numbers that a workbook shows as percentages or durations.
    pub shown: usize,
    marks: MarkVotes,
    has_comma: bool,
    /// The votes for a decimal comma that come from cells such as `1,2`.
    lists: usize,

    pub bounds: usize,
    pub ranges: usize,
    pub flagged: usize,

    dates: usize,
    /// The dates that may also be seasons, as `2011-12`.
    seasons: usize,
    day_first: usize,
    month_first: usize,
    pub years: Years,
    /// The dates that could start with their year, and those years.
    year_first: usize,
    leading_years: Years,
    zoned: usize,
    local: usize,
}

impl<'a> Census<'a> {
    pub fn of(column: &Column, pieces: &'a [Piece], rules: &CellRules) -> Result<Self> {
        let parts = column.each_piece(pieces, |piece| Ok(Self::of_piece(piece, rules)))?;
        Ok(parts.into_iter().reduce(Self::merge).unwrap_or_default())
    }

    fn of_piece(piece: &'a Piece, rules: &CellRules) -> Self {
        let mut census = Self { filled: piece.plain_count, ..Self::default() };
        let plain = || piece.cells.iter().copied().filter(|cell| !cell.is_nan());
        match piece.plain {
            Plain::Numbers if let Some(years) = spelled_years(plain(), rules) => {
                (census.dates, census.years) = (piece.plain_count, years);
            }
            Plain::Numbers => census.numbers = piece.plain_count,
            Plain::Booleans => census.booleans = piece.plain_count,
            Plain::Dates => {
                let ends = [plain().reduce(f64::min), plain().reduce(f64::max)];
                let years = ends.into_iter().flatten().map(date::years_of);
                census.years = years.fold(Years::default(), Years::merge);
                census.dates = piece.plain_count;
                census.local = usize::from(plain().any(date::has_time));
            }
        }
        for word in piece.words().filter(|word| word.count > 0) {
            census.add(word, rules);
        }
        census
    }

    fn merge(self, next: Self) -> Self {
        let doubtful_units = self.doubtful_unit.zip(next.doubtful_unit);
        Self {
            filled: self.filled + next.filled,
            placeholders: self.placeholders + next.placeholders,
            dashes: self.dashes + next.dashes,
            booleans: self.booleans + next.booleans,
            has_unusable: self.has_unusable || next.has_unusable,
            numbers: self.numbers + next.numbers,
            doubtful: self.doubtful + next.doubtful,
            doubtful_unit: self.doubtful_unit.or(next.doubtful_unit),
            doubtful_units_differ: self.doubtful_units_differ
                || next.doubtful_units_differ
                || doubtful_units.is_some_and(|(first, second)| !first.is(second.text)),
            unit: self.unit.or(next.unit),
            currency: self.currency.or(next.currency),
            with_unit: self.with_unit + next.with_unit,
            open_ended: self.open_ended + next.open_ended,
            shown: self.shown + next.shown,
            marks: MarkVotes {
                point: self.marks.point + next.marks.point,
                comma: self.marks.comma + next.marks.comma,
            },
            has_comma: self.has_comma || next.has_comma,
            lists: self.lists + next.lists,
            bounds: self.bounds + next.bounds,
            ranges: self.ranges + next.ranges,
            flagged: self.flagged + next.flagged,
            dates: self.dates + next.dates,
            seasons: self.seasons + next.seasons,
            day_first: self.day_first + next.day_first,
            month_first: self.month_first + next.month_first,
            years: self.years.merge(next.years),
            year_first: self.year_first + next.year_first,
            leading_years: self.leading_years.merge(next.leading_years),
            zoned: self.zoned + next.zoned,
            local: self.local + next.local,
        }
    }

    fn add(&mut self, word: Word<'a>, rules: &CellRules) {
        let count = word.count;
        match Meaning::of(word, rules) {
            Meaning::Missing => return,
            Meaning::Placeholder => {
                self.placeholders += count;
                return;
            }
            Meaning::Dash => self.dashes += count,
            Meaning::Number(number) => self.add_number(number, word),
            Meaning::Infinite => self.numbers += count,
            Meaning::Boolean(_) => self.booleans += count,
            Meaning::Date(date) => self.add_date(date, count),
            Meaning::UnreadDate => self.dates += count,
            Meaning::Text => self.add_inexact(word),
            Meaning::Unusable(_) => self.has_unusable = true,
        }
        self.filled += count;
    }

    fn add_number(&mut self, number: Spelled<'a>, word: Word) {
        let (count, mark) = (word.count, number.only_mark());
        self.marks.add(mark, count);
        self.has_comma = self.has_comma || word.text.as_bytes().contains(&b',');
        if mark == Some(Mark::Comma) && may_be_list(trimmed(word.text)) {
            self.lists += count;
        }
        self.open_ended += count * usize::from(number.is_open_ended);
        self.shown += count * usize::from(matches!(word.kind, WordKind::Shown(_)));
        self.unit = self.unit.or(number.unit);
        self.currency = self.currency.or(number.currency);
        self.with_unit += number.unit.map_or(0, |_| count);
        match number.unit.filter(|unit| !unit.certain) {
            None => self.numbers += count,
            Some(unit) => {
                self.doubtful += count;
                self.doubtful_units_differ |= !self.doubtful_unit.get_or_insert(unit).is(unit.text);
                self.add_inexact(word);
            }
        }
    }

    fn add_inexact(&mut self, word: Word) {
        match Inexact::of(trimmed(word.text)) {
            Some(Inexact::Bound) => self.bounds += word.count,
            Some(Inexact::Range) => self.ranges += word.count,
            Some(Inexact::Flagged(_)) => self.flagged += word.count,
            None => {}
        }
    }

    fn add_date(&mut self, date: Written, count: usize) {
        self.dates += count;
        self.seasons += count * usize::from(date.may_be_season());
        self.years = self.years.merge(date.years());
        if let Some(year) = date.leading_year() {
            self.year_first += count;
            self.leading_years = self.leading_years.merge(year);
        }
        match date.only_order() {
            Some(DateOrder::DayFirst) => self.day_first += count,
            Some(DateOrder::MonthFirst) => self.month_first += count,
            None => {}
        }
        match date.zoned {
            Some(true) => self.zoned += count,
            Some(false) => self.local += count,
            None => {}
        }
    }

    /// The numbers, with those whose word is a unit because they all have the same one.
    pub fn amounts(&self) -> usize {
        self.numbers + if self.doubtful_units_differ { 0 } else { self.doubtful }
    }

    pub fn dates(&self) -> usize {
        if self.seasons == self.dates { 0 } else { self.dates }
    }

    pub fn date_order(&self) -> Option<DateOrder> {
        let day_first = self.day_first >= self.month_first;
        let order = if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        (self.day_first + self.month_first > 0).then_some(order)
    }

    /// Whether the first number may well be the year, as in `24-03-25`: the dates then lie as close
    /// together, or are all the first of a month.
    pub fn may_lead_with_year(&self) -> bool {
        let length = |years: Years| years.span().map_or(i32::MAX, |(first, last)| last - first);
        self.year_first == self.dates
            && (length(self.leading_years) <= length(self.years)
                || self.years.span() == Some((2001, 2001)))
    }

    pub fn date_style(&self, column: &Column) -> DateStyle {
        let zoned = (self.zoned + self.local > 0).then_some(self.zoned >= self.local);
        DateStyle {
            order: self.date_order(),
            years: self.years.span().filter(|_| !self.may_lead_with_year()),
            zoned: if column.zoned { Some(true) } else { zoned },
        }
    }

    pub fn number_style(&self, column: &Column) -> NumberStyle {
        let unit = self.unit.filter(|unit| unit.certain || !self.doubtful_units_differ);
        // A rare unit is the stray, rather than all the numbers that lack it.
        let unit = unit.filter(|unit| unit.is_currency() || 2 * self.with_unit >= self.amounts());
        let decimal = match self.decimal(column) {
            // A point alone says nothing of what a comma would mean.
            Decimal::Given(mark) | Decimal::Seen(mark) if mark == Mark::Comma || self.has_comma => {
                Decimal::Seen(mark)
            }
            Decimal::LikelyComma => Decimal::LikelyComma,
            _ => Decimal::LikelyPoint,
        };
        let currency = unit.and(self.currency).map(Into::into);
        NumberStyle {
            unit: unit.map(|unit| unit.text.into()),
            currency,
            decimal,
            ..NumberStyle::default()
        }
    }

    /// Whether only cells such as `1,2` speak for a decimal comma, where other numbers have none.
    pub fn may_hold_lists(&self, column: &Column) -> bool {
        let has_typed = || column.pieces.iter().any(|piece| piece.plain_count > 0);
        self.lists > 0
            && self.lists == self.marks.comma
            && match column.decimal {
                Decimal::Seen(Mark::Point) | Decimal::SomePoints => true,
                Decimal::LikelyPoint => !column.untyped && has_typed(),
                _ => false,
            }
    }

    /// A column's own cells outrank the rest of its file, unless the reader has already taken some
    /// of them as numbers with the file's mark.
    pub fn decimal(&self, column: &Column) -> Decimal {
        let mut cells = column.pieces.iter().flat_map(|piece| piece.cells.iter());
        let is_likely_point = matches!(column.decimal, Decimal::LikelyPoint | Decimal::SomePoints);
        let committed = match column.decimal {
            Decimal::Given(_) => true,
            _ if !column.untyped || self.numbers == 0 => false,
            Decimal::Seen(_) => column.pieces.iter().any(|piece| piece.plain_count > 0),
            _ => {
                is_likely_point
                    && self.marks.comma > 0
                    && cells.any(|cell| cell.fract().abs() > 0.0)
            }
        };
        match self.marks.winner() {
            _ if committed && is_likely_point => Decimal::Seen(Mark::Point),
            Some(mark) if !committed => Decimal::Seen(mark),
            _ => column.decimal,
        }
    }
}

/// The years, if `date_format` makes dates of all these numbers, as `%Y%m%d` does of 20240325.
fn spelled_years(mut numbers: impl Iterator<Item = f64>, rules: &CellRules) -> Option<Years> {
    let format = rules.date_format.as_deref()?;
    numbers.try_fold(Years::default(), |years, number| {
        Some(years.merge(Written::of_number(number, format)?.years()))
    })
}
