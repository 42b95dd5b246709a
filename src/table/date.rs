//! Dates as people write them, to and from days since 1970-01-01.

use chrono::{DateTime, NaiveTime};

const MICROSECONDS_A_DAY: f64 = 86_400e6;

/// ISO 8601, with the time only if it is not midnight.
pub(super) fn iso(days: f64) -> String {
    match DateTime::from_timestamp_micros((days * MICROSECONDS_A_DAY).round() as i64) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => format!("{:?}", moment.naive_utc()),
        None => format!("{days} days after 1970"),
    }
}
