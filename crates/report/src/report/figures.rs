//! Numbers and terms as the plots and the reports spell them.

use std::fmt::Display;

use crate::model::{Spread, significant};

const USUAL_DIGITS: usize = 4;
const MOST_DIGITS: usize = 15;

/// Four significant digits, but every digit of a whole part that is short enough to read.
pub fn number(value: f64) -> String {
    number_of(USUAL_DIGITS, value)
}

/// The same, with so many digits.
pub fn number_of(digits: usize, value: f64) -> String {
    let size = value.abs();
    let spelled = match (10f64.powi(digits as i32)..1e12).contains(&size) {
        true => grouped(size.round() as u64),
        false => significant(size, digits),
    };
    if value < 0.0 { format!("−{spelled}") } else { spelled }
}

/// Enough digits to tell an estimate from the ends of its interval: two of the half-width.
pub fn digits_within(lower: f64, upper: f64) -> usize {
    let magnitude = |size: f64| size.log10().floor();
    let digits = magnitude(lower.abs().max(upper.abs())) - magnitude((upper - lower) / 2.0) + 2.0;
    // An exact fit's interval is rounding error, and the digits that would show it are noise.
    if digits < MOST_DIGITS as f64 { USUAL_DIGITS.max(digits as usize) } else { USUAL_DIGITS }
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// A term, after its class if the model has coefficients for several.
pub fn term_name(class: Option<impl Display>, term: &str) -> String {
    class.map_or_else(|| term.to_owned(), |class| format!("{class}: {term}"))
}

/// The columns of a table of how some figures spread across a model's groups.
pub const SPREAD_HEADER: [&str; 7] = ["", "Groups", "Min", "1Q", "Median", "3Q", "Max"];

pub fn spread_name(spread: &Spread) -> String {
    term_name(spread.class.as_ref(), &spread.name)
}
