//! Wald's test that several coefficients are all zero.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::job::Job;
use crate::numeric::{defined, distribution, kernels};

/// A row of the root with less than this share outside the span of the others adds no dimension.
/// That happens when few clusters bear on the coefficients to test.
const DEPENDENT: f64 = 1e-12;
/// Columns that stay in the cache together while the triangle passes by.
const COLUMNS_AT_ONCE: usize = 32;

/// The test that all of a term's coefficients are zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WaldTest {
    pub term: String,
    /// The number of coefficients.
    pub df: usize,
    /// `f` where single coefficients are tested on t, else `chi_squared`.
    pub distribution: String,
    pub statistic: Option<f64>,
    pub p_value: Option<f64>,
}

/// A test of several restrictions at once.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TestResult {
    pub statistic: Option<f64>,
    /// The number of independent restrictions.
    pub df: usize,
    /// Of an F statistic's denominator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub df_residual: Option<f64>,
    /// `f` where single coefficients are tested on t, else `chi_squared`.
    pub distribution: &'static str,
    pub p_value: Option<f64>,
}

impl TestResult {
    /// From a statistic that is χ² where the dispersion is known.
    pub fn of_wald(wald: f64, df: usize, df_residual: Option<f64>) -> Self {
        let count = df as f64;
        let (distribution, statistic, p_value) = match df_residual {
            Some(rest) => ("f", wald / count, distribution::f_tail(wald / count, count, rest)),
            None => ("chi_squared", wald, distribution::chi_squared_tail(wald, count)),
        };
        Self {
            statistic: defined(statistic),
            df,
            df_residual,
            distribution,
            p_value: defined(p_value),
        }
    }
}

impl WaldTest {
    pub fn new(term: String, wald: f64, df: usize, residual_df: Option<f64>) -> Self {
        let TestResult { statistic, distribution, p_value, .. } =
            TestResult::of_wald(wald, df, residual_df);
        Self { term, df, distribution: distribution.to_owned(), statistic, p_value }
    }
}

/// bᵀ V⁻¹ b over the ascending `tested` coefficients, where V = R Rᵀ. NaN if that part of V is
/// singular.
///
/// The tested rows and columns of R are triangular already. Rotating its other columns into them
/// gives a root of that part of V, at a cost in proportion to how many others there are.
pub fn wald_statistic(
    root: impl Fn((usize, usize)) -> f64,
    coefficients: &[f64],
    tested: &[usize],
    job: &Job,
) -> Result<f64> {
    let Some(&first) = tested.first() else { return Ok(f64::NAN) };
    let mut sizes = vec![0.0; tested.len()];
    let mut tested_rows = |&column: &usize| {
        let rows = tested.iter().take_while(|&&row| row <= column);
        let entries: Vec<f64> = rows.map(|&row| root((row, column))).collect();
        kernels::update(&mut sizes, &entries, |size, entry| entry.abs().max(size));
        entries
    };
    let mut triangle: Vec<_> = tested.iter().map(&mut tested_rows).collect();
    job.check()?;
    let others: Vec<_> = (first..coefficients.len())
        .filter(|column| tested.binary_search(column).is_err())
        .collect();
    for others in others.chunks(COLUMNS_AT_ONCE) {
        job.check()?;
        let mut others: Vec<_> = others.iter().map(&mut tested_rows).collect();
        for (place, column) in triangle.iter_mut().enumerate().rev() {
            for other in others
                .iter_mut()
                .filter(|other| other.get(place).is_some_and(|entry| *entry != 0.0))
            {
                let angle = kernels::givens(column[place], other[place]);
                kernels::rotate(column, other, angle);
            }
        }
    }

    let mut solution: Vec<f64> = tested.iter().map(|&place| coefficients[place]).collect();
    for (place, column) in triangle.iter().enumerate().rev() {
        if column[place].abs() <= DEPENDENT * sizes[place] {
            return Ok(f64::NAN);
        }
        let value = solution[place] / column[place];
        kernels::add_scaled(&mut solution[..place], -value, column);
        solution[place] = value;
    }
    Ok(kernels::dot(&solution, &solution))
}
