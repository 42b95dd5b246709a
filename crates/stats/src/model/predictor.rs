//! The part of a model that turns rows into scores.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::design::{Basis, Design, Encoding, Layout, Rows, Source};
use crate::error::Result;
use crate::fit::Fit;
use crate::job::Job;

/// score = Σ coefficient × (column − centre), which keeps its digits where a column is far from
/// zero.
#[derive(Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub encoding: Encoding,
    /// One for each column. Zero for the intercept, and for all columns when there is none.
    pub centres: Vec<f64>,
    /// One run for each score. They differ from the estimates in the intercept alone.
    pub coefficients: Vec<f64>,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

/// A fit's coefficients for the centred columns.
pub(super) fn centred(basis: &Basis, fit: &Fit) -> Vec<f64> {
    fit.plain.chunks(basis.centres.len()).flat_map(|run| basis.to_centred(run)).collect()
}

impl Predictor {
    pub(super) fn new(encoding: Encoding, centres: Vec<f64>, coefficients: Vec<f64>) -> Self {
        Self { encoding, centres, coefficients, layout: OnceLock::new() }
    }

    /// Of the centred columns.
    pub fn design<'a>(&'a self, source: &'a Source, rows: &'a Rows, job: &'a Job) -> Design<'a> {
        Design::new(
            source,
            rows,
            self.layout.get_or_init(|| Layout::plain(&self.encoding).centred(&self.centres)),
            job,
        )
    }

    /// A column for each score. `offset` has a value for each of the design's rows.
    pub fn scores(&self, design: Design, offset: Option<&[f64]>) -> Result<Vec<Vec<f64>>> {
        design.map_rows(self.coefficients.len() / design.width(), |block, scores| {
            if let Some(offset) = offset {
                scores.copy_from_slice(block.of(offset));
            }
            block.add_times(&self.coefficients, scores);
        })
    }
}
