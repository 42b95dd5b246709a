//! From scores to what `predict` answers, in any language.

use serde::{Deserialize, Serialize};

use super::language::Language;
use super::{functions, links};
use crate::design::Function;
use crate::design::Operator::Multiply;
use crate::model::{Model, Response};
use crate::table::Label;

/// A list of the answer of `predict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Predictions,
    Probabilities,
    Scores,
}

impl Output {
    pub(super) const ALL: [Self; 3] = [Self::Predictions, Self::Probabilities, Self::Scores];

    /// How many values a row has: none if the model lacks this output.
    pub(super) fn width(self, response: &Response) -> usize {
        match (self, response) {
            (Self::Predictions, _) | (_, Response::Binary { .. }) => 1,
            (_, Response::Classes { labels }) => labels.len(),
            (Self::Scores, Response::Numbers | Response::Mean { .. }) => 1,
            (Self::Probabilities, response @ (Response::Numbers | Response::Mean { .. })) => {
                usize::from(response.is_proportion())
            }
        }
    }
}

pub(super) struct Outputs<'a, L: Language> {
    language: &'a mut L,
    model: &'a Model,
    /// A multinomial model's first class has one too.
    scores: Vec<L::Value>,
    exposure: Option<L::Value>,
}

impl<'a, L: Language> Outputs<'a, L> {
    pub fn new(language: &'a mut L, model: &'a Model) -> Self {
        let mut scores = super::scores::scores(language, model);
        if let Response::Classes { .. } = model.response() {
            // Zero, and undefined where the others are.
            scores.insert(0, language.with(&scores[0], Multiply, 0.0));
        }
        let exposure = super::scores::exposure(language, model);
        Self { language, model, scores, exposure }
    }

    /// One of an output's values, by its place.
    pub fn value(&mut self, output: Output, place: usize) -> L::Value {
        match (output, self.model.response()) {
            (Output::Scores, Response::Mean { .. }) => {
                // Zero, but undefined for a row that has no mean.
                let mean = self.value(Output::Predictions, 0);
                let mut parts =
                    vec![self.scores[0].clone(), self.language.with(&mean, Multiply, 0.0)];
                parts.extend(
                    self.exposure.iter().map(|size| self.language.call(Function::Log, size)),
                );
                self.language.sum(&parts)
            }
            (Output::Scores, _) => self.scores[place].clone(),
            (_, &Response::Mean { link, .. }) => {
                let rate = links::mean(self.language, link, &self.scores[0]);
                let Some(exposure) = &self.exposure else { return rate };
                let exposure = links::unless_negative(self.language, exposure);
                self.language.binary(Multiply, &rate, &exposure)
            }
            (_, Response::Numbers) => self.restored(),
            (Output::Probabilities, &Response::Binary { link, .. }) => {
                links::mean(self.language, link, &self.scores[0])
            }
            (Output::Probabilities, Response::Classes { .. }) => {
                links::softmax(self.language, &self.scores, place)
            }
            (Output::Predictions, response @ Response::Binary { labels, threshold, .. }) => {
                let rivals =
                    [self.language.number(*threshold), self.value(Output::Probabilities, 0)];
                let labels: [Label; 2] =
                    [0, 1].map(|class| labels[response.label_of(class)].clone());
                self.language.pick(&rivals, &labels)
            }
            (Output::Predictions, Response::Classes { labels }) => {
                self.language.pick(&self.scores, labels)
            }
        }
    }

    /// The score on the target's own scale.
    fn restored(&mut self) -> L::Value {
        let (language, score) = (&mut *self.language, &self.scores[0]);
        match self.model.back_transform() {
            None => score.clone(),
            Some(transform) => functions::inverse(language, transform, score),
        }
    }
}
