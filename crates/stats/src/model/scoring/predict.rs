//! One result for each new row.

use serde_json::{Value, json};

use super::batch::Batch;
use super::interval::Request;
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::metrics::classification::predicted;
use crate::model::check::{check_threshold, refuse_first};
use crate::model::{Classes, Interval, Method, Model, ModelType, PredictOptions, PredictionPart};
use crate::table::{CellRules, Field, Levels, RowResults, Table, Values};

pub(super) fn numbers(key: &'static str, column: &'static str, values: Vec<f64>) -> Field {
    Field { key, column, values: Values::Numbers(values) }
}

impl Model {
    pub fn predict(
        &self,
        table: &Table,
        options: PredictOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let threshold = self.threshold(options.threshold)?;
        refuse_first([(
            options.interval == Some(Interval::Prediction) && self.method == Method::Perpendicular,
            "A perpendicular line is about true values, not about y at a measured x, so only \
             interval=confidence applies.",
        )])?;
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.offset(options.offset.as_deref())?;
        let (weights, sigma) = (options.weights.as_deref(), options.sigma.as_deref());
        let reach = batch.reach(Request {
            interval: options.interval,
            confidence: options.confidence,
            weights,
            sigma,
        })?;
        let source = batch.features(None)?;
        let scores = batch.scores(&source)?;
        batch.remark_on_extrapolation(&source)?;

        let mut fields = match &self.target.classes {
            Some(classes) => self.classify(classes, &scores, threshold),
            None => {
                let predictions = self.responses(&scores[0]);
                batch.reject_overflow(&predictions)?;
                vec![numbers("predictions", "prediction", predictions)]
            }
        };
        if let Some(reach) = reach {
            let reaches = reach.at(batch.design(&source))?;
            for (name, side) in [("lower", -1.0), ("upper", 1.0)] {
                let ends: Vec<f64> = scores[0]
                    .iter()
                    .zip(&reaches)
                    .map(|(score, reach)| score + side * reach)
                    .collect();
                fields.push(numbers(name, name, self.responses(&ends)));
            }
        }
        let includes = |part| options.include.as_ref().is_some_and(|parts| parts.contains(&part));
        if includes(PredictionPart::Scores) {
            fields.push(self.score_field(scores));
        }
        if includes(PredictionPart::Contributions) {
            fields.push(Field {
                key: "contributions",
                column: "contribution",
                values: Values::Objects(batch.contributions(&source)?),
            });
        }
        Ok(RowResults {
            heading: self.heading(threshold),
            ..batch.results(fields, options.keep.as_deref())?
        })
    }

    /// The threshold that a request gives, or the model's.
    pub fn threshold(&self, given: Option<f64>) -> Result<f64> {
        check_threshold(given)?;
        refuse_first([(
            given.is_some() && self.kind() != ModelType::Logistic,
            "threshold applies only to a logistic model.",
        )])?;
        Ok(given.unwrap_or(self.options.threshold()))
    }

    /// From scores to the target's own scale, or to probabilities.
    pub fn responses(&self, scores: &[f64]) -> Vec<f64> {
        match self.family() {
            Family::Gaussian => {
                let mut values = scores.to_vec();
                self.target.restore(&mut values);
                values
            }
            family => family.probabilities(scores),
        }
    }

    fn classify(&self, classes: &Classes, scores: &[Vec<f64>], threshold: f64) -> Vec<Field> {
        let rows = scores[0].len();
        let probabilities = match scores {
            [only] => self.responses(only),
            _ => self.responses(&scores.concat()),
        };
        let code = |(row, score): (usize, &f64)| {
            if score.is_nan() {
                Levels::MISSING
            } else {
                classes.label_of(predicted(&probabilities, rows, row, threshold)) as u32
            }
        };
        let labels = Levels {
            labels: classes.labels.clone(),
            codes: scores[0].iter().enumerate().map(code).collect(),
        };
        let values = match classes.positive {
            Some(_) => Values::Numbers(probabilities),
            None => {
                by_class(classes, (0..).map(|class| probabilities[class * rows..][..rows].to_vec()))
            }
        };
        vec![
            Field { key: "predictions", column: "prediction", values: Values::Labels(labels) },
            Field { key: "probabilities", column: "probability", values },
        ]
    }

    fn score_field(&self, mut scores: Vec<Vec<f64>>) -> Field {
        let Some(classes) =
            self.target.classes.as_ref().filter(|classes| classes.positive.is_none())
        else {
            return numbers("scores", "score", scores.remove(0));
        };
        let of_first =
            scores[0].iter().map(|score| if score.is_nan() { f64::NAN } else { 0.0 }).collect();
        Field {
            key: "scores",
            column: "score",
            values: by_class(classes, [of_first].into_iter().chain(scores)),
        }
    }

    fn heading(&self, threshold: f64) -> Vec<(&'static str, Value)> {
        let Some(Classes { labels, positive }) = &self.target.classes else { return Vec::new() };
        let binary = positive.iter().flat_map(|&positive| {
            [("positive_class", json!(labels[positive])), ("threshold", threshold.into())]
        });
        [("classes", json!(labels))].into_iter().chain(binary).collect()
    }
}

fn by_class(classes: &Classes, columns: impl Iterator<Item = Vec<f64>>) -> Values {
    Values::Lists(classes.labels.iter().map(ToString::to_string).zip(columns).collect())
}
