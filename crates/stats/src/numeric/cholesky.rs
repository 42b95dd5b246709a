//! Cholesky's factorisation in the given column order, passing over the columns that it is told to.
//!
//! Pivoting would choose which of two dependent columns to keep; users expect it to be the first.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatRef, Par};

use super::arrow::{Arrow, diagonal_block};
use super::{Semiseparable, kernels, matrix};
use crate::error::Result;
use crate::job::Job;

/// Columns finished between two matrix products.
const PANEL: usize = 48;
/// A pivot this small beside its diagonal entry is rounding error.
const SINGULAR: f64 = 1e-14;

/// `L` with `L Lᵀ` equal to the matrix without its skipped rows and columns.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// The first columns, if most are a diagonal block. The other fields are then of the rest.
    arrow: Option<Box<Arrow>>,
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
        mut keep: impl FnMut(usize, f64) -> bool,
    ) -> Result<Self> {
        let Some(block) = diagonal_block(matrix) else {
            return Self::dense(matrix.as_ref(), job, keep);
        };
        let (arrow, rest) = Arrow::new(matrix, block, job, &mut keep)?;
        let later = |column, pivot| keep(arrow.block.end + column, pivot);
        let rest = Self::dense(rest.as_ref(), job, later)?;
        Ok(Self { arrow: Some(arrow.into()), ..rest })
    }

    pub(super) fn dense(
        matrix: MatRef<f64>,
        job: &Job,
        keep: impl FnMut(usize, f64) -> bool,
    ) -> Result<Self> {
        let (mut lower, skipped) = factor(matrix, job, keep)?;
        for &j in &skipped {
            lower.row_mut(j).fill(0.0);
            lower[(j, j)] = 1.0;
        }
        Ok(Self { arrow: None, lower, skipped })
    }

    /// Where `lower` starts.
    fn start(&self) -> usize {
        self.arrow.as_ref().map_or(0, |arrow| arrow.block.end)
    }

    fn size(&self) -> usize {
        self.start() + self.lower.nrows()
    }

    pub fn is_complete(&self) -> bool {
        self.skipped.is_empty() && self.arrow.iter().all(|arrow| arrow.is_complete())
    }

    /// The columns of `lower` that were not skipped.
    pub(super) fn kept(&self) -> Vec<usize> {
        let is_kept = |column: &usize| self.skipped.binary_search(column).is_err();
        (0..self.lower.nrows()).filter(is_kept).collect()
    }

    /// The factor of the kept columns alone.
    pub fn without_skipped(self) -> Self {
        if self.is_complete() {
            return self;
        }
        let kept = self.kept();
        let arrow = self.arrow.map(|arrow| arrow.without_skipped(&kept).into());
        Self { arrow, lower: matrix::select(&self.lower, &kept), skipped: Vec::new() }
    }

    /// Of `L`, on or below the diagonal.
    pub(super) fn entry(&self, row: usize, column: usize) -> f64 {
        match &self.arrow {
            Some(arrow) if column < arrow.block.end => {
                let later = row.checked_sub(arrow.block.end);
                let is_skipped = later.is_some_and(|row| self.skipped.contains(&row));
                if is_skipped { 0.0 } else { arrow.entry(row, column) }
            }
            _ => self.lower[(row - self.start(), column - self.start())],
        }
    }

    /// The rows of `L`, each as far as the diagonal.
    pub(super) fn rows(&self) -> Vec<Vec<f64>> {
        let row = |row: usize| (0..=row).map(|column| self.entry(row, column)).collect();
        (0..self.size()).map(row).collect()
    }

    pub fn pivot(&self, column: usize) -> f64 {
        self.entry(column, column).powi(2)
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.size()).map(|column| self.entry(column, column).ln()).sum::<f64>()
    }

    /// Solves with as many leading columns as `right` is long. Skipped columns get zero.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = right.to_vec();
        self.forward(&mut solution);
        self.backward(&mut solution);
        solution
    }

    /// The values that `lower` applies to, with zero for the skipped ones, up to the last kept one.
    fn own<'a>(&self, values: &'a mut [f64]) -> &'a mut [f64] {
        let own = values.get_mut(self.start()..).unwrap_or_default();
        let count = own.len();
        self.skipped.iter().take_while(|&&at| at < count).for_each(|&at| own[at] = 0.0);
        &mut own[..after_last_kept(count, &self.skipped)]
    }

    /// Multiplies by `L⁻¹`.
    pub(super) fn forward(&self, values: &mut [f64]) {
        self.arrow.iter().for_each(|arrow| arrow.forward(values));
        let own = self.own(values);
        for j in 0..own.len() {
            let column = &self.lower.col_as_slice(j)[j..own.len()];
            own[j] /= column[0];
            let (solved, rest) = own.split_at_mut(j + 1);
            kernels::add_scaled(rest, -solved[j], &column[1..]);
        }
    }

    /// Multiplies by `L⁻ᵀ`.
    pub(super) fn backward(&self, values: &mut [f64]) {
        let own = self.own(values);
        for j in (0..own.len()).rev() {
            let column = &self.lower.col_as_slice(j)[j..own.len()];
            own[j] = (own[j] - kernels::dot(&column[1..], &own[j + 1..])) / column[0];
        }
        self.arrow.iter().for_each(|arrow| arrow.backward(values));
    }

    /// Multiplies by `L⁻¹`, which makes errors with the factored covariance independent.
    pub fn whiten(&self, columns: &mut Mat<f64>, job: &Job) -> Result<()> {
        if self.arrow.is_some() {
            let count = columns.ncols();
            let whiten = |at| job.check().map(|()| self.forward(columns.col_as_slice_mut(at)));
            return (0..count).try_for_each(whiten);
        }
        matrix::fill_strips(columns, self.lower.nrows(), job, |_, strip| {
            solve_lower_triangular_in_place(self.lower.as_ref(), strip, Par::Seq);
        })
    }

    /// `inverse_root` in little room, if the matrix is mostly a diagonal block.
    pub fn compact_inverse_root(&self, job: &Job) -> Result<Option<Semiseparable>> {
        let Some(arrow) = &self.arrow else { return Ok(None) };
        let column = |place: usize| {
            let mut column = vec![0.0; place + 1];
            column[place] = 1.0;
            self.backward(&mut column);
            job.check().map(|()| column)
        };
        let outside = (0..arrow.block.start).chain(arrow.block.end..self.size()).map(column);
        Ok(Some(arrow.inverse_root(outside.collect::<Result<_>>()?)))
    }

    /// The upper triangular `U = L⁻ᵀ`, for which `U Uᵀ` is the inverse of the matrix.
    pub fn inverse_root(&self, job: &Job) -> Result<Mat<f64>> {
        if let Some(root) = self.compact_inverse_root(job)? {
            return root.to_dense(job);
        }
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
