//! The matrix products that we take from faer, on the calling thread.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::kernels;

/// `target += factor * left * right`.
pub fn add_product(target: MatMut<f64>, factor: f64, left: MatRef<f64>, right: MatRef<f64>) {
    faer::linalg::matmul::matmul(target, Accum::Add, left, right, factor, Par::Seq);
}

/// Adds the lower triangle of `left * right`, for a product that is symmetric.
pub fn add_lower_product(target: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(target, lower, Accum::Add, left, full, right, full, 1.0, Par::Seq);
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

/// Copies the lower triangle over the upper.
pub fn mirror_lower(matrix: &mut Mat<f64>) {
    for column in 1..matrix.ncols() {
        for row in 0..column {
            matrix[(row, column)] = matrix[(column, row)];
        }
    }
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
