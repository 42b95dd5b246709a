//! Durations and times of day, in days, as a workbook counts them.

use super::date::days_since_epoch;

/// The unit of a duration whose parts are certain.
pub(super) const CLOCK: &str = "h:mm:ss";
/// `25:30` may also be minutes and seconds, so it never shares a column with `1:02:03`.
pub(super) const SHORT_CLOCK: &str = "h:mm";

/// The days, and the unit that they were written in.
pub(super) fn parse(text: &str) -> Option<(f64, &'static str)> {
    // Shorter than a UUID, of which a column may hold millions.
    const LONGEST: usize = 31;
    match text.as_bytes() {
        bytes if bytes.len() > LONGEST => None,
        [b'A'..=b'O' | b'Q'..=b'z', ..] => None,
        bytes if bytes.contains(&b':') => on_clock(text),
        _ => Some((in_parts(text)?, CLOCK)),
    }
}

/// `1h 30m`, or ISO 8601's `P0DT1H30M0S`. A lone `30m` may be metres, and `P1D` a code.
fn in_parts(text: &str) -> Option<f64> {
    const PARTS: [(&[&str], f64); 4] = [
        (&["d", "D"], 86_400.0),
        (&["h", "hr", "H"], 3600.0),
        (&["m", "min", "M"], 60.0),
        (&["s", "sec", "S"], 1.0),
    ];
    let (mut rest, fewest) = match text.as_bytes() {
        [b'P', .., b'H' | b'M' | b'S'] if text.contains('T') => (&text[1..], 1),
        [b'0'..=b'9', .., b'h' | b'm' | b'n' | b's'] => (text, 2),
        _ => return None,
    };
    let (mut parts, mut seconds, mut count) = (PARTS.iter(), 0.0, 0);
    while !rest.is_empty() {
        let part = rest.trim_start_matches([' ', 'T']);
        let (number, named) = part.split_at(part.find(|c| !matches!(c, '0'..='9' | '.'))?);
        let named = named.trim_start();
        let name;
        (name, rest) = named
            .split_at(named.find(|c: char| c == 'T' || !c.is_alphabetic()).unwrap_or(named.len()));
        seconds += number.parse::<f64>().ok()? * parts.find(|part| part.0.contains(&name))?.1;
        count += 1;
    }
    (count >= fewest).then_some(seconds / PARTS[0].1)
}

/// `36:00:00`, `1:30`, `4:05.2`, `1:30 PM` or `2 days 01:30:00`.
fn on_clock(text: &str) -> Option<(f64, &'static str)> {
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
