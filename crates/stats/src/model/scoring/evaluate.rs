//! How well a model does on labelled rows.

use serde::Serialize;

use super::{Sample, SampleOptions};
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::metrics::classification::{self, Scored};
use crate::metrics::curves::{self, CalibrationBin, Costs, Cut, RocPoint};
use crate::metrics::regression::Errors;
use crate::metrics::{Metrics, Outcomes};
use crate::model::check::refuse_first;
use crate::model::{EvaluateOptions, EvaluationPart, Model, ModelType, RowCounts, Target};
use crate::table::{CellRules, Table};
use crate::warning::Warning;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Evaluation {
    pub metrics: Metrics,
    pub rows: RowCounts,
    /// The threshold at which the mistakes cost least, and that cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc: Option<Vec<RocPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Vec<CalibrationBin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Vec<Cut>>,
    pub warnings: Vec<Warning>,
}

/// Turns scores for rows that were not fitted into metrics.
pub(in crate::model) struct Judge<'a> {
    pub family: Family,
    pub target: &'a Target,
    pub threshold: f64,
    pub intercept: bool,
}

impl Judge<'_> {
    pub fn metrics(
        &self,
        scores: &[Vec<f64>],
        outcomes: Outcomes,
        offset: Option<&[f64]>,
        job: &Job,
    ) -> Result<Metrics> {
        let Self { family, threshold, intercept, .. } = *self;
        if family != Family::Gaussian {
            return classification::metrics(
                Scored { family, scores, threshold, intercept, offset },
                outcomes,
                job,
            );
        }
        let residuals: Vec<f64> =
            outcomes.response.iter().zip(&scores[0]).map(|(y, score)| y - score).collect();
        let mut metrics = Errors::new(outcomes, &residuals).metrics();
        metrics.set("scale", self.target.scale_name());
        Ok(metrics)
    }
}

impl Model {
    pub fn evaluate(
        &self,
        table: &Table,
        options: EvaluateOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Evaluation> {
        let (threshold, costs) = (self.threshold(options.threshold)?, self.costs(&options)?);
        let EvaluateOptions { weights, frequency, sigma, offset, strict, .. } = options;
        let sampling = SampleOptions { threshold: None, weights, frequency, sigma, offset, strict };
        let Sample { response, scores, weights, offset, warnings, .. } =
            self.sample(table, &sampling, rules, job)?;
        let outcomes = Outcomes { response: &response, weights: weights.as_deref() };
        let judge = Judge {
            family: self.family(),
            target: &self.target,
            threshold,
            intercept: self.predictor.encoding.intercept,
        };
        let metrics = judge.metrics(&scores, outcomes, offset.as_deref(), job)?;

        let includes = |part| options.include.as_ref().is_some_and(|parts| parts.contains(&part));
        let wants_cuts = costs.is_some()
            || includes(EvaluationPart::Roc)
            || includes(EvaluationPart::Thresholds);
        let probabilities = || self.responses(&scores[0]);
        let (cuts, cheapest) = if wants_cuts {
            curves::cuts(&probabilities(), outcomes, costs)
        } else {
            (Vec::new(), None)
        };
        Ok(Evaluation {
            metrics,
            rows: RowCounts { received: table.rows(), used: response.len() },
            best_threshold: cheapest.map(|cut| cut.threshold),
            best_cost: cheapest.and_then(|cut| cut.cost),
            roc: includes(EvaluationPart::Roc).then(|| cuts.iter().map(Cut::roc_point).collect()),
            calibration: includes(EvaluationPart::Calibration)
                .then(|| curves::calibration(&probabilities(), outcomes)),
            thresholds: includes(EvaluationPart::Thresholds).then_some(cuts),
            warnings,
        })
    }

    /// Checks the options that go together, and gives the costs.
    fn costs(&self, options: &EvaluateOptions) -> Result<Option<Costs>> {
        let given = [options.false_positive_cost, options.false_negative_cost];
        let (is_logistic, has_cost) =
            (self.kind() == ModelType::Logistic, given.iter().any(Option::is_some));
        let has_parts = options.include.as_ref().is_some_and(|parts| !parts.is_empty());
        refuse_first([
            (
                !is_logistic && has_parts,
                "include=roc, calibration and thresholds apply only to a logistic model.",
            ),
            (
                !is_logistic && has_cost,
                "false_positive_cost and false_negative_cost apply only to a logistic model.",
            ),
            (
                has_cost && given.contains(&None),
                "Give both false_positive_cost and false_negative_cost.",
            ),
            (
                given.iter().flatten().any(|cost| !(0.0..=1e100).contains(cost)),
                "false_positive_cost and false_negative_cost must be from 0 to 1e100.",
            ),
        ])?;
        Ok(given[0]
            .zip(given[1])
            .map(|(false_positive, false_negative)| Costs { false_positive, false_negative }))
    }
}
