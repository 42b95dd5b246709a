//! Tells a repeat from another request that was sent with the same `Idempotency-Key` by mistake.
//!
//! It is taken of the table as it was read. The body would not do, since a form's boundary and a
//! gzip header differ from one try to the next; nor would the model, whose last digits depend on
//! the processor.

use std::io::Write;

use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::http::answer::to_json;
use crate::job::Job;
use crate::table::{Cell, Column, Table};

/// Between checks for cancellation. Their cells stay in the processor's cache.
const BLOCK_ROWS: usize = 4096;

pub fn of(value: &impl Serialize) -> Result<u32> {
    Ok(of_bytes(&to_json(value)?))
}

pub fn of_bytes(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

pub fn of_table(table: &Table, job: &Job) -> Result<u32> {
    let each = |column| Ok((Column::name(column), of_column(column, job)?));
    of(&table.columns().par_iter().map(each).collect::<Result<Vec<_>>>()?)
}

fn of_column(column: &Column, job: &Job) -> Result<u32> {
    // No UTF-8 text holds these bytes.
    const NUMBER: u8 = 0xFE;
    const END: u8 = 0xFF;
    let (mut hasher, mut bytes) = (crc32fast::Hasher::new(), Vec::new());
    for start in (0..column.rows()).step_by(BLOCK_ROWS) {
        job.check()?;
        for cell in column.cells(start..column.rows().min(start + BLOCK_ROWS)) {
            if let Cell::Number(number) = cell {
                bytes.push(NUMBER);
                bytes.extend(number.to_le_bytes());
                continue;
            }
            // Text can be long, so it is not gathered.
            write!(bytes, "{cell}").map_err(|_| Error::internal())?;
            bytes.push(END);
            hasher.update(&bytes);
            bytes.clear();
        }
        hasher.update(&bytes);
        bytes.clear();
    }
    Ok(hasher.finalize())
}
