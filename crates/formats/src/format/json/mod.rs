//! JSON in every form that holds a table, and NDJSON.
//!
//! The calling thread walks the outline of the document, and hands each long list to the pipeline.

mod bare;
mod cursor;
mod keys;
mod lists;
mod members;
mod object;
mod records;
mod request;
mod rows;
mod spellings;

use cursor::{Cursor, is_space};
use object::Object;
use records::Enclosure;

use super::text::Fault;
use super::text::pipeline::FIRST_BYTES;
use super::wanted::Wanted;
use super::{Incoming, Limits, ModelColumns, Source};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Column, Table, same_name};

#[derive(Clone, Copy)]
struct Context<'a> {
    limits: &'a Limits,
    model: Option<&'a ModelColumns<'a>>,
    job: &'a Job,
}

impl Context<'_> {
    fn cursor<'b>(&self, bytes: &'b [u8]) -> Cursor<'b> {
        Cursor::new(bytes, self.limits.nesting)
    }
}

/// Columns with a count of their rows, which records without keys have too.
#[derive(Default)]
pub struct Grid {
    columns: Vec<Column>,
    rows: usize,
}

/// `by_lines` says that the body was declared to be NDJSON.
pub fn read(
    input: &mut Incoming,
    by_lines: bool,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    let context = Context { limits: &source.limits, model: source.model.as_ref(), job };
    let opener = step(input, context, |cursor, _| match cursor.peek()? {
        opener @ (b'[' | b'{') => Ok(opener),
        _ => Err(Fault::Syntax(cursor.at, "{ or [ (for a CSV file, send Content-Type: text/csv)")),
    })?;
    let records = |input: &mut Incoming, enclosure: Enclosure, options: &Options| {
        spellings::merge(records::read(input, enclosure, context)?, source, options, job)
    };
    let start = input.peek(FIRST_BYTES)?;
    if opener == b'{' && (by_lines || has_records_on_lines(start)) {
        return Table::new(records(input, Enclosure::Lines, options)?);
    }
    let is_keyed =
        opener == b'{' && has_keyed_records(context.cursor(&start[1..]), source, options);
    input.advance(1);
    if opener == b'{' && !is_keyed {
        let object = Object::read(input, true, context)?;
        expect_end(input)?;
        return request::table(object, source, options, job);
    }
    let columns = match step(input, context, |cursor, _| cursor.peek())? {
        _ if is_keyed => records(input, Enclosure::Keyed, options)?,
        b'{' => records(input, Enclosure::List, options)?,
        b'[' => request::numbered(rows::read(input, context)?, options)?,
        b']' => {
            input.advance(1);
            no_rows(source)
        }
        _ => {
            step(input, context, |cursor, _| cursor.skip_value())?;
            let detail = "A list of single values is not a table. Send it as {\"x\": […]}.";
            return Err(Error::new(Code::InvalidTable, detail));
        }
    };
    expect_end(input)?;
    Table::new(columns)
}

/// An empty list of records has whatever columns a model asks for.
fn no_rows(source: &Source) -> Vec<Column> {
    source.model.iter().flat_map(|model| model.columns).map(Column::new).collect()
}

/// Runs `parse` on the next bytes, with more of them for as long as it runs short. It may move its
/// second argument past what it has dealt with, and is then resumed from there.
fn step<T>(
    input: &mut Incoming,
    context: Context,
    mut parse: impl FnMut(&mut Cursor, &mut usize) -> Result<T, Fault>,
) -> Result<T> {
    let mut size = 4096;
    loop {
        let offset = input.offset();
        let bytes = input.peek(size)?;
        let (mut cursor, mut consumed) = (context.cursor(bytes), 0);
        match parse(&mut cursor, &mut consumed) {
            Ok(found) => {
                let end = cursor.at;
                input.advance(end);
                return Ok(found);
            }
            Err(Fault::Short) if bytes.len() == size && consumed == 0 => size *= 2,
            Err(Fault::Short) if bytes.len() == size => input.advance(consumed),
            Err(fault) => return Err(fault.into_error(offset, None)),
        }
    }
}

/// No single JSON value has a line that starts with `{` after one that ends with `}`.
fn has_records_on_lines(start: &[u8]) -> bool {
    let opens = |&end: &usize| start[end + 1..].iter().find(|&&byte| byte != b' ') == Some(&b'{');
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', start).filter(opens);
    ends.any(|end| start[..end].trim_ascii_end().ends_with(b"}"))
}

/// pandas' `orient="index"` looks just like its columns, but has the wanted names inside.
fn has_keyed_records(mut cursor: Cursor, source: &Source, options: &Options) -> bool {
    const MOST_KEYS: usize = 2000;
    let mut search = || -> Result<bool, Fault> {
        let outer = cursor.key()?;
        if !cursor.take(b'{')? || matches!(&*outer, b"data" | b"schema" | b"reference") {
            return Ok(false);
        }
        let wanted = Wanted::new(source, options);
        let is_landmark = |key: &[u8]| {
            let key = String::from_utf8_lossy(key);
            key.parse::<f64>().is_err() && wanted.landmarks().any(|name| same_name(name, &key))
        };
        let mut found = false;
        for _ in 0..MOST_KEYS {
            found |= is_landmark(&cursor.key()?);
            cursor.skip_value()?;
            if !cursor.goes_on(b'}')? {
                break;
            }
        }
        let next_is_alike =
            !cursor.goes_on(b'}')? || (cursor.key().is_ok() && cursor.take(b'{')?);
        Ok(found && next_is_alike && !is_landmark(&outer))
    };
    search().unwrap_or(false)
}

fn expect_end(input: &mut Incoming) -> Result<()> {
    loop {
        let offset = input.offset();
        let rest = input.peek(4096)?;
        match (rest.len(), rest.iter().position(|&byte| !is_space(byte))) {
            (0, _) => return Ok(()),
            (length, None) => input.advance(length),
            (_, Some(at)) => {
                let expected = "the end of the body (send NDJSON with --data-binary and \
                                Content-Type: application/x-ndjson)";
                return Err(Fault::Syntax(at, expected).into_error(offset, None));
            }
        }
    }
}
