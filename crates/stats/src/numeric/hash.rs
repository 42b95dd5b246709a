//! Hashes that stored digests rest on, so they must never change. Hashing libraries take one
//! message at a time, and these take a column of cells, each for the hash of its own row.

use super::ahead::{Ahead, LINE};
use super::vectorised;

/// Cells between two requests for those ahead. The compiler leaves a shorter loop scalar.
const RUN: usize = 16 * LINE;

/// SplitMix64's finaliser: every bit moves every other.
#[inline(always)]
fn avalanche(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The round of XXH3, whose product of halves every vector unit has.
#[inline(always)]
fn scramble(bits: u64) -> u64 {
    ((bits & 0xffff_ffff) * (bits >> 32)).wrapping_add(bits.rotate_left(32))
}

pub fn of_text(text: &str) -> u64 {
    text.bytes().fold(!(text.len() as u64), |hash, byte| avalanche(hash ^ u64::from(byte)))
}

/// Adds each cell's hash to its row's, and gives their sum. A cell is hashed with its row's `salt`.
pub fn add_cells(rows: &mut [u64], cells: &[f64], salts: &[u64], key: u64, ahead: Ahead) -> u64 {
    let (rows, last_rows) = rows.as_chunks_mut::<RUN>();
    let ((runs, last_cells), (salts, last_salts)) =
        (cells.as_chunks::<RUN>(), salts.as_chunks::<RUN>());
    vectorised(
        #[inline(always)]
        move || {
            let (fetch, mut sum) = (ahead.beside(cells), 0_u64);
            for (run, ((rows, cells), salts)) in rows.iter_mut().zip(runs).zip(salts).enumerate() {
                (0..RUN / LINE).for_each(|line| fetch(run * RUN / LINE + line));
                sum = sum.wrapping_add(add_run(rows, cells, salts, key));
            }
            sum.wrapping_add(add_run(last_rows, last_cells, last_salts, key))
        },
    )
}

#[inline(always)]
fn add_run(rows: &mut [u64], cells: &[f64], salts: &[u64], key: u64) -> u64 {
    let mut sum = 0_u64;
    for ((row, cell), salt) in rows.iter_mut().zip(cells).zip(salts) {
        // Every spelling of zero and of a missing cell gets the same bits.
        let cell = if cell.is_nan() { f64::NAN } else { cell + 0.0 };
        let hash = scramble(scramble(cell.to_bits() ^ key) ^ salt);
        (*row, sum) = (row.wrapping_add(hash), sum.wrapping_add(hash));
    }
    sum
}

/// Mixes each row's hash, so that no cell can change places with another row's, and gives their sum.
pub fn finish_rows(rows: &mut [u64]) -> u64 {
    rows.iter_mut().fold(0, |sum, row| {
        *row = avalanche(*row);
        sum.wrapping_add(*row)
    })
}
