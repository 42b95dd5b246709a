//! The lower triangle of Aᵀ B for a few tall columns.
//!
//! A general product spends most of its time packing such a shape. Here each entry is a dot
//! product, and a tile of them shares its loads.

use faer::MatMut;
use pulp::{Arch, Simd, WithSimd};

/// Twelve sums and four operands fill AVX2's sixteen registers.
const TILE_ROWS: usize = 3;
const TILE_COLUMNS: usize = 4;

/// `left` and `right` hold as many columns as `target` has, one after another.
pub(super) fn add_lower(target: MatMut<f64>, left: &[f64], right: &[f64]) {
    Arch::new().dispatch(Tiles { target, left, right });
}

struct Tiles<'a> {
    target: MatMut<'a, f64>,
    left: &'a [f64],
    right: &'a [f64],
}

impl WithSimd for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let width = self.target.ncols();
        let height = self.left.len() / width.max(1);
        // A tile at the edge repeats the last column, and those sums are not used.
        let span =
            |column: usize| column.min(width - 1) * height..(column.min(width - 1) + 1) * height;
        for top in (0..width).step_by(TILE_ROWS) {
            let left = [0, 1, 2].map(|row| S::as_simd_f64s(&self.left[span(top + row)]));
            for first in (0..width.min(top + TILE_ROWS)).step_by(TILE_COLUMNS) {
                let right =
                    [0, 1, 2, 3].map(|column| S::as_simd_f64s(&self.right[span(first + column)]));
                let sums = tile(simd, left.map(|column| column.0), right.map(|column| column.0));
                for row in top..width.min(top + TILE_ROWS) {
                    for column in first..(row + 1).min(first + TILE_COLUMNS) {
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
