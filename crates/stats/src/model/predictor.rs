//! The part of a model that turns rows into scores.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::absorbed::Absorbed;
use crate::design::{Basis, Design, Encoding, Layout, Rows, Source};
use crate::fit::Fit;
use crate::job::Job;

/// score = Σ coefficient × (column − centre), which keeps its digits where a column is far from
/// zero.
#[derive(Debug, Serialize, Deserialize)]
pub struct Predictor {
    pub encoding: Encoding,
    /// One for each column. Zero for the intercept, and for all columns when there is none.
    pub centres: Vec<f64>,
    /// The training mean of each column, from which contributions are measured.
    pub means: Vec<f64>,
    /// One run for each score. They differ from the estimates in the intercept alone.
    pub coefficients: Vec<f64>,
    /// Present if the encoding has absorbed inputs.
    pub absorbed: Option<Absorbed>,
    #[serde(skip)]
    layout: OnceLock<Layout>,
}

/// A fit's coefficients for the centred columns.
pub(super) fn centred(basis: &Basis, fit: &Fit) -> Vec<f64> {
    fit.plain.chunks(basis.centres.len()).flat_map(|run| basis.to_centred(run)).collect()
}

impl Predictor {
    pub(crate) fn new(
        encoding: Encoding,
        centres: Vec<f64>,
        means: Vec<f64>,
        coefficients: Vec<f64>,
    ) -> Self {
        Self { encoding, centres, means, coefficients, absorbed: None, layout: OnceLock::new() }
    }

    /// Of the centred columns.
    pub(crate) fn design<'a>(
        &'a self,
        source: &'a Source,
        rows: &'a Rows,
        job: &'a Job,
    ) -> Design<'a> {
        Design::new(
            source,
            rows,
            self.layout.get_or_init(|| Layout::plain(&self.encoding).centred(&self.centres)),
            job,
        )
    }
}
