//! Checks the sizes and checksums that a Parquet file declares.
//!
//! The library allocates and recurses as the file tells it to, and neither a failed allocation nor
//! a stack overflow can be caught. It keeps page headers private, so they are read here first.

use std::io::{self, Read};

use ::parquet::basic::{Compression, Type};
use ::parquet::file::metadata::ColumnChunkMetaData;
use bytes::Bytes;

use super::thrift::{self, Met};
use super::{PARQUET, delta};
use crate::error::Result;
use crate::format::Limits;
use crate::format::binary::DecodedSize;
use crate::job::Job;

// Paths of field numbers, from the format's parquet.thrift.
const SCHEMA_ELEMENT: &[i16] = &[2, 0];
const CHILD_COUNT: &[i16] = &[2, 0, 5];
const INFLATED_SIZE: &[i16] = &[2];
const STORED_SIZE: &[i16] = &[3];
const CHECKSUM: &[i16] = &[4];
const ENCODING: &[i16] = &[5, 2];
const DICTIONARY_ENTRIES: &[i16] = &[7, 1];
const V2_ENCODING: &[i16] = &[8, 4];
const V2_DEFINITION_BYTES: &[i16] = &[8, 5];
const V2_REPETITION_BYTES: &[i16] = &[8, 6];
/// DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.
const DELTA_TEXT_ENCODINGS: [i64; 2] = [6, 7];

/// The library's largest struct for one in the footer, rounded up.
const BYTES_PER_STRUCT: usize = 512;
/// A decoded dictionary entry, at its largest.
const BYTES_PER_ENTRY: usize = 32;
/// That of a 256-bit decimal. The library allocates this width for null cells too.
const WIDEST_FIXED_VALUE: i32 = 32;
const BROTLI_BUFFER_BYTES: usize = 1 << 16;

/// The memory that decoding the footer takes.
pub(super) fn footer(footer: &[u8], limits: Limits) -> Result<usize> {
    // The schema is a tree in preorder. This holds how many children each open group still awaits.
    let mut awaited: Vec<i64> = Vec::new();
    let (mut children, mut deepest, mut structs) = (0, 0, 0);
    let length = thrift::walk(footer, |path, value| match (path, value) {
        (CHILD_COUNT, Met::Integer(count)) => children = count,
        (SCHEMA_ELEMENT, Met::End(_)) => {
            structs += 1;
            awaited.last_mut().into_iter().for_each(|count| *count = count.saturating_sub(1));
            awaited.push(std::mem::take(&mut children));
            deepest = deepest.max(awaited.len());
            while awaited.pop_if(|count| *count == 0).is_some() {}
        }
        (_, Met::End(_)) => structs += 1,
        _ => {}
    });
    // A list takes two levels of the schema.
    if deepest > 2 * limits.nesting {
        return Err(PARQUET.damaged("its columns are nested too deeply"));
    }
    if length.is_none() || !awaited.is_empty() {
        return Err(PARQUET.damaged("its footer cannot be read"));
    }
    Ok(2 * footer.len() + structs * BYTES_PER_STRUCT)
}

/// The memory that the largest of a column's chunks takes to decode.
pub(super) fn chunks<'a>(
    file: &Bytes,
    rows: usize,
    chunks: impl Iterator<Item = &'a ColumnChunkMetaData>,
    inflated: &DecodedSize,
    job: &Job,
) -> Result<usize> {
    let unreadable = || PARQUET.damaged("a page cannot be read");
    let mut largest = 0;
    for chunk in chunks {
        let is_fixed = chunk.column_type() == Type::FIXED_LEN_BYTE_ARRAY;
        if is_fixed && chunk.column_descr().type_length() > WIDEST_FIXED_VALUE {
            return Err(unreadable());
        }
        let (start, length) = chunk.byte_range();
        let pages = file.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        let (mut pages, mut memory) = (pages.ok_or_else(unreadable)?, 0);
        let mut has_delta_text = false;
        while !pages.is_empty() {
            job.check()?;
            let (page, stored) = Page::split_off(&mut pages).ok_or_else(unreadable)?;
            if page.checksum.is_some_and(|checksum| checksum != crc32fast::hash(stored)) {
                return Err(PARQUET.damaged("a page fails its checksum"));
            }
            has_delta_text |= page.has_delta_text;
            inflated.add(page.inflated.max(page.stored) as u64)?;
            if page.entries > page.inflated || page.overflows(stored, chunk.compression()) {
                return Err(unreadable());
            }
            memory += page.inflated + page.entries * BYTES_PER_ENTRY;
        }
        if has_delta_text {
            let _pages = job.reserve(memory)?;
            let repeated = delta::repeated_bytes(file, chunk, rows, job)?;
            inflated.add(repeated)?;
            // The library lists two lengths for each value of a page.
            memory += repeated as usize + rows * size_of::<[i32; 2]>();
        }
        largest = largest.max(memory);
    }
    Ok(largest)
}

#[derive(Default)]
struct Page {
    inflated: usize,
    stored: usize,
    checksum: Option<u32>,
    entries: usize,
    /// Version 2 pages start with levels that are not compressed.
    level_bytes: usize,
    has_delta_text: bool,
}

impl Page {
    fn split_off<'a>(pages: &mut &'a [u8]) -> Option<(Self, &'a [u8])> {
        let mut page = Self::default();
        let length = thrift::walk(pages, |path, value| {
            let Met::Integer(value) = value else { return };
            let size = value as u32 as usize;
            match path {
                INFLATED_SIZE => page.inflated = size,
                STORED_SIZE => page.stored = size,
                CHECKSUM => page.checksum = Some(value as u32),
                DICTIONARY_ENTRIES => page.entries = size,
                V2_DEFINITION_BYTES | V2_REPETITION_BYTES => page.level_bytes += size,
                ENCODING | V2_ENCODING => {
                    page.has_delta_text |= DELTA_TEXT_ENCODINGS.contains(&value)
                }
                _ => {}
            }
        })?;
        let stored = pages.split_off(..length + page.stored)?.get(length..)?;
        (page.level_bytes <= stored.len()).then_some((page, stored))
    }

    /// The library inflates these two codecs to their end, whatever size was declared.
    fn overflows(&self, stored: &[u8], codec: Compression) -> bool {
        let stored = &stored[self.level_bytes..];
        let decoder: Box<dyn Read> = match codec {
            Compression::GZIP(_) => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            Compression::BROTLI(_) => {
                Box::new(brotli_decompressor::Decompressor::new(stored, BROTLI_BUFFER_BYTES))
            }
            _ => return false,
        };
        let mut bounded = decoder.take(self.inflated as u64 + 1);
        // A page that does not inflate is the library's to refuse.
        io::copy(&mut bounded, &mut io::sink()).ok();
        bounded.limit() == 0
    }
}
