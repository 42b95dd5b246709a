//! What one word could mean, before the rest of its column has been heard.

use super::date::{self, Written};
use super::duration::{self, CLOCK};
use super::spelling::{Spelled, is_dash};
use super::text::trimmed;
use super::words::Word;
use super::{CellRules, Mark, Shown, WordKind};

pub(super) const INFINITE: &str = "which is not finite. Correct it, or leave the cell empty.";

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning<'a> {
    Missing,
    /// Missing among numbers or dates, and a level among text.
    Placeholder,
    /// Missing or zero among numbers, and a level among text.
    Dash,
    Number(Spelled<'a>),
    Infinite,
    Boolean(bool),
    Date(Written),
    /// A date that needs a `date_format`, or another one than was given.
    UnreadDate,
    Text,
    /// With the end of a sentence that says why.
    Unusable(&'static str),
}

impl<'a> Meaning<'a> {
    #[inline]
    pub fn of(word: Word<'a>, rules: &CellRules) -> Self {
        match word.kind {
            WordKind::Text | WordKind::Literal => Self::of_text(trimmed(word.text), rules),
            WordKind::Shown(shown) => Self::Number(as_shown(word.text, shown)),
            WordKind::Unusable => Self::Unusable(
                "which is not one number, date or text. Correct it, or leave the column out.",
            ),
            WordKind::Garbled => Self::Unusable(
                "which is not UTF-8. Save the file as UTF-8, or name its encoding, as in \
                 Content-Type: text/csv; charset=windows-1252.",
            ),
        }
    }

    fn of_text(text: &'a str, rules: &CellRules) -> Self {
        if rules.means_missing(text) {
            return Self::Missing;
        }
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return Self::without_digits(text, rules);
        }
        // A format such as `%m.%Y` makes dates of what would be numbers.
        let format = rules.date_format.as_deref();
        if let Some(meaning) = format.and_then(|format| Self::by_format(text, format)) {
            return meaning;
        }
        let starts_with_year =
            matches!(text.as_bytes(), [_, b'0'..=b'9', b'0'..=b'9', _, b'-', ..]);
        let date = || {
            let date = Written::guess(text)?;
            let is_read = starts_with_year || !format.is_some_and(date::has_year);
            Some(if is_read { Self::Date(date) } else { Self::UnreadDate })
        };
        let number = || {
            let number = Spelled::parse(text)?;
            // `2024 Mar` is no amount of anything.
            let is_doubtful = number.unit.is_some_and(|unit| !unit.certain);
            is_doubtful.then(date).flatten().or(Some(Self::Number(number)))
        };
        let duration =
            || duration::parse(text).map(|(days, unit)| Self::Number(Spelled::exact(days, unit)));
        let meaning =
            if starts_with_year { date().or_else(number) } else { number().or_else(date) };
        let unread = || date::is_month_or_day(text).then_some(Self::UnreadDate);
        meaning.or_else(duration).or_else(unread).unwrap_or(Self::Text)
    }

    fn by_format(text: &str, format: &str) -> Option<Self> {
        if date::has_year(format) {
            return Written::by_format(text, format).map(Self::Date);
        }
        date::time_by_format(text, format).map(|days| Self::Number(Spelled::exact(days, CLOCK)))
    }

    fn without_digits(text: &'a str, rules: &CellRules) -> Self {
        let unsigned = text.trim_start_matches(['+', '-', '−']);
        let spells = |infinity| unsigned.eq_ignore_ascii_case(infinity);
        if ["inf", "infinity", "∞"].into_iter().any(spells) {
            Self::Infinite
        } else if let Some(value) = boolean(text) {
            Self::Boolean(value)
        } else if text.as_bytes().last().is_some_and(u8::is_ascii_lowercase) {
            Self::Text
        } else if rules.is_placeholder(text) {
            Self::Placeholder
        } else if is_dash(text) {
            Self::Dash
        } else {
            Spelled::accounting_zero(text)
                .or_else(|| Spelled::full_width(text))
                .map_or(Self::Text, Self::Number)
        }
    }
}

/// A workbook's stored number, as the same cell reads in a CSV file.
fn as_shown(stored: &str, shown: Shown) -> Spelled<'static> {
    let value = |text: &str| text.parse().unwrap_or(f64::NAN);
    match shown {
        // Moving the point is exact, where 0.07 × 100 is not 7.
        Shown::Percent => Spelled::exact(value(&format!("{stored}e2")), "%"),
        Shown::Duration => Spelled::exact(value(stored), CLOCK),
    }
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    let spells = |word: &str| text.eq_ignore_ascii_case(word);
    (spells("true") || spells("false")).then(|| spells("true"))
}

/// What a reader may want to know of a cell while it works out a file's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Blank,
    /// A number, a date, a boolean or a spelling of "missing".
    Value,
    Word,
}

impl Look {
    pub fn of(text: &str, rules: &CellRules) -> Self {
        if text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok() {
            return Self::Value;
        }
        match Meaning::of_text(trimmed(text), rules) {
            _ if trimmed(text).is_empty() => Self::Blank,
            Meaning::Text | Meaning::Dash | Meaning::UnreadDate => Self::Word,
            // Months head columns as often as they fill them.
            Meaning::Date(date) if date.is_month() => Self::Word,
            Meaning::Number(number) if number.unit.is_some_and(|unit| !unit.certain) => Self::Word,
            _ => Self::Value,
        }
    }
}

/// Counts the cells that can be read with only one decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct MarkVotes {
    pub point: usize,
    pub comma: usize,
}

impl MarkVotes {
    pub fn add(&mut self, mark: Option<Mark>, count: usize) {
        match mark {
            Some(Mark::Point) => self.point += count,
            Some(Mark::Comma) => self.comma += count,
            None => {}
        }
    }

    pub fn winner(self) -> Option<Mark> {
        let mark = if self.comma > self.point { Mark::Comma } else { Mark::Point };
        (self.point + self.comma > 0).then_some(mark)
    }
}
