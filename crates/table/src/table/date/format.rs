//! Dates and times in the `strftime` format that `date_format` gives.

use chrono::format::StrftimeItems;
use chrono::{DateTime, Timelike};

use super::{Form, MONTH_YEARS, Written, days_since_epoch, fields, seconds_in, without_utc};

impl Written {
    /// A date in this `strftime` format, which may stop at the month or the hour.
    pub fn by_format(text: &str, format: &str) -> Option<Self> {
        let mut parsed = fields(text, StrftimeItems::new(format))?;
        if let Some(seconds) = parsed.timestamp() {
            let moment = DateTime::from_timestamp(seconds, 0)?;
            let seconds = (moment.num_seconds_from_midnight().into(), 0);
            let date = Self::certain(moment.date_naive(), Form::Full);
            return Some(Self { seconds, zoned: Some(true), ..date });
        }
        // Setting a field that the format has read changes nothing.
        if parsed.month().is_some() {
            let _ = parsed.set_day(1);
        }
        let _ = parsed.set_minute(0);
        let date = parsed.to_naive_date().ok()?;
        // `%Y` takes 96 for the year 96.
        let is_full = |year: i32| year >= 100 || text.contains(&format!("{year:04}"));
        let has_century = parsed.year().or(parsed.isoyear()).is_some_and(is_full)
            || parsed.year_div_100().is_some();
        let date = Self::certain(date, if has_century { Form::Full } else { Form::ShortYear });
        if parsed.hour_mod_12().is_none() {
            return Some(date);
        }
        let zoned = parsed.offset().is_some() || without_utc(text).is_some();
        Some(Self { seconds: seconds_in(&parsed)?, zoned: Some(zoned), ..date })
    }

    /// A number is a date only with all the digits of one: the format `%Y%m%d` alone would take
    /// 202411, and most other amounts.
    pub fn of_number(number: f64, format: &str) -> Option<Self> {
        let is_month = format == "%Y%m" && MONTH_YEARS.contains(&((number / 100.0) as i32));
        let is_moment = format.starts_with("%Y%m%d%H") && (1e9..1e14).contains(&number);
        (is_month || is_moment || (1e7..1e8).contains(&number))
            .then(|| Self::by_format(&number.to_string(), format))?
    }
}

/// The days that `text` counts, in a format such as `%H:%M:%S` or `%M:%S` that has no date.
pub fn time_by_format(text: &str, format: &str) -> Option<f64> {
    let mut parsed = fields(text, StrftimeItems::new(format))?;
    parsed.hour_mod_12().or(parsed.minute())?;
    if parsed.day().or(parsed.month()).or(parsed.ordinal()).is_some() {
        return None;
    }
    if parsed.hour_mod_12().is_none() {
        let _ = parsed.set_hour(0);
    }
    let _ = parsed.set_minute(0);
    seconds_in(&parsed).map(days_since_epoch)
}

/// Whether a `strftime` format can read what it writes, as a date or as a time.
pub fn is_usable_format(format: &str) -> bool {
    const SAMPLE_SECONDS: i64 = 1_735_133_445;
    let (moment, mut text) = (DateTime::from_timestamp(SAMPLE_SECONDS, 0), String::new());
    // `%#z` only reads.
    let written = format.replace("%#z", "%z");
    moment.is_some_and(|moment| moment.format(&written).write_to(&mut text).is_ok())
        && (Written::by_format(&text, format).is_some() || time_by_format(&text, format).is_some())
}

/// Whether a `strftime` format has a year, without which it says nothing of dates.
pub fn has_year(format: &str) -> bool {
    format.split('%').skip(1).any(|field| {
        field.trim_start_matches(['-', '_', '0']).starts_with(|c| "YyGgDFxvcs+".contains(c))
    })
}
