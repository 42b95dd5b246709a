//! Shortcuts for many rows whose classes are separated completely.
//!
//! Every coefficient is then profiled. Within its limits only the rows near the boundary have any
//! loss. At zero the classes overlap again, and a sample finds most of the way there.

use serde::{Deserialize, Serialize};

use super::restricted::Waypoint;
use super::{Criterion, FEWEST_SPARED_ROWS, REACH, Search, UNDERFLOW, Zero};
use crate::design::Observations;
use crate::error::Result;
use crate::fit::Problem;
use crate::fit::some_rows::SomeRows;
use crate::fit::start::{SAMPLE_ROWS_PER_COEFFICIENT, STRIDES};
use crate::fit::working_set::KeepUncertain;
use crate::job::Job;
use crate::pass::Pass;

/// Below this mean loss, the classes are taken to be separated completely.
const NEARLY_CERTAIN: f64 = 0.01;
/// Within their limits the coefficients shrink together, and seldom to less than this share.
const LEAST_SHARE: f64 = 0.15;
/// A limit stands if the rows that were left out have no more loss than this there.
const NEGLIGIBLE: f64 = 1e-6;
/// The Newton decrement that a sample's fit may leave. Its own error is larger.
const SAMPLE_DECREMENT: f64 = 1.0;
/// The other rows take about half the log of the stride off Firth's penalty, and this is ample.
const PENALTY_PER_COEFFICIENT: f64 = 10.0;
/// A sample takes so many neighbouring rows, which lie in the same lines of the cache.
const RUN_ROWS: usize = 16;

pub(super) struct Separated<'a> {
    whole: Problem<'a>,
    boundary: SomeRows<'a>,
    /// The boundary's own loss at the fit.
    loss: f64,
    sample: Option<SomeRows<'a>>,
}

impl<'a> Separated<'a> {
    /// `None` unless the fit, whose loss has this `scale`, leaves few rows in any doubt.
    pub fn find(
        whole: Problem<'a>,
        criterion: Criterion,
        fit: &[f64],
        scale: f64,
    ) -> Result<Option<Self>> {
        let (rows, weight) = (whole.totals.rows(), whole.totals.weight);
        if whole.family.classes() == 0
            || rows < FEWEST_SPARED_ROWS
            || scale >= NEARLY_CERTAIN * weight
        {
            return Ok(None);
        }
        let shrunk: Vec<f64> = fit.iter().map(|entry| LEAST_SHARE * entry).collect();
        let boundary = whole.some_rows(&KeepUncertain(whole.candidate(&shrunk)))?;
        if !boundary.are_few() {
            return Ok(None);
        }
        let stride = (rows / (SAMPLE_ROWS_PER_COEFFICIENT * whole.size())).min(STRIDES.1);
        let sample =
            (stride >= STRIDES.0).then(|| whole.some_rows(&KeepEvery(stride))).transpose()?;
        let loss = criterion.exact(boundary.problem()).at(fit)?.loss;
        Ok(Some(Self { whole, boundary, loss, sample }))
    }

    /// As [`Search::limit`].
    pub fn limit(&self, exact: &mut Search, side: f64) -> Result<Option<Waypoint>> {
        let near = self.boundary.problem();
        let (objective, top) =
            (exact.criterion.exact(near), Waypoint { loss: self.loss, ..exact.top.clone() });
        let found = Search { objective, top, ..*exact }.limit(side, None)?;
        let found = found.filter(|at| at.value.is_finite());
        if let Some(Waypoint { coefficients, .. }) = &found
            && self.whole.gradient_at(coefficients)?.0 - near.gradient_at(coefficients)?.0
                <= NEGLIGIBLE
        {
            return Ok(found);
        }
        exact.limit(side, found)
    }

    /// From the sample's fit without the coefficient. The other rows can only add to its loss.
    pub fn at_zero(&self, exact: &Search) -> Result<Zero> {
        let is_far = exact.top.value.abs() >= REACH * exact.error;
        let Some(sample) = self.sample.as_ref().filter(|_| is_far) else {
            return Ok(Zero::Unknown);
        };
        let mut objective = exact.criterion.exact(sample.problem());
        let start = (0.0, self.whole.null_start());
        let found =
            exact.restriction.minimise(&mut *objective, start, |_| SAMPLE_DECREMENT, exact.job)?;
        Ok(match found {
            Some(at)
                if exact.fall(at.loss)
                    > UNDERFLOW + PENALTY_PER_COEFFICIENT * at.tangent.len() as f64 =>
            {
                Zero::FallsBy(exact.fall(at.loss))
            }
            Some(at) => Zero::Near(at),
            None => Zero::Unknown,
        })
    }
}

/// Keeps one run of rows in so many.
#[derive(Serialize, Deserialize)]
pub struct KeepEvery(usize);

impl Pass for KeepEvery {
    type Input = Observations;
    type Output = Observations;

    fn run(&self, data: &Observations, job: &Job) -> Result<Observations> {
        let places = (0..data.rows.len()).filter(|place| (place / RUN_ROWS).is_multiple_of(self.0));
        data.gathered(&places.collect::<Vec<_>>(), job)
    }
}
