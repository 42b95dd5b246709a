//! A ridge fit to far fewer rows than columns, as one with a column for each row.
//!
//! Any part of the coefficients outside the span of the rows changes no score and only adds to the
//! penalty. A rotation that puts that span first keeps lengths, so the penalty stays the same.

use faer::Mat;

use super::{Minimum, Penalty};
use crate::design::{Basis, Layout, Observations, Rows, Source, Variable};
use crate::error::Result;
use crate::fit::{Problem, Undivided};
use crate::numeric::{DoubleDouble, Householder, kernels, matrix};
use crate::pass::Partitions;

/// What the rotation may add to an entry, beside the length of its row.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Runs `fit` in the rotated columns, on which the penalty is not standardised, and maps its fits
/// back. `units` turn the basis's coefficients, after any intercept, into the penalised ones.
pub(super) fn fit_within(
    whole: Undivided,
    units: &[f64],
    fit: impl FnOnce(Problem) -> Result<Vec<Minimum>>,
) -> Result<Vec<Minimum>> {
    let problem = whole.problem;
    let (job, count, intercept) = (problem.job(), problem.totals.rows(), problem.basis.intercept);
    let first = usize::from(intercept);
    let _matrices = job.reserve(4 * count * units.len() * size_of::<f64>())?;
    let mut transposed = matrix::build(units.len(), count, job, |_, _| 0.0)?;
    whole.design().block(0..count).for_each_entry(|row, column, value| {
        if let Some(column) = column.checked_sub(first) {
            transposed[(column, row)] += value / units[column];
        }
    });
    // An intercept leaves one dimension fewer, which rounding would fill with noise. Measured from
    // the last row, the rows have exactly none of it.
    let origin = if intercept { transposed.col_as_slice(count - 1).to_vec() } else { Vec::new() };
    for row in (0..count).filter(|_| intercept) {
        kernels::add_scaled(transposed.col_as_slice_mut(row), -1.0, &origin);
    }
    let rotation = Householder::factor(&mut transposed, job)?;
    // A repeated row would otherwise gain a dimension of rounding, in which its own target is fitted.
    for row in 0..count {
        let entries = &mut transposed.col_as_slice_mut(row)[..units.len().min(row + 1)];
        let noise = ROUNDING * kernels::norm(entries);
        entries.iter_mut().filter(|entry| entry.abs() <= noise).for_each(|entry| *entry = 0.0);
    }

    let column =
        |axis| Variable::Numbers(transposed.row(axis).iter().copied().collect::<Vec<_>>().into());
    let axes = (count - first).min(units.len());
    let source = Source::new((0..axes).map(column).collect(), count).into();
    let rotated = Observations { source, rows: Rows::All(count), ..whole.data.clone() };
    let (data, layout) = (&Partitions::here(rotated, job), Layout::of_variables(axes, intercept));
    let purpose = Penalty::unrotated(problem.family, (count, layout.width()));
    let basis = &Basis::learn(data, problem.totals, layout.into(), intercept, purpose)?;
    let fits = fit(Problem { data, basis, ..problem })?;

    let runs: Vec<_> = fits
        .iter()
        .flat_map(|fit| fit.coefficients.chunks(basis.width()))
        .map(|run| basis.to_plain(run))
        .collect();
    let mut slopes = Mat::from_fn(units.len(), runs.len(), |axis, run| {
        runs[run].get(first + axis).map_or(0.0, |slope| slope.high)
    });
    rotation.apply(&mut slopes, job)?;
    let mut lifted = runs.iter().enumerate().flat_map(|(place, run)| {
        let slopes = slopes.col_as_slice(place);
        let shift = |intercept: &DoubleDouble| intercept.high - kernels::dot(&origin, slopes);
        let intercept = run[..first].first().map(shift);
        intercept.into_iter().chain(slopes.iter().zip(units).map(|(slope, unit)| slope / unit))
    });
    let lift = |fit: &Minimum| Minimum {
        coefficients: lifted.by_ref().take(problem.size()).collect(),
        ..*fit
    };
    Ok(fits.iter().map(lift).collect())
}
