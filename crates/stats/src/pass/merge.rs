//! Summaries that add up.

use serde::{Deserialize, Serialize};

use crate::numeric::DoubleDouble;
use crate::warning::{LISTED_ROWS, Warning};

/// A summary of some rows that can take in the summary of the rows after them.
pub trait Merge: Send {
    fn merge(&mut self, later: Self);
}

/// `None` if there is no summary.
pub fn merged<S: Merge>(summaries: impl IntoIterator<Item = S>) -> Option<S> {
    summaries.into_iter().reduce(|mut total, later| {
        total.merge(later);
        total
    })
}

macro_rules! merge_by_adding {
    ($($number:ty),*) => {$(
        impl Merge for $number {
            fn merge(&mut self, later: Self) {
                *self += later;
            }
        }
    )*};
}

merge_by_adding!(f64, usize, DoubleDouble);

/// Item by item. The shorter list lacks its last items.
impl<T: Merge> Merge for Vec<T> {
    fn merge(&mut self, later: Self) {
        let mut later = later.into_iter();
        self.iter_mut().zip(later.by_ref()).for_each(|(item, later)| item.merge(later));
        self.extend(later);
    }
}

impl<T: Merge> Merge for Option<T> {
    fn merge(&mut self, later: Self) {
        *self = merged(self.take().into_iter().chain(later));
    }
}

impl<A: Merge, B: Merge> Merge for (A, B) {
    fn merge(&mut self, later: Self) {
        self.0.merge(later.0);
        self.1.merge(later.1);
    }
}

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    pub least: f64,
    pub greatest: f64,
}

impl Extent {
    pub const EMPTY: Self = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY };

    pub fn at(value: f64) -> Self {
        Self { least: value, greatest: value }
    }

    /// The greatest absolute value, or zero if there is no number.
    pub fn magnitude(self) -> f64 {
        self.greatest.max(-self.least).max(0.0)
    }
}

impl From<(f64, f64)> for Extent {
    fn from((least, greatest): (f64, f64)) -> Self {
        Self { least, greatest }
    }
}

impl Merge for Extent {
    fn merge(&mut self, later: Self) {
        (self.least, self.greatest) =
            (self.least.min(later.least), self.greatest.max(later.greatest));
    }
}

/// As much of a list of rows as a warning shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowList {
    pub count: usize,
    /// Counted from 1.
    first: Vec<usize>,
    /// All the rows, listed or not, by which a later partition's numbers move.
    height: usize,
}

impl RowList {
    /// From ascending indices into a partition of `height` rows.
    pub fn new(indices: &[u32], height: usize) -> Self {
        let first = indices.iter().take(LISTED_ROWS).map(|&index| index as usize + 1).collect();
        Self { count: indices.len(), first, height }
    }

    pub fn named_in(self, warning: Warning) -> Warning {
        Warning { rows: Some(self.first), count: Some(self.count), ..warning }
    }
}

impl Merge for RowList {
    fn merge(&mut self, later: Self) {
        self.first.extend(later.first.iter().map(|row| self.height + row));
        self.first.truncate(LISTED_ROWS);
        self.count += later.count;
        self.height += later.height;
    }
}
