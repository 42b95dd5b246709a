//! Finds the header among the first rows of a file, and names the columns after it.

use super::ReadOptions;
use super::wanted::Wanted;
use crate::error::{Error, Result};
use crate::table::{Column, Look, Table, same_name, trimmed};

/// How many rows, from the top, show a file's layout.
pub const SAMPLED_ROWS: usize = 100;
/// Wide tables show it in fewer rows.
pub const SAMPLED_CELLS: usize = 2500;
pub const FEWEST_SAMPLED_ROWS: usize = 12;
/// Among this many of the rows that are wide enough to be a header, any may be it. One further
/// down must look the part.
const TITLE_ROWS: usize = 8;
/// A header that names the wanted columns is sought this far, below an instrument's settings.
pub const LONGEST_PREAMBLE: usize = 1000;

/// What is known of the header before the rows are looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Absent,
    Sought,
    /// After this many lines.
    After(u32),
}

impl Header {
    pub fn of(options: &ReadOptions) -> Result<Self> {
        match (options.header, options.header_row) {
            (Some(false), None) => Ok(Self::Absent),
            (_, None) => Ok(Self::Sought),
            (Some(false), Some(_)) => Err(Error::invalid_option(
                "header_row does not go with header=false. To leave rows out, use skip_rows.",
            )),
            (_, Some(0)) => Err(Error::invalid_option("The option header_row counts from 1.")),
            (_, Some(line)) => Ok(Self::After(line - 1)),
        }
    }

    /// The place of the header among `rows`, or without one that of the first row of data.
    pub fn locate(self, rows: &[TextRow], wanted: &Wanted) -> Option<usize> {
        match self {
            Self::Sought => search(rows, wanted),
            Self::Absent | Self::After(_) => rows.iter().position(|row| !row.is_blank()),
        }
    }
}

/// The error for a `header_row` that has no cell.
pub fn empty_line(lines_before: u32) -> Error {
    Error::invalid_option(format!(
        "Line {} has no cells, so it cannot be the header. header_row counts every line from 1, \
         blank ones too.",
        lines_before + 1
    ))
}

/// One of the first rows, as text.
#[derive(Clone)]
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

    fn has_values(&self) -> bool {
        self.looks.contains(&Look::Value)
    }

    /// A name and its value, such as `Gain,5`.
    fn is_setting(&self) -> bool {
        self.filled() == 2 && self.has_values() && !self.is_data()
    }

    fn is_data(&self) -> bool {
        self.count(Look::Value) > 1 || self.looks.first() == Some(&Look::Value)
    }

    fn count_landmarks(&self, wanted: &Wanted) -> usize {
        let is_here = |name: &&str| self.cells.iter().any(|cell| same_name(name, cell));
        wanted.landmarks().filter(is_here).count()
    }

    /// Whether the request could go on with this as the header: it names every landmark, and is
    /// not a setting that has a column's name.
    pub fn will_do(&self, wanted: &Wanted) -> bool {
        self.count_landmarks(wanted) == wanted.landmarks().count() && !self.is_setting()
    }

    /// Whether this is the header, however far down it lies. A cell of data may spell a column's
    /// name too, but not in a row of only words with values below it.
    pub fn heads(&self, below: &Self, wanted: &Wanted) -> bool {
        let landmarks = wanted.landmarks().count();
        let looks_the_part = !self.has_values() && below.has_values();
        (landmarks > 1 || (landmarks == 1 && looks_the_part)) && self.will_do(wanted)
    }

    fn is_comment(&self) -> bool {
        self.cells.first().is_some_and(|cell| cell.starts_with("# ") || cell.starts_with("##"))
    }
}

/// The row that names the most landmarks. A title may name them too, and is then outranked.
fn search(rows: &[TextRow], wanted: &Wanted) -> Option<usize> {
    let filled: Vec<usize> = (0..rows.len()).filter(|&row| !rows[row].is_blank()).collect();
    // The lower half is data even below a long preamble.
    let width = filled[filled.len() / 2..].iter().map(|&row| rows[row].filled()).max()?;
    let is_wide = |&row: &usize| {
        let starts_blank = usize::from(rows[row].looks[0] == Look::Blank && width == 2);
        2 * (rows[row].filled() + starts_blank) > width
    };
    let wide = filled.iter().copied().filter(is_wide).enumerate();
    let eligible = wide.filter(|&(place, row)| place < TITLE_ROWS || starts_table(rows, row));
    let named: Vec<_> = eligible.map(|(_, row)| (row, rows[row].count_landmarks(wanted))).collect();
    let most = named.iter().map(|&(_, count)| count).max().unwrap_or(0);
    let best = named
        .iter()
        .filter(|&&(row, count)| count == most && (most > 0 || !rows[row].is_comment()));
    let mut candidates = best.map(|&(row, _)| row);
    let Some(first) = candidates.next() else { return filled.first().copied() };
    Some(candidates.find(|&row| outranks(rows, row, first, most > 0)).unwrap_or(first))
}

/// Whether a row is set off from what is above it, or is all words with values below it.
fn starts_table(rows: &[TextRow], row: usize) -> bool {
    let (above, own) = (&rows[row - 1], &rows[row]);
    above.is_blank()
        || (!above.is_data() && above.filled() < own.filled())
        || (!own.has_values() && rows.get(row + 1).is_some_and(TextRow::has_values))
}

/// Whether `first` is only a title or a setting: `row` is all words and has values below it, few
/// rows between them are data, and it is fuller than all of those or set off by a blank row.
fn outranks(rows: &[TextRow], row: usize, first: usize, names_landmarks: bool) -> bool {
    let (above, candidate) = (&rows[first..row], &rows[row]);
    let is_fuller = above.iter().all(|other| other.filled() < candidate.filled());
    let is_setting = rows[first].is_setting();
    // Of two tables that have the wanted columns, neither is a preamble.
    let heads_own_table = names_landmarks && !is_setting && rows[first + 1].has_values();
    let is_set_off = rows[row - 1].is_blank() || (names_landmarks && is_setting);
    !candidate.has_values()
        && rows.get(row + 1).is_some_and(TextRow::has_values)
        && 4 * above.iter().filter(|other| other.is_data()).count() < above.len()
        && (is_fuller || (is_set_off && !heads_own_table))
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
