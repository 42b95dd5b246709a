//! Coefficients on trial, and what they make of a block of rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::design::{Block, Layout, Observed};
use crate::family::{Loss, RowTerms};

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

    pub fn row_terms(&self, block: &Block, observed: &Observed) -> RowTerms {
        let mut terms = self.unweighted_terms(block, observed);
        for runs in [&mut terms.loss, &mut terms.residual, &mut terms.hessian] {
            observed.weigh(block, runs);
        }
        terms
    }
}
