//! The matrix products that we take from faer.
//!
//! Large ones are halved between our own workers, by their shape alone, so results do not depend on
//! the number of threads.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::kernels;

/// Multiplications that take about a quarter of a millisecond, and so repay a second thread.
const SHARED_FROM: usize = 1 << 22;
/// Fewer rows than this leave a product's kernels half empty.
const FEWEST_SHARED_ROWS: usize = 192;
/// Beyond this many columns, faer repays its packing.
const WIDEST_NARROW: usize = 48;

/// `target += factor * left * right`.
pub fn add_product(target: MatMut<f64>, factor: f64, left: MatRef<f64>, right: MatRef<f64>) {
    let rows = target.nrows();
    if rows < 2 * FEWEST_SHARED_ROWS || rows * target.ncols() * left.ncols() < SHARED_FROM {
        return faer::linalg::matmul::matmul(target, Accum::Add, left, right, factor, Par::Seq);
    }
    let (targets, lefts) = (target.split_at_row_mut(rows / 2), left.split_at_row(rows / 2));
    rayon::join(
        || add_product(targets.0, factor, lefts.0, right),
        || add_product(targets.1, factor, lefts.1, right),
    );
}

/// Adds the lower triangle of `left * right`, for a product that is symmetric, on this thread.
fn add_lower_product(target: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(target, lower, Accum::Add, left, full, right, full, 1.0, Par::Seq);
}

/// Adds the lower triangle of `leftᵀ * right`. Each holds columns of `height`, one after another.
pub fn add_gram(target: MatMut<f64>, left: &[f64], right: &[f64], height: usize) {
    let width = target.ncols();
    if width <= WIDEST_NARROW {
        return super::gram::add_lower(target, left, right);
    }
    let view = |columns| MatRef::from_column_major_slice(columns, height, width);
    add_lower_product(target, view(left).transpose(), view(right));
}

pub fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    add_product(product.as_mut(), 1.0, left, right);
    product
}

/// `root * rootᵀ`.
pub fn outer_square(root: MatRef<f64>) -> Mat<f64> {
    let mut square = Mat::zeros(root.nrows(), root.nrows());
    add_lower_product(square.as_mut(), root, root.transpose());
    mirror_lower(&mut square);
    square
}

/// Visits each place below the diagonal as (row, column), tile by tile, so that it and its mirror
/// image both stay in the cache.
pub fn below_diagonal(size: usize, mut visit: impl FnMut(usize, usize)) {
    const TILE: usize = 32;
    for start in (0..size).step_by(TILE) {
        for row in start + 1..size {
            (start..row.min(start + TILE)).for_each(|column| visit(row, column));
        }
    }
}

/// Copies the lower triangle over the upper.
pub fn mirror_lower(matrix: &mut Mat<f64>) {
    below_diagonal(matrix.nrows(), |row, column| matrix[(column, row)] = matrix[(row, column)]);
}

/// The rows and columns with these indices.
pub fn select(matrix: &Mat<f64>, indices: &[usize]) -> Mat<f64> {
    Mat::from_fn(indices.len(), indices.len(), |row, column| {
        matrix[(indices[row], indices[column])]
    })
}

pub fn times(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; matrix.nrows()];
    for (column, &factor) in vector.iter().enumerate().filter(|(_, factor)| **factor != 0.0) {
        kernels::add_scaled(&mut product, factor, matrix.col_as_slice(column));
    }
    product
}

/// `vectorᵀ * matrix * vector`.
pub fn quadratic_form(matrix: &Mat<f64>, vector: &[f64]) -> f64 {
    kernels::dot(vector, &times(matrix, vector))
}

/// The eigenvalues of a symmetric matrix, largest first, and the first one's eigenvector.
pub fn leading_eigenvector(matrix: &Mat<f64>) -> Option<(Vec<f64>, Vec<f64>)> {
    let eigen = matrix.self_adjoint_eigen(faer::Side::Lower).ok()?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    Some((values, eigen.U().col(matrix.ncols() - 1).iter().copied().collect()))
}
