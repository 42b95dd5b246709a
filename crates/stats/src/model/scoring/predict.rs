//! One result for each new row.

use serde_json::{Value, json};

use super::batch::Batch;
use super::flags::Finding;
use super::interval::Request;
use crate::error::{Code, Result};
use crate::family::{Family, Link};
use crate::job::Job;
use crate::metrics::classification::predicted;
use crate::model::{Interval, Method, Model, PredictOptions, PredictionPart, Response};
use crate::numeric::defined;
use crate::spec::{check_threshold, refuse_first};
use crate::table::{CellRules, Field, Label, Levels, RowResults, Table, Values};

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
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        // A weight such as 1/y^2 is that of the predicted y, unless the row has its own.
        batch.unknown = table.position(self.target())?.is_none().then_some(self.target());
        let (weights, sigma) = (options.weights.as_deref(), options.sigma.as_deref());
        let margin = batch.margin(Request {
            interval: options.interval,
            confidence: options.confidence,
            weights,
            sigma,
        })?;
        let source = batch.features(None)?;
        let scores = batch.scores(&source)?;
        batch.remark_on_extrapolation(&source)?;

        let includes = |part| options.include.as_ref().is_some_and(|parts| parts.contains(&part));
        let for_intervals = margin.map(|margin| (margin, scores[0].clone()));
        let shown_scores =
            includes(PredictionPart::Scores).then(|| self.score_field(scores.clone()));
        let means = self.responses_of(scores, job)?;
        let mut fields = match self.response() {
            Response::Binary { .. } | Response::Classes { .. } => {
                self.classify(means, table.rows(), threshold, job)?
            }
            Response::Mean { .. } => {
                let chances = self
                    .response()
                    .is_proportion()
                    .then(|| numbers("probabilities", "probability", means.clone()));
                [numbers("predictions", "prediction", means)].into_iter().chain(chances).collect()
            }
            Response::Numbers => {
                self.back_transform().map_or(Ok(()), |_| batch.reject_overflow(&means))?;
                vec![numbers("predictions", "prediction", means)]
            }
        };
        if let Some((margin, scores)) = for_intervals {
            let waits = !batch.pending.is_empty();
            let predicted = if waits { self.responses(&scores) } else { Vec::new() };
            let roles = batch.roles_at(&predicted)?;
            let margins = batch.with_gradient(&source, |design| margin.at(design, &roles))?;
            // The inverse link turns the order of the scores around.
            let rise =
                if matches!(self.family(), Family::Glm(_, Link::Inverse)) { -1.0 } else { 1.0 };
            let [lower, upper] = [-rise, rise].map(|side| {
                let ends = scores.iter().zip(&margins);
                let end = |(score, margin): (&f64, &f64)| {
                    score + side * defined(*margin).unwrap_or(f64::NAN)
                };
                self.responses(&ends.map(end).collect::<Vec<_>>())
            });
            let is_unbounded = |&row: &u32| {
                let row = row as usize;
                scores[row].is_finite() && !(lower[row].is_finite() && upper[row].is_finite())
            };
            let rows = (0..table.rows() as u32).filter(is_unbounded).collect();
            batch.flags.remark(
                Code::UnboundedInterval,
                "No finite interval for a row with a weight of zero, a term that has no error, or \
                 a mean that is too uncertain",
                vec![Finding::new(self.target(), rows)],
            );
            fields.extend([numbers("lower", "lower", lower), numbers("upper", "upper", upper)]);
        }
        fields.extend(shown_scores);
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

    /// The threshold that a request gives, or the model's. `None` unless it has two labels.
    pub fn threshold(&self, given: Option<f64>) -> Result<Option<f64>> {
        check_threshold(given)?;
        if let Response::Binary { threshold, .. } = self.response() {
            return Ok(given.or(Some(*threshold)));
        }
        refuse_first([(
            given.is_some(),
            "threshold applies only to a logistic model of two labels.",
        )])?;
        Ok(None)
    }

    /// From scores to the target's own scale, or to probabilities.
    pub fn responses(&self, scores: &[f64]) -> Vec<f64> {
        let mut means = self.family().means(scores);
        self.target.restore(&mut means);
        means
    }

    /// The same for a column of each score. A lone one becomes the responses where it lies.
    fn responses_of(&self, mut scores: Vec<Vec<f64>>, job: &Job) -> Result<Vec<f64>> {
        let Family::Glm(_, link) = self.family() else {
            return Ok(self.responses(&scores.concat()));
        };
        job.update(&mut scores[0], &|_, run| {
            link.invert_all(run);
            self.target.restore(run);
        })?;
        Ok(scores.remove(0))
    }

    fn classify(
        &self,
        probabilities: Vec<f64>,
        rows: usize,
        threshold: Option<f64>,
        job: &Job,
    ) -> Result<Vec<Field>> {
        let (response, cut) = (self.response(), threshold.unwrap_or(f64::NAN));
        let code = |row: usize| match probabilities[row].is_nan() {
            true => Levels::MISSING,
            false => response.label_of(predicted(&probabilities, rows, row, cut)) as u32,
        };
        let mut labels = Levels { labels: response.labels().to_vec(), codes: vec![0; rows] };
        job.update(&mut labels.codes, &|first, run| {
            (first..).zip(run).for_each(|(row, own)| *own = code(row));
        })?;
        let values = match response.positive_label() {
            Some(_) => Values::Numbers(probabilities),
            None => by_class(
                response.labels(),
                (0..).map(|class| probabilities[class * rows..][..rows].to_vec()),
            ),
        };
        Ok(vec![
            Field { key: "predictions", column: "prediction", values: Values::Labels(labels) },
            Field { key: "probabilities", column: "probability", values },
        ])
    }

    fn score_field(&self, mut scores: Vec<Vec<f64>>) -> Field {
        let Response::Classes { labels } = self.response() else {
            return numbers("scores", "score", scores.remove(0));
        };
        let of_first =
            scores[0].iter().map(|score| if score.is_nan() { f64::NAN } else { 0.0 }).collect();
        Field {
            key: "scores",
            column: "score",
            values: by_class(labels, [of_first].into_iter().chain(scores)),
        }
    }

    fn heading(&self, threshold: Option<f64>) -> Vec<(&'static str, Value)> {
        let (labels, positive) = (self.response().labels(), self.response().positive_label());
        let classes = (!labels.is_empty()).then(|| ("classes", json!(labels)));
        let positive = positive.map(|label| ("positive_class", json!(label)));
        let threshold = threshold.map(|threshold| ("threshold", threshold.into()));
        [classes, positive, threshold].into_iter().flatten().collect()
    }
}

fn by_class(labels: &[Label], columns: impl Iterator<Item = Vec<f64>>) -> Values {
    Values::Lists(labels.iter().map(ToString::to_string).zip(columns).collect())
}
