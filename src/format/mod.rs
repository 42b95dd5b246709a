//! Bytes to and from tables. Every wire format is a codec for the one table type.

pub mod encode;
pub mod grid;
mod input;
mod kind;
mod source;

use bytes::Bytes;

pub use input::Input;
use kind::{Kind, SNIFFED_BYTES};
pub use source::{Limits, ModelColumns, ReadOptions, Source};

use crate::error::Result;
use crate::options::Options;
use crate::pool::Job;
use crate::table::Table;

/// Reads a body as a table while it arrives.
///
/// Options in a JSON body or a form are added to `options`, and `ReadOptions` are taken out.
pub fn decode(
    mut body: impl Iterator<Item = Result<Bytes>>,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    let table = read(&mut body, source, options, job)?;
    options.take::<ReadOptions>()?;
    Ok(table)
}

/// Picks the decoder. One that unwraps a body calls this again with what was inside.
fn read(
    body: &mut dyn Iterator<Item = Result<Bytes>>,
    source: &Source,
    _options: &mut Options,
    job: &Job,
) -> Result<Table> {
    let mut input = Input::new(body, source.limits, job);
    let kind = Kind::of(source, input.peek(SNIFFED_BYTES)?)?;
    match kind {
        Kind::Json | Kind::Ndjson | Kind::Csv => unimplemented!(),

        Kind::Arrow => unimplemented!(),
        Kind::Parquet => unimplemented!(),
        Kind::Xlsx => unimplemented!(),
        Kind::Gzip | Kind::Zstd => unimplemented!(),
        Kind::Multipart => unimplemented!(),
    }
}
