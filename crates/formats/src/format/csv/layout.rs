//! What the first lines say about a CSV file: where its rows start, and how to read each column.

use super::field::Field;
use super::first_lines::{FirstLines, Line};
use crate::error::{Code, Error, Result};
use crate::format::header::{self, TextRow};
use crate::format::wanted::Wanted;
use crate::table::{Decimal, Look, Mark, MarkVotes};

/// The mark is taken as the file's if it has this many votes for each against.
const CLEAR_MAJORITY: usize = 10;

pub struct Layout {
    /// The place of the first row of data.
    pub start: usize,
    pub names: Vec<String>,
    pub decimal: Decimal,
    pub verbatim: Vec<bool>,
}

impl Layout {
    /// `rows` are the sample's lines as text, and `first` is the header's place among them.
    pub fn new(
        sample: &FirstLines,
        rows: &[TextRow],
        first: Option<usize>,
        has_header: bool,
        mark: Option<Mark>,
        wanted: &Wanted,
    ) -> Result<Self> {
        let malformed = |detail: &str| Error::new(Code::MalformedBody, detail);
        let first = first.ok_or_else(|| {
            malformed("The body has no whole line of cells. Check that every quote is closed.")
        })?;
        let is_text = |field: &Field| str::from_utf8(&field.text).is_ok();
        if has_header && !sample.lines[first].fields.iter().all(is_text) {
            return Err(malformed(
                "The header is not UTF-8. Save the file as UTF-8, or name its encoding, as in \
                 Content-Type: text/csv; charset=windows-1252.",
            ));
        }
        let first_data = first + usize::from(has_header);
        let data = &rows[first_data..];
        let mut names = header::names(has_header.then(|| &rows[first]), rows[first].cells.len());
        if has_header && has_row_names(sample, first_data, names.len()) {
            names.insert(0, String::new());
        }
        let decimal = mark.map_or_else(|| decimal(data, sample.delimiter), Decimal::Given);
        // `3.400` must not become 3.4 before the model's own mark is heard.
        let decimal = if wanted.may_have_decimal_comma() {
            decimal.recalling(Decimal::LikelyComma)
        } else {
            decimal
        };
        let is_verbatim = |(column, name): (usize, &String)| {
            wanted.needs_spelling(name)
                || has_only_words(data, column, wanted)
                || data.iter().any(|row| needs_spelling(row, column, decimal))
        };
        let verbatim = names.iter().enumerate().map(is_verbatim).collect();
        let start = sample.lines.get(first_data).map_or(sample.end, |line| line.start);
        Ok(Self { start, names, decimal, verbatim })
    }
}

/// R's `write.table` starts each row with a quoted name that the header has no cell for.
fn has_row_names(sample: &FirstLines, first_data: usize, names: usize) -> bool {
    let lines = || sample.lines[first_data..].iter().filter(|line| line.fields.len() > 1);
    let mut seen = foldhash::HashSet::default();
    let mut is_named = |line: &Line| {
        let name = &line.fields[0];
        (name.quoted || sample.delimiter != b',') && seen.insert(name.text.to_vec())
    };
    lines().all(|line| line.fields.len() == names + 1 && is_named(line))
        && lines().any(|line| !line.fields[names].text.trim_ascii().is_empty())
}

fn decimal(data: &[TextRow], delimiter: u8) -> Decimal {
    const ENOUGH_VOTES: usize = 200;
    let mut votes = MarkVotes::default();
    for row in data {
        let marked = row.cells.iter().filter(|cell| cell.contains(['.', ',']));
        marked.for_each(|cell| votes.add(Mark::shown_by(cell.trim()), 1));
        if votes.point + votes.comma > ENOUGH_VOTES {
            break;
        }
    }
    let is_clear = votes.point.max(votes.comma) > CLEAR_MAJORITY * votes.point.min(votes.comma);
    match votes.winner() {
        // Beside a quoted `1,2`, which may be a list, an unquoted `1.234` could be either.
        Some(Mark::Comma) if delimiter == b',' && votes.point == 0 && has_plain_point(data) => {
            Decimal::Unknown
        }
        Some(mark)
            if is_clear && (delimiter != b',' || mark == Mark::Point || votes.point == 0) =>
        {
            Decimal::Seen(mark)
        }
        _ if delimiter == b',' && votes.point > 0 => Decimal::SomePoints,
        // Semicolons are what spreadsheets write where the comma is the decimal mark.
        _ if delimiter == b';' && votes.comma + votes.point == 0 => Decimal::LikelyComma,
        _ if delimiter == b';' || votes.comma > 0 => Decimal::Unknown,
        _ => Decimal::LikelyPoint,
    }
}

fn has_plain_point(data: &[TextRow]) -> bool {
    let mut cells = data.iter().flat_map(|row| &row.cells);
    cells.any(|cell| cell.contains('.') && cell.parse::<f64>().is_ok())
}

/// Beside a word, `1.10` may be a name; beside a number with the other mark, it may be misread.
fn needs_spelling(row: &TextRow, column: usize, decimal: Decimal) -> bool {
    let Some(cell) = row.cells.get(column) else { return false };
    let other = if decimal.assumed() == Some(Mark::Comma) { '.' } else { ',' };
    let dissents =
        || Mark::shown_by(cell.trim()).is_some_and(|mark| Some(mark) != decimal.assumed());
    row.looks[column] == Look::Word || (cell.contains(other) && dissents())
}

/// Dates, prices and booleans, whose cells it would only waste time to try as plain numbers.
fn has_only_words(data: &[TextRow], column: usize, wanted: &Wanted) -> bool {
    let cells = data.iter().filter_map(|row| row.cells.get(column)).map(|cell| cell.trim());
    let mut filled = cells.filter(|cell| !wanted.rules.means_missing(cell)).peekable();
    filled.peek().is_some() && filled.all(|cell| cell.replacen(',', ".", 1).parse::<f64>().is_err())
}
