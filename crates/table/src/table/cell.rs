//! One cell, as a decoder hands it over and as `keep` hands it back.

use std::fmt;

use super::date;

/// Every integer up to this size is exact as an `f64`.
pub const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

/// The integer that a number is, if a double holds that integer's neighbours too.
#[inline]
pub fn whole_number(value: f64) -> Option<i64> {
    Some(value as i64).filter(|&whole| whole as f64 == value && value.abs() <= LARGEST_EXACT)
}

/// How a workbook shows a number, where that changes what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// 0.2 as 20%.
    Percent,
    /// Days as hours, minutes and seconds.
    Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Missing,
    /// NaN is missing, and an infinity is an error once its column is used.
    Number(f64),
    /// A workbook's stored number. It is read back as `Number`.
    Shown(f64, Shown),
    /// Read back only beyond 2⁵³; smaller integers come back as `Number`.
    Integer(i128),
    Boolean(bool),
    /// Days since 1970-01-01.
    Date(f64),
    Text(&'a str),
    /// What no model can use, such as a list, as text. It is an error once its column is used.
    Unusable(&'a str),
}

/// The cell as a text format would spell it.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Missing => Ok(()),
            Self::Number(value) if let Some(whole) = whole_number(value) => whole.fmt(formatter),
            Self::Number(value) => zmij::Buffer::new().format(value).fmt(formatter),
            Self::Shown(value, _) => Self::Number(value).fmt(formatter),
            Self::Integer(value) => value.fmt(formatter),
            Self::Boolean(value) => value.fmt(formatter),
            Self::Date(days) => date::iso(days).fmt(formatter),
            Self::Text(text) | Self::Unusable(text) => text.fmt(formatter),
        }
    }
}
