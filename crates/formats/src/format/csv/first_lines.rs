//! The first lines of a CSV file, and the delimiter that splits them most evenly.

use super::field::{Field, Splitter};
use crate::format::header::{FEWEST_SAMPLED_ROWS, SAMPLED_CELLS, SAMPLED_ROWS, TextRow};
use crate::format::wanted::Wanted;
use crate::table::{CellRules, Look};

/// In a tie the earlier wins: commas also stand inside numbers and text, and tabs rarely do.
pub const DELIMITERS: [u8; 4] = *b"\t;|,";
/// Splits nothing, for a table of one column.
pub const NO_DELIMITER: u8 = 0x1F;

pub struct Line<'a> {
    pub start: usize,
    pub fields: Vec<Field<'a>>,
}

impl Line<'_> {
    pub fn as_text(&self, wanted: &Wanted) -> TextRow {
        let texts = self.fields.iter().map(|field| String::from_utf8_lossy(&field.text).into());
        TextRow::new(texts.collect(), wanted)
    }
}

pub struct FirstLines<'a> {
    pub delimiter: u8,
    pub lines: Vec<Line<'a>>,
    /// Where the line after the sample starts.
    pub end: usize,
}

impl<'a> FirstLines<'a> {
    /// Stops at a line that is cut off or malformed, which the row parser will come to itself.
    pub fn split(splitter: Splitter<'a>, most_cells: usize) -> Self {
        let (mut lines, mut at, mut cells) = (Vec::new(), 0, 0);
        while at < splitter.bytes.len()
            && lines.len() < SAMPLED_ROWS
            && (cells < SAMPLED_CELLS || lines.len() < FEWEST_SAMPLED_ROWS)
            && let Ok((fields, next)) = splitter.line(at, most_cells)
        {
            let is_too_wide = fields.len() > most_cells;
            let is_blank = |fields: &[Field]| fields.iter().all(|field| field.text.is_empty());
            let repeats_blank = lines.last().is_none_or(|line: &Line| is_blank(&line.fields));
            if !(repeats_blank && is_blank(&fields) && !fields[0].quoted) {
                cells += fields.len();
                lines.push(Line { start: at, fields });
            }
            at = next;
            if is_too_wide {
                break;
            }
        }
        Self { delimiter: splitter.delimiter, lines, end: at }
    }

    pub fn guess(bytes: &'a [u8], last: bool, has_header: bool, most_cells: usize) -> Self {
        let split = |delimiter| Self::split(Splitter { bytes, delimiter, last }, most_cells);
        let present = DELIMITERS.into_iter().filter(|&byte| memchr::memchr(byte, bytes).is_some());
        let scored =
            present.map(split).filter_map(|sample| Some((sample.evenness(has_header)?, sample)));
        let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|best| best.1).unwrap_or_else(|| {
            // Spaces part columns only where they part numbers, since text has them anyway.
            let spaced = split(b' ');
            let is_even = spaced.evenness(has_header) == Some(1.0);
            let fields = spaced.lines.last().map_or(&[][..], |line| &line.fields);
            let values = fields.iter().filter(|field| look(field) == Look::Value).count();
            if is_even && values > 1 { spaced } else { split(NO_DELIMITER) }
        })
    }

    /// The share of the lines that have the usual number of cells, if they make a table.
    fn evenness(&self, has_header: bool) -> Option<f64> {
        let is_filled = |line: &&Line| line.fields.len() > 1 || !line.fields[0].text.is_empty();
        let lines: Vec<&Line> = self.lines.iter().filter(is_filled).collect();
        let mut widths: Vec<usize> =
            lines[lines.len() / 2..].iter().map(|line| line.fields.len()).collect();
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2)?;
        let first_split = lines.iter().position(|line| line.fields.len() > 1)?;
        // Under a lone name, `1,5` is a number rather than a header below a title.
        let has_name = lines[first_split].fields.iter().any(|field| look(field) == Look::Word);
        let is_table = first_split == 0 || (usual > 1 && (has_name || !has_header));
        // R writes no name above its row names.
        let first = &lines[0].fields;
        let lacks_one = first.len() + 1 == usual && first.iter().all(|field| field.quoted);
        let even = lines.iter().filter(|line| line.fields.len() == usual.max(2)).count()
            + usize::from(lacks_one);
        is_table.then(|| even as f64 / lines.len() as f64)
    }
}

pub fn look(field: &Field) -> Look {
    Look::of(&String::from_utf8_lossy(&field.text), &CellRules::default())
}
