//! Trains on a table whose partitions lie with the workers of a cluster.
//!
//! The workers first agree on what each column is. Each then reads its own partition with the code
//! that reads a whole table, and the driver runs that code on no rows to learn what they have read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::data::Data;
use super::read;
use crate::design::Frame;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::model::{FitOptions, Model};
use crate::pass::{Merge, Partitions, Pass, Remote};
use crate::spec::Spec;
use crate::table::{CellRules, Consensus, Survey, Table, Tally};
use crate::warning::Warnings;

/// A worker's rows as they came.
pub struct RawPartition {
    pub place: usize,
    pub table: Table,
}

/// What the partitions have agreed that each column is.
pub struct Agreement {
    /// The columns, without rows.
    pub heading: Table,
    pub agreed: Vec<Arc<Consensus>>,
    pub rows: usize,
}

impl Agreement {
    pub fn reach(raw: &Partitions<RawPartition>, rules: &CellRules) -> Result<Self> {
        let Surveys { rows, columns } = raw.summarise(&SurveyColumns(rules.clone()))?;
        if rows == 0 {
            return Err(Error::new(Code::NotEnoughData, "The table has no rows."));
        }
        let differing =
            || Error::new(Code::InvalidTable, "The partitions differ in their columns.");
        let columns = columns.ok_or_else(differing)?;
        let heading = Table::new(columns.iter().map(Survey::heading).collect())?;
        let agreed = columns.into_iter().map(|survey| Arc::new(survey.consensus())).collect();
        Ok(Self { heading, agreed, rows })
    }

    /// Runs `read` on no rows, and again each time that it wanted a column's levels.
    pub fn read<T>(
        &mut self,
        raw: &Partitions<RawPartition>,
        rules: &CellRules,
        read: impl Fn(&Table) -> Result<T>,
    ) -> Result<T> {
        loop {
            let found = read(&self.heading.following(&self.agreed));
            let Some(column) = self.agreed.iter().position(|column| column.lacks_levels()) else {
                return found;
            };
            let tally = raw.summarise(&TallyLevels { column, rules: rules.clone() })?;
            let name = self.heading.columns()[column].name();
            self.agreed[column] =
                self.agreed[column].with_levels(name, tally, rules, raw.job)?.into();
        }
    }
}

impl Model {
    pub(in crate::model) fn train_spread(
        remote: &Remote,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let (spec, raw) = (Spec::parse(&mut options)?, Partitions::on(remote, job));
        let mut agreement = Agreement::reach(&raw, &rules)?;
        let (header, mut warnings) = agreement.read(&raw, &rules, |heading| {
            let mut warnings = Warnings::new(spec.strict);
            Ok((read::table(heading, &spec, &rules, &mut warnings, job)?.0, warnings))
        })?;
        let pass =
            ReadFrame { options: options.clone(), rules: rules.clone(), agreed: agreement.agreed };
        let data = Data::new(&spec, header, raw.derive(&pass)?, &rules, &mut warnings)?;
        data.train(options, rules, warnings)
    }
}

#[derive(Serialize, Deserialize)]
pub struct SurveyColumns(CellRules);

#[derive(Serialize, Deserialize)]
pub struct Surveys {
    rows: usize,
    /// `None` if the partitions differ in their number of columns.
    columns: Option<Vec<Survey>>,
}

impl Merge for Survey {
    fn merge(&mut self, later: Self) {
        Survey::merge(self, later);
    }
}

impl Merge for Surveys {
    fn merge(&mut self, later: Self) {
        self.rows += later.rows;
        if self.columns.as_ref().map(Vec::len) == later.columns.as_ref().map(Vec::len) {
            self.columns.merge(later.columns);
        } else {
            self.columns = None;
        }
    }
}

impl Pass for SurveyColumns {
    type Input = RawPartition;
    type Output = Surveys;

    fn run(&self, RawPartition { table, .. }: &RawPartition, job: &Job) -> Result<Surveys> {
        let surveys =
            job.map(table.columns().len(), |at| Ok(table.columns()[at].survey(&self.0)))?;
        Ok(Surveys { rows: table.rows(), columns: Some(surveys) })
    }
}

#[derive(Serialize, Deserialize)]
pub struct TallyLevels {
    column: usize,
    rules: CellRules,
}

impl Merge for Tally {
    fn merge(&mut self, later: Self) {
        Tally::merge(self, later);
    }
}

impl Pass for TallyLevels {
    type Input = RawPartition;
    type Output = Tally;

    fn run(&self, raw: &RawPartition, _: &Job) -> Result<Tally> {
        raw.table.columns()[self.column].tally(&self.rules)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ReadFrame {
    options: FitOptions,
    rules: CellRules,
    agreed: Vec<Arc<Consensus>>,
}

impl Pass for ReadFrame {
    type Input = RawPartition;
    type Output = Frame;

    fn run(&self, raw: &RawPartition, job: &Job) -> Result<Frame> {
        let (spec, table) =
            (Spec::parse(&mut self.options.clone())?, raw.table.following(&self.agreed));
        let (_, frame) = read::table(&table, &spec, &self.rules, &mut Warnings::new(false), job)?;
        Ok(Frame { partition: raw.place, ..frame })
    }
}
