//! Gives a merged range's value, which only its first cell holds, to the cells that it covers.

use super::reference::Area;
use crate::table::Cell;

#[derive(Clone)]
pub struct Merges<'m, 'c> {
    /// Those that start below the rows seen so far, in order.
    ahead: &'m [Area],
    first_column: u32,
    /// For each column, the last row of the latest range over it, and that range's value.
    latest: Vec<(u32, Cell<'c>)>,
}

impl<'m, 'c> Merges<'m, 'c> {
    pub fn new(ranges: &'m [Area], first_column: u32) -> Self {
        Self { ahead: ranges, first_column, latest: Vec::new() }
    }

    /// Takes rows in order, and gives the bytes of text that it repeated. A range whose first row
    /// it was not shown is passed over. A value spreads sideways only to a column that `has_name`,
    /// since any other is there for width, and not from a row that holds nothing else: a caption.
    pub fn fill(&mut self, number: u32, cells: &mut [Cell<'c>], has_name: &[bool]) -> u64 {
        let started;
        (started, self.ahead) =
            self.ahead.split_at(self.ahead.partition_point(|range| range.start.0 <= number));
        if !started.is_empty() {
            self.open(started.iter().filter(|range| range.start.0 == number), cells, has_name);
        }
        let mut repeated = 0;
        for (cell, &(last_row, value)) in cells.iter_mut().zip(&self.latest) {
            if *cell == Cell::Missing && number <= last_row {
                *cell = value;
                repeated += if let Cell::Text(text) = value { text.len() as u64 } else { 0 };
            }
        }
        repeated
    }

    fn open(
        &mut self,
        ranges: impl Iterator<Item = &'m Area>,
        cells: &[Cell<'c>],
        has_name: &[bool],
    ) {
        self.latest.resize(cells.len(), (0, Cell::Missing));
        let is_caption = cells.iter().filter(|&&cell| cell != Cell::Missing).count() == 1;
        // Ranges overlap only in a damaged file, where no column is to be visited twice.
        let mut free = 0;
        for range in ranges {
            let place = |column: u32| column.checked_sub(self.first_column).map(|at| at as usize);
            let (Some(first), Some(last)) = (place(range.start.1), place(range.end.1)) else {
                continue;
            };
            for column in first.max(free)..cells.len().min(last + 1) {
                if column == first || (!is_caption && has_name.get(column) == Some(&true)) {
                    self.latest[column] = (range.end.0, cells[first]);
                }
            }
            free = free.max(last + 1);
        }
    }
}
