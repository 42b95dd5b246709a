//! CSV and TSV as spreadsheets and programs save them.

mod field;
mod first_lines;
mod layout;
mod rows;

use field::Splitter;
use first_lines::FirstLines;
use layout::Layout;
use rows::RowParser;

use super::header::{self, FEWEST_SAMPLED_ROWS};
use super::text::number::NO_MARK;
use super::text::pipeline::{self, FIRST_BYTES};
use super::wanted::Wanted;
use super::{Incoming, ReadOptions, Source};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Column, Mark, Piece, Table};

/// Lines longer than this share of it leave the sample with fewer of them.
const LARGEST_SAMPLE_BYTES: usize = 4 << 20;

pub fn read(input: &mut Incoming, source: &Source, options: &Options, job: &Job) -> Result<Table> {
    let reading: ReadOptions = options.peek()?;
    let has_header = reading.header.unwrap_or(true);
    let declared = excel_delimiter(input)?;
    let delimiter = reading.delimiter_byte()?.or(declared);

    let (bytes, last) = first_lines(input)?;
    refuse_other_text(bytes, has_header)?;
    let most = source.limits.columns;
    let sample = match delimiter {
        Some(delimiter) => FirstLines::split(Splitter { bytes, delimiter, last }, most),
        None => FirstLines::guess(bytes, last, has_header, most),
    };
    sample.lines.iter().try_for_each(|line| source.limits.check_columns(line.fields.len()))?;
    let wanted = Wanted::new(source, options);
    let Layout { start, names, decimal, verbatim } =
        Layout::new(&sample, has_header, reading.decimal_mark()?, &wanted)?;
    let rows = RowParser {
        delimiter: sample.delimiter,
        mark: decimal.assumed().map_or(NO_MARK, Mark::byte),
        verbatim,
        required: names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
        job,
    };
    input.advance(start);

    let mut columns: Vec<_> =
        names.into_iter().map(|name| Column::untyped(name, decimal)).collect();
    pipeline::read(&rows, input, job, |pieces: Vec<Piece>| {
        columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.append(piece));
        Ok(columns[0].rows())
    })?;
    header::table(columns)
}

/// Takes the line `sep=;` that tells Excel the delimiter.
fn excel_delimiter(input: &mut Incoming) -> Result<Option<u8>> {
    let &[b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n'] = input.peek(6)? else {
        return Ok(None);
    };
    input.advance(6);
    Ok(Some(delimiter))
}

/// Enough of the body to show its layout, and whether that is all of it.
fn first_lines<'a>(input: &'a mut Incoming) -> Result<(&'a [u8], bool)> {
    let mut size = FIRST_BYTES;
    loop {
        let bytes = input.peek(size)?;
        let has_enough = memchr::memchr2_iter(b'\n', b'\r', bytes).nth(2 * FEWEST_SAMPLED_ROWS);
        let last = bytes.len() < size;
        if last || has_enough.is_some() || size >= LARGEST_SAMPLE_BYTES {
            return Ok((input.peek(size)?, last));
        }
        size *= 4;
    }
}

fn refuse_other_text(bytes: &[u8], has_header: bool) -> Result<()> {
    let detail = if bytes.iter().take(16).filter(|&&byte| byte == 0).count() > 2 {
        "The body is neither text nor a known file format. If it is UTF-16, name that, as in \
         Content-Type: text/csv; charset=utf-16le."
    } else if has_header && memchr::memchr2(b'\n', b'\r', bytes).is_none() {
        "The body is not JSON, and as CSV it has only one line. curl's -d strips line ends, and \
         without @ it sends the name itself: send a file with --data-binary @file.csv."
    } else {
        return Ok(());
    };
    Err(Error::new(Code::MalformedBody, detail))
}
