//! Ridge, lasso and elastic net, at one `alpha` or along a path.

use std::sync::Arc;

use super::coordinate::ElasticNet;
use super::likelihood::{Accuracy, Likelihood};
use super::newton::{Derivatives, Hessian, Newton, Objective};
use super::{Fit, Problem, Stopping, row_space};
use crate::design::Purpose;
use crate::error::{Code, Error, Result};
use crate::family::Family;
use crate::metrics::regression::SumSpread;
use crate::numeric::{kernels, matrix};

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

/// Half the squared error, from the Gram matrix alone: no step reads a row.
struct Squares {
    /// The null model, from which everything is measured so that a large mean cancels only once.
    origin: Vec<f64>,
    negative_gradient: Vec<f64>,
    hessian: Arc<Hessian>,
    scale: f64,
}

impl Squares {
    fn new(problem: &Problem) -> Result<Self> {
        let (moments, origin) = (&problem.basis.moments, problem.null_start());
        let mut negative_gradient = moments.with_response.clone();
        kernels::add_scaled(&mut negative_gradient, -1.0, &matrix::times(&moments.gram, &origin));
        let mean = origin[0];
        let scale = problem.data.summarise(&SumSpread { less_offset: true })?.squares_about(mean);
        // A constant target leaves only the rounding of its mean.
        let scale = scale.max(f64::EPSILON * moments.total_weight * mean * mean);
        Ok(Self { origin, negative_gradient, hessian: Hessian::new(moments.gram.clone()), scale })
    }
}

impl Objective for Squares {
    fn at(&mut self, point: &[f64]) -> Result<Derivatives> {
        let moved: Vec<f64> =
            point.iter().zip(&self.origin).map(|(point, origin)| point - origin).collect();
        let mut negative_gradient = self.negative_gradient.clone();
        kernels::add_scaled(
            &mut negative_gradient,
            -1.0,
            &matrix::times(&self.hessian.matrix, &moved),
        );
        let loss = -0.5
            * (kernels::dot(&moved, &self.negative_gradient)
                + kernels::dot(&moved, &negative_gradient));
        Ok(Derivatives {
            loss,
            negative_gradient,
            hessian: self.hessian.clone(),
            scale: self.scale,
            noise: 0.0,
        })
    }
}

impl Penalty {
    pub fn purpose(self, (height, width): (usize, usize), intercept: bool) -> Purpose {
        // Without an intercept, a constant column cannot be standardised, and goes unpenalised.
        let is_even = self.l1_ratio == 0.0 && (intercept || !self.standardize);
        if is_even && width > 2 * height { Purpose::Rotate } else { Purpose::Penalise }
    }

    pub fn fit(self, problem: Problem, alpha: f64, stopping: Stopping) -> Result<Fit> {
        Ok(self.descend(problem, &[alpha], stopping, Accuracy::Exact)?.remove(0))
    }

    /// The fit at each of the descending `alphas`, accurate enough to rank them.
    pub fn path(self, problem: Problem, alphas: &[f64], stopping: Stopping) -> Result<Vec<Fit>> {
        let stopping = Stopping { tolerance: PATH_TOLERANCE, ..stopping };
        self.descend(problem, alphas, stopping, Accuracy::Rough)
    }

    /// Starts each fit from the one before.
    fn descend(
        self,
        problem: Problem,
        alphas: &[f64],
        stopping: Stopping,
        accuracy: Accuracy,
    ) -> Result<Vec<Fit>> {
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
        let mut newton = search(problem, accuracy)?;
        let fit = |&alpha: &f64| {
            newton.iterations = 0;
            let mut solver = self.solver(&problem, alpha, stopping);
            let minimum = newton.run(&mut solver, stopping)?;
            let (end, job) = (minimum.as_ref().unwrap_or(&newton.point), problem.job());
            if matches!(accuracy, Accuracy::Exact)
                && solver.ridge_is_below_rounding(end, &newton.derivatives.hessian.matrix, job)?
            {
                return Err(too_faint(alpha));
            }
            if matches!(accuracy, Accuracy::Rough) {
                job.advance(CROSS_VALIDATION);
            }
            Ok(problem.fit(minimum.ok_or_else(|| stopping.failure())?, None, newton.iterations))
        };
        alphas.iter().map(fit).collect()
    }

    /// Evenly spaced in the logarithm, from where every slope is zero or nearly so.
    pub fn alphas(self, problem: Problem) -> Result<Vec<f64>> {
        let units = self.units(&problem);
        let penalised = || (0..units.len()).filter(|&column| units[column] > 0.0);
        let (first, last) = if self.l1_ratio > 0.0 {
            let derivatives = search(problem, Accuracy::Exact)?.derivatives;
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

    fn solver(self, problem: &Problem, alpha: f64, stopping: Stopping) -> ElasticNet {
        // The objective is stated for the mean loss, and the loop works with the sum.
        let (units, strength) = (self.units(problem), alpha * problem.basis.moments.total_weight);
        ElasticNet {
            absolute: units.iter().map(|unit| strength * self.l1_ratio * unit).collect(),
            squared: units
                .iter()
                .map(|unit| strength * (1.0 - self.l1_ratio) * unit * unit)
                .collect(),
            tolerance: stopping.tolerance,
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

fn search(problem: Problem, accuracy: Accuracy) -> Result<Newton> {
    let (start, job) = (problem.null_start(), problem.job());
    if problem.family == Family::GAUSSIAN {
        Newton::start(Squares::new(&problem)?, start, job)
    } else {
        Newton::start(Likelihood::new(problem, accuracy), start, job)
    }
}
