//! Orthonormal axes for the span of a wide matrix's rows.

use faer::Mat;

use super::householder::Householder;
use super::qr::SAFE_SQUARES;
use super::{Cholesky, kernels, matrix};
use crate::error::Result;
use crate::job::Job;

/// The rows' inner products lose as many digits as the sum of their variance inflation factors has.
/// Up to this sum, eleven remain at the worst.
const MOST_INFLATION: f64 = 1e5;
/// Columns between two looks at whether the job is still wanted.
const PANEL: usize = 256;
/// What a reflection may add to an entry, beside the length of its row.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The axes Q: one for each row of X, or for each column if those are fewer.
pub enum Rotation {
    /// Q = Xᵀ U, where U Uᵀ is the inverse of X Xᵀ. It is quicker to find than reflections.
    OfProducts { rows: Mat<f64>, inverse_root: Mat<f64> },
    /// For rows that nearly depend on one another.
    Reflections { householder: Householder, width: usize },
}

impl Rotation {
    /// With X Q, the rows in the new axes.
    pub fn of(rows: Mat<f64>, job: &Job) -> Result<(Self, Mat<f64>)> {
        let (count, products) = (rows.nrows(), inner_products(&rows, job)?);
        let square = |row: usize| products[(row, row)];
        let factor = Cholesky::dense(products.as_ref(), job, |row, pivot| {
            SAFE_SQUARES.contains(&square(row)) && pivot * MOST_INFLATION > square(row)
        })?;
        if !factor.is_complete() {
            return Self::by_reflections(rows, job);
        }
        let inverse_root = factor.inverse_root(job)?;
        let inflation = |row: usize| square(row) * inverse_root.row(row).squared_norm_l2();
        if (0..count).map(inflation).sum::<f64>() > MOST_INFLATION {
            return Self::by_reflections(rows, job);
        }
        let entry = |row, axis| if axis <= row { factor.entry(row, axis) } else { 0.0 };
        Ok((Self::OfProducts { rows, inverse_root }, Mat::from_fn(count, count, entry)))
    }

    fn by_reflections(rows: Mat<f64>, job: &Job) -> Result<(Self, Mat<f64>)> {
        let (count, width) = rows.shape();
        let axes = count.min(width);
        let mut upper = matrix::build(width, count, job, |column, row| rows[(row, column)])?;
        drop(rows);
        let householder = Householder::factor(&mut upper, job)?;
        // A repeated row would otherwise gain an axis of rounding, in which its own target is fitted.
        for row in 0..count {
            let entries = &mut upper.col_as_slice_mut(row)[..axes.min(row + 1)];
            let noise = ROUNDING * kernels::norm(entries);
            entries.iter_mut().filter(|entry| entry.abs() <= noise).for_each(|entry| *entry = 0.0);
        }
        let rotated = Mat::from_fn(count, axes, |row, axis| upper[(axis, row)]);
        Ok((Self::Reflections { householder, width }, rotated))
    }

    /// Q times these vectors, which gives them in the old columns.
    pub fn undo(&self, mut vectors: Mat<f64>, job: &Job) -> Result<Mat<f64>> {
        match self {
            Self::OfProducts { rows, inverse_root } => {
                let shares = matrix::product(inverse_root.as_ref(), vectors.as_ref(), job)?;
                matrix::product(rows.transpose(), shares.as_ref(), job)
            }
            Self::Reflections { householder, width } => {
                vectors.resize_with(*width, vectors.ncols(), |_, _| 0.0);
                householder.apply(&mut vectors, job).map(|()| vectors)
            }
        }
    }
}

/// The lower triangle of X Xᵀ. It may be too small to share out, so each thread sums half the columns.
fn inner_products(rows: &Mat<f64>, job: &Job) -> Result<Mat<f64>> {
    let (count, width) = rows.shape();
    let mut halves = job.map_cells(2, count * width, |half| {
        let (mut sums, end) = (Mat::zeros(count, count), (half + 1) * width / 2);
        for start in (half * width / 2..end).step_by(PANEL) {
            job.check()?;
            let panel = rows.get(.., start..end.min(start + PANEL));
            matrix::add_lower_product(sums.as_mut(), panel, panel.transpose());
        }
        Ok(sums)
    })?;
    let mut sums = halves.remove(0);
    sums += &halves[0];
    Ok(sums)
}
