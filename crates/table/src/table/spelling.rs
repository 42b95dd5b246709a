//! Numbers as people write them: `1.234,5`, `1 234`, `−3`, `(40)`, `$1,200`, `12 kg`.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::unit::Unit;

const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const DASHES: [char; 4] = ['-', '−', '–', '—'];
/// Marks that only ever group thousands.
const GROUP_MARKS: [char; 6] = [' ', '\'', '’', '\u{A0}', '\u{202F}', '\u{2009}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    /// The mark that this text can only be a number with.
    pub fn shown_by(text: &str) -> Option<Self> {
        Spelled::parse(text)?.only_mark()
    }
}

/// What is known of a file's decimal mark before any one column is looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// By the option `decimal`.
    Given(Mark),
    /// In the file's other numbers.
    Seen(Mark),
    /// `1.234` has decimals, but `1,234` could be either.
    #[default]
    LikelyPoint,
    /// Like `LikelyPoint`, in a file where some numbers have shown a point and others a comma.
    SomePoints,
    /// Semicolons part the cells, which hints at a comma but settles nothing.
    LikelyComma,
    Unknown,
}

impl Decimal {
    /// The mark that a reader may take for granted.
    pub fn assumed(self) -> Option<Mark> {
        match self {
            Self::Given(mark) | Self::Seen(mark) => Some(mark),
            Self::LikelyPoint | Self::SomePoints => Some(Mark::Point),
            Self::LikelyComma | Self::Unknown => None,
        }
    }

    /// For rows sent to a model that was `fitted` on numbers with that mark. It settles what the
    /// rows leave open if their form hints at the same mark, and casts doubt if at the other.
    pub fn recalling(self, fitted: Self) -> Self {
        match (self, fitted) {
            (Self::LikelyPoint, Self::Seen(Mark::Point))
            | (Self::LikelyComma, Self::Seen(Mark::Comma)) => fitted,
            (Self::LikelyPoint, Self::Seen(Mark::Comma) | Self::LikelyComma) => Self::Unknown,
            _ => self,
        }
    }
}

/// A number's value under each decimal mark that it can be read with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spelled<'a> {
    with_point: Option<f64>,
    with_comma: Option<f64>,
    pub unit: Option<Unit<'a>>,
    /// What stands before a number that also has a unit behind it, as in `$5k`.
    pub currency: Option<&'a str>,
    /// A whole number with a minus behind it: `20-` is −20 in a ledger and a band in a survey.
    pub is_open_ended: bool,
}

impl<'a> Spelled<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let (sign_first, rest) = split_sign(bracketed.unwrap_or(text));
        let (currency, rest) = Unit::split_currency(rest);
        let (sign_second, rest) = if currency.is_some() { split_sign(rest) } else { (None, rest) };
        let (digits, exponent, suffix) = split_number(rest)?;
        let after_minus = suffix.strip_prefix(MINUS_SIGNS).filter(|rest| {
            rest.is_empty() || Unit::from_suffix(rest).is_some_and(Unit::is_currency)
        });
        // In `5,-` and `5.–` the dash stands for no cents.
        let sign_last = after_minus.filter(|_| !digits.ends_with(['.', ','])).map(|_| -1.0);
        let unit = match (currency, after_minus.unwrap_or(suffix)) {
            (currency, "") => currency,
            (None, suffix) => Some(Unit::from_suffix(suffix)?),
            (Some(_), suffix) => Some(Unit { certain: true, ..Unit::from_suffix(suffix)? }),
        };
        let sign = match (bracketed, sign_first, sign_second, sign_last) {
            (Some(_), None, None, None) => -1.0,
            (None, sign, None, None) | (None, None, sign, None) | (None, None, None, sign) => {
                sign.unwrap_or(1.0)
            }
            _ => return None,
        };
        let value = |mark| Some(sign * value_of(digits, exponent, mark)?);
        let with_point = value(b'.');
        let has_mark = digits.bytes().any(|byte| matches!(byte, b'.' | b','));
        let point_only = !has_mark || currency.is_some_and(Unit::takes_point);
        let with_comma = match with_point {
            Some(_) if point_only => with_point.filter(|_| !has_mark),
            _ => value(b','),
        };
        let is_open_ended = sign_last.is_some() && !has_mark && unit.is_none();
        let currency =
            currency.map(|sign| sign.text).filter(|&sign| Some(sign) != unit.map(|at| at.text));
        with_point.or(with_comma)?;
        Some(Self { with_point, with_comma, unit, currency, is_open_ended })
    }

    /// A value that no decimal mark changes.
    pub fn exact(value: f64, unit: &'a str) -> Self {
        let unit = Some(Unit { text: unit, certain: true });
        let (with_point, with_comma) = (Some(value), Some(value));
        Self { with_point, with_comma, unit, currency: None, is_open_ended: false }
    }

    /// `１２．５`, as East Asian keyboards type it.
    pub fn full_width(text: &str) -> Option<Self> {
        if text.is_ascii() || !text.contains(|letter| matches!(letter, '０'..='９')) {
            return None;
        }
        let narrow: String = text.nfkc().collect();
        let Spelled { with_point, with_comma, unit, is_open_ended, .. } = Spelled::parse(&narrow)?;
        unit.is_none().then_some(Self {
            with_point,
            with_comma,
            unit: None,
            currency: None,
            is_open_ended,
        })
    }

    /// `$ -` or `- €`, as a spreadsheet's accounting format shows zero.
    pub fn accounting_zero(text: &'a str) -> Option<Self> {
        let currency = text.strip_prefix(DASHES).or_else(|| text.strip_suffix(DASHES))?;
        Some(Self::exact(0.0, currency.trim()))
            .filter(|zero| zero.unit.is_some_and(Unit::is_currency))
    }

    pub fn value(&self, mark: Mark) -> Option<f64> {
        match mark {
            Mark::Point => self.with_point,
            Mark::Comma => self.with_comma,
        }
    }

    /// The value under either mark, for where its exact size does not matter.
    pub fn any_value(&self) -> Option<f64> {
        self.with_point.or(self.with_comma)
    }

    /// The value, if it has no unit.
    pub fn bare(&self, mark: Mark) -> Option<f64> {
        self.value(mark).filter(|value| self.unit.is_none() && value.is_finite())
    }

    pub fn only_mark(&self) -> Option<Mark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }

    /// The value, unless it turns on a decimal mark that nothing has shown.
    pub fn settled(&self, decimal: Decimal) -> Option<f64> {
        match (decimal, self.with_point, self.with_comma) {
            (Decimal::Given(mark) | Decimal::Seen(mark), ..) => self.value(mark),
            // The smaller reading is the one in which the mark is decimal.
            (Decimal::LikelyPoint | Decimal::SomePoints, Some(point), Some(comma))
                if point.abs() < comma.abs() =>
            {
                Some(point)
            }
            (_, Some(point), Some(comma)) => (point == comma).then_some(point),
            (_, point, comma) => point.or(comma),
        }
    }
}

fn split_sign(text: &str) -> (Option<f64>, &str) {
    match (text.strip_prefix(MINUS_SIGNS), text.strip_prefix('+')) {
        (Some(rest), _) => (Some(-1.0), rest),
        (_, Some(rest)) => (Some(1.0), rest),
        _ => (None, text),
    }
}

/// The digits with their marks, the exponent, and what follows.
fn split_number(text: &str) -> Option<(&str, &str, &str)> {
    let in_number = |c: char| matches!(c, '0'..='9' | '.' | ',') || GROUP_MARKS.contains(&c);
    let end = text.find(|c| !in_number(c)).unwrap_or(text.len());
    let digits = text[..end].trim_end_matches(GROUP_MARKS);
    if !digits.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let rest = &text[digits.len()..];
    let power = rest.strip_prefix(['e', 'E']).map(|r| r.strip_prefix(['+', '-']).unwrap_or(r));
    let suffix = power
        .filter(|power| power.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(rest, |power| power.trim_start_matches(|c: char| c.is_ascii_digit()));
    Some((digits, &rest[..rest.len() - suffix.len()], suffix))
}

fn value_of(digits: &str, exponent: &str, mark: u8) -> Option<f64> {
    let point = digits.bytes().position(|byte| byte == mark);
    let (whole, fraction) = point.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !all_digits(fraction) || !(all_digits(whole) || is_grouped(whole, mark == b'.')) {
        return None;
    }
    let mut plain: SmallVec<[u8; 40]> = whole.bytes().filter(u8::is_ascii_digit).collect();
    plain.push(b'.');
    plain.extend_from_slice(fraction.as_bytes());
    plain.extend_from_slice(exponent.as_bytes());
    fast_float2::parse(plain).ok()
}

/// Groups of three with one mark between them, or of two before the last as in India's `12,34,567`.
fn is_grouped(whole: &str, may_be_indian: bool) -> bool {
    let groups = whole.split(|c: char| !c.is_ascii_digit());
    let sizes: SmallVec<[usize; 8]> = groups.map(str::len).collect();
    let [first, ref middle @ .., 3] = sizes[..] else { return false };
    let all = |size| middle.iter().all(|&group| group == size) && (1..=size).contains(&first);
    let mut marks = whole.chars().filter(|letter| !letter.is_ascii_digit());
    let is_alike = marks.next().is_some_and(|mark| marks.all(|other| other == mark));
    is_alike && !whole.starts_with('0') && (all(3) || (may_be_indian && all(2)))
}

/// `007` is a name rather than a count.
pub(super) fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

pub(super) fn is_dash(text: &str) -> bool {
    text.chars().all(|letter| DASHES.contains(&letter))
}

/// `1,2` may be the boxes that someone ticked. `1,05`, `-1,2` and `1,2 kg` are not.
pub(super) fn may_be_list(text: &str) -> bool {
    let is_item = |item: &str| {
        !item.is_empty()
            && item.bytes().all(|byte| byte.is_ascii_digit())
            && !has_leading_zero(item)
    };
    text.split_once(',').is_some_and(|(first, second)| is_item(first) && is_item(second))
}
