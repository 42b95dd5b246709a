//! Aᵀ B for a few tall columns.
//!
//! A general product spends most of its time packing such a shape. Here each entry is a dot
//! product, and a tile of them shares its loads.

use std::array::from_fn;

use faer::MatMut;
use pulp::{Arch, Simd, WithSimd};

use super::ahead::{Ahead, LINE};

/// Twelve sums and four operands fill AVX2's sixteen registers.
pub const TILE_ROWS: usize = 3;
const TILE_COLUMNS: usize = 4;

/// Gives `add` the places of each pair of a `left` and a `right` column, and their dot product.
pub fn dots(left: &[f64], right: &[f64], height: usize, add: &mut dyn FnMut(usize, usize, f64)) {
    let product = Product { left, right, height, is_lower: false, ahead: &[] };
    match left.len() / height {
        1 => Arch::new().dispatch(Tiles::<1, _> { product, add }),
        2 => Arch::new().dispatch(Tiles::<2, _> { product, add }),
        _ => Arch::new().dispatch(Tiles::<TILE_ROWS, _> { product, add }),
    }
}

/// Adds the lower triangle of `leftᵀ * right`, and meanwhile fetches the runs that lie `ahead`.
pub(super) fn add_lower(mut target: MatMut<f64>, left: &[f64], right: &[f64], ahead: &[Ahead]) {
    let height = left.len() / target.nrows().max(1);
    let product = Product { left, right, height: height.max(1), is_lower: true, ahead };
    let add = |row, column, dot| target[(row, column)] += dot;
    Arch::new().dispatch(Tiles::<TILE_ROWS, _> { product, add });
}

struct Product<'a> {
    left: &'a [f64],
    right: &'a [f64],
    height: usize,
    is_lower: bool,
    ahead: &'a [Ahead<'a>],
}

struct Tiles<'a, const ROWS: usize, Add> {
    product: Product<'a>,
    add: Add,
}

impl<const ROWS: usize, Add: FnMut(usize, usize, f64)> WithSimd for Tiles<'_, ROWS, Add> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Product { left, right, height, is_lower, ahead } = self.product;
        let (rows, columns) = (left.len() / height, right.len() / height);
        let mut ahead = ahead.iter().copied();
        // A tile at the edge repeats the last column, and those sums are not used.
        let start = |at: usize, count: usize| at.min(count - 1) * height;
        let end = |row: usize| if is_lower { columns.min(row + 1) } else { columns };
        for top in (0..rows).step_by(ROWS) {
            let left = from_fn(|row| &left[start(top + row, rows)..][..height]);
            for first in (0..end(top + ROWS - 1)).step_by(TILE_COLUMNS) {
                let right = from_fn(|column| &right[start(first + column, columns)..][..height]);
                let ahead = ahead.next().unwrap_or_default();
                let sums = simd.vectorize(Tile::<ROWS> { left, right, ahead });
                for (row, sums) in (top..rows).zip(&sums) {
                    for (column, &sum) in (first..end(row)).zip(sums) {
                        (self.add)(row, column, sum);
                    }
                }
            }
        }
    }
}

/// A function of its own, so that its loop has all the registers.
struct Tile<'a, const ROWS: usize> {
    left: [&'a [f64]; ROWS],
    right: [&'a [f64]; TILE_COLUMNS],
    ahead: Ahead<'a>,
}

impl<const ROWS: usize> WithSimd for Tile<'_, ROWS> {
    type Output = [[f64; TILE_COLUMNS]; ROWS];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { left, right, ahead } = self;
        let (height, fetch) = (left[0].len(), ahead.beside(left[0]));
        let lines = height / LINE;
        let lefts: [_; ROWS] = from_fn(|row| &left[row].as_chunks::<LINE>().0[..lines]);
        let rights: [_; TILE_COLUMNS] = from_fn(|at| &right[at].as_chunks::<LINE>().0[..lines]);
        let mut sums = [[simd.splat_f64s(0.0); TILE_COLUMNS]; ROWS];
        for line in 0..lines {
            fetch(line);
            for vector in 0..LINE / S::F64_LANES {
                for column in 0..TILE_COLUMNS {
                    let right = S::as_simd_f64s(&rights[column][line]).0[vector];
                    for row in 0..ROWS {
                        let left = S::as_simd_f64s(&lefts[row][line]).0[vector];
                        sums[row][column] = simd.mul_add_e_f64s(left, right, sums[row][column]);
                    }
                }
            }
        }
        let mut dots = [[0.0; TILE_COLUMNS]; ROWS];
        for row in 0..ROWS {
            for column in 0..TILE_COLUMNS {
                dots[row][column] = simd.reduce_sum_f64s(sums[row][column]);
            }
        }
        for at in lines * LINE..height {
            for (dots, left) in dots.iter_mut().zip(left) {
                dots.iter_mut().zip(right).for_each(|(dot, right)| *dot += left[at] * right[at]);
            }
        }
        dots
    }
}
