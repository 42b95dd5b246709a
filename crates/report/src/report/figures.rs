//! Numbers as the plots and the HTML report spell them.

use crate::model::significant;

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
