//! Profile likelihood: how far one coefficient can move, with the others refitted, before the
//! likelihood falls by too much. Firth's fit keeps its penalty over all the coefficients.

mod nearby;
mod restricted;
mod separated;

use std::sync::Arc;

pub use nearby::KeepMoving;
pub use separated::KeepEvery;

use super::firth::Firth;
use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Hessian, Objective};
use super::{Fit, Problem};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{DoubleDouble, kernels};
use nearby::{Nearby, Quadratic};
use restricted::{Restriction, Waypoint};
use separated::Separated;

/// Once the root of the likelihood ratio is this near its goal, one more Newton step, which needs
/// no pass, leaves some seven digits.
const NEAR_GOAL: f64 = 3e-4;
/// The Newton decrement that a refit may leave, in units of the log-likelihood. Most of it is then
/// taken off by the last step.
const DECREMENT: f64 = 1e-7;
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
/// The rows that move are found this many standard errors to each side.
const REACH: f64 = 3.0;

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
    separated: Option<Separated<'a>>,
}

/// What a shortcut has learned of the fit in which a coefficient is zero.
enum Zero {
    Unknown,
    Near(Waypoint),
    /// The log-likelihood falls by at least this, which leaves a p-value of zero.
    FallsBy(f64),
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
        let separated = Separated::find(problem, criterion, &fit.coefficients, at.scale)?;
        Ok(Self {
            problem,
            fit,
            criterion,
            loss: at.loss,
            scale: at.scale,
            hessian: at.hessian,
            separated,
        })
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
        let (lower, upper, zero) = match &self.separated {
            Some(rows) => (
                rows.limit(&mut search, -1.0)?,
                rows.limit(&mut search, 1.0)?,
                rows.at_zero(&search)?,
            ),
            None => {
                let [below, above, at_zero] = self.starts(&search)?;
                (
                    search.limit(-1.0, below)?,
                    search.limit(1.0, above)?,
                    at_zero.map_or(Zero::Unknown, Zero::Near),
                )
            }
        };
        let (Some(lower), Some(upper)) = (lower, upper) else { return Ok(None) };
        let profile =
            |fall: f64| Profile { limits: [lower.value, upper.value], root: (2.0 * fall).sqrt() };
        let start = match zero {
            Zero::FallsBy(fall) => return Ok(Some(profile(fall))),
            Zero::Near(start) => start,
            Zero::Unknown => search.nearest_zero([&lower, &upper]),
        };
        let found = match search.at_zero(start.towards(0.0))? {
            None => search.at_zero(self.problem.null_start())?,
            found => found,
        };
        Ok(found.map(|found| profile(search.fall(found.loss))))
    }

    /// The two limits and the point at zero as the rows that move give them, if those are few.
    fn starts(&self, exact: &Search) -> Result<[Option<Waypoint>; 3]> {
        let top = &exact.top;
        if self.problem.totals.rows() < FEWEST_SPARED_ROWS {
            return Ok(Default::default());
        }
        let ends = [-REACH, REACH].map(|side| top.towards(top.value + side * exact.error));
        let candidate = self.problem.candidate(&top.coefficients);
        let moving = self.problem.some_rows(&KeepMoving { candidate, ends })?;
        if !moving.are_few() {
            return Ok(Default::default());
        }
        let problem = moving.problem();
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
            [Some(lower), Some(upper)] => {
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
