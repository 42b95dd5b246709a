//! Scores predictions against outcomes. Nothing here knows how the predictions were made.

pub mod classification;
pub mod curves;
pub(crate) mod deviance;
pub(crate) mod ranking;
pub(crate) mod regression;
mod scored;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use ranking::area_under_curve;
pub(crate) use scored::Scored;

use crate::design::Observed;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::kernels;
use crate::pass::{Merge, merged};
use crate::table::whole_number;

/// Rows that a worker takes at once. Fixed, so that sums do not depend on the number of threads.
const BATCH_ROWS: usize = 4096;
/// A row's metrics take about as long as reading this many cells.
const READS_A_ROW: usize = 8;

/// Figures by name, in the order in which they are best read. One that is undefined is null.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = Object))]
pub struct Metrics(IndexMap<Cow<'static, str>, Value, RandomState>);

impl Default for Metrics {
    /// With room for a linear fit's figures, since each of many groups would grow it thrice.
    fn default() -> Self {
        const USUAL_COUNT: usize = 14;
        Self(IndexMap::with_capacity_and_hasher(USUAL_COUNT, RandomState::default()))
    }
}

impl Metrics {
    /// A number that is not finite becomes null.
    pub fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        self.0.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.shift_remove(name);
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// NaN if it is absent or undefined.
    pub fn number(&self, name: &str) -> f64 {
        self.get(name).and_then(Value::as_f64).unwrap_or(f64::NAN)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), value))
    }

    /// AIC and BIC, with `parameters` estimated from `observations`.
    pub fn set_criteria(&mut self, log_likelihood: f64, parameters: f64, observations: f64) {
        self.set("aic", 2.0 * parameters - 2.0 * log_likelihood);
        self.set("bic", observations.ln() * parameters - 2.0 * log_likelihood);
    }
}

/// A count, written without a fraction unless weights gave it one.
pub fn count(value: f64) -> Value {
    whole_number(value).map_or(value.into(), Value::from)
}

/// What happened: one item for each row.
#[derive(Clone, Copy, Debug)]
pub struct Outcomes<'a> {
    pub response: &'a [f64],
    pub weights: Option<&'a [f64]>,
}

impl<'a> From<&'a Observed> for Outcomes<'a> {
    fn from(observed: &'a Observed) -> Self {
        Self { response: &observed.response, weights: observed.weights.as_deref() }
    }
}

impl Outcomes<'_> {
    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    pub fn batch(&self, rows: Range<usize>) -> Self {
        Self {
            response: &self.response[rows.clone()],
            weights: self.weights.map(|weights| &weights[rows]),
        }
    }

    /// The weighted sum of `term` over one value for each row.
    #[inline(always)]
    pub fn sum(&self, values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
        match self.weights {
            Some(weights) => kernels::sum_of(values, weights, |value, weight| weight * term(value)),
            None => kernels::sum_of(values, values, |value, _| term(value)),
        }
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.map_or(self.response.len() as f64, kernels::sum)
    }

    /// Merges `summarise` of each batch of rows.
    fn reduce<S: Merge + Default>(
        &self,
        job: &Job,
        summarise: impl Fn(Range<usize>, Self) -> S + Sync,
    ) -> Result<S> {
        let rows = self.response.len();
        let batches = job.map_cells(rows.div_ceil(BATCH_ROWS), rows * READS_A_ROW, |batch| {
            let rows = batch * BATCH_ROWS..rows.min((batch + 1) * BATCH_ROWS);
            Ok(summarise(rows.clone(), self.batch(rows)))
        })?;
        Ok(merged(batches).unwrap_or_default())
    }
}
