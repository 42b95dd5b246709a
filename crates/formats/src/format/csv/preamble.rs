//! Gets past the lines above a header, which need not be CSV at all.

use memchr::memchr2_iter;

use super::field::{Field, Splitter};
use super::first_lines::{DELIMITERS, Line};
use crate::error::Result;
use crate::format::Incoming;
use crate::format::header::LONGEST_PREAMBLE;
use crate::format::text::pipeline::FIRST_BYTES;
use crate::format::wanted::Wanted;
use crate::table::same_name;

/// Drops this many lines, or all that there are.
pub fn skip_lines(input: &mut Incoming, mut count: u32) -> Result<()> {
    while count > 0
        && let bytes @ [_, ..] = input.peek(FIRST_BYTES)?
    {
        // The last byte waits for the next round, since it may be half of a CRLF.
        let whole = bytes.len() - usize::from(bytes.len() == FIRST_BYTES);
        let found = later_lines(bytes).take_while(|&start| start <= whole).find(|_| {
            count -= 1;
            count == 0
        });
        input.advance(found.unwrap_or(whole));
    }
    Ok(())
}

/// How many lines lie above the first that heads the wanted columns, under any delimiter.
pub fn length(
    bytes: &[u8],
    last: bool,
    delimiter: Option<u8>,
    most_cells: usize,
    wanted: &Wanted,
) -> Option<u32> {
    let landmark = wanted.landmarks().next()?;
    let is_landmark =
        |field: &Field| str::from_utf8(&field.text).is_ok_and(|text| same_name(text, landmark));
    let is_header = |start: usize, end: usize, delimiter: u8| {
        let own = Splitter { bytes: &bytes[..end], delimiter, last: true };
        let (fields, _) = own.line(start, most_cells).ok()?;
        fields.iter().find(|field| fields.len() > 1 && is_landmark(field))?;
        let (below, _) = Splitter { bytes, delimiter, last }.line(end, most_cells).ok()?;
        let below = Line { start: end, fields: below }.as_text(wanted);
        Some(Line { start, fields }.as_text(wanted).heads(&below, wanted))
    };
    let delimiters = if delimiter.is_some() { delimiter.as_slice() } else { &DELIMITERS };
    let lines = [0].into_iter().chain(later_lines(bytes)).zip(later_lines(bytes));
    let found = lines.take(LONGEST_PREAMBLE + 1).position(|(start, end)| {
        delimiters.iter().any(|&delimiter| is_header(start, end, delimiter) == Some(true))
    });
    found.map(|count| count as u32)
}

/// Where each line after the first starts.
fn later_lines(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    ends.map(|at| at + 1)
}
