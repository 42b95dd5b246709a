//! Durations and times of day, in days, as a workbook counts them.

use super::date::days_since_epoch;

/// The unit of a duration whose parts are certain.
pub(super) const CLOCK: &str = "h:mm:ss";
/// `25:30` may also be minutes and seconds, so it never shares a column with `1:02:03`.
pub(super) const SHORT_CLOCK: &str = "h:mm";

/// The days and the unit of `36:00:00`, `1:30`, `4:05.2`, `1:30 PM` or `2 days 01:30:00`.
pub(super) fn parse(text: &str) -> Option<(f64, &'static str)> {
    if !text.as_bytes().contains(&b':') {
        return None;
    }
    let (days, text) = match text.split_once(" day") {
        Some((days, rest)) => (days.parse::<i32>().ok()?, rest.trim_start_matches(['s', ',', ' '])),
        None => (0, text),
    };
    let unsigned = text.trim_start_matches(['-', '−', '+']);
    let sign = if text.starts_with(['-', '−']) { -1.0 } else { 1.0 };
    let (clock, half) =
        unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let clock = clock.trim_end();
    let (whole, fraction) =
        clock.split_once(['.', ',']).map_or((clock, None), |(a, b)| (a, Some(b)));

    let mut parts = whole.split(':');
    let first = digits(parts.next()?)?;
    let sixtieths = |part: &str| digits(part).filter(|&value| part.len() == 2 && value < 60);
    let second = sixtieths(parts.next()?)?;
    let (hours, minutes, seconds, unit) = match (parts.next(), fraction) {
        (Some(third), _) => (first, second, sixtieths(third)?, CLOCK),
        (None, Some(_)) => (0, first, second, CLOCK),
        (None, None) => (first, second, 0, if half.is_empty() { SHORT_CLOCK } else { CLOCK }),
    };
    let hours = match half {
        "" => hours,
        "AM" | "am" if (1..=12).contains(&hours) => hours % 12,
        "PM" | "pm" if (1..=12).contains(&hours) => hours % 12 + 12,
        _ => return None,
    };
    let nanoseconds = fraction.map_or(Some(0), |fraction| {
        Some(digits(fraction)? * 10_i64.pow(9 - fraction.len() as u32))
    })?;
    let time = days_since_epoch((3600 * hours + 60 * minutes + seconds, nanoseconds as u32));
    parts.next().is_none().then_some((f64::from(days) + sign * time, unit))
}

/// At most nine digits, and nothing else.
fn digits(text: &str) -> Option<i64> {
    (text.len() <= 9 && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().ok())?
}
