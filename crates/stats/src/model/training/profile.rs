//! Chooses the coefficients whose intervals come from the profile likelihood, and finds those.

use super::estimate::{Estimate, Statistics};
use super::prepared::Prepared;
use crate::error::{Code, Result};
use crate::fit::profile::{Criterion, Profile, Profiler};
use crate::model::{Intervals, Method, ProfileInterval, Uncertainty};
use crate::numeric::{defined, distribution};
use crate::warning::Warnings;

/// Each costs several refits, so without being asked only so many separated terms get one.
const MOST_UNASKED: usize = 20;
/// Square matrices over the coefficients that one search holds at once.
const MATRICES: usize = 8;
/// Up to so many rows a pass keeps few threads busy, so the searches share them instead.
const FEW_ROWS: usize = 100_000;

/// In the order of the coefficients.
pub(super) fn run(
    prepared: &Prepared,
    estimate: &Estimate,
    known: &Uncertainty,
    warnings: &mut Warnings,
) -> Result<Vec<ProfileInterval>> {
    let (spec, problem, basis) = (prepared.data.spec, prepared.problem(), &prepared.basis);
    let (columns, most) = match spec.intervals {
        Some(Intervals::Wald) => return Ok(Vec::new()),
        Some(Intervals::Profile) => (&basis.kept, usize::MAX),
        None => (&estimate.separated, MOST_UNASKED),
    };
    let starts = (0..estimate.fit.plain.len()).step_by(basis.centres.len());
    let kept = columns.iter().filter(|column| basis.kept.binary_search(column).is_ok());
    let places = kept.flat_map(|column| starts.clone().map(move |start| start + column));
    let mut places: Vec<usize> = places.take(most).collect();
    places.sort_unstable();
    let Some(covariance) = known.covariance.as_ref().filter(|_| !places.is_empty()) else {
        return Ok(Vec::new());
    };
    let critical_value = covariance.critical_value(spec.confidence);

    let profiles = if matches!(estimate.statistics, Statistics::Likelihood) {
        let (is_penalised, dispersion) =
            (estimate.method == Method::Firth, covariance.scale.powi(2));
        let criterion = Criterion { is_penalised, dispersion, critical_value };
        let (profiler, job) = (Profiler::new(problem, &estimate.fit, criterion)?, problem.job());
        let profile = |at: usize| {
            let _matrices = job.reserve(MATRICES * problem.size().pow(2) * size_of::<f64>())?;
            profiler.profile(places[at])
        };
        let rows = problem.totals.rows();
        let is_shared = rows <= FEW_ROWS && problem.totals.heights.len() == 1;
        job.map_cells(places.len(), usize::from(is_shared) * rows * problem.size().pow(2), profile)?
    } else {
        // A sum of squares is a parabola in every coefficient.
        let errors = covariance.standard_errors(&basis.centres);
        let parabola = |&place: &usize| {
            let (value, error) = (estimate.fit.plain[place].high, errors[place]);
            let limits = [-critical_value, critical_value].map(|side| value + side * error);
            Some(Profile { limits, root: value / error })
        };
        places.iter().map(parabola).collect()
    };

    let (mut intervals, mut failed) = (Vec::new(), Vec::new());
    for (place, profile) in places.into_iter().zip(profiles) {
        let Some(Profile { limits, root }) = profile else {
            failed.push(place % basis.centres.len());
            continue;
        };
        let [lower, upper] = limits.map(defined);
        let p_value = defined(distribution::two_sided_p(root, covariance.df));
        intervals.push(ProfileInterval { place, lower, upper, p_value });
    }
    if !failed.is_empty() {
        warnings.fall_back(prepared.warning(Code::NotConverged, &failed, |names| {
            format!("The profile likelihood was not found for {names}, whose intervals are Wald's.")
        }))?;
    }
    Ok(intervals)
}
