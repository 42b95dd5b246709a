//! A ridge fit to far fewer rows than columns, as one with a column for each row.
//!
//! Any part of the coefficients outside the span of the rows changes no score and only adds to the
//! penalty. A rotation that puts that span first keeps lengths, so the penalty stays the same.

use faer::Mat;

use super::{Minimum, Penalty};
use crate::design::{Basis, Layout, Observations, Rows, Source, Variable};
use crate::error::Result;
use crate::fit::{Problem, Undivided};
use crate::numeric::{DoubleDouble, Rotation, kernels, matrix};
use crate::pass::Partitions;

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
    // An intercept leaves one dimension fewer, which rounding would fill with noise. Measured from
    // the last row, the rows have exactly none of it.
    let free = count - first;
    let (mut rows, mut origin) =
        (matrix::build(free, units.len(), job, |_, _| 0.0)?, vec![0.0; units.len()]);
    let block = whole.design().block(0..count);
    block.for_each_entry(|row, column, value| {
        if let Some(column) = column.checked_sub(first) {
            let entry = if row < free { &mut rows[(row, column)] } else { &mut origin[column] };
            *entry += value;
        }
    });
    drop(block);
    for (column, (start, unit)) in origin.iter_mut().zip(units).enumerate() {
        let (last, scale) = (*start, unit.recip());
        rows.col_as_slice_mut(column).iter_mut().for_each(|entry| *entry = (*entry - last) * scale);
        *start *= scale;
    }
    let (rotation, mut coordinates) = Rotation::of(rows, job)?;
    let axes = coordinates.ncols();
    coordinates.resize_with(count, axes, |_, _| 0.0);

    let column = |axis| Variable::Numbers(coordinates.col_as_slice(axis).to_vec().into());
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
    let slopes = Mat::from_fn(axes, runs.len(), |axis, run| runs[run][first + axis].high);
    let slopes = rotation.undo(slopes, job)?;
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
