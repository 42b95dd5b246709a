//! Dates as people write them, to and from days since 1970-01-01.

mod format;
mod levels;

use std::borrow::Borrow;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{DateTime, Datelike, Month, NaiveDate, NaiveTime, Timelike, Weekday};
use serde::{Deserialize, Serialize};

pub(super) use format::{has_year, is_usable_format, time_by_format};
pub(super) use levels::{Instant, is_written_date, order_among};

use super::century::{self, PIVOT, Years};

const SECONDS_A_DAY: f64 = 86_400.0;
pub const MILLISECONDS_A_DAY: i64 = 86_400_000;
/// Outside these, `1234-05` and 123405 are codes and amounts rather than months.
const MONTH_YEARS: RangeInclusive<i32> = 1700..=2199;

static TIME_FORMATS: LazyLock<[Vec<Item>; 6]> = LazyLock::new(|| {
    ["%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z", "%H:%M%#z", "%I:%M:%S %p", "%I:%M %p"]
        .map(|format| StrftimeItems::new(format).collect())
});

/// Whole seconds, and the nanoseconds after them.
type Seconds = (i64, u32);

/// Which of the first two numbers in 03/04/2024 is the day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Full,
    /// The year has two digits, and its century is a guess so far.
    ShortYear,
    /// A year and a month, which stand for its first day.
    Month,
}

/// A date under each order that it can be read in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    day_first: Option<NaiveDate>,
    month_first: Option<NaiveDate>,
    /// After midnight, in UTC if there is an offset.
    seconds: Seconds,
    /// Whether its time has a zone, if it has a time.
    pub zoned: Option<bool>,
    form: Form,
    /// It is three pairs of digits between hyphens, as a short ISO date is.
    may_be_iso: bool,
}

impl Written {
    /// A date in a form that needs no `date_format`.
    pub fn guess(text: &str) -> Option<Self> {
        let (mut first, mut rest) = Field::split(text)?;
        if first.word().is_some_and(|word| word.parse::<Weekday>().is_ok()) {
            (first, rest) = Field::split(rest.trim_start_matches([',', ' ']))?;
        }
        let first_month = first.month();
        if first.word().is_some() && first_month.is_none() {
            return None;
        }
        // Statistical offices write 2024M03.
        let (mark, rest) = split_mark(rest).or_else(|| Some(("-", rest.strip_prefix('M')?)))?;
        let (second, rest) = Field::split(rest)?;
        if rest.is_empty() {
            return Self::of_month(first, mark, second);
        }
        let (second_mark, rest) = split_mark(rest)?;
        let (third, rest) = Field::split(rest)?;
        let numeric = mark == second_mark && mark != " ";
        let on = |year: Field, month: u32, day: Field| {
            NaiveDate::from_ymd_opt(year.year()?, month, day.small()?)
        };
        let certain = |year, month, day| (year, [on(year, month, day); 2]);
        let (year, [day_first, month_first]) = match (first_month, second.month()) {
            (Some(month), _) => certain(third, month, second),
            (_, Some(month)) if first.text.len() == 4 => certain(first, month, third),
            (_, Some(month)) => certain(third, month, first),
            _ if !numeric => return None,
            _ if first.text.len() == 4 => certain(first, second.small()?, third),
            // `1.2.10` is a version.
            _ if mark != "/"
                && third.text.len() == 2
                && first.text.len() + second.text.len() < 4 =>
            {
                return None;
            }
            _ => {
                let day_first = on(third, second.small()?, first);
                let month_first = on(third, first.small()?, second);
                // Where dates are written with points, the day comes first.
                (third, [day_first, month_first.filter(|_| mark != "." || day_first.is_none())])
            }
        };
        day_first.or(month_first)?;
        let (seconds, zoned) = time_of(rest)?;
        let form = if year.text.len() == 2 { Form::ShortYear } else { Form::Full };
        let may_be_iso =
            mark == "-" && [first, second, third].iter().all(|field| field.text.len() == 2);
        Some(Self { day_first, month_first, seconds, zoned, form, may_be_iso })
    }

    /// `2024-03`, `03/2024`, `Mar 2024` or `2024 Mar`.
    fn of_month(first: Field, mark: &str, second: Field) -> Option<Self> {
        let is_year = |field: Field| field.text.len() == 4 && field.word().is_none();
        let (year, month) = if is_year(first) { (first, second) } else { (second, first) };
        // `2024-1` is a term, and `2024.03` a number.
        let is_month = (mark == "-" || mark == "/") && (month.text.len() == 2 || !is_year(first));
        let month = month.month().or(month.small().filter(|_| is_month))?;
        let year = year.year().filter(|value| is_year(year) && MONTH_YEARS.contains(value))?;
        Some(Self::certain(NaiveDate::from_ymd_opt(year, month, 1)?, Form::Month))
    }

    fn certain(date: NaiveDate, form: Form) -> Self {
        let (day_first, month_first) = (Some(date), Some(date));
        Self { day_first, month_first, seconds: (0, 0), zoned: None, form, may_be_iso: false }
    }

    /// The year of `24-03-25` if that is its first number, which is otherwise read as the day.
    pub fn leading_year(&self) -> Option<Years> {
        let date = self.day_first.filter(|_| self.may_be_iso)?;
        let (year, day) = (2000 + date.day() as i32, date.year() as u32 % 100);
        NaiveDate::from_ymd_opt(year, date.month(), day).map(|_| Years::short(year))
    }

    pub fn only_order(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn is_month(&self) -> bool {
        self.form == Form::Month
    }

    pub fn has_short_year(&self) -> bool {
        self.form == Form::ShortYear
    }

    /// `2011-12` may also be the season or the school year that ends in 2012.
    pub fn may_be_season(&self) -> bool {
        let follows = |date: NaiveDate| (date.year() + 1) % 100 == date.month() as i32;
        self.is_month() && self.day_first.is_some_and(follows)
    }

    pub fn years(&self) -> Years {
        let years = if self.has_short_year() { Years::short } else { Years::full };
        self.day_first.or(self.month_first).map(|date| years(date.year())).unwrap_or_default()
    }

    /// The day, unless it turns on an order that is not known or not its own.
    pub fn day(&self, order: Option<DateOrder>) -> Option<NaiveDate> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }

    /// The days since 1970 of this time on `day`.
    pub fn days(&self, day: NaiveDate) -> f64 {
        let midnight = i64::from(day.to_epoch_days()) * SECONDS_A_DAY as i64;
        days_since_epoch((midnight + self.seconds.0, self.seconds.1))
    }

    /// Like `days`, with a two-digit year moved to the century of these `years`.
    pub fn days_within(&self, day: NaiveDate, years: (i32, i32)) -> Option<f64> {
        Some(self.days(day.with_year(century::within(day.year(), years)?)?))
    }
}

/// `Mar-24` is a month of 2024 or a day of March, and only a format can say which.
pub(super) fn is_month_or_day(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [.., b'a'..=b'z' | b'A'..=b'Z', b'-' | b' ', b'0'..=b'9', b'0'..=b'9']
    ) && Field { text: &text[..text.len() - 3] }.month().is_some()
}

pub(super) fn has_time(days: f64) -> bool {
    days != days as i64 as f64
}

pub(super) fn years_of(days: f64) -> Years {
    let date = NaiveDate::from_epoch_days(days.floor() as i32);
    date.map(|date| Years::full(date.year())).unwrap_or_default()
}

/// A run of digits or of letters.
#[derive(Clone, Copy)]
struct Field<'a> {
    text: &'a str,
}

impl<'a> Field<'a> {
    fn split(text: &'a str) -> Option<(Self, &'a str)> {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (text, rest) = text.split_at(digits.max(letters));
        let ordinal = ["st", "nd", "rd", "th"].into_iter().find_map(|end| rest.strip_prefix(end));
        (!text.is_empty()).then_some((Self { text }, ordinal.unwrap_or(rest)))
    }

    fn word(self) -> Option<&'a str> {
        Some(self.text).filter(|text| text.as_bytes()[0].is_ascii_alphabetic())
    }

    fn small(self) -> Option<u32> {
        self.text.parse().ok().filter(|_| self.text.len() <= 2)
    }

    fn year(self) -> Option<i32> {
        let year: i32 = self.text.parse().ok()?;
        match self.text.len() {
            4 => Some(year),
            2 => Some(year + if year < PIVOT { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn month(self) -> Option<u32> {
        let name = if self.word()?.eq_ignore_ascii_case("sept") { "sep" } else { self.text };
        name.parse::<Month>().ok().map(|month| month.number_from_month())
    }
}

fn split_mark(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(['-', '/', '.', ',', ' ']);
    let mark = &text[..text.len() - rest.len()];
    (matches!(mark.len(), 1 | 2) && mark != ",").then_some((mark, rest))
}

/// The time that follows a date, in UTC if there is an offset, and whether it has a zone.
fn time_of(rest: &str) -> Option<(Seconds, Option<bool>)> {
    if rest.is_empty() {
        return Some(((0, 0), None));
    }
    let time = rest.strip_prefix(['T', ' ', ','])?.trim_start();
    let in_utc = without_utc(time);
    TIME_FORMATS.iter().find_map(|format| {
        let parsed = fields(in_utc.unwrap_or(time), format.iter())?;
        Some((seconds_in(&parsed)?, Some(in_utc.is_some() || parsed.offset().is_some())))
    })
}

fn without_utc(time: &str) -> Option<&str> {
    ["Z", " UTC", " GMT"].into_iter().find_map(|utc| time.strip_suffix(utc))
}

fn fields<'f>(text: &str, format: impl Iterator<Item = impl Borrow<Item<'f>>>) -> Option<Parsed> {
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, format).ok().map(|()| parsed)
}

fn seconds_in(parsed: &Parsed) -> Option<Seconds> {
    let time = parsed.to_naive_time().ok()?;
    let whole =
        i64::from(time.num_seconds_from_midnight()) - i64::from(parsed.offset().unwrap_or(0));
    Some((whole, time.nanosecond()))
}

/// Every format's instants come through here, so that one moment is one number in all of them.
#[inline]
pub(super) fn days_since_epoch((seconds, nanoseconds): Seconds) -> f64 {
    (seconds as f64 + f64::from(nanoseconds) / 1e9) / SECONDS_A_DAY
}

/// The same for a count of ticks since 1970, so many to the second.
#[inline]
pub fn days_of_ticks(ticks: i64, per_second: i64) -> f64 {
    let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
    days_since_epoch((ticks.div_euclid(per_second), nanoseconds as u32))
}

/// ISO 8601, with the time only if it is not midnight.
pub(super) fn iso(days: f64) -> String {
    match DateTime::from_timestamp_micros((days * SECONDS_A_DAY * 1e6).round() as i64) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => format!("{:?}", moment.naive_utc()),
        None => format!("{days} days after 1970"),
    }
}
