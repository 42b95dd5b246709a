//! The penalty on each coefficient, and what it leaves of the gradient.

use faer::Mat;

use super::pick;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Cholesky, kernels, matrix};

/// A penalty under this share of the sums that it is added to leaves a coefficient a few digits.
const FAINT: f64 = 1e-12;

/// Adds `absolute[j] |b[j]| + ½ squared[j] b[j]²`.
#[derive(Default)]
pub(super) struct ElasticNet {
    pub absolute: Vec<f64>,
    pub squared: Vec<f64>,
}

impl ElasticNet {
    pub fn at(&self, point: &[f64]) -> f64 {
        kernels::sum_of(point, &self.absolute, |value, absolute| absolute * value.abs())
            + kernels::sum_of(point, &self.squared, |value, squared| 0.5 * squared * value * value)
    }

    pub fn has_ridge(&self) -> bool {
        self.squared.iter().any(|&squared| squared > 0.0)
    }

    pub fn select(&self, places: &[usize]) -> Self {
        Self { absolute: pick(&self.absolute, places), squared: pick(&self.squared, places) }
    }

    /// Minus the objective's least subgradient in one coefficient. The optimality condition is that
    /// all of these are zero.
    pub fn pull(&self, column: usize, value: f64, negative_gradient: f64) -> f64 {
        let absolute = self.absolute[column];
        if value == 0.0 {
            (negative_gradient.abs() - absolute).max(0.0).copysign(negative_gradient)
        } else {
            negative_gradient - self.squared[column] * value - absolute.copysign(value)
        }
    }

    /// What moving one coefficient gains to first order, with the absolute value taken exactly.
    pub fn gain(&self, column: usize, (from, to): (f64, f64), negative_gradient: f64) -> f64 {
        let (absolute, smooth) =
            (self.absolute[column], negative_gradient - self.squared[column] * from);
        if from * to > 0.0 {
            (to - from) * (smooth - absolute.copysign(from))
        } else {
            (to - from) * smooth - absolute * (to.abs() - from.abs())
        }
    }

    /// Whether no coefficient outside these ascending places is pulled away from zero, by more
    /// than this share of its gradient.
    pub fn holds_outside(&self, places: &[usize], negative_gradient: &[f64], slack: f64) -> bool {
        let mut inside = places.iter().peekable();
        negative_gradient.iter().zip(&self.absolute).enumerate().all(
            |(place, (gradient, bound))| {
                inside.next_if_eq(&&place).is_some() || gradient.abs() * (1.0 - slack) <= *bound
            },
        )
    }

    /// The ascending columns that are in the model, and so many `spare` ones for their number:
    /// those whose gradients are largest beside their bounds.
    pub fn screen(
        &self,
        (point, negative_gradient): (&[f64], &[f64]),
        width: usize,
        spare: impl Fn(usize) -> usize,
    ) -> Vec<usize> {
        let mut urgency = vec![0.0_f64; width];
        for (place, (gradient, &bound)) in negative_gradient.iter().zip(&self.absolute).enumerate()
        {
            let is_in = point[place] != 0.0 || bound == 0.0;
            let own = if is_in { f64::INFINITY } else { gradient.abs() / bound };
            urgency[place % width] = urgency[place % width].max(own);
        }
        let active = urgency.iter().filter(|urgency| urgency.is_infinite()).count();
        let (count, mut columns) = (active + spare(active), Vec::from_iter(0..width));
        if count < width {
            columns.select_nth_unstable_by(count, |&a, &b| {
                urgency[b].total_cmp(&urgency[a]).then(a.cmp(&b))
            });
            columns.truncate(count);
            columns.sort_unstable();
        }
        columns
    }

    /// Whether the penalty alone must tell some columns apart, and is lost in their rounding.
    /// `scale` is the size of the loss.
    pub fn is_below_rounding(
        &self,
        point: &[f64],
        (hessian, scale): (&Mat<f64>, f64),
        job: &Job,
    ) -> Result<bool> {
        let diagonal = |column: usize| hessian[(column, column)];
        let is_faint = |column: usize| match (self.absolute[column], self.squared[column]) {
            (absolute, 0.0) => {
                absolute > 0.0 && absolute < FAINT * (diagonal(column) * scale).sqrt()
            }
            (_, squared) => squared < FAINT * diagonal(column),
        };
        let may_be_active = |&column: &usize| {
            point[column] != 0.0
                || self.absolute[column] <= FAINT * (diagonal(column) * scale).sqrt()
        };
        let active: Vec<usize> = (0..point.len()).filter(may_be_active).collect();
        if !active.iter().any(|&column| is_faint(column)) {
            return Ok(false);
        }
        let mut stiffened = matrix::select(hessian, &active);
        (0..active.len()).for_each(|at| stiffened[(at, at)] += self.squared[active[at]]);
        let is_clear = |place: usize, pivot: f64| pivot > FAINT * diagonal(active[place]);
        Ok(!Cholesky::keeping(&stiffened, job, is_clear)?.is_complete())
    }
}
