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

/// R's `write.table` starts each row with a name that the header has no cell for, and quotes it as
/// it does the header. A last column of stray remarks gives such rows too, but is mostly empty.
fn has_row_names(sample: &FirstLines, first_data: usize, names: usize) -> bool {
    let lines = || sample.lines[first_data..].iter().filter(|line| line.fields.len() > 1);
    let is_quoted = sample.lines[first_data - 1].fields[0].quoted;
    let mut seen = foldhash::HashSet::default();
    let mut is_named = |line: &Line| {
        let name = &line.fields[0];
        (name.quoted || !(is_quoted || sample.delimiter == b',')) && seen.insert(name.text.to_vec())
    };
    let is_full = |line: &&Line| !line.fields[names].text.trim_ascii().is_empty();
    lines().all(|line| line.fields.len() == names + 1 && is_named(line))
        && 2 * lines().filter(is_full).count() > lines().count()
}

fn decimal(data: &[TextRow], delimiter: u8) -> Decimal {
    let mut votes = MarkVotes::default();
    let voters = voters(data);
    voters.iter().for_each(|cell| votes.add(Mark::shown_by(cell), 1));
    let MarkVotes { point, comma } = votes;
    let is_clear = point.max(comma) > CLEAR_MAJORITY * point.min(comma);
    let are_choices = || {
        let mut commas = voters.iter().filter(|cell| Mark::shown_by(cell) == Some(Mark::Comma));
        commas.all(|cell| may_be_choices(cell))
    };
    let has_plain_point = || voters.iter().any(|at| at.contains('.') && at.parse::<f64>().is_ok());
    match (delimiter, votes.winner()) {
        // Semicolons are what spreadsheets write where the comma is the decimal mark.
        (b';', None) => Decimal::LikelyComma,
        (_, None) => Decimal::LikelyPoint,
        (b';', Some(mark)) | (_, Some(mark @ Mark::Point)) if is_clear => Decimal::Seen(mark),
        (b',', _) if point > 0 => Decimal::SomePoints,
        // Beside a quoted `1,2`, an unquoted `1.234` could be either.
        (b',', _) if has_plain_point() => Decimal::Unknown,
        (_, Some(mark)) if is_clear && !are_choices() => Decimal::Seen(mark),
        _ => Decimal::Unknown,
    }
}

/// The cells with a point or a comma, but for the columns of codes. Beside `1.2.10` or
/// `192.168.1.20`, a cell that reads as a number says nothing of the file's numbers.
fn voters(data: &[TextRow]) -> Vec<&str> {
    const ENOUGH_VOTERS: usize = 400;
    let (mut voters, mut codes) = (Vec::new(), foldhash::HashSet::default());
    for row in data {
        for (column, cell) in row.cells.iter().enumerate().filter(|at| at.1.contains(['.', ','])) {
            if row.looks[column] != Look::Word {
                voters.push((column, cell.trim()));
            } else if cell.trim().bytes().all(|byte| b"0123456789.,".contains(&byte)) {
                codes.insert(column);
            }
        }
        if voters.len() > ENOUGH_VOTERS {
            break;
        }
    }
    voters.into_iter().filter(|(column, _)| !codes.contains(column)).map(|at| at.1).collect()
}

/// Ticked boxes are listed in order, as in `1,3`. Most decimals, such as `12,5`, are not.
fn may_be_choices(cell: &str) -> bool {
    const MOST_CHOICES: u8 = 20;
    let choice = |text: &str| text.parse::<u8>().ok().filter(|_| !text.starts_with('0'));
    let pair = cell.split_once(',').and_then(|(first, second)| choice(first).zip(choice(second)));
    pair.is_some_and(|(first, second)| first < second && second <= MOST_CHOICES)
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
