//! Bytes to and from tables. Every wire format is a codec for the one table type.

mod binary;
mod columnar;
mod compressed;
pub mod encode;
pub mod grid;
mod input;
mod kind;
mod multipart;
mod parquet;
mod source;
mod xlsx;

use bytes::Bytes;

use compressed::Inflated;
pub use input::Input;
use kind::{Kind, SNIFFED_BYTES};
pub use source::{Limits, ModelColumns, ReadOptions, Source};

use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::pool::Job;
use crate::table::Table;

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
    let table = read(&mut body, source, options, job, 0)?;
    options.take::<ReadOptions>()?;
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
    let mut input = Input::new(body, source.limits, job);
    let kind = Kind::of(source, input.peek(SNIFFED_BYTES)?)?;
    match kind {
        Kind::Json | Kind::Ndjson | Kind::Csv => unimplemented!(),

        Kind::Arrow => columnar::ipc::read(input, source, job),
        Kind::Parquet => parquet::read(input, source, job),
        Kind::Xlsx => xlsx::read(input, source, options, job),
        Kind::Gzip => {
            read(&mut Inflated::gzip(input), &compressed::inside(source), options, job, layers + 1)
        }
        Kind::Zstd => {
            let mut inflated = Inflated::zstd(input, job)?;
            read(&mut inflated, &compressed::inside(source), options, job, layers + 1)
        }
        Kind::Multipart => {
            let part = multipart::read(input, source, options, job)?;
            let (content_type, length) = (part.content_type.as_deref(), Some(part.length()));
            let mut chunks = part.chunks.into_iter().map(|(chunk, _claim)| Ok(chunk));
            read(&mut chunks, &Source { content_type, length, ..*source }, options, job, layers + 1)
        }
    }
}
