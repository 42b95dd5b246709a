//! The size of text in Parquet's delta encodings, which declare it inside the compressed page.

use std::sync::Arc;

use ::parquet::basic::Encoding;
use ::parquet::column::page::Page;
use ::parquet::file::metadata::ColumnChunkMetaData;
use ::parquet::file::serialized_reader::SerializedPageReader;
use bytes::Bytes;

use super::PARQUET;
use super::thrift::{varint, zigzag};
use crate::error::Result;
use crate::job::Job;

/// The bytes that a chunk's values gain by repeating the start of the value before them.
/// Refuses a page that declares more values than the file has `rows`.
pub(super) fn repeated_bytes(
    file: &Bytes,
    chunk: &ColumnChunkMetaData,
    rows: usize,
    job: &Job,
) -> Result<u64> {
    let pages = SerializedPageReader::new(Arc::new(file.clone()), chunk, rows, None);
    let is_optional = chunk.column_descr().max_def_level() > 0;
    let (mut total, mut left) = (0_u64, rows as u64);
    for page in pages.map_err(|error| PARQUET.damaged(error))? {
        job.check()?;
        let page = page.map_err(|error| PARQUET.damaged(error))?;
        let repeated = of_page(&page, is_optional, &mut left);
        total = total
            .saturating_add(repeated.ok_or_else(|| PARQUET.damaged("its text cannot be read"))?);
    }
    Ok(total)
}

fn of_page(page: &Page, is_optional: bool, rows_left: &mut u64) -> Option<u64> {
    let has_prefixes = match page.encoding() {
        Encoding::DELTA_BYTE_ARRAY => true,
        Encoding::DELTA_LENGTH_BYTE_ARRAY => false,
        _ => return Some(0),
    };
    let levels = match page {
        Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
            *def_levels_byte_len as usize + *rep_levels_byte_len as usize
        }
        Page::DataPage { buf, def_level_encoding: Encoding::RLE, .. } if is_optional => {
            size_of::<u32>() + u32::from_le_bytes(*buf.first_chunk()?) as usize
        }
        Page::DataPage { .. } if !is_optional => 0,
        _ => return None,
    };
    let count = u64::from(page.num_values());
    *rows_left = rows_left.checked_sub(count)?;
    let mut rest = page.buffer().get(levels..)?;
    let prefixes = if has_prefixes { sum_of_lengths(&mut rest, count)? } else { 0 };
    sum_of_lengths(&mut rest, count).map(|_| prefixes)
}

/// Takes a `DELTA_BINARY_PACKED` list of up to `most` lengths off the front of `rest`.
fn sum_of_lengths(rest: &mut &[u8], most: u64) -> Option<u64> {
    let (block_size, runs, count) = (varint(rest)?, varint(rest)?, varint(rest)?);
    let run_size = block_size.checked_div(runs).filter(|size| count <= most && *size > 0)?;
    let mut length = zigzag(rest)? as i32;
    let (mut sum, mut left) = (u64::try_from(length).ok()?, count.saturating_sub(1));
    while left > 0 {
        let least_step = zigzag(rest)? as i32;
        for &width in rest.split_off(..usize::try_from(runs).ok()?)? {
            let (width, steps) = (u64::from(width), run_size.min(left));
            let size = if steps == 0 { 0 } else { run_size.checked_mul(width)? / 8 };
            let packed = rest.split_off(..usize::try_from(size).ok()?)?;
            for first in (0..steps).map(|step| step * width) {
                let bit = |at: u64| Some(i32::from(packed.get(at as usize / 8)? >> (at % 8) & 1));
                let step = (first..first + width)
                    .rev()
                    .try_fold(0, |high, at| Some(high << 1 | bit(at)?))?;
                length = length.wrapping_add(least_step).wrapping_add(step);
                sum += u64::try_from(length).ok()?;
            }
            left -= steps;
        }
    }
    Some(sum)
}
