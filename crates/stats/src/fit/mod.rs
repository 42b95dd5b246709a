//! Finds coefficients.
//!
//! Every fit works in a [`Basis`]. Coefficients for several scores lie one run after another.

pub mod absolute;
pub mod ascent;
mod coordinate;
mod doubtful;
mod firth;
pub mod generalised;
pub mod least_squares;
mod likelihood;
pub mod maximum;
mod newton;
pub mod penalised;
pub mod perpendicular;
mod row_space;
mod secant;
pub mod separation;
mod start;
pub mod york;

use std::sync::Arc;

pub use newton::Stopping;

use crate::design::{Basis, Block, Design};
use crate::family::{Family, RowTerms};
use crate::numeric::{Cholesky, Double, kernels};

/// The rows to fit. Each slice has one item for each of the design's rows.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// In the user's units.
    pub plain: Design<'a>,
    pub basis: &'a Basis,
    pub family: Family,
    pub response: &'a [f64],
    pub weights: Option<&'a [f64]>,
    /// Added to the score. A linear fit has it taken off the response instead.
    pub offset: Option<&'a [f64]>,
}

#[derive(Debug)]
pub struct Fit {
    /// For the basis.
    pub coefficients: Vec<f64>,
    /// For the plain columns, with zero for those that are collinear.
    pub plain: Vec<Double>,
    /// The factor of the information in the basis, where its inverse is the covariance up to a
    /// scale.
    pub information: Option<Arc<Cholesky>>,
    pub iterations: usize,
    pub converged: bool,
}

impl<'a> Problem<'a> {
    /// In the basis.
    pub fn design(&self) -> Design<'a> {
        self.plain.with_layout(&self.basis.layout)
    }

    /// The number of coefficients for the basis.
    pub fn size(&self) -> usize {
        self.basis.width() * self.family.scores()
    }

    pub fn mean_weight(&self) -> f64 {
        self.basis.moments.total_weight / self.response.len() as f64
    }

    pub fn scores(&self, block: &Block, coefficients: &[f64]) -> Vec<f64> {
        let mut scores = match self.offset {
            Some(offset) => block.of(offset).to_vec(),
            None => vec![0.0; self.family.scores() * block.height()],
        };
        block.add_times(coefficients, &mut scores);
        scores
    }

    /// Multiplies each run by the rows' weights.
    pub fn weigh(&self, block: &Block, runs: &mut [f64]) {
        if let Some(weights) = self.weights {
            runs.chunks_exact_mut(block.height())
                .for_each(|run| kernels::multiply(run, block.of(weights)));
        }
    }

    /// The weighted loss and derivatives of a block's rows.
    pub fn row_terms(&self, block: &Block, coefficients: &[f64]) -> RowTerms {
        let mut terms =
            self.family.derive(&self.scores(block, coefficients), block.of(self.response));
        [&mut terms.loss, &mut terms.slope, &mut terms.curvature]
            .into_iter()
            .for_each(|runs| self.weigh(block, runs));
        terms
    }

    /// `gradient += Zᵀ slopes`, run by run.
    fn add_gradient(&self, block: &Block, slopes: &[f64], gradient: &mut [f64]) {
        for (run, gradient) in
            slopes.chunks_exact(block.height()).zip(gradient.chunks_mut(self.basis.width()))
        {
            block.add_transposed(run, gradient);
        }
    }

    /// No slopes, and intercepts that match the response on average.
    fn null_start(&self) -> Vec<f64> {
        let mut start = vec![0.0; self.size()];
        if self.basis.intercept {
            let moments = &self.basis.moments;
            let intercepts = match self.family {
                Family::Gaussian => vec![moments.with_response[0] / moments.total_weight],
                family => family.scores_for(&family.class_weights(self.response, self.weights)),
            };
            let offset =
                self.offset.map_or(0.0, |offset| kernels::sum(offset) / offset.len() as f64);
            start
                .iter_mut()
                .step_by(self.basis.width())
                .zip(intercepts)
                .for_each(|(start, score)| *start = score - offset);
        }
        start
    }

    /// A row's curvature in two of its scores, when every row has the classes' overall shares.
    fn null_curvature(&self) -> impl Fn(usize, usize) -> f64 {
        let class_weights = self.family.class_weights(self.response, self.weights);
        let pairs = self.family.derive(&self.family.scores_for(&class_weights), &[0.0]).curvature;
        move |a, b| pairs[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)]
    }

    fn fit(
        &self,
        coefficients: Vec<f64>,
        information: Option<Arc<Cholesky>>,
        iterations: usize,
    ) -> Fit {
        let plain = coefficients
            .chunks(self.basis.width())
            .flat_map(|run| self.basis.to_plain(run))
            .collect();
        Fit { coefficients, plain, information, iterations, converged: true }
    }

    fn fit_plain(
        &self,
        plain: Vec<Double>,
        information: Option<Arc<Cholesky>>,
        iterations: usize,
    ) -> Fit {
        Fit {
            coefficients: self.basis.to_basis(&plain),
            plain,
            information,
            iterations,
            converged: true,
        }
    }
}
