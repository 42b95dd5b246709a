//! Profile likelihood: how far one coefficient can move, with the others refitted, before the
//! likelihood falls by too much. Firth's fit keeps its penalty over all the coefficients.

mod nearby;
mod restricted;

use std::sync::Arc;

pub use nearby::{KeepEvery, KeepMoving};

use super::firth::Firth;
use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Hessian, Objective};
use super::start::{SAMPLE_ROWS_PER_COEFFICIENT, STRIDES};
use super::{Fit, Problem};
use crate::design::SumTotals;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{DoubleDouble, kernels};
use nearby::{Nearby, Quadratic};
use restricted::{Restriction, Waypoint};

/// Once the root of the likelihood ratio is this near its goal, one more Newton step, which needs
/// no pass, leaves some seven digits.
const NEAR_GOAL: f64 = 3e-4;
/// The Newton decrement that a refit may leave, in units of the log-likelihood. Most of it is then
/// taken off by the last step.
const DECREMENT: f64 = 1e-7;
/// The same for a sample, whose own error is larger than this.
const SAMPLE_DECREMENT: f64 = 1.0;
/// The rounding of a sum of losses, relative to its size.
const LOSS_ROUNDING: f64 = 1e-14;
/// Past this fall of the log-likelihood a normal p-value is zero, so a rough figure will do.
const UNDERFLOW: f64 = 800.0;
/// Each step that finds no limit goes at most this many times as far. A limit that is further
/// than so many standard errors is infinite.
const GROWTH: f64 = 3.0;
const FARTHEST: f64 = 1e6;
const MOST_STEPS: usize = 60;
/// Fewer rows than this take no longer to read than their Hessian takes to factor.
const FEWEST_SPARED_ROWS: usize = 500;
/// The rows that move are found this many standard errors to each side, but never past this share
/// of all the coefficients where they shrink together, as they do under complete separation.
const REACH: f64 = 3.0;
const LEAST_SHARE: f64 = 0.15;
/// Below this mean loss, the classes are taken to be separated completely.
const NEARLY_CERTAIN: f64 = 0.01;

/// What is profiled.
#[derive(Clone, Copy)]
pub struct Criterion {
    pub is_penalised: bool,
    /// The loss over this is minus the log-likelihood.
    pub dispersion: f64,
    /// The root of twice the fall of the log-likelihood at a limit.
    pub critical_value: f64,
}

/// Of one coefficient. A limit that does not exist is infinite.
pub struct Profile {
    pub limits: [f64; 2],
    /// The root of the likelihood ratio statistic for its being zero.
    pub root: f64,
}

pub struct Profiler<'a> {
    problem: Problem<'a>,
    fit: &'a Fit,
    criterion: Criterion,
    /// At the fit.
    loss: f64,
    scale: f64,
    hessian: Arc<Hessian>,
}

/// One coefficient's profile of one objective.
struct Search<'a> {
    objective: Box<dyn Objective + 'a>,
    restriction: &'a Restriction,
    /// The minimum.
    top: Waypoint,
    error: f64,
    criterion: Criterion,
    /// Of the loss, in units of the log-likelihood.
    rounding: f64,
    job: &'a Job,
}

impl Criterion {
    fn around<'a>(
        self,
        problem: Problem<'a>,
        inner: impl Objective + 'a,
    ) -> Box<dyn Objective + 'a> {
        match self.is_penalised {
            true => Box::new(Firth::around(problem, inner).dispersed(self.dispersion)),
            false => Box::new(inner),
        }
    }

    fn exact(self, problem: Problem<'_>) -> Box<dyn Objective + '_> {
        self.around(problem, Likelihood::new(problem, Accuracy::Exact))
    }
}

impl<'a> Profiler<'a> {
    pub fn new(problem: Problem<'a>, fit: &'a Fit, criterion: Criterion) -> Result<Self> {
        let at = criterion.exact(problem).at(&fit.coefficients)?;
        Ok(Self { problem, fit, criterion, loss: at.loss, scale: at.scale, hessian: at.hessian })
    }

    /// Of the plain coefficient at this place. `None` if a refit fails.
    pub fn profile(&self, place: usize) -> Result<Option<Profile>> {
        let (basis, job) = (self.problem.basis, self.problem.job());
        let (score, column) = (place / basis.centres.len(), place % basis.centres.len());
        let mut unit = vec![DoubleDouble::default(); basis.centres.len()];
        unit[column] = 1.0.into();
        let mut weights = vec![0.0; self.problem.size()];
        weights[score * basis.width()..][..basis.width()]
            .copy_from_slice(&basis.gradient_to_basis(&unit));
        let mut tangent = self.hessian.factor(job)?.solve(&weights);
        let variance = kernels::dot(&tangent, &weights);
        tangent.iter_mut().for_each(|entry| *entry /= variance);
        let (value, coefficients) = (self.fit.plain[place].high, self.fit.coefficients.clone());
        let mut search = Search {
            objective: self.criterion.exact(self.problem),
            restriction: &Restriction::new(weights),
            top: Waypoint { value, coefficients, loss: self.loss, slope: 0.0, tangent },
            error: (variance * self.criterion.dispersion).sqrt(),
            criterion: self.criterion,
            rounding: LOSS_ROUNDING * self.scale / self.criterion.dispersion,
            job,
        };
        let [below, above, at_zero] = self.starts(&search)?;
        let (Some(lower), Some(upper)) = (search.limit(-1.0, below)?, search.limit(1.0, above)?)
        else {
            return Ok(None);
        };
        let at_zero = at_zero.map_or_else(|| self.zero_of_sample(&search), |at| Ok(Some(at)))?;
        let at_zero = at_zero.unwrap_or_else(|| search.nearest_zero([&lower, &upper]));
        let found = match search.at_zero(at_zero.towards(0.0))? {
            None => search.at_zero(self.problem.null_start())?,
            found => found,
        };
        let limits = [lower.value, upper.value];
        Ok(found.map(|found| Profile { limits, root: (2.0 * search.fall(found.loss)).sqrt() }))
    }

    fn is_completely_separated(&self) -> bool {
        self.problem.family.classes() > 0
            && self.scale < NEARLY_CERTAIN * self.problem.totals.weight
    }

    /// Without one coefficient the classes overlap again, so that fit lies far from this one, and
    /// most of the steps to it are taken on a sample.
    fn zero_of_sample(&self, exact: &Search) -> Result<Option<Waypoint>> {
        let Problem { data, totals, family, .. } = self.problem;
        let stride = totals.rows() / (SAMPLE_ROWS_PER_COEFFICIENT * self.problem.size());
        let is_far = exact.top.value.abs() >= REACH * exact.error;
        if stride < STRIDES.0 || !is_far || !self.is_completely_separated() {
            return Ok(None);
        }
        let data = &data.derive(&KeepEvery(stride.min(STRIDES.1)))?;
        let totals = &data.summarise(&SumTotals { classes: family.classes() })?;
        let mut sample = self.criterion.exact(Problem { data, totals, ..self.problem });
        let start = (0.0, self.problem.null_start());
        exact.restriction.minimise(&mut *sample, start, |_| SAMPLE_DECREMENT, exact.job)
    }

    /// The two limits and the point at zero as the rows that move give them, if those are few.
    fn starts(&self, exact: &Search) -> Result<[Option<Waypoint>; 3]> {
        let (Problem { data, totals, family, .. }, top) = (self.problem, &exact.top);
        if totals.rows() < FEWEST_SPARED_ROWS {
            return Ok(Default::default());
        }
        let is_complete = self.is_completely_separated();
        let scaled = |share: f64| top.coefficients.iter().map(|entry| share * entry).collect();
        let ends = match is_complete && top.value.abs() < REACH * exact.error {
            true => [LEAST_SHARE, REACH].map(scaled),
            false => [-REACH, REACH].map(|side| top.towards(top.value + side * exact.error)),
        };
        let candidate = self.problem.candidate(&top.coefficients);
        let data = &data.derive(&KeepMoving { candidate, ends })?;
        let kept = &data.summarise(&SumTotals { classes: family.classes() })?;
        // Scattered rows are slower to read, so they must be under a third.
        if kept.rows() == 0 || 3 * kept.rows() > totals.rows() {
            return Ok(Default::default());
        }
        let problem = Problem { data, totals: kept, ..self.problem };
        let hessian = &(&self.hessian.matrix - problem.hessian_at(&top.coefficients)?);
        let nearby = |gradient| {
            let others = Quadratic { centre: &top.coefficients, gradient, hessian };
            let kept = Likelihood::new(problem, Accuracy::Exact);
            self.criterion.around(problem, Nearby { kept, others })
        };
        // The other rows' gradient is whatever makes the fit the minimum.
        let alone = nearby(vec![0.0; problem.size()]).at(&top.coefficients)?;
        let mut search = Search {
            objective: nearby(alone.negative_gradient),
            top: Waypoint { loss: alone.loss, ..top.clone() },
            ..*exact
        };
        let limits = [search.limit(-1.0, None)?, search.limit(1.0, None)?];
        let at_zero = match &limits {
            [Some(lower), Some(upper)] if !is_complete => {
                search.at_zero(search.nearest_zero([lower, upper]).towards(0.0))?
            }
            _ => None,
        };
        let [lower, upper] = limits.map(|limit| limit.filter(|at| at.value.is_finite()));
        Ok([lower, upper, at_zero])
    }
}

impl Search<'_> {
    /// Of the log-likelihood.
    fn fall(&self, loss: f64) -> f64 {
        ((loss - self.top.loss) / self.criterion.dispersion).max(0.0)
    }

    /// `allowed` gives, for a fall of the log-likelihood, the decrement that is small enough.
    fn refit(
        &mut self,
        start: (f64, Vec<f64>),
        allowed: impl Fn(f64) -> f64,
    ) -> Result<Option<Waypoint>> {
        let (least, dispersion, rounding) =
            (self.top.loss, self.criterion.dispersion, self.rounding);
        let allowed = |loss: f64| dispersion * allowed((loss - least) / dispersion).max(rounding);
        self.restriction.minimise(&mut *self.objective, start, allowed, self.job)
    }

    fn nearest_zero(&self, limits: [&Waypoint; 2]) -> Waypoint {
        let nearer = |a: &&Waypoint, b: &&Waypoint| a.value.abs().total_cmp(&b.value.abs());
        limits.into_iter().fold(&self.top, |a, b| std::cmp::min_by(a, b, nearer)).clone()
    }

    fn at_zero(&mut self, start: Vec<f64>) -> Result<Option<Waypoint>> {
        self.refit((0.0, start), |fall| (DECREMENT * fall).max(0.1 * (fall - UNDERFLOW)))
    }

    /// Newton's method on the root of the likelihood ratio, which is nearly straight, kept within
    /// what is known to lie inside and outside the interval.
    fn limit(&mut self, side: f64, start: Option<Waypoint>) -> Result<Option<Waypoint>> {
        let Criterion { critical_value: goal, dispersion, .. } = self.criterion;
        let (centre, wald) = (self.top.value, goal * self.error);
        let mut distance = start.as_ref().map_or(wald, |start| (start.value - centre).abs());
        let mut last = start.unwrap_or_else(|| self.top.clone());
        let (mut inside, mut outside) = (0.0, f64::INFINITY);
        // Far from the goal, a refit need only tell which way that lies.
        let allowed = |fall: f64| {
            let gap = (fall - goal * goal / 2.0).abs();
            (0.1 * gap * gap.min(0.2)).max(DECREMENT)
        };
        for _ in 0..MOST_STEPS {
            if inside > FARTHEST * self.error {
                return Ok(Some(Waypoint { value: side * f64::INFINITY, ..last }));
            }
            let value = centre + side * distance;
            let Some(found) = self.refit((value, last.towards(value)), allowed)? else {
                // A shorter step starts nearer to its minimum.
                distance = distance.midpoint(inside);
                continue;
            };
            let root = (2.0 * self.fall(found.loss)).sqrt();
            let next = distance + (goal - root) * root * dispersion / (side * found.slope);
            if (goal - root).abs() < NEAR_GOAL + self.rounding && next.is_finite() {
                let value = centre + side * next;
                return Ok(Some(Waypoint { value, coefficients: found.towards(value), ..found }));
            }
            *(if root < goal { &mut inside } else { &mut outside }) = distance;
            distance = match next > inside && next < outside.min(GROWTH * distance) {
                true => next,
                false => inside.midpoint(outside).min(GROWTH * distance),
            };
            last = found;
        }
        Ok(None)
    }
}
