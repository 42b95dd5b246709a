//! Total least squares: the plane with the least sum of squared perpendicular distances.
//!
//! Its normal is the eigenvector of the scatter matrix of (x, y) with the least eigenvalue. Small
//! eigenvalues are computed badly, so this takes the greatest of the inverse, which least squares
//! has all but formed already: with slopes β, residual sum s and V = (XᵀWX)⁻¹, s times the inverse
//! is [sV + ββᵀ, −β; −βᵀ, 1].

use faer::Mat;

use super::{Fit, Problem, least_squares};
use crate::error::{Code, Error, Result};
use crate::numeric::{DoubleDouble, matrix};

/// A plane whose fitted values vary this many times more than the target does is vertical.
const VERTICAL: f64 = 1e12;

/// The stationary line that is not the minimum.
#[derive(Clone, Copy, Debug)]
pub struct OtherRoot {
    pub slope: f64,
    pub intercept: f64,
    pub squared_error: f64,
}

/// `variance_ratio` is the variance of the errors in y over that of the errors in each feature.
pub fn fit(problem: &Problem, variance_ratio: f64) -> Result<(Fit, Option<OtherRoot>)> {
    let (basis, job) = (problem.basis, problem.job());
    let (ordinary, residuals) = least_squares::fit(problem)?;
    let squares = residuals.squared;

    let columns = &basis.kept[usize::from(basis.intercept)..];
    let count = columns.len();
    let root = basis.centred_inverse_root(job)?;
    let inverse_root =
        Mat::from_fn(count + 1, count + 1, |row, column| match (row < count, column < count) {
            (true, true) => squares.sqrt() * root[(columns[row], columns[column])],
            (true, false) => -ordinary.plain[columns[row]].high,
            (false, true) => 0.0,
            (false, false) => variance_ratio.sqrt(),
        });

    let no_plane = |why: &str| {
        Error::new(
            Code::NoSolution,
            format!("{why} Use method=least_squares, or exchange the target and a feature."),
        )
    };
    let normal = matrix::leading_eigenvector(inverse_root.as_ref(), job)?;
    let normal = normal.ok_or_else(|| {
        no_plane("The points scatter equally in several directions, so no perpendicular fit is the best.")
    })?;
    let slopes: Vec<f64> = normal[..count]
        .iter()
        .map(|entry| -entry / normal[count] * variance_ratio.sqrt())
        .collect();

    let with_slopes = |slopes: &[f64]| {
        let mut plain = ordinary.plain.clone();
        for (&column, &slope) in columns.iter().zip(slopes) {
            let change =
                DoubleDouble::from(slope) - std::mem::replace(&mut plain[column], slope.into());
            // Every such plane passes through the means.
            plain[0] += change * if basis.intercept { -basis.means[column] } else { 0.0 };
        }
        plain
    };
    let spread = |slopes: &mut dyn Iterator<Item = f64>| -> f64 {
        slopes.zip(columns).map(|(slope, &column)| slope.abs() * basis.spreads[column]).sum()
    };
    let bound = VERTICAL
        * (squares.sqrt() + spread(&mut columns.iter().map(|&column| ordinary.plain[column].high)));
    if !(0.0..=bound).contains(&spread(&mut slopes.iter().copied())) {
        return Err(no_plane(
            "The best perpendicular fit is vertical, so it has no equation for the target.",
        ));
    }
    let other_root = (count == 1).then(|| {
        let (column, slope) = (columns[0], -variance_ratio / slopes[0]);
        OtherRoot {
            slope,
            intercept: if basis.intercept { with_slopes(&[slope])[0].high } else { 0.0 },
            squared_error: squares
                + ((slope - ordinary.plain[column].high) * basis.spreads[column]).powi(2),
        }
    });
    Ok((problem.fit_plain(with_slopes(&slopes), None, 1), other_root))
}
