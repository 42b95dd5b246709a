//! What groups have to say, in the row numbers of the whole table and once for each code.

use serde::{Deserialize, Serialize};

use super::keys::Keys;
use crate::error::{Code, Error};
use crate::pass::{renumbered, renumbered_error};
use crate::warning::{LISTED_ROWS, Warning};

/// The table's number for the row that has this number among a group's `rows`.
fn in_table(number: usize, rows: &[u32]) -> usize {
    rows.get(number.wrapping_sub(1)).map_or(number, |&row| row as usize + 1)
}

pub(super) fn error_in_table(error: Error, rows: &[u32]) -> Error {
    renumbered_error(error, |number| in_table(number, rows))
}

pub(super) fn move_to_table(warning: &mut Warning, rows: &[u32]) {
    warning.message = renumbered(&warning.message, |number| in_table(number, rows));
    warning.rows.iter_mut().flatten().for_each(|number| *number = in_table(*number, rows));
}

/// The warnings of many groups: for each code, the first one's message and the rows of all.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tally(Vec<Tallied>);

#[derive(Serialize, Deserialize)]
struct Tallied {
    warning: Warning,
    first: usize,
    last: usize,
    groups: usize,
}

impl Tally {
    /// Groups come in order.
    pub fn add(&mut self, group: usize, warning: Warning) {
        self.absorb(Tallied { warning, first: group, last: group, groups: 1 });
    }

    pub fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|tallied| self.absorb(tallied));
    }

    fn absorb(&mut self, later: Tallied) {
        let Some(known) = self.0.iter_mut().find(|known| known.warning.code == later.warning.code)
        else {
            return self.0.push(later);
        };
        known.groups += later.groups - usize::from(known.last == later.first);
        known.last = later.last;
        let (all, Warning { columns, rows, count, .. }) = (&mut known.warning, later.warning);
        for column in columns {
            if !all.columns.contains(&column) {
                all.columns.push(column);
            }
        }
        if let Some(rows) = rows {
            let listed = all.rows.get_or_insert_default();
            listed.extend(rows);
            listed.sort();
            listed.truncate(LISTED_ROWS);
            *all.count.get_or_insert_default() += count.unwrap_or(0);
        }
    }

    pub fn into_warnings(self, keys: &Keys) -> impl Iterator<Item = Warning> {
        self.0.into_iter().map(|Tallied { warning, first, groups, .. }| {
            let place = match groups {
                1 => format!("In the group {}", keys.name(first)),
                _ => format!("In {groups} groups, of which the first is {}", keys.name(first)),
            };
            Warning { message: format!("{place}: {}", warning.message), ..warning }
        })
    }
}

/// The warning for a group that gave an error.
pub(super) fn failure(consequence: &str, error: &Error, rows: &[u32]) -> Warning {
    let columns = error.column.iter().cloned().collect();
    Warning::new(Code::GroupFailed, format!("{consequence} {error}"), columns).about_rows(rows)
}
