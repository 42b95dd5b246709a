//! When two spellings are one level: alike as text, or the same date.

use super::date::{self, Written};
use super::text::loosely;
use super::{Cell, DateOrder};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Likeness {
    order: Option<DateOrder>,
}

impl Likeness {
    /// With the order of day and month that these cells show, if they show only one.
    pub fn among<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Self {
        let mut orders = cells.filter_map(|cell| match cell {
            Cell::Text(text) => as_date(text)?.only_order(),
            _ => None,
        });
        Self { order: orders.next().filter(|&first| orders.all(|order| order == first)) }
    }

    /// For cells that may not show their own order.
    pub fn or(self, known: Self) -> Self {
        Self { order: self.order.or(known.order) }
    }

    /// What all the spellings of a level have in common.
    pub fn key(self, text: &str) -> String {
        let instant = || as_date(text).and_then(|date| Some(date.days(date.day(self.order)?)));
        instant().map_or_else(|| loosely(text), date::iso)
    }
}

/// With a short year it may as well be a code, and its century is unknown.
fn as_date(text: &str) -> Option<Written> {
    Written::guess(text).filter(|date| !date.has_short_year())
}
