//! CSV and TSV as spreadsheets and programs save them.

mod field;
mod first_lines;
mod layout;
mod preamble;
mod rows;

use field::Splitter;
use first_lines::FirstLines;
use layout::Layout;
use rows::RowParser;

use super::header::{self, FEWEST_SAMPLED_ROWS, Header};
use super::text::Fault;
use super::text::number::NO_MARK;
use super::text::pipeline::{self, FIRST_BYTES};
use super::wanted::Wanted;
use super::{Incoming, ReadOptions, Source};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Column, Mark, Table, row_index};

/// The sample stops growing at this size, even if it has few lines.
const LARGEST_SAMPLE_BYTES: usize = 4 << 20;
/// Telling what a sampled cell looks like takes about as long as this many multiplications.
const COST_OF_A_LOOK: usize = 100;

pub fn read(input: &mut Incoming, source: &Source, options: &Options, job: &Job) -> Result<Table> {
    let reading: ReadOptions = options.peek()?;
    let mut header = Header::of(&reading)?;
    let declared = excel_delimiter(input.peek(6)?);
    if !matches!(header, Header::After(_)) {
        preamble::skip_lines(input, declared.is_some().into())?;
    }
    let (delimiter, most) = (reading.delimiter_byte()?.or(declared), source.limits.columns);
    let (has_header, wanted) = (header != Header::Absent, Wanted::new(source, options));
    // Goes round again only if the header lies below a preamble that misled the first lines.
    let (delimiter, layout) = loop {
        if let Header::After(lines) = header {
            preamble::skip_lines(input, lines)?;
            if matches!(input.peek(1)?, [] | [b'\n' | b'\r']) {
                return Err(header::empty_line(lines));
            }
        }
        let (bytes, last) = first_bytes(input)?;
        refuse_other_text(bytes, has_header)?;
        let sample = match delimiter {
            Some(delimiter) => FirstLines::split(Splitter { bytes, delimiter, last }, most),
            None => FirstLines::guess(bytes, last, has_header, most),
        };
        sample.lines.iter().try_for_each(|line| source.limits.check_columns(line.fields.len()))?;
        let widths = sample.lines.iter().map(|line| line.fields.len());
        job.spend(widths.clone().sum::<usize>() * COST_OF_A_LOOK)?;
        job.spend(widths.max().unwrap_or(0) * source.model_width())?;
        let rows: Vec<_> = sample.lines.iter().map(|line| line.as_text(&wanted)).collect();
        let first = header.locate(&rows, &wanted);
        match header {
            Header::Sought
                if !first.is_some_and(|first| rows[first].will_do(&wanted))
                    && let Some(lines) =
                        preamble::length(bytes, last, delimiter, most, &wanted) =>
            {
                header = Header::After(lines);
            }
            Header::After(lines) if first.is_some_and(|first| sample.lines[first].start > 0) => {
                return Err(header::empty_line(lines));
            }
            _ => {
                let mark = reading.decimal_mark()?;
                break (
                    sample.delimiter,
                    Layout::new(&sample, &rows, first, has_header, mark, &wanted)?,
                );
            }
        }
    };
    input.advance(layout.start);
    let skipped = reading.skip_rows.unwrap_or_default();
    read_rows(input, delimiter, layout, &skipped, job)
}

/// A row may have the wrong number of cells if it is `skipped`, and is then all missing cells.
fn read_rows(
    input: &mut Incoming,
    delimiter: u8,
    Layout { names, decimal, verbatim, .. }: Layout,
    skipped: &[i32],
    job: &Job,
) -> Result<Table> {
    let parser = RowParser {
        delimiter,
        mark: decimal.assumed().map_or(NO_MARK, Mark::byte),
        verbatim,
        required: names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
        most_ragged: skipped.len(),
        job,
    };
    let mut columns: Vec<_> =
        names.into_iter().map(|name| Column::untyped(name, decimal)).collect();
    let starts_blank = columns.len() == 1 && starts_with_empty_line(input.peek(FIRST_BYTES)?);
    let (mut ragged, mut first_blank) = (Vec::new(), starts_blank.then_some(0));
    let read = pipeline::read(&parser, input, job, |block| {
        let first_row = columns[0].rows();
        ragged.extend(block.ragged.into_iter().map(|(row, fault)| (first_row + row, fault)));
        first_blank = first_blank.or(block.first_blank.map(|above| first_row + above));
        columns.iter_mut().zip(block.pieces).for_each(|(column, piece)| column.append(piece));
        match ragged.len() > skipped.len() {
            true => refuse_ragged(&mut ragged, skipped, None).map(|()| columns[0].rows()),
            false => Ok(columns[0].rows()),
        }
    });
    refuse_ragged(&mut ragged, skipped, read.is_ok().then(|| columns[0].rows()))?;
    read?;
    Ok(header::table(columns)?.with_first_blank(first_blank))
}

/// Python on Windows may end every line with two returns, which makes no empty one.
fn starts_with_empty_line(bytes: &[u8]) -> bool {
    matches!(bytes, [b'\n' | b'\r', ..]) && memchr::memmem::find(bytes, b"\r\r\n").is_none()
}

/// Fails on the first of these rows that is not skipped. Only a table that was read whole has a
/// count of `rows`, and an end to count from.
fn refuse_ragged(
    ragged: &mut Vec<(usize, Fault)>,
    skipped: &[i32],
    rows: Option<usize>,
) -> Result<()> {
    let places = skipped.iter().filter(|&&number| number > 0 || rows.is_some());
    let places = places.filter_map(|&number| row_index(number, rows.unwrap_or(usize::MAX)));
    let places: foldhash::HashSet<usize> = places.collect();
    let first = ragged.drain(..).find(|(row, _)| !places.contains(row));
    first.map_or(Ok(()), |(row, fault)| Err(fault.into_error(0, Some(row))))
}

/// The delimiter in a first line `sep=;`, which is meant for Excel.
fn excel_delimiter(start: &[u8]) -> Option<u8> {
    let &[b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n'] = start else { return None };
    Some(delimiter)
}

/// Enough of the body to show its layout, and whether that is all of it.
fn first_bytes<'a>(input: &'a mut Incoming) -> Result<(&'a [u8], bool)> {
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
