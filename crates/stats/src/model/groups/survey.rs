//! What is noted of each group's fit as it is made, to describe them all.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::messages::{Tally, failure};
use super::summary::Spread;
use crate::design::{Digest, MOST_COEFFICIENTS};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::model::{InputSummary, Method, Model, Response};
use crate::table::{Label, TextLevels};
use crate::warning::Warnings;

/// More levels than this are no use in a form.
pub(super) const MOST_LISTED_LEVELS: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Survey {
    pub fitted: usize,
    pub used_rows: usize,
    /// Of each fitted group's rows.
    pub digests: Vec<(usize, Digest)>,
    pub width: usize,
    /// Each that occurs, with its number of groups.
    pub methods: Vec<(Method, usize)>,
    pub responses: Vec<(Response, usize)>,
    pub features: Vec<String>,
    pub columns: Vec<String>,
    pub text_columns: Vec<String>,
    pub may_have_decimal_comma: bool,
    pub has_errors: bool,
    pub inputs: Vec<InputSummary>,
    /// The categorical inputs whose reference level is not the same in every group.
    shifted: Vec<String>,
    pub warnings: Tally,
    pub estimates: Figures,
    pub metrics: Figures,
}

/// The values that each figure has in the groups, by class and name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Figures(IndexMap<(Option<String>, String), Vec<f64>, RandomState>);

impl Figures {
    /// Groups mostly have the same figures in the same order, so this one is sought at `place` first.
    fn add(&mut self, place: usize, class: Option<String>, name: &str, value: Option<f64>) {
        let values = match self.0.get_index_mut(place) {
            Some((known, values)) if known.0 == class && known.1 == name => values,
            _ => self.0.entry((class, name.to_owned())).or_default(),
        };
        values.extend(value);
    }

    fn merge(&mut self, later: Self) {
        later
            .0
            .into_iter()
            .for_each(|(name, values)| self.0.entry(name).or_default().extend(values));
    }

    /// Levels that lie within groups may make terms without end, so the rarest are left out.
    pub fn spreads(self, job: &Job) -> Result<Vec<Spread>> {
        let mut figures: Vec<_> = self.0.into_iter().filter(|all| !all.1.is_empty()).collect();
        if figures.len() > MOST_COEFFICIENTS {
            figures.sort_by_key(|(_, values)| std::cmp::Reverse(values.len()));
            figures.truncate(MOST_COEFFICIENTS);
        }
        job.map(figures.len(), |place| {
            let ((class, name), values) = figures[place].clone();
            Ok(Spread::of(class, name, values))
        })
    }
}

impl Survey {
    pub fn add(&mut self, group: usize, model: &Model) {
        self.fitted += 1;
        self.used_rows += model.rows.used;
        self.digests.extend(model.digests.as_ref().map(|digests| (group, digests.whole)));
        self.width = self.width.max(model.width());
        count(&mut self.methods, &model.method, 1, Method::eq);
        count(&mut self.responses, model.response(), 1, has_same_classes);
        unite(&mut self.features, model.features());
        if self.columns != model.columns() {
            unite(&mut self.columns, model.columns());
        }
        let texts = model.features().iter().filter(|name| model.has_text_levels(name));
        texts.for_each(|name| unite(&mut self.text_columns, std::slice::from_ref(name)));
        self.may_have_decimal_comma |= model.may_have_decimal_comma();
        self.has_errors |= model.uncertainty.covariance.is_some();
        self.add_inputs(model.input_summaries());
        model.warnings.iter().for_each(|warning| self.warnings.add(group, warning.clone()));
        let terms = model.predictor.names();
        for (place, &estimate) in model.estimates.iter().enumerate() {
            let class = model.class_of(place / terms.len()).map(Label::to_string);
            self.estimates.add(place, class, &terms[place % terms.len()], estimate);
        }
        for (place, (name, value)) in model.metrics.iter().enumerate() {
            self.metrics.add(place, None, name, value.as_f64());
        }
    }

    pub fn add_failure(&mut self, group: usize, error: &Error, rows: &[u32]) {
        self.warnings.add(group, failure("There is no fit.", error, rows));
    }

    pub fn merge(&mut self, later: Self) {
        self.fitted += later.fitted;
        self.used_rows += later.used_rows;
        self.digests.extend(later.digests);
        self.width = self.width.max(later.width);
        for (method, groups) in &later.methods {
            count(&mut self.methods, method, *groups, Method::eq);
        }
        for (response, groups) in &later.responses {
            count(&mut self.responses, response, *groups, has_same_classes);
        }
        unite(&mut self.features, &later.features);
        unite(&mut self.columns, &later.columns);
        unite(&mut self.text_columns, &later.text_columns);
        self.may_have_decimal_comma |= later.may_have_decimal_comma;
        self.has_errors |= later.has_errors;
        self.add_inputs(later.inputs);
        unite(&mut self.shifted, &later.shifted);
        self.warnings.merge(later.warnings);
        self.estimates.merge(later.estimates);
        self.metrics.merge(later.metrics);
    }

    /// Coefficients of one name mean different things where their reference differs.
    pub fn warn_of_references(&self, target: &str, warnings: &mut Warnings) {
        let responses = self.responses.iter().map(|(response, _)| response);
        let of_classes = responses.filter(|response| matches!(response, Response::Classes { .. }));
        let mut bases = of_classes.map(|response| response.labels().first());
        let first = bases.next();
        let target = bases.any(|base| Some(base) != first).then_some(target);
        let columns = self.shifted.iter().map(String::as_str).chain(target);
        let columns = columns.map(|name| (name, quoted(name)));
        warnings.note_columns(Code::UnseenLevel, columns, |names| {
            format!(
                "The groups differ in the reference level of {names}, so their coefficients for it \
                 and their intercepts cannot be compared, as coefficient_spread does. Predictions \
                 are not affected. With reference, name a level that every group has."
            )
        });
    }

    fn add_inputs(&mut self, inputs: Vec<InputSummary>) {
        for (place, input) in inputs.into_iter().enumerate() {
            let is_same = |known: &InputSummary| {
                known.name == input.name && known.min.is_some() == input.min.is_some()
            };
            let expected = self.inputs.get(place).is_some_and(is_same).then_some(place);
            let Some(place) = expected.or_else(|| self.inputs.iter().position(is_same)) else {
                // What a gap is filled with depends on the group.
                self.inputs.push(InputSummary { fill: None, fill_level: None, ..input });
                continue;
            };
            let known = &mut self.inputs[place];
            let both = known.levels.as_ref().zip(input.levels.as_ref());
            if both.is_some_and(|(all, own)| all.first() != own.first()) {
                unite(&mut self.shifted, std::slice::from_ref(&input.name));
            }
            known.min = known.min.zip(input.min).map(|(a, b)| a.min(b));
            known.max = known.max.zip(input.max).map(|(a, b)| a.max(b));
            known.levels = known.levels.take().zip(input.levels).and_then(|(mut all, own)| {
                (own.len() <= MOST_LISTED_LEVELS).then(|| unite(&mut all, &own))?;
                Some(all).filter(|all| all.len() <= MOST_LISTED_LEVELS)
            });
        }
    }
}

fn has_same_classes(a: &Response, b: &Response) -> bool {
    (a.labels(), a.positive_label()) == (b.labels(), b.positive_label())
}

/// Past this many kinds, groups have labels of their own, and more are not worth telling apart.
const MOST_KINDS: usize = 10_000;

fn count<T: Clone>(counts: &mut Vec<(T, usize)>, item: &T, more: usize, same: fn(&T, &T) -> bool) {
    match counts.iter().position(|(known, _)| same(known, item)) {
        Some(place) => counts[place].1 += more,
        None if counts.len() < MOST_KINDS => counts.push((item.clone(), more)),
        None => {}
    }
}

/// The item with the greatest count, and of several the first.
pub(super) fn commonest<T>(counts: &[(T, usize)]) -> Option<&T> {
    counts.iter().min_by_key(|(_, count)| std::cmp::Reverse(*count)).map(|(item, _)| item)
}

fn unite<T: Clone + PartialEq>(all: &mut Vec<T>, own: &[T]) {
    for (place, item) in own.iter().enumerate() {
        if all.get(place) != Some(item) && !all.contains(item) {
            all.push(item.clone());
        }
    }
}
