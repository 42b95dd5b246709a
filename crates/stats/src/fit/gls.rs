//! Generalised least squares, for errors whose covariance matrix is known.

use faer::Mat;

use super::{Fit, Undivided};
use crate::error::{Error, Result};
use crate::numeric::{Cholesky, kernels, matrix};

/// Entries that mirror each other may differ by this share of their two standard deviations.
const ASYMMETRY: f64 = 1e-9;

pub struct GlsFit {
    pub fit: Fit,
    pub chi_squared: f64,
    pub log_determinant: f64,
}

/// `covariance` has a row and a column for each row of the table.
pub fn fit(whole: Undivided, covariance: &[Vec<f64>]) -> Result<GlsFit> {
    let problem = whole.problem;
    let (rows, width) = (problem.totals.rows(), problem.size());
    let job = problem.job();
    let _matrices = job.reserve((2 * rows + width) * rows * size_of::<f64>())?;
    let errors = factor(whole, covariance)?;
    let mut columns = Mat::zeros(rows, width + 1);
    whole
        .design()
        .block(0..rows)
        .for_each_entry(|row, column, value| columns[(row, column)] += value);
    columns.col_as_slice_mut(width).copy_from_slice(&whole.data.observed.remainder(0..rows));
    errors.whiten(&mut columns, job)?;

    let gram = matrix::outer_square(columns.subcols(0, width).transpose(), job)?;
    let information = Cholesky::new(&gram, job)?;
    if !information.is_complete() {
        return Err(Error::invalid_option(
            "Under this error_covariance the terms cannot be told apart. Use fewer terms.",
        ));
    }
    let (mut coefficients, mut residuals) =
        (vec![0.0; width], columns.col_as_slice(width).to_vec());
    // The second step removes the rounding of the first.
    for _ in 0..2 {
        let negative_gradient: Vec<f64> = (0..width)
            .map(|column| kernels::dot(columns.col_as_slice(column), &residuals))
            .collect();
        let step = information.solve(&negative_gradient);
        kernels::add(&mut coefficients, &step);
        kernels::add_scaled(&mut residuals, -1.0, &matrix::times(&columns, &step));
    }
    Ok(GlsFit {
        fit: problem.fit(coefficients, Some(information.into()), 1),
        chi_squared: kernels::dot(&residuals, &residuals),
        log_determinant: errors.log_determinant(),
    })
}

fn factor(Undivided { problem, data }: Undivided, covariance: &[Vec<f64>]) -> Result<Cholesky> {
    let (rows, size) = (&data.rows, data.source.rows);
    if covariance.len() != size || covariance.iter().any(|row| row.len() != size) {
        return Err(Error::invalid_option(format!(
            "error_covariance must be {size} lists of {size} numbers, one for each row."
        )));
    }
    for (row, column) in (0..size).flat_map(|row| (0..row).map(move |column| (row, column))) {
        let allowed = ASYMMETRY * (covariance[row][row] * covariance[column][column]).abs().sqrt();
        if (covariance[row][column] - covariance[column][row]).abs() > allowed {
            let detail = format!(
                "error_covariance must be symmetric, and is not at row {}, column {}.",
                row + 1,
                column + 1
            );
            return Err(Error::invalid_option(detail).at_row(row));
        }
    }
    let used = Mat::from_fn(rows.len(), rows.len(), |row, column| {
        covariance[rows.index(row)][rows.index(column)]
    });
    Some(Cholesky::new(&used, problem.job())?).filter(Cholesky::is_complete).ok_or_else(|| {
        Error::invalid_option(
            "error_covariance must be positive definite: as given, some combination of the errors \
             has no variance.",
        )
    })
}
