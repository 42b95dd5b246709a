//! Counts what all of a column's cells look like, and decides its type from that.

use super::date::Written;
use super::meaning::{MarkVotes, Meaning};
use super::spelling::Spelled;
use super::unit::Unit;
use super::{CellRules, Column, ColumnType, DateOrder, Decimal, Piece, Plain};
use crate::error::Result;

#[derive(Default)]
pub(super) struct Census<'a> {
    pub filled: usize,
    numbers: usize,
    /// Numbers followed by a word that may or may not be a unit.
    doubtful: usize,
    doubtful_unit: Option<Unit<'a>>,
    doubtful_units_differ: bool,
    booleans: usize,
    dates: usize,
    pub has_unusable: bool,
    marks: MarkVotes,
    day_first: usize,
    month_first: usize,
    /// The first unit seen.
    unit: Option<Unit<'a>>,
    with_unit: usize,
}

impl<'a> Census<'a> {
    pub fn of(column: &Column, pieces: &'a [Piece], rules: &CellRules) -> Result<Self> {
        let parts = column.each_piece(pieces, |piece| Ok(Self::of_piece(piece, rules)))?;
        Ok(parts.into_iter().fold(Self::default(), Self::merge))
    }

    fn of_piece(piece: &'a Piece, rules: &CellRules) -> Self {
        let mut census = Self { filled: piece.plain_count, ..Self::default() };
        *match piece.plain {
            Plain::Numbers if spells_dates(piece, rules) => &mut census.dates,
            Plain::Numbers => &mut census.numbers,
            Plain::Booleans => &mut census.booleans,
            Plain::Dates => &mut census.dates,
        } = piece.plain_count;
        for word in piece.words().filter(|word| word.count > 0) {
            census.add(Meaning::of(word, rules), word.count);
        }
        census
    }

    fn merge(self, next: Self) -> Self {
        let doubtful_units = self.doubtful_unit.zip(next.doubtful_unit);
        Self {
            filled: self.filled + next.filled,
            numbers: self.numbers + next.numbers,
            doubtful: self.doubtful + next.doubtful,
            doubtful_unit: self.doubtful_unit.or(next.doubtful_unit),
            doubtful_units_differ: self.doubtful_units_differ
                || next.doubtful_units_differ
                || doubtful_units.is_some_and(|(first, second)| !first.is(second.text)),
            booleans: self.booleans + next.booleans,
            dates: self.dates + next.dates,
            has_unusable: self.has_unusable || next.has_unusable,
            marks: MarkVotes {
                point: self.marks.point + next.marks.point,
                comma: self.marks.comma + next.marks.comma,
            },
            day_first: self.day_first + next.day_first,
            month_first: self.month_first + next.month_first,
            unit: self.unit.or(next.unit),
            with_unit: self.with_unit + next.with_unit,
        }
    }

    fn add(&mut self, meaning: Meaning<'a>, count: usize) {
        match meaning {
            Meaning::Missing => return,
            Meaning::Number(number) => self.add_number(number, count),
            Meaning::Infinite => self.numbers += count,
            Meaning::Boolean(_) => self.booleans += count,
            Meaning::Date(date) => {
                self.dates += count;
                match date.only_order() {
                    Some(DateOrder::DayFirst) => self.day_first += count,
                    Some(DateOrder::MonthFirst) => self.month_first += count,
                    None => {}
                }
            }
            Meaning::Text => {}
            Meaning::Unusable(_) => self.has_unusable = true,
        }
        self.filled += count;
    }

    fn add_number(&mut self, number: Spelled<'a>, count: usize) {
        self.marks.add(number.only_mark(), count);
        self.unit = self.unit.or(number.unit);
        self.with_unit += number.unit.map_or(0, |_| count);
        match number.unit.filter(|unit| !unit.certain) {
            None => self.numbers += count,
            Some(unit) => {
                self.doubtful += count;
                self.doubtful_units_differ |= !self.doubtful_unit.get_or_insert(unit).is(unit.text);
            }
        }
    }

    /// The type that over three quarters of the filled cells have, or `None` for text.
    /// `has_units_row` lets a short column count as numbers despite a first cell such as `kg`.
    pub fn column_type(&self, has_units_row: bool) -> Option<ColumnType> {
        let prevails = |count: usize| 4 * count > 3 * self.filled;
        let numbers = self.numbers + if self.doubtful_units_differ { 0 } else { self.doubtful };
        if self.booleans == self.filled {
            Some(ColumnType::Boolean)
        } else if prevails(self.dates) {
            Some(ColumnType::Date(self.date_order()))
        } else if numbers + self.booleans == self.filled
            || prevails(numbers)
            || (has_units_row && numbers > 1 && numbers + 1 == self.filled)
        {
            // A rare unit is the stray, rather than all the numbers that lack it.
            let unit = self.unit.filter(|unit| unit.is_currency() || 2 * self.with_unit >= numbers);
            Some(unit.map_or(ColumnType::Number, |unit| ColumnType::Quantity(unit.text.into())))
        } else {
            None
        }
    }

    pub fn date_order(&self) -> Option<DateOrder> {
        let day_first = self.day_first >= self.month_first;
        let order = if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        (self.day_first + self.month_first > 0).then_some(order)
    }

    /// A column's own cells outrank the rest of its file, unless the reader has already taken some
    /// of them as numbers with the file's mark.
    pub fn decimal(&self, column: &Column) -> Decimal {
        let mut cells = column.pieces.iter().flat_map(|piece| piece.cells.iter());
        let committed = match column.decimal {
            Decimal::Given(_) => true,
            _ if !column.untyped || self.numbers == 0 => false,
            Decimal::Seen(_) => column.pieces.iter().any(|piece| piece.plain_count > 0),
            Decimal::LikelyPoint if self.marks.comma > 0 => {
                cells.any(|cell| cell.fract().abs() > 0.0)
            }
            _ => false,
        };
        match (column.decimal, column.decimal.assumed(), self.marks.winner()) {
            (Decimal::LikelyPoint, Some(mark), _) if committed => Decimal::Seen(mark),
            (_, _, Some(mark)) if !committed => Decimal::Seen(mark),
            (decimal, ..) => decimal,
        }
    }
}

/// Whether `date_format` makes dates of a piece's numbers, as `%Y%m%d` does of 20240325.
fn spells_dates(piece: &Piece, rules: &CellRules) -> bool {
    let Some(format) = rules.date_format.as_deref() else { return false };
    let mut numbers = piece.cells.iter().filter(|cell| !cell.is_nan());
    numbers.all(|&number| Written::of_number(number, format).is_some())
}
