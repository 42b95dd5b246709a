//! A model and some rows, scored once for all of their plots.

use std::ops::RangeInclusive;

use super::SizeOptions;
use super::feature::Feature;
use crate::design::Role;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::metrics::classification::predicted;
use crate::model::{Model, Response, Sample, SampleOptions, Summary, ViewOptions};
use crate::report::figures::grouped;
use crate::report::svg::{Axis, Chart, PALETTE};
use crate::table::{CellRules, Table};

/// What the hungriest plot holds for each row, besides the sample.
const NUMBERS_PER_ROW: usize = 8;
const USUAL_WIDTH: u32 = 520;
/// From a small phone, where names and the frame just have room side by side.
const WIDTHS: RangeInclusive<u32> = 320..=1200;

pub(super) enum Outcome {
    Number,
    /// The threshold, as a probability and as a score.
    Binary {
        threshold: f64,
        score: f64,
    },
    Classes,
}

pub struct Scene<'a> {
    pub(super) model: &'a Model,
    pub(super) job: &'a Job,
    pub(in crate::report) summary: Summary,
    pub(super) outcome: Outcome,
    /// By the values of the response, so a logistic model's positive class is the second.
    pub(super) classes: Vec<String>,
    pub(super) features: Vec<Feature<'a>>,
    pub(super) rows: Option<ScoredRows>,
    width: u32,
}

pub(super) struct ScoredRows {
    pub sample: Sample,
    /// Of the positive class, or one run for each of several. Empty for a linear model.
    pub probabilities: Vec<f64>,
    /// A value for each feature, to hold it at.
    pub typical: Vec<f64>,
}

impl<'a> Scene<'a> {
    /// A table without columns stands for no rows having been sent.
    pub fn new(
        model: &'a Model,
        table: &Table,
        options: &SampleOptions,
        rules: CellRules,
        job: &'a Job,
    ) -> Result<Self> {
        let threshold = model.threshold(options.threshold)?;
        let outcome = match *model.response() {
            Response::Numbers | Response::Mean { .. } => Outcome::Number,
            Response::Binary { link, threshold: own, .. } => {
                let threshold = threshold.unwrap_or(own);
                Outcome::Binary { threshold, score: link.score(threshold) }
            }
            Response::Classes { .. } => Outcome::Classes,
        };
        let summary = model.summary(&ViewOptions::default(), job)?;
        let features = Feature::all(model, &summary);
        let rows = if table.columns().is_empty() {
            if *options != SampleOptions::default() {
                return Err(Error::invalid_option(
                    "These options are about rows, and none were sent.",
                ));
            }
            None
        } else {
            job.charge(table.rows() * NUMBERS_PER_ROW * size_of::<f64>())?;
            let sample = model.sample(table, options, rules, job)?;
            let probabilities = match outcome {
                Outcome::Number => Vec::new(),
                _ => model.responses(&sample.scores.concat()),
            };
            let typical = job.map(features.len(), |place| Ok(features[place].typical(&sample)))?;
            Some(ScoredRows { sample, probabilities, typical })
        };
        let classes = model.class_names();
        Ok(Self { model, job, summary, outcome, classes, features, rows, width: USUAL_WIDTH })
    }

    pub fn sized(self, size: &SizeOptions) -> Result<Self> {
        Ok(Self { width: size.checked()?, ..self })
    }

    pub(super) fn chart(&self, title: impl Into<String>, x: Axis, y: Axis) -> Chart {
        Chart::new(self.width.into(), title, x, y)
    }

    /// The features that the `fit` plot of these rows can be drawn against.
    pub(in crate::report) fn axes(&self) -> Vec<&str> {
        let is_drawn = self.rows.is_some() && self.has_colours();
        let suitable = self.features.iter().filter(|feature| is_drawn && feature.fits_an_axis());
        suitable.map(|feature| feature.name).collect()
    }

    pub fn sample(&self) -> Option<&Sample> {
        self.rows.as_ref().map(|rows| &rows.sample)
    }

    /// What a logistic model gives the probability of.
    pub(super) fn event(&self) -> String {
        format!("{} = {}", self.model.target(), self.classes[1])
    }

    pub(super) fn has_colours(&self) -> bool {
        self.classes.len() <= PALETTE.len()
    }

    pub(super) fn key_classes(&self, chart: &mut Chart) {
        self.classes.iter().zip(PALETTE).for_each(|(class, colour)| chart.key(class, colour));
    }

    pub(super) fn numeric_features(&self) -> usize {
        self.features
            .iter()
            .filter(|feature| feature.is_numeric() && feature.fits_an_axis())
            .count()
    }

    /// Whether one axis and the colours of the curves are enough for every feature.
    pub(super) fn is_shown_whole_by_curves(&self) -> bool {
        let shows = |along: &Feature, by: &Feature| along.fits_an_axis() && by.fits_the_palette();
        match &self.features[..] {
            _ if self.model.role(Role::Offset).or(self.model.role(Role::Exposure)).is_some() => {
                false
            }
            [only] => only.fits_an_axis(),
            [first, second] if !matches!(self.outcome, Outcome::Classes) => {
                shows(first, second) || shows(second, first)
            }
            _ => false,
        }
    }

    /// The class that each row is given.
    pub(super) fn predicted_classes(&self, rows: &ScoredRows) -> impl Iterator<Item = usize> {
        let threshold =
            if let Outcome::Binary { threshold, .. } = self.outcome { threshold } else { f64::NAN };
        let count = rows.sample.len();
        (0..count).map(move |row| predicted(&rows.probabilities, count, row, threshold))
    }
}

impl SizeOptions {
    pub(super) fn checked(&self) -> Result<u32> {
        let width = self.width.unwrap_or(USUAL_WIDTH);
        if !WIDTHS.contains(&width) {
            let (least, most) = WIDTHS.into_inner();
            return Err(Error::invalid_option(format!("width must be from {least} to {most}.")));
        }
        Ok(width)
    }
}

impl ScoredRows {
    pub fn has_two_classes(&self) -> bool {
        self.sample.response.iter().any(|&class| class != self.sample.response[0])
    }

    /// Says how many rows a plot shows, and owns up to those that it does not.
    pub fn account(&self) -> String {
        let [used, received] =
            [self.sample.len(), self.sample.received()].map(|count| grouped(count as u64));
        match self.sample.len() {
            _ if used != received => format!("{used} of {received} rows."),
            1 => "One row.".to_owned(),
            _ => format!("{used} rows."),
        }
    }
}
