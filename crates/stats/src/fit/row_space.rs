//! A ridge fit to far fewer rows than columns, as one with a column for each row.
//!
//! Any part of the coefficients outside the span of the rows changes no score and only adds to the
//! penalty. A rotation that puts that span first keeps lengths, so the penalty stays the same.

use faer::Mat;

use super::{Fit, Problem};
use crate::design::{Basis, Design, Layout, Purpose, Rows, Source, Variable};
use crate::error::Result;
use crate::numeric::{Double, Reflections, kernels, matrix};

/// What the rotation may add to an entry, beside the length of its row.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Runs `fit` in the rotated columns, on which the penalty is not standardised, and maps its fits
/// back. `units` turn the basis's coefficients, after any intercept, into the penalised ones.
pub(super) fn fit_within(
    problem: Problem,
    units: &[f64],
    fit: impl FnOnce(Problem) -> Result<Vec<Fit>>,
) -> Result<Vec<Fit>> {
    let (job, count, intercept) =
        (problem.plain.job, problem.plain.height(), problem.basis.intercept);
    let first = usize::from(intercept);
    let _matrices = job.reserve(3 * count * units.len() * size_of::<f64>())?;
    let mut transposed = matrix::build(units.len(), count, job, |_, _| 0.0)?;
    problem.design().block(0..count).for_each_entry(|row, column, value| {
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
    let rotation = Reflections::factor(&mut transposed, job)?;
    // A repeated row would otherwise gain a dimension of rounding, in which its own target is fitted.
    for row in 0..count {
        let entries = &mut transposed.col_as_slice_mut(row)[..units.len().min(row + 1)];
        let noise = ROUNDING * kernels::norm(entries);
        entries.iter_mut().filter(|entry| entry.abs() <= noise).for_each(|entry| *entry = 0.0);
    }

    let column =
        |axis| Variable::Numbers(transposed.row(axis).iter().copied().collect::<Vec<_>>().into());
    let axes = (count - first).min(units.len());
    let source = Source::new((0..axes).map(column).collect(), count);
    let (rows, layout) = (Rows::All(count), Layout::of_variables(axes, intercept));
    let plain = Design::new(&source, &rows, &layout, job);
    let basis =
        Basis::learn(plain, intercept, problem.weights, problem.response, Purpose::Penalise)?;
    let fits = fit(Problem { plain, basis: &basis, ..problem })?;

    let runs: Vec<_> = fits.iter().flat_map(|fit| fit.plain.chunks(layout.width())).collect();
    let mut slopes = Mat::from_fn(units.len(), runs.len(), |axis, run| {
        runs[run].get(first + axis).map_or(0.0, |slope| slope.high)
    });
    rotation.apply(&mut slopes, job)?;
    let mut lifted = runs.iter().enumerate().flat_map(|(place, run)| {
        let slopes = slopes.col_as_slice(place);
        let shift = |intercept: &Double| intercept.high - kernels::dot(&origin, slopes);
        let intercept = run[..first].first().map(shift);
        intercept.into_iter().chain(slopes.iter().zip(units).map(|(slope, unit)| slope / unit))
    });
    let lift = |fit: &Fit| {
        problem.fit(lifted.by_ref().take(problem.size()).collect(), None, fit.iterations)
    };
    Ok(fits.iter().map(lift).collect())
}
