//! Cholesky's factorisation in the given column order, passing over the columns that it is told to.
//!
//! Pivoting would choose which of two dependent columns to keep; users expect it to be the first.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatRef, Par};

use super::{kernels, matrix};
use crate::error::Result;
use crate::job::Job;

/// Columns finished between two matrix products.
const PANEL: usize = 48;
/// A pivot this small beside its diagonal entry is rounding error.
const SINGULAR: f64 = 1e-14;

/// `L` with `L Lᵀ` equal to the matrix without its skipped rows and columns.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// A skipped column's row and column are those of the identity.
    lower: Mat<f64>,
    skipped: Vec<usize>,
}

impl Cholesky {
    /// Factors a symmetric matrix, and skips the columns that make it singular.
    pub fn new(matrix: &Mat<f64>, job: &Job) -> Result<Self> {
        Self::keeping(matrix, job, is_regular(matrix.as_ref()))
    }

    /// `keep` sees each column's pivot: its squared distance from the columns kept before it.
    pub fn keeping(
        matrix: &Mat<f64>,
        job: &Job,
        keep: impl FnMut(usize, f64) -> bool,
    ) -> Result<Self> {
        let (mut lower, skipped) = factor(matrix.as_ref(), job, keep)?;
        for &j in &skipped {
            lower.row_mut(j).fill(0.0);
            lower[(j, j)] = 1.0;
        }
        Ok(Self { lower, skipped })
    }

    pub fn is_complete(&self) -> bool {
        self.skipped.is_empty()
    }

    /// The factor of the kept columns alone.
    pub fn without_skipped(self) -> Self {
        if self.is_complete() {
            return self;
        }
        let is_kept = |column: &usize| self.skipped.binary_search(column).is_err();
        let kept: Vec<usize> = (0..self.lower.nrows()).filter(is_kept).collect();
        Self { lower: matrix::select(&self.lower, &kept), skipped: Vec::new() }
    }

    /// The rows of `L`, each as far as the diagonal.
    pub(super) fn rows(&self) -> Vec<Vec<f64>> {
        let row = |place: usize| self.lower.get(place, ..place + 1).iter().copied().collect();
        (0..self.lower.nrows()).map(row).collect()
    }

    pub fn pivot(&self, column: usize) -> f64 {
        self.lower[(column, column)].powi(2)
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diagonal().column_vector().iter().map(|root| root.ln()).sum::<f64>()
    }

    /// Solves with as many leading columns as `right` is long. Skipped columns get zero.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let size = after_last_kept(right.len(), &self.skipped);
        let mut solution = right[..size].to_vec();
        for &column in self.skipped.iter().take_while(|&&column| column < size) {
            solution[column] = 0.0;
        }
        let column = |j: usize| &self.lower.col_as_slice(j)[j..size];
        for j in 0..size {
            solution[j] /= column(j)[0];
            let (solved, rest) = solution.split_at_mut(j + 1);
            kernels::add_scaled(rest, -solved[j], &column(j)[1..]);
        }
        for j in (0..size).rev() {
            let known = kernels::dot(&column(j)[1..], &solution[j + 1..]);
            solution[j] = (solution[j] - known) / column(j)[0];
        }
        solution.resize(right.len(), 0.0);
        solution
    }

    /// Multiplies by `L⁻¹`, which makes errors with the factored covariance independent.
    pub fn whiten(&self, columns: &mut Mat<f64>, job: &Job) -> Result<()> {
        matrix::fill_strips(columns, self.lower.nrows(), job, |_, strip| {
            solve_lower_triangular_in_place(self.lower.as_ref(), strip, Par::Seq);
        })
    }

    /// The upper triangular `U = L⁻ᵀ`, for which `U Uᵀ` is the inverse of the matrix.
    pub fn inverse_root(&self, job: &Job) -> Result<Mat<f64>> {
        let size = self.lower.nrows();
        let mut inverse = matrix::build(size, size, job, |row, column| f64::from(row == column))?;
        matrix::fill_strips(&mut inverse, size, job, |first, strip| {
            let end = first + strip.ncols();
            let upper = self.lower.get(..end, ..end).transpose();
            solve_upper_triangular_in_place(upper, strip.get_mut(..end, ..), Par::Seq);
        })?;
        Ok(inverse)
    }

    /// An upper triangular `U` with `U Uᵀ` equal to a matrix that may be singular, whose pivots
    /// up to `negligible` are zero.
    pub fn upper_root(matrix: &Mat<f64>, negligible: f64, job: &Job) -> Result<Mat<f64>> {
        let reversed = matrix.reverse_rows_and_cols();
        let keep = |column, pivot| pivot > negligible && is_regular(reversed)(column, pivot);
        let lower = factor(reversed, job, keep)?.0;
        let upper = lower.reverse_rows_and_cols();
        matrix::build(upper.nrows(), upper.ncols(), job, |row, column| upper[(row, column)])
    }
}

/// Of the first `count` columns. With fewer rows than columns, most at the end are skipped.
fn after_last_kept(count: usize, skipped: &[usize]) -> usize {
    let earlier = skipped[..skipped.partition_point(|&column| column < count)].iter().rev();
    count - earlier.zip((0..count).rev()).take_while(|(skipped, last)| *skipped == last).count()
}

fn is_regular(matrix: MatRef<f64>) -> impl Fn(usize, f64) -> bool {
    move |column, pivot| pivot > SINGULAR * matrix[(column, column)]
}

/// The lower factor, with zeros in the skipped columns, and those columns' indices.
fn factor(
    matrix: MatRef<f64>,
    job: &Job,
    mut keep: impl FnMut(usize, f64) -> bool,
) -> Result<(Mat<f64>, Vec<usize>)> {
    let size = matrix.nrows();
    let mut lower = matrix::build(size, size, job, |row, column| matrix[(row, column)])?;
    let mut skipped = Vec::new();
    let mut column = vec![0.0; size];
    for start in (0..size).step_by(PANEL) {
        job.check()?;
        let width = PANEL.min(size - start);
        let (done, rest) = lower.as_mut().subrows_mut(start, size - start).split_at_col_mut(start);
        let done = done.as_ref().subcols(0, after_last_kept(start, &skipped));
        let panel = rest.subcols_mut(0, width);
        matrix::add_product(panel, -1.0, done, done.subrows(0, width).transpose());
        for j in start..start + width {
            column.copy_from_slice(lower.col_as_slice(j));
            for earlier in start..after_last_kept(j, &skipped) {
                let earlier = &lower.col_as_slice(earlier)[j..];
                kernels::add_scaled(&mut column[j..], -earlier[0], earlier);
            }
            let target = lower.col_as_slice_mut(j);
            target.fill(0.0);
            if keep(j, column[j]) && column[j] > 0.0 {
                kernels::add_scaled(&mut target[j..], column[j].sqrt().recip(), &column[j..]);
            } else {
                skipped.push(j);
            }
        }
    }
    Ok((lower, skipped))
}
