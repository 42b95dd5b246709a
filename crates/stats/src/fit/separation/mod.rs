//! Decides whether the classes are separated, completely or quasi-completely.
//!
//! They are if some coefficients give no row's class a lower score than another class, and some
//! row's class a higher one: the likelihood then rises for ever along them. Large coefficients do
//! not prove that, so such a direction is looked for on the data.
//!
//! A count of zero is a row of the lower class. A count above zero, or a proportion between 0 and 1,
//! is a row of both, so no such direction may change its score.

mod cone;
pub mod direction;
pub mod single;

use super::Problem;
use crate::error::Result;
use crate::family::Support;

/// A column is named if it has this share of the largest column's part in the direction.
const NAMED_SHARE: f64 = 1e-6;

/// The plain columns that separate the classes, if any do.
pub fn find(problem: &Problem) -> Result<Option<Vec<usize>>> {
    if problem.family.support() == Some(Support::Positive) {
        return Ok(None);
    }
    let alone = single::separating_columns(problem)?;
    if !alone.is_empty() {
        return Ok(Some(alone));
    }
    let Some(direction) = direction::find(problem)? else { return Ok(None) };
    let basis = problem.basis;
    let mut parts = vec![0.0; basis.spreads.len()];
    for run in direction.chunks(basis.width()) {
        for ((part, coefficient), spread) in
            parts.iter_mut().zip(basis.to_plain(run)).zip(&basis.spreads)
        {
            *part += coefficient.high.abs() * spread;
        }
    }
    let least = NAMED_SHARE * crate::numeric::kernels::largest(&parts);
    Ok(Some(
        (usize::from(basis.intercept)..parts.len())
            .filter(|&column| parts[column] > least)
            .collect(),
    ))
}
