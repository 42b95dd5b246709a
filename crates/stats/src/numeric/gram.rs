//! Aᵀ B for a few tall columns.
//!
//! A general product spends most of its time packing such a shape. Here each entry is a dot
//! product, and a tile of them shares its loads.

use faer::MatMut;
use pulp::{Arch, Simd, WithSimd};

/// Twelve sums and four operands fill AVX2's sixteen registers.
const TILE_ROWS: usize = 3;
const TILE_COLUMNS: usize = 4;

/// `left` has a column for each row of `target`, and `right` one for each of its columns.
pub fn add_dots(target: MatMut<f64>, left: &[f64], right: &[f64]) {
    Arch::new().dispatch(Tiles { target, left, right, is_lower: false });
}

/// The same for the lower triangle alone.
pub(super) fn add_lower(target: MatMut<f64>, left: &[f64], right: &[f64]) {
    Arch::new().dispatch(Tiles { target, left, right, is_lower: true });
}

struct Tiles<'a> {
    target: MatMut<'a, f64>,
    left: &'a [f64],
    right: &'a [f64],
    is_lower: bool,
}

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (rows, columns) = self.target.shape();
        let height = self.left.len() / rows.max(1);
        // A tile at the edge repeats the last column, and those sums are not used.
        let span =
            |at: usize, count: usize| at.min(count - 1) * height..(at + 1).min(count) * height;
        let end = |row: usize| if self.is_lower { columns.min(row + 1) } else { columns };
        for top in (0..rows).step_by(TILE_ROWS) {
            let left = [0, 1, 2].map(|row| S::as_simd_f64s(&self.left[span(top + row, rows)]));
            for first in (0..end(top + TILE_ROWS - 1)).step_by(TILE_COLUMNS) {
                let right = [0, 1, 2, 3]
                    .map(|column| S::as_simd_f64s(&self.right[span(first + column, columns)]));
                let sums = tile(simd, left.map(|column| column.0), right.map(|column| column.0));
                for row in top..rows.min(top + TILE_ROWS) {
                    for column in first..end(row).min(first + TILE_COLUMNS) {
                        let (down, across) = (row - top, column - first);
                        let rest: f64 =
                            left[down].1.iter().zip(right[across].1).map(|(a, b)| a * b).sum();
                        self.target[(row, column)] +=
                            simd.reduce_sum_f64s(sums[down][across]) + rest;
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    [a, b, c]: [&[S::f64s]; TILE_ROWS],
    [p, q, r, s]: [&[S::f64s]; TILE_COLUMNS],
) -> [[S::f64s; TILE_COLUMNS]; TILE_ROWS] {
    let mut sums = [[simd.splat_f64s(0.0); TILE_COLUMNS]; TILE_ROWS];
    let (left, right) = (a.iter().zip(b).zip(c), p.iter().zip(q).zip(r).zip(s));
    for (((&a, &b), &c), (((&p, &q), &r), &s)) in left.zip(right) {
        let (left, right) = ([a, b, c], [p, q, r, s]);
        for column in 0..TILE_COLUMNS {
            for row in 0..TILE_ROWS {
                sums[row][column] =
                    simd.mul_add_e_f64s(left[row], right[column], sums[row][column]);
            }
        }
    }
    sums
}
