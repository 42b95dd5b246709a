//! Coefficients on trial, and what they make of a block of rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::design::{Block, Layout, Observed};
use crate::family::{Loss, RowTerms};

/// A central difference over this share of a score's natural scale keeps about ten digits.
const DIFFERENCE: f64 = 1e-5;
/// Where a loss is not convex, its curvature is taken as this share of the expected one.
const LEAST_CURVATURE: f64 = 0.01;

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub layout: Arc<Layout>,
    pub loss: Loss,
    /// One run for each score.
    pub coefficients: Vec<f64>,
}

impl Candidate {
    pub fn scores(&self, block: &Block, observed: &Observed) -> Vec<f64> {
        let mut scores = match &observed.offset {
            Some(offset) => block.of(offset).to_vec(),
            None => vec![0.0; self.loss.scores() * block.height()],
        };
        block.add_times(&self.coefficients, &mut scores);
        scores
    }

    /// The loss and derivatives of a block's rows, before their weights.
    pub fn unweighted_terms(&self, block: &Block, observed: &Observed) -> RowTerms {
        self.loss.derive(&self.scores(block, observed), block.of(&observed.response))
    }

    /// Each row's weighted second derivative in its one score, from the slope of its residual.
    pub fn observed_hessian(&self, block: &Block, observed: &Observed) -> Vec<f64> {
        let (scores, response) = (self.scores(block, observed), block.of(&observed.response));
        let mut hessian = self.loss.derive(&scores, response).hessian;
        let [(lower, below), (upper, above)] = [-DIFFERENCE, DIFFERENCE].map(|share| {
            let moved = |(score, expected): (&f64, &f64)| {
                score + share * expected.sqrt().recip().min(1.0 + score.abs())
            };
            let moved: Vec<f64> = scores.iter().zip(&hessian).map(moved).collect();
            let residuals = self.loss.derive(&moved, response).residual;
            (moved, residuals)
        });
        for (row, curvature) in hessian.iter_mut().enumerate() {
            let slope = (below[row] - above[row]) / (upper[row] - lower[row]);
            if slope.is_finite() {
                *curvature = slope.max(LEAST_CURVATURE * *curvature);
            }
        }
        observed.weigh(block, &mut hessian);
        hessian
    }

    pub fn row_terms(&self, block: &Block, observed: &Observed) -> RowTerms {
        let mut terms = self.unweighted_terms(block, observed);
        for runs in [&mut terms.loss, &mut terms.residual, &mut terms.hessian] {
            observed.weigh(block, runs);
        }
        terms
    }
}
