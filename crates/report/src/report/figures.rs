//! Numbers as the plots and the HTML report spell them.

use crate::model::significant;

/// Four significant digits, but every digit of a whole part that is short enough to read.
pub fn number(value: f64) -> String {
    let digits = match value.abs() {
        size @ 1e4..1e12 => grouped(size.round() as u64),
        size => significant(size, 4),
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}
