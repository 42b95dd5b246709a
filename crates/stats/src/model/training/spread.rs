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
use crate::pass::{Cluster, Merge, Partitions, Pass};
use crate::spec::Spec;
use crate::table::{CellRules, Column, Consensus, Survey, Table, Tally};
use crate::warning::Warnings;

/// A worker's rows as they came.
pub struct RawPartition {
    pub place: usize,
    pub table: Table,
}

impl Model {
    /// The model that [`Model::train`] gives for all the partitions' rows, one after another.
    ///
    /// A method that needs every row in one place is refused by name.
    pub fn train_on(
        cluster: &dyn Cluster,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let (spec, raw) = (Spec::parse(&mut options)?, Partitions::on(cluster, job));
        let Surveys { rows, columns } = raw.summarise(&SurveyColumns(rules.clone()))?;
        let columns = columns.filter(|_| rows > 0).ok_or_else(|| {
            let detail = "The table has no rows, or its partitions differ in their columns.";
            Error::new(Code::NotEnoughData, detail)
        })?;
        let heading =
            Table::new(columns.iter().map(|survey| Column::new(survey.name())).collect())?;
        let mut agreed: Vec<_> =
            columns.into_iter().map(|survey| Arc::new(survey.consensus())).collect();
        let (header, mut warnings) = loop {
            let mut warnings = Warnings::new(spec.strict);
            let read = read::table(&heading.following(&agreed), &spec, &rules, &mut warnings, job);
            let Some(column) = agreed.iter().position(|column| column.lacks_levels()) else {
                break (read?.0, warnings);
            };
            let tally = raw.summarise(&TallyLevels { column, rules: rules.clone() })?;
            let name = heading.columns()[column].name();
            agreed[column] = agreed[column].with_levels(name, tally, &rules, job)?.into();
        };
        let frames =
            raw.derive(&ReadFrame { options: options.clone(), rules: rules.clone(), agreed })?;
        Data::new(&spec, header, frames, &rules, &mut warnings)?.train(options, rules, warnings)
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
