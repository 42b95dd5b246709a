//! A fit for each combination of the values of some columns.
//!
//! Each group is an ordinary [`Model`], trained on and scoring its own rows as a table of their
//! own. Nothing here knows how a model is fitted, so every type and method works by group.

mod archive;
mod classes;
mod dispatch;
mod evaluate;
pub(crate) mod fitting;
mod keys;
mod listing;
mod messages;
mod results;
pub(crate) mod spread;
mod summary;
mod survey;
mod train;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use archive::Archive;
pub use keys::Key;
use keys::Keys;
pub use listing::{GroupEntry, GroupError, GroupPage};
pub use summary::{GroupCounts, GroupedSummary, Histogram, Spread};

use super::{Model, Response};
use crate::error::{Code, Error, Result, listed};
use crate::job::Job;
use crate::table::{CellRules, Label, Table, TextLevels, same_name};

/// Groups that a worker takes at once, if there are enough to keep every worker busy.
const MOST_IN_A_RUN: usize = 256;
/// So many runs share out well, however unequal the groups are.
const FEWEST_RUNS: usize = 256;

/// The model of a fit with `by`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Groups {
    keys: Keys,
    fits: Archive,
    summary: GroupedSummary,
    rules: CellRules,
    /// The first group that was fitted, which shows what all have in common.
    first: usize,
    pub(super) response: Response,
    pub(super) columns: Vec<String>,
    pub(super) width: usize,
    /// The columns that have text for levels, in any group.
    text_columns: Vec<String>,
    may_have_decimal_comma: bool,
    /// Whether any group has standard errors.
    has_errors: bool,
}

impl Groups {
    pub fn summary(&self) -> &GroupedSummary {
        &self.summary
    }

    /// Fitted or failed.
    pub fn count(&self) -> usize {
        self.keys.count()
    }

    pub fn rules(&self) -> &CellRules {
        &self.rules
    }

    pub fn response(&self) -> &Response {
        &self.response
    }

    /// Each column of `by`, with its levels.
    pub fn by(&self) -> impl Iterator<Item = (&str, &[Label])> {
        self.keys.columns()
    }

    /// A group's place among the levels of each column of `by`.
    pub fn codes(&self, group: usize) -> &[u32] {
        self.keys.codes(group)
    }

    /// The group's model, or the reason that it has none.
    pub fn open(&self, group: usize, job: &Job) -> Result<Result<Arc<Model>>> {
        self.checked(self.fits.open(group, job)?)
    }

    /// Like `open`, for a group that the next request may well want too.
    fn open_and_keep(&self, group: usize, job: &Job) -> Result<Result<Arc<Model>>> {
        self.checked(self.fits.open_and_keep(group, job)?)
    }

    fn checked(&self, fit: Result<Arc<Model>>) -> Result<Result<Arc<Model>>> {
        match &fit {
            Ok(model)
                if classes::places(model.response(), &self.response, &self.rules).is_none() =>
            {
                Err(damaged("its groups do not predict the same thing."))
            }
            _ => Ok(fit),
        }
    }

    /// The place among the classes of all the groups of each class of a model that `open` gave.
    pub fn class_places(&self, model: &Model) -> Vec<usize> {
        classes::places(model.response(), &self.response, &self.rules).unwrap_or_default()
    }

    /// A model that stands for all, in what does not depend on the rows.
    pub fn first(&self, job: &Job) -> Result<Arc<Model>> {
        self.open_and_keep(self.first, job)?.map_err(|_| damaged("its first group has no fit."))
    }

    /// The model of the group with these values.
    pub fn named(&self, values: &[String], job: &Job) -> Result<Arc<Model>> {
        let group = self.keys.find(values, &self.rules)?;
        self.open_and_keep(group, job)?.map_err(|error| {
            let detail = format!("The group {} has no fit. {error}", self.keys.name(group));
            Error::new(Code::GroupFailed, detail)
        })
    }

    /// How a message or a title names the group with these values.
    pub fn name_of(&self, values: &[String]) -> Result<String> {
        Ok(self.keys.name(self.keys.find(values, &self.rules)?))
    }

    /// The table's rows of the group with these values. All of them, if it has no column of `by`.
    pub fn rows_of(
        &self,
        values: &[String],
        table: Table,
        rules: &CellRules,
        job: &Job,
    ) -> Result<Table> {
        if self.by().all(|(name, _)| matches!(table.position(name), Ok(None))) {
            return Ok(table);
        }
        let (group, rules) = (self.keys.find(values, &self.rules)?, rules.clone().or(&self.rules));
        table.refuse_other_rows(&rules)?;
        let groups = self.keys.of_rows(&table, &rules, job)?;
        let rows = (0..).zip(groups).filter(|row| row.1 as usize == group).map(|row| row.0);
        let rows: Vec<u32> = rows.collect();
        job.charge(part_bytes(&table, rows.len()))?;
        Ok(self.settled(&table, &rules, job)?.part(&rows))
    }

    pub(super) fn needs_a_group(&self) -> Error {
        let example = self.keys.labels(self.first).map(ToString::to_string).collect::<Vec<_>>();
        Error::invalid_option(format!(
            "This model has a fit for each group of {}, and this is about one fit. Name its group, \
             as in group={:.200}.",
            listed(self.by().map(|(name, _)| crate::error::quoted(name))),
            example.join(",").escape_debug().to_string()
        ))
    }

    /// The memory of the groups' fits as they are stored.
    pub fn packed_bytes(&self) -> usize {
        self.fits.packed_bytes()
    }

    /// The memory that the groups which are kept open may take.
    pub fn open_bytes(&self) -> usize {
        self.fits.open_bytes()
    }

    /// About the memory that one open group takes.
    pub fn group_bytes(&self) -> usize {
        self.fits.group_bytes()
    }

    /// Checks what holds the groups together, for a model that came from outside.
    pub fn validate(&self) -> Result<()> {
        if !self.keys.is_sound() || self.fits.count() != self.count() || self.first >= self.count()
        {
            return Err(damaged("its keys do not fit its groups."));
        }
        if !self.summary.is_sound() {
            return Err(damaged("its summary does not hold together."));
        }
        Ok(())
    }

    /// Opens every group, which checks it.
    pub fn validate_each(&self, job: &Job) -> Result<()> {
        self.first(job)?;
        let check = |mut run: std::ops::Range<usize>| {
            run.try_for_each(|group| self.open(group, job)?.map_or(Ok(()), |fit| fit.check_names()))
        };
        in_runs(0..self.count(), job, check).map(drop)
    }
}

impl TextLevels for Groups {
    fn has_text_levels(&self, column: &str) -> bool {
        self.text_columns.iter().any(|name| same_name(name, column))
    }

    fn may_have_decimal_comma(&self) -> bool {
        self.may_have_decimal_comma
    }
}

/// Runs `task` on all cores, for one run of the places after another. Results keep their order.
fn in_runs<T: Send>(
    places: std::ops::Range<usize>,
    job: &Job,
    task: impl Fn(std::ops::Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let length = (places.len() / FEWEST_RUNS).clamp(1, MOST_IN_A_RUN);
    job.map(places.len().div_ceil(length), |run| {
        let start = places.start + run * length;
        task(start..places.end.min(start + length))
    })
}

/// What a part of a table takes, with what is read from it.
fn part_bytes(table: &Table, rows: usize) -> usize {
    2 * rows * table.columns().len() * size_of::<f64>()
}

fn damaged(problem: &str) -> Error {
    Error::new(Code::InvalidModel, format!("The model is damaged: {problem}"))
}
