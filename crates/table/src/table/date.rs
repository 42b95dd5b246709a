//! Dates as people write them, to and from days since 1970-01-01.

use std::borrow::Borrow;
use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{DateTime, Month, NaiveDate, NaiveTime, Timelike, Weekday};
use serde::{Deserialize, Serialize};

const SECONDS_A_DAY: f64 = 86_400.0;
/// Two-digit years below this are in the 2000s, as in POSIX and R.
const CENTURY_PIVOT: u32 = 69;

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

/// A date's value under each order that it can be read in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl Written {
    /// With a `format`, only it and ISO 8601 are dates.
    pub fn parse(text: &str, format: Option<&str>) -> Option<Self> {
        match format {
            None => Self::guess(text),
            Some(format) => by_format(text, format)
                .map(Self::certain)
                .or_else(|| Self::guess(text).filter(|_| text.as_bytes().get(4) == Some(&b'-'))),
        }
    }

    /// Only eight digits are a date: the format alone would take 202411, and most other amounts.
    pub fn of_number(number: f64, format: &str) -> Option<f64> {
        (1e7..1e8).contains(&number).then(|| by_format(&number.to_string(), format))?
    }

    pub fn only_order(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    pub fn days(&self, order: Option<DateOrder>) -> Option<f64> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }

    fn certain(days: f64) -> Self {
        Self { day_first: Some(days), month_first: Some(days) }
    }

    fn guess(text: &str) -> Option<Self> {
        let (mut first, mut rest) = Field::split(text)?;
        if first.word().is_some_and(|word| word.parse::<Weekday>().is_ok()) {
            (first, rest) = Field::split(rest.trim_start_matches([',', ' ']))?;
        }
        let (mark, rest) = split_mark(rest)?;
        let (second, rest) = Field::split(rest)?;
        let (second_mark, rest) = split_mark(rest)?;
        let (third, rest) = Field::split(rest)?;
        let numeric = mark == second_mark && mark != " ";
        let on = |year: Field, month: u32, day: Field| {
            let date = NaiveDate::from_ymd_opt(year.year()?, month, day.small()?)?;
            Some(days_of(date, seconds_of(rest)?))
        };
        match (first.month(), second.month()) {
            (Some(month), _) => on(third, month, second).map(Self::certain),
            (_, Some(month)) if first.text.len() == 4 => on(first, month, third).map(Self::certain),
            (_, Some(month)) => on(third, month, first).map(Self::certain),
            _ if !numeric => None,
            _ if first.text.len() == 4 => on(first, second.small()?, third).map(Self::certain),
            // `1.2.10` is a version.
            _ if mark != "/"
                && third.text.len() == 2
                && first.text.len() + second.text.len() < 4 =>
            {
                None
            }
            _ => {
                let day_first = on(third, second.small()?, first);
                let month_first = on(third, first.small()?, second);
                // Where dates are written with points, the day comes first.
                let month_first = month_first.filter(|_| mark != "." || day_first.is_none());
                day_first.or(month_first).map(|_| Self { day_first, month_first })
            }
        }
    }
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
        let year: u32 = self.text.parse().ok()?;
        match self.text.len() {
            4 => Some(year as i32),
            2 => Some(year as i32 + if year < CENTURY_PIVOT { 2000 } else { 1900 }),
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

/// The seconds after midnight, in UTC if there is an offset, of what follows a date.
fn seconds_of(rest: &str) -> Option<Seconds> {
    if rest.is_empty() {
        return Some((0, 0));
    }
    let time = rest.strip_prefix(['T', ' ', ','])?.trim_start();
    let time =
        ["Z", " UTC", " GMT"].into_iter().find_map(|utc| time.strip_suffix(utc)).unwrap_or(time);
    TIME_FORMATS.iter().find_map(|format| seconds_in(&fields(time, format.iter())?))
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
pub fn days_since_epoch((seconds, nanoseconds): Seconds) -> f64 {
    (seconds as f64 + f64::from(nanoseconds) / 1e9) / SECONDS_A_DAY
}

fn days_of(date: NaiveDate, (seconds, nanoseconds): Seconds) -> f64 {
    days_since_epoch((
        i64::from(date.to_epoch_days()) * SECONDS_A_DAY as i64 + seconds,
        nanoseconds,
    ))
}

fn by_format(text: &str, format: &str) -> Option<f64> {
    let mut parsed = fields(text, StrftimeItems::new(format))?;
    if let Some(seconds) = parsed.timestamp() {
        return Some(days_since_epoch((seconds, 0)));
    }
    // A format may stop at the month or the hour. Setting a field that it has read changes nothing.
    if parsed.month().is_some() {
        let _ = parsed.set_day(1);
    }
    let _ = parsed.set_minute(0);
    let seconds = if parsed.hour_mod_12().is_some() { seconds_in(&parsed)? } else { (0, 0) };
    Some(days_of(parsed.to_naive_date().ok()?, seconds))
}

/// ISO 8601, with the time only if it is not midnight.
pub(super) fn iso(days: f64) -> String {
    match DateTime::from_timestamp_micros((days * SECONDS_A_DAY * 1e6).round() as i64) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => format!("{:?}", moment.naive_utc()),
        None => format!("{days} days after 1970"),
    }
}
