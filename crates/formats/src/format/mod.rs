//! Bytes to and from tables. Every wire format is a codec for the one table type.

mod binary;
mod columnar;
mod compressed;
mod csv;
pub mod encode;
mod header;
mod input;
mod json;
mod kind;
mod multipart;
mod parquet;
mod source;
pub mod tensors;
#[cfg(test)]
mod tests;
mod text;
mod wanted;
mod xlsx;

use bytes::Bytes;

pub use columnar::from_arrow;
use compressed::Inflated;
pub use input::Incoming;
use kind::{Kind, SNIFFED_BYTES};
pub use source::{Limits, ModelColumns, ReadOptions, Source};
use text::Transcoded;

use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::options::Options;
use crate::table::{CellRules, Table};

/// A compressed file in a form in a compressed request.
const MOST_LAYERS: usize = 3;

/// Reads a body as a table while it arrives.
///
/// Options in a JSON body or a form are added to `options`, and `ReadOptions` are taken out.
pub fn decode(
    mut body: impl Iterator<Item = Result<Bytes>>,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    finish(read(&mut body, source, options, job, 0)?, options, job)
}

/// Applies the `ReadOptions` that hold in every format, and takes them all out of `options`.
pub fn finish(mut table: Table, options: &mut Options, job: &Job) -> Result<Table> {
    options.peek::<CellRules>()?.check()?;
    table.charge_to(job);
    let reading: ReadOptions = options.take()?;
    if let Some(numbers) = &reading.skip_rows {
        table.skip_rows(numbers, job)?;
    }
    if let Some(mark) = reading.decimal_mark()? {
        table.set_decimal(mark);
    }
    Ok(table)
}

/// Whether the body is text as it stands, so that its length bounds the work of reading it.
pub fn is_plain_text(source: &Source, body: &[u8]) -> bool {
    matches!(Kind::of(source, body), Ok(Kind::Json | Kind::Ndjson | Kind::Csv))
}

/// Picks the decoder. One that unwraps a body calls this again with what was inside.
fn read(
    body: &mut dyn Iterator<Item = Result<Bytes>>,
    source: &Source,
    options: &mut Options,
    job: &Job,
    layers: usize,
) -> Result<Table> {
    if layers > MOST_LAYERS {
        let detail = "The table lies under too many layers of compression. Compress it once.";
        return Err(Error::new(Code::MalformedBody, detail));
    }
    let mut input = Incoming::new(body, source.limits, job);
    let kind = Kind::of(source, input.peek(SNIFFED_BYTES)?)?;
    if let Some(framing) = source.tensors.filter(|_| !matches!(kind, Kind::Gzip | Kind::Zstd)) {
        return tensors::read(input, framing, source, options, job);
    }
    let table = match kind {
        Kind::Json | Kind::Ndjson | Kind::Csv => read_text(input, kind, source, options, job),
        Kind::Arrow => columnar::ipc::read(input, source, job),
        Kind::Parquet => parquet::read(input, source, job),
        Kind::Xlsx => xlsx::read(input, source, options, job),
        Kind::Gzip => {
            let mut inflated = Inflated::gzip(input);
            return read(&mut inflated, &compressed::inside(source), options, job, layers + 1);
        }
        Kind::Zstd => {
            let mut inflated = Inflated::zstd(input, job)?;
            return read(&mut inflated, &compressed::inside(source), options, job, layers + 1);
        }
        Kind::Multipart => {
            let part = multipart::read(input, source, options, job)?;
            let (content_type, length) = (part.content_type.as_deref(), Some(part.length()));
            let mut chunks = part.chunks.into_iter().map(|(chunk, _claim)| Ok(chunk));
            let source = Source { content_type, length, ..*source };
            return read(&mut chunks, &source, options, job, layers + 1);
        }
    }?;
    options.peek::<ReadOptions>()?.check(kind)?;
    Ok(table)
}

fn read_text(
    mut input: Incoming,
    kind: Kind,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    match text::foreign_encoding(&mut input, source.content_type)? {
        None => read_utf8(input, kind, source, options, job),
        Some(encoding) => {
            let mut chunks = Transcoded::new(input, encoding);
            read_utf8(Incoming::new(&mut chunks, source.limits, job), kind, source, options, job)
        }
    }
}

fn read_utf8(
    mut input: Incoming,
    kind: Kind,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    let start = input.peek(SNIFFED_BYTES)?;
    if start.len() < SNIFFED_BYTES && start.trim_ascii().is_empty() {
        let detail = "The body is empty. Send a table, as with curl --data-binary @file.csv.";
        return Err(Error::new(Code::MalformedBody, detail));
    }
    match kind {
        Kind::Csv => csv::read(&mut input, source, options, job),
        _ => json::read(&mut input, kind == Kind::Ndjson, source, options, job),
    }
}
