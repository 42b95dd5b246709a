//! Rows that an answer has something to say about, gathered into one warning for each code.

use crate::error::{Code, Result, listed, quoted};
use crate::warning::{Warning, Warnings};

/// Some rows, ascending, and what is wrong with one column there.
pub(in crate::model) struct Finding {
    pub column: String,
    pub rows: Vec<u32>,
    /// Such as the first value, or the range that it left.
    pub note: String,
}

impl Finding {
    /// Without a note.
    pub fn new(column: &str, rows: Vec<u32>) -> Self {
        Self { column: column.to_owned(), rows, note: String::new() }
    }
}

pub(in crate::model) struct Flags {
    pub warnings: Warnings,
    pub flagged: Vec<(Code, Vec<u32>)>,
    /// The rows that can have no result, ascending.
    pub unusable: Vec<u32>,
}

/// The rows that are in any of the lists, ascending.
fn union<'a>(lists: impl Iterator<Item = &'a Vec<u32>>) -> Vec<u32> {
    let mut rows: Vec<u32> = lists.flatten().copied().collect();
    // A stable sort merges runs that are sorted already.
    rows.sort();
    rows.dedup();
    rows
}

impl Flags {
    pub fn new(strict: Option<bool>) -> Self {
        Self {
            warnings: Warnings::new(strict.unwrap_or(false)),
            flagged: Vec::new(),
            unusable: Vec::new(),
        }
    }

    /// These rows get no result.
    pub fn reject(&mut self, code: Code, what: &str, findings: Vec<Finding>) -> Result<()> {
        let Some((warning, rows)) = gather(code, what, findings) else { return Ok(()) };
        self.warnings.fall_back(warning)?;
        self.unusable = union([&self.unusable, &rows].into_iter());
        self.flagged.push((code, rows));
        Ok(())
    }

    /// These rows get their results, with a remark.
    pub fn remark(&mut self, code: Code, what: &str, findings: Vec<Finding>) {
        if let Some((warning, rows)) = gather(code, what, findings) {
            self.warnings.note(warning);
            self.flagged.push((code, rows));
        }
    }

    /// Whether nothing has kept the row from a result so far.
    pub fn is_usable(&self, row: u32) -> bool {
        self.unusable.binary_search(&row).is_err()
    }

    pub fn blank(&self, values: &mut [f64]) {
        self.unusable.iter().for_each(|&row| values[row as usize] = f64::NAN);
    }
}

fn gather(code: Code, what: &str, mut findings: Vec<Finding>) -> Option<(Warning, Vec<u32>)> {
    findings.retain(|finding| !finding.rows.is_empty());
    // Under `strict`, the error's row and column must belong together.
    findings.sort_by_key(|finding| finding.rows[0]);
    findings.first()?;
    let rows = union(findings.iter().map(|finding| &finding.rows));
    let place = |Finding { column, rows, note }: &Finding| match rows[..] {
        [row] => format!("{} in row {}{note}", quoted(column), row + 1),
        _ => format!("{} in {} rows{note}", quoted(column), rows.len()),
    };
    let message = format!("{what}: {}.", listed(findings.iter().map(place)));
    let columns = findings.into_iter().map(|finding| finding.column).collect();
    Some((Warning::new(code, message, columns).about_rows(&rows), rows))
}
