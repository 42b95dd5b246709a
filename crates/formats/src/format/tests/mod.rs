//! The fast readers against serde_json and csv-core, on bodies that arrive in arbitrary chunks.

mod csv;
mod json;

use bytes::Bytes;
use fastrand::Rng;

use super::{Source, decode};
use crate::error::Result;
use crate::job::Job;
use crate::options::Options;
use crate::table::Table;

/// Rows for tables of one block, of a few, and of enough to keep several workers busy.
const SIZES: [usize; 6] = [1, 2, 7, 60, 2500, 12_000];

fn decode_in_chunks(body: &[u8], content_type: &str, query: &str, rng: &mut Rng) -> Result<Table> {
    let longest = [3, 100, 70_000, 1 << 20][rng.usize(usize::from(body.len() > 20_000)..4)];
    let mut rest = Bytes::copy_from_slice(body);
    let chunks = std::iter::from_fn(|| {
        (!rest.is_empty()).then(|| Ok(rest.split_to(rng.usize(..=longest).min(rest.len()))))
    });
    let source = Source { content_type: Some(content_type), ..Source::default() };
    decode(chunks, &source, &mut Options::from_query(query), &Job::default())
}

/// Text that is full of what looks like the end of a row in one format or another.
fn awkward_text(rng: &mut Rng) -> String {
    const PARTS: [&str; 14] =
        ["a", "Zoë", "],[", "},{", "\",\"", ",", "\n", "\r\n", "\"", "\\", "😀", " ", "}\n{", "1"];
    std::iter::once("w")
        .chain((0..rng.usize(..5)).map(|_| PARTS[rng.usize(..PARTS.len())]))
        .collect()
}

fn any_float(rng: &mut Rng) -> f64 {
    match rng.u8(..4) {
        0 => f64::from(rng.i32(-2000..2000)),
        1 => f64::from(rng.i32(..)) / 1e6,
        2 => rng.f64() - 0.5,
        _ => (rng.f64() - 0.5) * 10f64.powi(rng.i32(-300..15)),
    }
}
