//! How well a model does on labelled rows.

use serde::Serialize;

use crate::error::Result;
use crate::job::Job;
use crate::metrics::curves::{self, CalibrationBin, Costs, Cut, RocPoint};
use crate::metrics::{Metrics, Outcomes, Scored};
use crate::model::{EvaluateOptions, EvaluationPart, Key, Model, Response, RowCounts, Target};
use crate::pass::Partitions;
use crate::spec::refuse_first;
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
    /// With `include=groups`: those that had rows, in the order of their levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<GroupEvaluation>>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupEvaluation {
    pub key: Key,
    pub metrics: Metrics,
    pub rows: RowCounts,
}

impl Target {
    /// With the threshold that a request asks for, if it has two labels.
    pub(in crate::model) fn with_threshold(mut self, asked: Option<f64>) -> Self {
        if let Response::Binary { threshold, .. } = &mut self.response {
            *threshold = asked.unwrap_or(*threshold);
        }
        self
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
        refuse_first([(
            options.include.iter().flatten().any(|part| *part == EvaluationPart::Groups),
            "include=groups applies only to a model that was fitted with by.",
        )])?;
        let (scored, warnings) = self.scored(table, &options, rules, job)?;
        let evaluation = self.evaluate_scores(scored, self.response().clone(), &options, job)?;
        let rows = RowCounts { received: table.rows(), ..evaluation.rows };
        Ok(Evaluation { rows, warnings, ..evaluation })
    }

    /// The outcomes and the scores of the rows that have both.
    pub(in crate::model) fn scored(
        &self,
        table: &Table,
        options: &EvaluateOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<(Scored, Vec<Warning>)> {
        self.threshold(options.threshold)?;
        self.costs(options)?;
        let (scored, _, warnings) =
            self.sample(table, &options.sampling(), rules, job)?.into_scored();
        Ok((scored, warnings))
    }

    /// The metrics of scores for this `response`, which may have more classes than the model's.
    pub(in crate::model) fn evaluate_scores(
        &self,
        scored: Scored,
        response: Response,
        options: &EvaluateOptions,
        job: &Job,
    ) -> Result<Evaluation> {
        let (threshold, costs) = (self.threshold(options.threshold)?, self.costs(options)?);
        let includes = |part| options.include.as_ref().is_some_and(|parts| parts.contains(&part));
        let wants_cuts = costs.is_some()
            || includes(EvaluationPart::Roc)
            || includes(EvaluationPart::Thresholds);
        let wants_probabilities = wants_cuts || includes(EvaluationPart::Calibration);
        let probabilities =
            if wants_probabilities { self.responses(&scored.scores[0]) } else { Vec::new() };

        let observed = scored.observed.clone();
        let outcomes = Outcomes::from(&*observed);
        let target = Target { response, ..self.target.clone() }.with_threshold(threshold);
        let metrics = target.metrics(&Partitions::here(scored, job), self.has_constant())?;
        let (cuts, cheapest) = if wants_cuts {
            curves::cuts(&probabilities, outcomes, costs)
        } else {
            (Vec::new(), None)
        };
        Ok(Evaluation {
            metrics,
            rows: RowCounts { received: outcomes.response.len(), used: outcomes.response.len() },
            best_threshold: cheapest.map(|cut| cut.threshold),
            best_cost: cheapest.and_then(|cut| cut.cost),
            roc: includes(EvaluationPart::Roc).then(|| cuts.iter().map(Cut::roc_point).collect()),
            calibration: includes(EvaluationPart::Calibration)
                .then(|| curves::calibration(&probabilities, outcomes)),
            thresholds: includes(EvaluationPart::Thresholds).then_some(cuts),
            groups: None,
            warnings: Vec::new(),
        })
    }

    /// Whether the null model has an intercept. Absorbed effects hold one.
    pub(in crate::model) fn has_constant(&self) -> bool {
        self.predictor.encoding.intercept || self.absorbs()
    }

    /// Checks the options that go together, and gives the costs.
    fn costs(&self, options: &EvaluateOptions) -> Result<Option<Costs>> {
        let given = [options.false_positive_cost, options.false_negative_cost];
        let (is_logistic, has_cost) =
            (matches!(self.response(), Response::Binary { .. }), given.iter().any(Option::is_some));
        let has_parts =
            options.include.iter().flatten().any(|part| *part != EvaluationPart::Groups);
        refuse_first([
            (
                !is_logistic && has_parts,
                "include=roc, calibration and thresholds apply only to a logistic model of two labels.",
            ),
            (
                !is_logistic && has_cost,
                "false_positive_cost and false_negative_cost apply only to a logistic model of two \
                 labels.",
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
