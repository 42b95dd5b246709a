//! Finds the header among the first rows of a file, and names the columns after it.

use super::wanted::Wanted;
use crate::error::Result;
use crate::table::{Column, Look, Table, same_name, trimmed};

/// How many rows, from the top, show a file's layout.
pub const SAMPLED_ROWS: usize = 100;
/// Wide tables show it in fewer rows.
pub const SAMPLED_CELLS: usize = 2500;
pub const FEWEST_SAMPLED_ROWS: usize = 12;
/// A header is sought this far below the first row that is wide enough to be one.
const LONGEST_PREAMBLE: usize = 8;

/// One of the first rows, as text.
pub struct TextRow {
    pub cells: Vec<String>,
    pub looks: Vec<Look>,
}

impl TextRow {
    pub fn new(cells: Vec<String>, wanted: &Wanted) -> Self {
        let looks = cells.iter().map(|cell| Look::of(cell, &wanted.rules)).collect();
        Self { cells, looks }
    }

    pub fn is_blank(&self) -> bool {
        self.looks.iter().all(|&look| look == Look::Blank)
    }

    fn count(&self, wanted: Look) -> usize {
        self.looks.iter().filter(|&&look| look == wanted).count()
    }

    fn filled(&self) -> usize {
        self.looks.len() - self.count(Look::Blank)
    }

    fn is_comment(&self) -> bool {
        self.cells.first().is_some_and(|cell| cell.starts_with("# ") || cell.starts_with("##"))
    }
}

/// The place of the header, or with `has_header` false of the first row of data.
pub fn locate(rows: &[TextRow], has_header: bool, wanted: &Wanted) -> Option<usize> {
    let filled: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].is_blank()).collect();
    if !has_header {
        return filled.first().copied();
    }
    // The lower half is data even below a long preamble.
    let width = filled[filled.len() / 2..].iter().map(|&row| rows[row].filled()).max()?;
    let is_wide = |&row: &usize| {
        let starts_blank = usize::from(rows[row].looks[0] == Look::Blank && width == 2);
        2 * (rows[row].filled() + starts_blank) > width
    };
    let wide: Vec<usize> = filled.iter().copied().filter(is_wide).collect();
    let names_landmark = |&&row: &&usize| {
        let is_landmark = |cell: &String| wanted.landmarks().any(|name| same_name(name, cell));
        rows[row].cells.iter().any(is_landmark)
    };
    let candidates: Vec<usize> = match wide.iter().take(LONGEST_PREAMBLE).find(names_landmark) {
        // A title may name the target too, but then so does the header below it.
        Some(_) => wide.iter().take(LONGEST_PREAMBLE).filter(names_landmark).copied().collect(),
        None => wide.iter().copied().filter(|&row| !rows[row].is_comment()).collect(),
    };
    let Some(&first) = candidates.first() else { return filled.first().copied() };
    let mut later = candidates.iter().copied().skip(1).take(LONGEST_PREAMBLE);
    Some(later.find(|&row| outranks(rows, row, first)).unwrap_or(first))
}

/// Whether `first` is only a title: `row` is all words, has values below it and none of its own
/// width above it, and is either fuller than all above or set off from them by a blank row.
fn outranks(rows: &[TextRow], row: usize, first: usize) -> bool {
    let (above, candidate) = (&rows[first..row], &rows[row]);
    let has_values_below = rows.get(row + 1).is_some_and(|below| below.count(Look::Value) > 0);
    let is_data =
        |other: &TextRow| other.count(Look::Value) > 1 || other.looks.first() == Some(&Look::Value);
    let is_fuller = above.iter().all(|other| other.filled() < candidate.filled());
    candidate.count(Look::Value) == 0
        && has_values_below
        && !above.iter().any(is_data)
        && (is_fuller || rows[row - 1].is_blank())
}

/// The names of `width` columns. Without a header they are numbered.
pub fn names(header: Option<&TextRow>, width: usize) -> Vec<String> {
    let name = |position: usize| match header {
        Some(header) => header.cells.get(position).map_or("", |cell| trimmed(cell)).to_owned(),
        None => format!("x{}", position + 1),
    };
    (0..width).map(name).collect()
}

/// Drops the columns that have neither a name nor a cell. Of the other unnamed ones, those in
/// front are an index and the rest are named by their position.
pub fn table(columns: Vec<Column>) -> Result<Table> {
    let mut kept: Vec<Column> = Vec::with_capacity(columns.len());
    for (position, mut column) in columns.into_iter().enumerate() {
        if column.name().is_empty() {
            if column.is_blank() {
                continue;
            }
            if kept.iter().all(Column::is_index) {
                column.mark_as_index();
            }
            if !kept.is_empty() {
                column.rename(format!("column {}", position + 1));
            }
        }
        kept.push(column);
    }
    Table::new(kept)
}
