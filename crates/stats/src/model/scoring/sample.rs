//! The labelled rows of a table that can be scored: what metrics and plots are made from.

use std::sync::Arc;

use super::batch::{Batch, Need};
use crate::design::{Observed, Role, Rows, Source, Variable};
use crate::error::Result;
use crate::job::Job;
use crate::metrics::Scored;
use crate::model::{Model, Response, SampleOptions};
use crate::spec::refuse_first;
use crate::table::{CellRules, Table};
use crate::warning::Warning;

/// Each list has an item for each usable row. There is at least one.
pub struct Sample {
    /// On the fitted scale, or the class's number.
    pub response: Vec<f64>,
    /// A list for each score.
    pub scores: Vec<Vec<f64>>,
    /// Of all the occurrences of a row together.
    pub weights: Option<Vec<f64>>,
    pub sigma: Option<Vec<f64>>,
    pub warnings: Vec<Warning>,
    offset: Option<Vec<f64>>,
    frequency: Option<Vec<f64>>,
    trials: Option<Vec<f64>>,
    source: Source,
    rows: Rows,
}

impl Model {
    pub fn sample(
        &self,
        table: &Table,
        options: &SampleOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Sample> {
        let has_weights = options.weights.is_some() || self.role(Role::Weights).is_some();
        refuse_first([
            (
                options.sigma.is_some() && !matches!(self.response(), Response::Numbers),
                "sigma applies only to a linear model.",
            ),
            (
                options.sigma.is_some() && has_weights,
                "sigma sets each row's weight, so it does not go with weights.",
            ),
        ])?;
        table.refuse_other_rows(&rules.clone().or(self.rules()))?;
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        batch.trials(options.trials.as_deref())?;
        batch.role(Role::Frequency, options.frequency.as_deref(), Need::Optional)?;
        batch.role(Role::Weights, options.weights.as_deref(), Need::Optional)?;
        batch.role(Role::Sigma, options.sigma.as_deref(), Need::Optional)?;
        let cells = batch.targets()?;
        let source = batch.features(Some(&cells))?;
        let mut scores = batch.scores(&source)?;

        let rows = batch.usable("evaluate")?;
        let (roles, warnings) = (batch.roles, batch.flags.warnings.into_vec());
        if rows.len() < table.rows() {
            scores.iter_mut().for_each(|run| *run = rows.iter().map(|row| run[row]).collect());
        }
        let response = self.target.responses(&cells, &roles, &rows)?;
        let Observed { response, weights, frequency, offset, trials } =
            Observed::new(response, &roles, &rows);
        let sigma = roles.values(Role::Sigma, &rows);
        Ok(Sample {
            response,
            scores,
            weights,
            sigma,
            warnings,
            offset,
            frequency,
            trials,
            source,
            rows,
        })
    }
}

#[expect(clippy::len_without_is_empty, reason = "a sample is never empty")]
impl Sample {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// What metrics are computed from, the table's rows that it has, and the warnings.
    pub(in crate::model) fn into_scored(self) -> (Scored, Rows, Vec<Warning>) {
        let Self { response, scores, weights, offset, frequency, trials, .. } = self;
        let observed = Arc::new(Observed { response, weights, frequency, offset, trials });
        (Scored::new(observed, scores), self.rows, self.warnings)
    }

    /// The rows of the table, usable or not.
    pub fn received(&self) -> usize {
        self.source.rows
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// How often the row occurred.
    pub fn count(&self, row: usize) -> f64 {
        self.frequency.as_ref().map_or(1.0, |frequency| frequency[row])
    }

    /// An input's numbers, or the codes of its levels.
    pub fn values(&self, input: usize) -> Vec<f64> {
        self.values_in(input, &self.rows)
    }

    /// The same, at some ascending places alone.
    pub fn values_at(&self, input: usize, places: impl Iterator<Item = usize>) -> Vec<f64> {
        self.values_in(input, &self.rows.at(places))
    }

    fn values_in(&self, input: usize, rows: &Rows) -> Vec<f64> {
        match &self.source.variables[input] {
            Variable::Codes(codes) => rows.iter().map(|row| codes[row].into()).collect(),
            numeric @ (Variable::Numbers(_) | Variable::Computed { .. }) => {
                rows.values(numeric.numbers())
            }
        }
    }
}
