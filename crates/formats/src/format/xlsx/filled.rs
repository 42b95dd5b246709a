//! A sheet's filled cell, and what it holds once its number format is heeded.

use calamine::{CellErrorType, DataRef, Style};

use crate::table::{Cell, Shown, days_since_epoch};

const UNCALCULATED: &str = "(a formula never calculated: recalculate the workbook and save it)";

pub struct Filled<'a> {
    pub stored: calamine::Cell<DataRef<'a>>,
    pub is_percent: bool,
}

impl Filled<'_> {
    /// The row and the column, from 0.
    pub fn position(&self) -> (u32, u32) {
        self.stored.get_position()
    }

    pub fn cell(&self) -> Cell<'_> {
        match self.stored.get_value() {
            DataRef::Empty => Cell::Missing,
            DataRef::Int(value) if self.is_percent => Cell::Shown(*value as f64, Shown::Percent),
            DataRef::Float(value) if self.is_percent => Cell::Shown(*value, Shown::Percent),
            DataRef::Int(value) => Cell::Integer((*value).into()),
            DataRef::Float(value) => Cell::Number(*value),
            DataRef::Bool(value) => Cell::Boolean(*value),
            DataRef::SharedString(text) => Cell::Text(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) => Cell::Text(text),
            // Excel counts a duration, and a time without a date, in days.
            DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                Cell::Shown(time.as_f64(), Shown::Duration)
            }
            DataRef::DateTime(date) => {
                date.as_datetime().map_or(Cell::Unusable("(a date out of range)"), |date| {
                    let moment = date.and_utc();
                    Cell::Date(days_since_epoch((
                        moment.timestamp(),
                        moment.timestamp_subsec_nanos(),
                    )))
                })
            }
            DataRef::DurationIso(text) => Cell::Unusable(text),
            DataRef::Error(CellErrorType::NA) => Cell::Text("#N/A"),
            // SPSS writes this for a missing value.
            DataRef::Error(CellErrorType::Null) => Cell::Text("#NULL!"),
            DataRef::Error(CellErrorType::GettingData) => Cell::Unusable(UNCALCULATED),
            DataRef::Error(CellErrorType::Div0) => Cell::Unusable("#DIV/0!"),
            DataRef::Error(_) => Cell::Unusable("(a formula's error, such as #VALUE! or #REF!)"),
        }
    }
}

/// Whether this style shows a number a hundredfold. A `%` in quotes or after an escape is only text.
pub fn shows_percent(style: &Style) -> bool {
    let mut code = style.number_format.as_ref().map_or("", |format| &format.format_code).chars();
    while let Some(letter) = code.next() {
        match letter {
            '%' => return true,
            '"' => drop(code.find(|&end| end == '"')),
            '[' => drop(code.find(|&end| end == ']')),
            '\\' | '_' | '*' => drop(code.next()),
            _ => {}
        }
    }
    false
}
