//! A model's scores for the labelled rows of a table, row by row, so that they can be paired.

use std::sync::Arc;

use crate::design::{Expression, Observed, Role, Rows};
use crate::error::Result;
use crate::job::Job;
use crate::metrics::{Metrics, Scored};
use crate::model::{Model, SampleOptions, Target};
use crate::pass::Partitions;
use crate::table::{CellRules, Table};
use crate::warning::Warning;

pub(in crate::model) struct Labelled {
    /// Those that have an outcome and a score.
    pub rows: Rows,
    pub scored: Scored,
    /// What the scores are of.
    pub target: Target,
    pub has_intercept: bool,
    /// False if the rows have distributions of their own, so that only their means can be judged.
    pub is_of_one_family: bool,
}

impl Model {
    pub(in crate::model) fn labelled(
        &self,
        table: &Table,
        options: &SampleOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<(Labelled, Vec<Warning>)> {
        let target = self.target.clone().with_threshold(self.threshold(options.threshold)?);
        // An offset or an exposure is only for the models that have one.
        let own =
            |given: &Option<String>, role| given.clone().filter(|_| self.role(role).is_some());
        let (offset, exposure) =
            (own(&options.offset, Role::Offset), own(&options.exposure, Role::Exposure));
        let options = SampleOptions { offset, exposure, ..options.clone() };
        let (scored, rows, warnings) = self.sample(table, &options, rules, job)?.into_scored();
        let has_intercept = self.has_constant();
        Ok((Labelled { rows, scored, target, has_intercept, is_of_one_family: true }, warnings))
    }
}

impl Labelled {
    /// Keeps the items at these places, in this order. `rows` are those of the table that they are.
    pub fn select(&mut self, places: &[usize], rows: Rows) {
        let Observed { response, weights, frequency, offset, trials } =
            Arc::make_mut(&mut self.scored.observed);
        let lists = [weights, frequency, offset, trials].into_iter().flatten().chain([response]);
        for list in lists.chain(&mut self.scored.scores) {
            *list = places.iter().map(|&place| list[place]).collect();
        }
        self.rows = rows;
    }

    /// `rows` are some of its own.
    pub(super) fn narrow(&mut self, rows: &Rows) {
        if rows.len() < self.rows.len() {
            let mut wanted = rows.iter().peekable();
            let kept =
                self.rows.iter().enumerate().filter(|(_, row)| wanted.next_if_eq(row).is_some());
            self.select(&kept.map(|(place, _)| place).collect::<Vec<_>>(), rows.clone());
        }
    }

    pub(super) fn metrics(&self, job: &Job) -> Result<Metrics> {
        let (observed, scores) = (self.scored.observed.clone(), self.scored.scores.clone());
        let scored = Scored::new(observed, scores);
        let mut metrics =
            self.target.metrics(&Partitions::here(scored, job), self.has_intercept)?;
        if !self.is_of_one_family {
            let all = std::mem::take(&mut metrics);
            ["rmse", "mae"].into_iter().for_each(|name| metrics.set(name, all.number(name)));
        }
        Ok(metrics)
    }

    /// Scores the target itself, where the model was fitted to a transform that can be undone.
    pub(super) fn undo_transform(&mut self) {
        if self.target.back_transform().is_some() {
            self.target.restore(&mut Arc::make_mut(&mut self.scored.observed).response);
            self.target.restore(&mut self.scored.scores[0]);
            self.target.transform = Expression::column(0);
        }
    }
}
