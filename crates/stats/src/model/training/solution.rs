//! What a fit gives a model, whatever the form of its predictor.

use super::describe::Description;
use super::estimate::Estimate;
use super::prepared::Prepared;
use crate::model::predictor::centred;
use crate::model::{Method, Predictor, Relation};

pub(super) struct Solution {
    pub method: Method,
    pub predictor: Predictor,
    pub estimates: Vec<Option<f64>>,
    pub relation: Option<Relation>,
    pub description: Description,
    pub converged: bool,
    pub iterations: usize,
}

impl Solution {
    pub fn linear(prepared: &Prepared, estimate: &Estimate, description: Description) -> Self {
        let (basis, fit, encoding) = (&prepared.basis, &estimate.fit, prepared.encoding());
        let is_kept =
            |place: usize| basis.kept.binary_search(&(place % basis.centres.len())).is_ok();
        let estimates = fit.plain.iter().enumerate();
        let estimates = estimates.map(|(place, value)| is_kept(place).then_some(value.high + 0.0));
        let (centres, means) = (basis.centres.clone(), basis.means.clone());
        Self {
            method: estimate.method,
            predictor: Predictor::new(encoding.clone(), centres, means, centred(basis, fit)),
            estimates: estimates.collect(),
            relation: prepared.relation(),
            description,
            converged: fit.converged,
            iterations: fit.iterations,
        }
    }
}
