//! Wald's test that several coefficients are all zero.

use faer::Mat;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::numeric::{defined, distribution, kernels};

/// A row of the root with less than this share outside the span of the others adds no dimension.
/// That happens when there are fewer clusters than coefficients to test.
const DEPENDENT: f64 = 1e-12;

/// The test that all of a term's coefficients are zero.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WaldTest {
    pub term: String,
    /// The number of coefficients.
    pub df: usize,
    /// `f` where single coefficients are tested on t, else `chi_squared`.
    pub distribution: String,
    pub statistic: Option<f64>,
    pub p_value: Option<f64>,
}

impl WaldTest {
    pub fn new(term: String, wald: f64, df: usize, residual_df: Option<f64>) -> Self {
        let count = df as f64;
        let (name, statistic, p_value) = match residual_df {
            Some(residual_df) => {
                ("f", wald / count, distribution::f_tail(wald / count, count, residual_df))
            }
            None => ("chi_squared", wald, distribution::chi_squared_tail(wald, count)),
        };

        Self {
            term,
            df,
            distribution: name.to_owned(),
            statistic: defined(statistic),
            p_value: defined(p_value),
        }
    }
}

/// bᵀ V⁻¹ b over the ascending `tested` coefficients, where V = R Rᵀ. NaN if that part of V is singular.
pub fn wald_statistic(root: &Mat<f64>, coefficients: &[f64], tested: &[usize]) -> f64 {
    let Some(&first) = tested.first() else { return f64::NAN };
    let spanned: Vec<usize> =
        (first..root.ncols()).filter(|&column| root[(column, column)] != 0.0).collect();
    if spanned.len() < tested.len() {
        return f64::NAN;
    }
    // Both reversed, so that the last coefficients, whose rows are triangular already, need no QR.
    let (tested, spanned): (Vec<_>, Vec<_>) =
        (tested.iter().rev().copied().collect(), spanned.into_iter().rev().collect());
    let mut rows = Mat::from_fn(spanned.len(), tested.len(), |column, row| {
        root[(tested[row], spanned[column])]
    });
    let mut scaled = Vec::new();
    for (place, &coefficient) in tested.iter().enumerate() {
        let row = rows.col_as_slice_mut(place);
        let length = kernels::norm(row).max(f64::MIN_POSITIVE);
        row.iter_mut().for_each(|entry| *entry /= length);
        scaled.push(coefficients[coefficient] / length);
    }
    let triangle = if spanned == tested { rows } else { rows.qr().thin_R().to_owned() };
    for place in 0..scaled.len() {
        let column = triangle.col_as_slice(place);
        if column[place].abs() <= DEPENDENT {
            return f64::NAN;
        }
        scaled[place] =
            (scaled[place] - kernels::dot(&column[..place], &scaled[..place])) / column[place];
    }
    kernels::dot(&scaled, &scaled)
}
