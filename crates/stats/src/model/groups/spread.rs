//! Groups whose rows lie anywhere in a cluster's partitions.
//!
//! The engine shuffles the rows so that each new partition has a run of whole groups. The groups
//! are those of our own levels, so that `North` and `north` meet as they do in one table.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Groups;
use super::fitting::Divided;
use super::keys::{Keys, Partition, rows_coded};
use super::train::{Request, divided};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::model::FitOptions;
use crate::model::training::spread::{Agreement, RawPartition};
use crate::pass::{Merge, Partitions, Pass, Remote, RowList};
use crate::spec::refuse_first;
use crate::table::{CellRules, ColumnKind, ColumnType, Consensus, Levels, Table};
use crate::warning::Warnings;

impl Groups {
    pub(in crate::model) fn train_spread(
        remote: &Remote,
        options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        refuse_first([(
            options.error_covariance.is_some(),
            "error_covariance needs every row in one place, so it cannot run on partitions.",
        )])?;
        let (request, raw) = (Request::new(options, rules)?, Partitions::on(remote, job));
        let (by, rules) = (&request.by, &request.recipe.rules);
        let mut agreement = Agreement::reach(&raw, rules)?;
        let rows = agreement.rows;
        if u32::try_from(rows).is_err() {
            return Err(Error::new(Code::TooLarge, format!("by takes at most {} rows.", u32::MAX)));
        }
        let (keys, mut warnings) = agreement.read(&raw, rules, |heading| {
            let mut warnings = Warnings::new(request.strict);
            let (keys, _) = Keys::learn(&divided(heading, by)?, rules, &mut warnings, job)?;
            Ok((keys, warnings))
        })?;
        let Agreement { heading, agreed, .. } = agreement;
        let kinds = agreed.iter().map(|column| column.kind()).collect();
        let pass = CountGroups { by: by.clone(), rules: rules.clone(), agreed };
        let (GroupSizes(sizes), ungrouped) = raw.summarise(&pass)?;
        let keys = Arc::new(keys.with_groups(sizes.keys())?);
        keys.warn_of_rows_without_a_group(ungrouped, rows, &mut warnings)?;

        let starts = starts_of_runs(sizes.into_values(), rows.div_ceil(remote.partition_count()));
        let count = starts.len();
        remote.regroup(&RouteRows { keys: keys.clone(), rules: rules.clone(), starts }, count)?;
        let groups = raw.derive(&Divide { keys: keys.clone(), rules: rules.clone(), kinds })?;
        let keys = Arc::into_inner(keys).ok_or_else(Error::internal)?;
        request.fit(keys, &groups, (&heading, rows), warnings)
    }
}

/// The first group of each run. A run has at most so many rows, or else is one group.
fn starts_of_runs(sizes: impl Iterator<Item = usize>, most_rows: usize) -> Vec<u32> {
    let (mut starts, mut room) = (Vec::new(), 0);
    for (group, size) in (0..).zip(sizes) {
        if size > room {
            starts.push(group);
            room = most_rows;
        }
        room = room.saturating_sub(size);
    }
    starts
}

/// Counts the rows of each group, and lists those that have none.
#[derive(Serialize, Deserialize)]
pub struct CountGroups {
    by: Vec<String>,
    rules: CellRules,
    agreed: Vec<Arc<Consensus>>,
}

/// By a group's code in each column.
#[derive(Serialize, Deserialize)]
pub struct GroupSizes(BTreeMap<Vec<u32>, usize>);

impl Merge for GroupSizes {
    fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(codes, rows)| *self.0.entry(codes).or_default() += rows);
    }
}

impl Pass for CountGroups {
    type Input = RawPartition;
    type Output = (GroupSizes, RowList);

    fn run(&self, RawPartition { table, .. }: &RawPartition, job: &Job) -> Result<Self::Output> {
        let table = divided(&table.following(&self.agreed), &self.by)?;
        let (keys, groups) = Keys::learn(&table, &self.rules, &mut Warnings::new(false), job)?;
        let partition = Partition::new(&groups, job)?;
        let parts = (0..partition.count()).map(|place| partition.part(place));
        let sizes = parts.map(|(group, rows)| (keys.codes(group).to_vec(), rows.len())).collect();
        Ok((GroupSizes(sizes), RowList::new(&rows_coded(&groups, Levels::MISSING), groups.len())))
    }
}

/// Gives each row the run that its group is in.
#[derive(Serialize, Deserialize)]
pub struct RouteRows {
    keys: Arc<Keys>,
    rules: CellRules,
    starts: Vec<u32>,
}

impl Pass for RouteRows {
    type Input = RawPartition;
    type Output = Vec<u32>;

    fn run(&self, RawPartition { table, .. }: &RawPartition, job: &Job) -> Result<Vec<u32>> {
        let run = |group: u32| match group {
            Levels::UNSEEN | Levels::MISSING => u32::MAX,
            _ => self.starts.partition_point(|&start| start <= group) as u32 - 1,
        };
        Ok(self.keys.of_rows(table, &self.rules, job)?.into_iter().map(run).collect())
    }
}

/// Divides a partition that the shuffle has made.
#[derive(Serialize, Deserialize)]
pub struct Divide {
    keys: Arc<Keys>,
    rules: CellRules,
    /// Of each column on whose kind all the partitions agree.
    kinds: Vec<Option<ColumnKind>>,
}

impl Pass for Divide {
    type Input = RawPartition;
    type Output = Divided;

    fn run(&self, RawPartition { table, .. }: &RawPartition, job: &Job) -> Result<Divided> {
        let (places, own) = table.columns().split_last().ok_or_else(Error::internal)?;
        let places = places.numbers(&ColumnType::Number, &CellRules::default())?;
        let by: Vec<String> = self.keys.columns().map(|(name, _)| name.to_owned()).collect();
        let table = divided(&Table::new(own.to_vec())?, &by)?;
        let groups = self.keys.of_rows(&table, &self.rules, job)?;
        let places = places.iter().map(|place| place as u32).collect();
        Ok(Divided {
            places: Some(places),
            ..Divided::new(table, &groups, &self.kinds, &self.rules, job)?
        })
    }
}
