//! The matrix products that we take from faer.
//!
//! Large ones are halved between our own workers, by their shape alone, so results do not depend on
//! the number of threads.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::{Ahead, gram, kernels};
use crate::error::Result;
use crate::job::Job;

/// Multiplications that take about a quarter of a millisecond, and so repay a second thread.
const SHARED_FROM: usize = 1 << 22;
/// Fewer rows than this leave a product's kernels half empty.
const FEWEST_SHARED_ROWS: usize = 192;
/// Multiplications between two looks at whether the job is still wanted: some 10 ms.
const STRIP_PRODUCTS: usize = 1 << 28;
const NARROWEST_STRIP: usize = 64;
/// Each squaring doubles the gap between the leading eigenvalues. One that is still open after this
/// many was under 1e-12, which leaves the eigenvector to rounding.
const MOST_SQUARINGS: usize = 45;
/// The other eigenvalues' share of the trace, whose square is lost in rounding.
const SPENT: f64 = 1e-12;
/// Beyond this many columns, faer repays its packing.
const WIDEST_NARROW: usize = 224;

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

/// Adds the lower triangle of Xᵀ W X, for the X that has these columns, one after another.
pub fn add_gram(
    target: MatMut<f64>,
    columns: &[f64],
    weights: Option<&[f64]>,
    ahead: &[Ahead],
    scratch: &mut Vec<f64>,
) {
    let width = target.ncols();
    if width <= WIDEST_NARROW {
        return gram::add_lower(target, columns, weights, ahead, scratch);
    }
    let view = |values| MatRef::from_column_major_slice(values, columns.len() / width, width);
    let weighted = gram::weighted(columns, weights, scratch);
    add_lower_product(target, view(columns).transpose(), view(weighted));
}

pub(super) fn add_lower_product(target: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    let half = target.nrows() / 2;
    if half < 2 * FEWEST_SHARED_ROWS {
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        return triangular::matmul(
            target,
            lower,
            Accum::Add,
            left,
            full,
            right,
            full,
            1.0,
            Par::Seq,
        );
    }
    let (first, _, crossed, second) = target.split_at_mut(half, half);
    let ((top, bottom), (near, far)) = (left.split_at_row(half), right.split_at_col(half));
    rayon::join(
        || add_product(crossed, 1.0, bottom, near),
        || {
            rayon::join(
                || add_lower_product(first, top, near),
                || add_lower_product(second, bottom, far),
            )
        },
    );
}

/// A matrix that is made a few columns at a time: touching fresh memory is slow too.
pub fn build(
    rows: usize,
    columns: usize,
    job: &Job,
    entry: impl Fn(usize, usize) -> f64,
) -> Result<Mat<f64>> {
    let mut matrix = Mat::with_capacity(rows, columns);
    for end in (0..columns).step_by(NARROWEST_STRIP).chain([columns]) {
        job.check()?;
        matrix.resize_with(rows, end, &entry);
    }
    Ok(matrix)
}

/// Calls `fill` with strips of the columns of `target`, each with its first column's place.
/// An entry takes `depth` multiplications.
pub(super) fn fill_strips(
    target: &mut Mat<f64>,
    depth: usize,
    job: &Job,
    fill: impl Fn(usize, MatMut<f64>) + Sync,
) -> Result<()> {
    let width = NARROWEST_STRIP.max(STRIP_PRODUCTS / (target.nrows() * depth).max(1));
    let (mut strips, mut rest) = (Vec::new(), target.as_mut());
    while rest.ncols() > 0 {
        let (first, width) = (strips.len() * width, width.min(rest.ncols()));
        let (strip, after) = rest.split_at_col_mut(width);
        strips.push((first, strip));
        rest = after;
    }
    let fill = |(first, strip)| job.check().map(|()| fill(first, strip));
    strips.into_par_iter().with_max_len(1).try_for_each(fill)
}

pub fn product(left: MatRef<f64>, right: MatRef<f64>, job: &Job) -> Result<Mat<f64>> {
    let mut product = build(left.nrows(), right.ncols(), job, |_, _| 0.0)?;
    fill_strips(&mut product, left.ncols(), job, |first, strip| {
        let right = right.subcols(first, strip.ncols());
        add_product(strip, 1.0, left, right);
    })?;
    Ok(product)
}

/// `root * rootᵀ`.
pub fn outer_square(root: MatRef<f64>, job: &Job) -> Result<Mat<f64>> {
    let mut square = build(root.nrows(), root.nrows(), job, |_, _| 0.0)?;
    fill_strips(&mut square, root.ncols(), job, |first, strip| {
        let right = root.subrows(first, strip.ncols()).transpose();
        add_product(strip.get_mut(first.., ..), 1.0, root.get(first.., ..), right);
    })?;
    mirror_lower(&mut square);
    Ok(square)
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

/// A multiple of the leading eigenvector of `root * rootᵀ`, or `None` if no eigenvalue leads.
///
/// Repeated squaring leaves that vector alone in every column. Unlike a full decomposition, it can
/// be cancelled.
pub fn leading_eigenvector(root: MatRef<f64>, job: &Job) -> Result<Option<Vec<f64>>> {
    let mut power = outer_square((root / root.norm_l2()).as_ref(), job)?;
    for _ in 0..MOST_SQUARINGS {
        power = outer_square(power.as_ref(), job)?;
        let trace = power.diagonal().column_vector().sum();
        power /= trace;
        if 1.0 - trace <= SPENT {
            let size = |column: &usize| power[(*column, *column)];
            let largest = (0..power.ncols()).max_by(|a, b| size(a).total_cmp(&size(b)));
            return Ok(largest.map(|column| power.col_as_slice(column).to_vec()));
        }
    }
    Ok(None)
}

/// For `#[serde(with)]`: a matrix as its height and its columns.
pub mod as_columns {
    use faer::Mat;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(matrix: &Mat<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        let columns: Vec<_> = (0..matrix.ncols()).map(|at| matrix.col_as_slice(at)).collect();
        (matrix.nrows(), columns).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mat<f64>, D::Error> {
        let (height, columns) = <(usize, Vec<Vec<f64>>)>::deserialize(deserializer)?;
        Ok(Mat::from_fn(height, columns.len(), |row, column| columns[column][row]))
    }
}
