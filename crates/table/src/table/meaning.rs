//! What one word could mean, before the rest of its column has been heard.

use super::date::Written;
use super::spelling::Spelled;
use super::text::trimmed;
use super::words::Word;
use super::{CellRules, Mark, WordKind};

pub(super) const INFINITE: &str = "which is not finite. Correct it, or leave the cell empty.";

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning<'a> {
    Missing,
    Number(Spelled<'a>),
    Infinite,
    Boolean(bool),
    Date(Written),
    Text,
    /// With the end of a sentence that says why.
    Unusable(&'static str),
}

impl<'a> Meaning<'a> {
    pub fn of(word: Word<'a>, rules: &CellRules) -> Self {
        match word.kind {
            WordKind::Text | WordKind::Literal => Self::of_text(trimmed(word.text), rules),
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
            let unsigned = text.trim_start_matches(['+', '-', '−']);
            let spells = |infinity| unsigned.eq_ignore_ascii_case(infinity);
            let infinite = ["inf", "infinity", "∞"].into_iter().any(spells);
            return if infinite {
                Self::Infinite
            } else {
                boolean(text).map_or(Self::Text, Self::Boolean)
            };
        }
        let format = rules.date_format.as_deref();
        let date = || Written::parse(text, format).map(Self::Date);
        let number = || Spelled::parse(text).map(Self::Number);
        // A format such as `%m.%Y` makes dates of what would be numbers.
        let is_iso = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
        let meaning = if format.is_some() || is_iso {
            date().or_else(number)
        } else {
            number().or_else(date)
        };
        meaning.unwrap_or(Self::Text)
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
            Meaning::Text => Self::Word,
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
