//! Finds rows that are headings: units, a survey's questions, or the header of a joined file.
//!
//! A column of numbers refuses such a cell by itself. Among levels, the row would be a respondent.

use foldhash::HashMap;

use super::{Cell, CellRules, Column, Look, Table, same_name};
use crate::error::{Code, Error, Result};

/// Survey tools write two more header rows, and data loggers up to three.
const MOST_HEADINGS: usize = 4;
/// A heading is compared with this many rows below it.
const COMPARED_ROWS: usize = 200;
/// So many numbers, or so many levels that all repeat, show what a column holds.
const FEWEST_NUMBERS: usize = 3;
const FEWEST_LEVELS: usize = 10;

/// What a cell says of its row.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Nothing,
    /// A word that is not among the column's levels, most of which repeat.
    Unusual,
    /// A word above numbers, or above levels of which every one repeats.
    Foreign,
    /// A value, or one of the column's levels.
    Data,
}

impl Table {
    pub(super) fn refuse_headings(&self, rules: &CellRules) -> Result<()> {
        let is_wordy = |&row: &usize| {
            self.columns.iter().all(|column| look(column, row, rules) != Look::Value)
        };
        let wordy = (0..MOST_HEADINGS.min(self.rows)).take_while(is_wordy).count();
        if let Some(count) =
            (1..=wordy).rev().find(|&count| self.starts_with_headings(count, rules))
        {
            let (rows, them) = match count {
                1 => ("Row 1 holds".to_owned(), "it"),
                _ => (format!("Rows 1 to {count} hold"), "them"),
            };
            let option = self.option_to_skip(0..count);
            let detail = format!(
                "{rows} units or more headings, and no data. Leave {them} out with {option}."
            );
            return Err(Error::new(Code::InvalidValue, detail).at_row(0));
        }
        let repeats = self.repeated_headers();
        let Some(&first) = repeats.first() else { return Ok(()) };
        let detail = format!(
            "Row {} repeats the header, as where files were joined. Leave it out with {}.",
            first + 1,
            self.option_to_skip(repeats.into_iter())
        );
        Err(Error::new(Code::InvalidValue, detail).at_row(first))
    }

    /// One odd cell may be a slip, so the first heading needs two. A later one, such as the row
    /// with only the name of pandas' index, needs one.
    fn starts_with_headings(&self, count: usize, rules: &CellRules) -> bool {
        let mut rows = vec![Vec::new(); count];
        for column in &self.columns {
            let signs = signs(column, count, rules);
            if signs.contains(&Sign::Data) {
                return false;
            }
            rows.iter_mut().zip(signs).for_each(|(row, sign)| row.push(sign));
        }
        let odd_cells = rows[0].iter().filter(|&&sign| sign != Sign::Nothing).count();
        odd_cells > 1 && rows.iter().all(|row| row.contains(&Sign::Foreign))
    }

    /// The first rows in which every named column holds its own name.
    fn repeated_headers(&self) -> Vec<usize> {
        const MOST_LISTED: usize = 20;
        let named = || self.columns.iter().filter(|column| !column.is_index());
        let word_count =
            |column: &&Column| column.pieces.iter().map(|piece| piece.word_count()).sum::<usize>();
        let Some(column) = named().min_by_key(word_count).filter(|_| named().count() > 1) else {
            return Vec::new();
        };
        let pieces = column.pieces.iter();
        let pieces =
            pieces.filter(|piece| piece.words().any(|word| same_name(word.text, column.name())));
        let is_header = |&row: &usize| {
            named().all(|column| matches!(column.cell(row), Cell::Text(text) if same_name(text, column.name())))
        };
        let rows = pieces.flat_map(|piece| piece.first_row..piece.first_row + piece.rows());
        rows.filter(is_header).take(MOST_LISTED).collect()
    }
}

/// A spelling of "missing" is as good as blank here.
fn look(column: &Column, row: usize, rules: &CellRules) -> Look {
    match column.cell(row) {
        Cell::Text(text) if !rules.means_missing(text.trim()) => Look::of(text, rules),
        Cell::Text(_) | Cell::Missing | Cell::Unusable(_) => Look::Blank,
        _ => Look::Value,
    }
}

/// The sign of each of the first `count` cells, given the cells below them.
fn signs(column: &Column, count: usize, rules: &CellRules) -> Vec<Sign> {
    let (mut values, mut levels) = (0, HashMap::<String, usize>::default());
    let level = |row: usize| column.cell_text(row).to_lowercase();
    for row in count..column.rows().min(count + COMPARED_ROWS) {
        match look(column, row, rules) {
            Look::Blank => {}
            Look::Value => values += 1,
            Look::Word => *levels.entry(level(row)).or_default() += 1,
        }
    }
    let words: usize = levels.values().sum();
    let all_repeat = words >= FEWEST_LEVELS && levels.values().all(|&count| count > 1);
    let sign = |row: usize| match look(column, row, rules) {
        Look::Blank => Sign::Nothing,
        Look::Value => Sign::Data,
        Look::Word if levels.contains_key(&level(row)) => Sign::Data,
        Look::Word if all_repeat || (words == 0 && values >= FEWEST_NUMBERS) => Sign::Foreign,
        Look::Word if words + values > 2 * levels.len() => Sign::Unusual,
        Look::Word => Sign::Nothing,
    };
    (0..count).map(sign).collect()
}
