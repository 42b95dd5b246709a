//! A family's loss over all the rows, with its gradient and curvature from the same pass.

use std::sync::Arc;

use faer::Mat;

use super::Problem;
use super::newton::{Curvature, Local, Objective};
use crate::design::Square;
use crate::error::Result;
use crate::numeric::{kernels, matrix};

/// A first trial moves no coefficient by more than this plus the largest one. Columns have a
/// typical size of one, and a longer leap can land a rare level where its curvature underflows.
const FREE_REACH: f64 = 5.0;
/// A last step may move the scores by this much, as a root of the sum of squares. A Newton step
/// that moves no logit by 1 proves that the maximum is finite.
const SETTLED_MOVE: f64 = 1e-2;
/// Or by this share of the scores themselves, which a far outlier makes huge.
const SETTLED_SHARE: f64 = 1e-8;
/// A curvature is stale once the decrement between its point and a new one is this share of the
/// loss.
const STALE: f64 = 5e-3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Exact,
    /// For a start or a path: reuses the curvature while it can, and accepts any last step.
    Rough,
}

pub(super) struct Likelihood<'a> {
    problem: Problem<'a>,
    aim: Aim,
    /// The last curvature, with its point and the loss there.
    known: Option<(Vec<f64>, Arc<Curvature>, f64)>,
}

impl<'a> Likelihood<'a> {
    pub fn new(problem: Problem<'a>, aim: Aim) -> Self {
        Self { problem, aim, known: None }
    }

    fn reusable(&self, point: &[f64]) -> Option<Arc<Curvature>> {
        let (known_at, curvature, loss) = self.known.as_ref()?;
        let moved: Vec<f64> = point.iter().zip(known_at).map(|(new, old)| new - old).collect();
        (matrix::quadratic_form(&curvature.matrix, &moved) < STALE * loss)
            .then(|| curvature.clone())
    }

    /// The weighted sum of the squared scores that these coefficients give.
    fn squared_scores(&self, coefficients: &[f64]) -> f64 {
        let basis = self.problem.basis;
        coefficients
            .chunks(basis.width())
            .map(|run| matrix::quadratic_form(&basis.moments.gram, run))
            .sum()
    }
}

impl Objective for Likelihood<'_> {
    fn at(&mut self, point: &[f64]) -> Result<Local> {
        let reused = self.reusable(point);
        let (loss, downhill, fresh) = sums(&self.problem, point, reused.is_none())?;
        let curvature = reused.unwrap_or_else(|| {
            let curvature = Curvature::new(fresh);
            self.known =
                (self.aim == Aim::Rough).then(|| (point.to_vec(), curvature.clone(), loss));
            curvature
        });
        Ok(Local { loss, downhill, curvature, scale: loss, noise: 0.0 })
    }

    fn reach(&self, point: &[f64], step: &[f64]) -> f64 {
        ((FREE_REACH + kernels::largest(point)) / kernels::largest(step)).min(1.0)
    }

    fn is_settled(&self, point: &[f64], step: &[f64]) -> bool {
        let allowed = SETTLED_MOVE.powi(2) * self.problem.mean_weight()
            + SETTLED_SHARE.powi(2) * self.squared_scores(point);
        self.aim == Aim::Rough || self.squared_scores(step) <= allowed
    }
}

/// The loss, minus its gradient and, if asked for, its curvature.
pub(super) fn sums(
    problem: &Problem,
    point: &[f64],
    with_curvature: bool,
) -> Result<(f64, Vec<f64>, Mat<f64>)> {
    let (design, width) = (problem.design(), problem.basis.width());
    let pairs = if with_curvature { problem.family.pairs().count() } else { 0 };
    let start = || {
        let squares: Vec<Square> = (0..pairs).map(|_| Square::zeros(design.layout)).collect();
        ((0.0, vec![0.0; point.len()]), squares)
    };
    let state_size = point.len() + pairs * width * width;
    let ((loss, downhill), squares) =
        design.reduce(state_size, start, |((loss, downhill), squares), block| {
            let terms = problem.row_terms(block, point);
            *loss += kernels::sum(&terms.loss);
            problem.add_gradient(block, &terms.slope, downhill);
            for (weights, square) in terms.curvature.chunks_exact(block.height()).zip(squares) {
                block.add_gram(Some(weights), square);
            }
        })?;
    Ok((loss, downhill, problem.joined(squares)))
}

impl Problem<'_> {
    /// The matrix over all the coefficients, from one square for each pair of scores.
    pub fn joined(&self, mut squares: Vec<Square>) -> Mat<f64> {
        let (layout, width) = (&self.basis.layout, self.basis.width());
        if squares.len() <= 1 {
            return squares.pop().map_or_else(Mat::new, |square| square.into_matrix(layout));
        }
        let mut joined = Mat::zeros(self.size(), self.size());
        for ((first, second), square) in self.family.pairs().zip(squares) {
            joined
                .submatrix_mut(first * width, second * width, width, width)
                .copy_from(square.into_matrix(layout));
        }
        matrix::mirror_lower(&mut joined);
        joined
    }

    /// The inverse of `joined`, with each square made symmetric, which changes no quadratic form.
    pub fn split(&self, joined: &Mat<f64>) -> Vec<Square> {
        let width = self.basis.width();
        let square = |(first, second): (usize, usize)| {
            let part = joined.submatrix(first * width, second * width, width, width);
            Square::from_fn(&self.basis.layout, |row, column| {
                part[(row, column)].midpoint(part[(column, row)])
            })
        };
        self.family.pairs().map(square).collect()
    }
}
