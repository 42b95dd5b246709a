//! Ridge, lasso and elastic net, at one `alpha` or along a path.

mod active_set;
mod elastic_net;
mod row_space;
mod screening;
mod squares;
mod stretches;

use elastic_net::ElasticNet;
use screening::Screening;
use squares::Squares;
pub use squares::SumSquaredErrors;

use super::likelihood::{Accuracy, Likelihood};
use super::newton::Newton;
use super::{Candidate, Fit, Problem, Stopping};
use crate::design::{MOST_COEFFICIENTS, Purpose};
use crate::error::{Code, Error, Result};
use crate::family::Family;
use crate::numeric::kernels;

/// The stage of a job whose steps include each fit along a path.
pub const CROSS_VALIDATION: &str = "cross_validation";
const PATH_LENGTH: usize = 100;
/// Where a lasso's path ends, as a share of the pull at which its first coefficient enters: with
/// more rows than coefficients, and with fewer. These are glmnet's.
const PATH_END: (f64, f64) = (1e-4, 1e-2);
/// A ridge path's ends, as multiples of the columns' curvature: from shrinking a coefficient to a
/// thousandth, to hardly at all.
const RIDGE_PATH: (f64, f64) = (1e3, 1e-6);
/// Enough to rank the alphas. The step that meets it is still taken.
const PATH_TOLERANCE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    pub l1_ratio: f64,
    pub standardize: bool,
}

/// At one alpha, in the basis.
struct Minimum {
    coefficients: Vec<f64>,
    iterations: usize,
}

fn pick(values: &[f64], places: &[usize]) -> Vec<f64> {
    places.iter().map(|&place| values[place]).collect()
}

impl Penalty {
    pub fn purpose(
        self,
        family: Family,
        (height, width): (usize, usize),
        intercept: bool,
    ) -> Purpose {
        // Without an intercept, a constant column cannot be standardised, and goes unpenalised.
        let is_even = self.l1_ratio == 0.0 && (intercept || !self.standardize);
        if is_even && width > 2 * height {
            Purpose::Rotate
        } else {
            Self::unrotated(family, (height, width))
        }
    }

    /// Least squares needs no row once it has the Gram matrix, which pays while that is smaller.
    fn unrotated(family: Family, (height, width): (usize, usize)) -> Purpose {
        let is_tall = width <= height.min(MOST_COEFFICIENTS);
        if family == Family::GAUSSIAN && is_tall { Purpose::Penalise } else { Purpose::Screen }
    }

    pub fn fit(self, problem: Problem, alpha: f64, stopping: Stopping) -> Result<Fit> {
        let minimum = self.descend(problem, &[alpha], stopping, Accuracy::Exact)?.remove(0);
        Ok(problem.fit(minimum.coefficients, None, minimum.iterations))
    }

    /// The fit at each of the descending `alphas`, one after another and accurate enough to rank
    /// them, in the columns that any of them uses.
    pub fn path(self, problem: Problem, alphas: &[f64], stopping: Stopping) -> Result<Candidate> {
        let stopping = Stopping { tolerance: PATH_TOLERANCE, ..stopping };
        let (minima, width) =
            (self.descend(problem, alphas, stopping, Accuracy::Rough)?, problem.basis.width());
        let runs = || minima.iter().flat_map(|minimum| minimum.coefficients.chunks(width));
        let mut sizes = vec![0.0; width];
        runs().for_each(|run| kernels::update(&mut sizes, run, |size, value| size + value.abs()));
        let used: Vec<usize> = (0..width).filter(|&at| at == 0 || sizes[at] != 0.0).collect();
        let coefficients = runs().flat_map(|run| pick(run, &used)).collect();
        let layout = problem.basis.layout.select(&used).into();
        Ok(Candidate { layout, loss: problem.loss(), coefficients })
    }

    /// The minimum at each alpha, in whichever columns it is found soonest.
    fn descend(
        self,
        problem: Problem,
        alphas: &[f64],
        stopping: Stopping,
        accuracy: Accuracy,
    ) -> Result<Vec<Minimum>> {
        let basis = problem.basis;
        if basis.purpose == Purpose::Rotate {
            let slope_units = &self.units(&problem)[usize::from(basis.intercept)..basis.width()];
            return row_space::fit_within(
                problem.undivided("A ridge with so few rows")?,
                slope_units,
                |narrow| {
                    Self { standardize: false, ..self }.descend(narrow, alphas, stopping, accuracy)
                },
            );
        }
        let start = self.start(problem, alphas[0], stopping)?;
        if accuracy == Accuracy::Exact {
            return self.follow(problem, start, alphas, stopping, accuracy)?.collect();
        }
        self.in_stretches(problem, start, alphas, stopping)
    }

    /// Starts each fit from the one before.
    fn follow(
        self,
        problem: Problem,
        start: Option<Vec<f64>>,
        alphas: &[f64],
        stopping: Stopping,
        accuracy: Accuracy,
    ) -> Result<impl Iterator<Item = Result<Minimum>>> {
        // Far rows make short steps that are not the last, so a path must look at each.
        let steps = if problem.may_have_far_rows() { Accuracy::Exact } else { accuracy };
        let (mut newton, origin) = search(problem, start, steps)?;
        let mut solver = Screening::new(problem, steps, stopping);
        let units = self.units(&problem);
        Ok(alphas.iter().map(move |&alpha| {
            newton.iterations = 0;
            let minimum = newton.run(solver.under(self.net(&problem, &units, alpha)), stopping)?;
            let end = minimum.as_ref().unwrap_or(&newton.point);
            if accuracy == Accuracy::Exact
                && solver.is_below_rounding(end, newton.derivatives.scale)?
            {
                return Err(too_faint(alpha));
            }
            let mut minimum = minimum.ok_or_else(|| stopping.failure())?;
            minimum[0] += origin;
            Ok(Minimum { coefficients: minimum, iterations: newton.iterations })
        }))
    }

    /// The fit without any far rows, if that is of use. Least squares needs no start.
    fn start(self, problem: Problem, alpha: f64, stopping: Stopping) -> Result<Option<Vec<f64>>> {
        // Standardised, a far row's column has such a penalty that its coefficient stays tiny.
        if self.standardize || problem.family == Family::GAUSSIAN {
            return Ok(None);
        }
        problem.start_without_far_rows(|near| {
            let net = self.net(&near, &self.units(&near), alpha);
            Ok(minimise(near, net, stopping)?.point)
        })
    }

    /// Evenly spaced in the logarithm, from where every slope is zero or nearly so.
    pub fn alphas(self, problem: Problem, stopping: Stopping) -> Result<Vec<f64>> {
        let units = self.units(&problem);
        let penalised = || (0..units.len()).filter(|&column| units[column] > 0.0);
        let (first, last) = if self.l1_ratio > 0.0 {
            // With an offset, the model without slopes has to be fitted too.
            let absolute = units.iter().map(|&unit| if unit > 0.0 { f64::MAX } else { 0.0 });
            let net = ElasticNet { absolute: absolute.collect(), squared: vec![0.0; units.len()] };
            let derivatives = minimise(problem, net, stopping)?.derivatives;
            let pull = penalised()
                .map(|column| derivatives.negative_gradient[column].abs() / units[column])
                .fold(0.0, f64::max);
            let end = if problem.totals.rows() > problem.size() { PATH_END.0 } else { PATH_END.1 };
            (pull / self.l1_ratio.max(RIDGE_PATH.0.recip()), pull * end)
        } else {
            let (squares, of_scores) = (&problem.basis.moments.squares, problem.null_hessian());
            let stiffness = penalised().map(|column| {
                let score = column / squares.len();
                of_scores(score, score) * squares[column % squares.len()] / units[column].powi(2)
            });
            let (least, greatest) = kernels::extent(&stiffness.collect::<Vec<_>>());
            (greatest * RIDGE_PATH.0, least * RIDGE_PATH.1)
        };
        if !(last > 0.0 && last.is_finite()) {
            // Nothing is penalised or nothing pulls, so every alpha gives the same fit.
            return Ok(vec![1.0]);
        }
        let alpha =
            |step: usize| first * (last / first).powf(step as f64 / (PATH_LENGTH - 1) as f64);
        Ok((0..PATH_LENGTH).map(|step| alpha(step) / problem.basis.moments.total_weight).collect())
    }

    /// What turns each coefficient of the basis into the one that is penalised. The intercept's is
    /// zero.
    fn units(self, problem: &Problem) -> Vec<f64> {
        let (basis, moments) = (problem.basis, &problem.basis.moments);
        let unit = |place: usize| match place {
            0 if basis.intercept => 0.0,
            _ if self.standardize => (moments.variation(place) / moments.total_weight).sqrt(),
            _ => basis.scale(place),
        };
        (0..problem.size()).map(|column| unit(column % basis.width())).collect()
    }

    fn net(self, problem: &Problem, units: &[f64], alpha: f64) -> ElasticNet {
        // The objective is stated for the mean loss, and the loop works with the sum.
        let strength = alpha * problem.basis.moments.total_weight;
        ElasticNet {
            absolute: units.iter().map(|unit| strength * self.l1_ratio * unit).collect(),
            squared: units
                .iter()
                .map(|unit| strength * (1.0 - self.l1_ratio) * unit * unit)
                .collect(),
        }
    }
}

fn too_faint(alpha: f64) -> Error {
    Error::new(
        Code::Collinear,
        format!(
            "Some terms are combinations of others, and beside their size alpha={alpha:e} is too \
             small to share the effect between them accurately. Raise alpha, or keep standardize \
             and intercept on."
        ),
    )
}

/// A search from `start` or the null model, and the first coefficient's value that it measures from.
fn search(problem: Problem, start: Option<Vec<f64>>, accuracy: Accuracy) -> Result<(Newton, f64)> {
    let (null, job) = (problem.null_start(), problem.job());
    let (origin, mut start) = (null[0], start.unwrap_or(null));
    Ok(if problem.family == Family::GAUSSIAN {
        start[0] -= origin;
        (Newton::start(Squares::new(problem)?, start, job)?, origin)
    } else {
        let objective = Likelihood::new(problem, accuracy).without_hessian();
        (Newton::start(objective, start, job)?, 0.0)
    })
}

/// A search that has come as near to the minimum as `stopping` lets it.
fn minimise(problem: Problem, net: ElasticNet, stopping: Stopping) -> Result<Newton> {
    let (mut newton, _) = search(problem, None, Accuracy::Exact)?;
    newton.run(Screening::new(problem, Accuracy::Exact, stopping).under(net), stopping)?;
    Ok(newton)
}
