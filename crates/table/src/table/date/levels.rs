//! Dates that are levels, so that all the spellings of one find each other.

use super::{DateOrder, Written};
use crate::table::Cell;
use crate::table::text::CLOSING_MARKS;

/// A time with a zone is never the same as one without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instant {
    days: u64,
    is_zoned: bool,
}

impl Instant {
    /// `order` is that of the cell's column, and `is_zoned` is said of its typed dates.
    pub fn of(cell: Cell, order: Option<DateOrder>, is_zoned: bool) -> Option<Self> {
        let (days, is_zoned) = match cell {
            Cell::Date(days) => (days, is_zoned),
            _ => {
                let date = written(cell)?;
                (date.days(date.day(order)?), date.zoned == Some(true))
            }
        };
        Some(Self { days: days.to_bits(), is_zoned })
    }
}

/// With a short year it may as well be a code, and its century is unknown.
fn written(cell: Cell) -> Option<Written> {
    let Cell::Text(text) = cell else { return None };
    Written::guess(text.trim_end_matches(CLOSING_MARKS)).filter(|date| !date.has_short_year())
}

pub fn is_written_date(cell: Cell) -> bool {
    written(cell).is_some()
}

/// The order of day and month that these cells show, if they show just one.
pub fn order_among<'a>(cells: impl IntoIterator<Item = Cell<'a>>) -> Option<DateOrder> {
    let mut orders = cells.into_iter().filter_map(|cell| written(cell)?.only_order());
    orders.next().filter(|&first| orders.all(|order| order == first))
}
