//! What a request to fit gives: one model or, with `by`, one for each group.

use std::sync::Arc;

use serde::Serialize;

use super::{
    Brief, DiagnoseOptions, EvaluateOptions, Evaluation, FitOptions, GroupOptions, GroupedSummary,
    Groups, InvertOptions, Model, PredictOptions, Response, Summary, ViewOptions,
};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::pass::{Cluster, Remote};
use crate::table::{CellRules, RowResults, Table, TextLevels};
use crate::warning::Warning;

/// Formulas are parsed by recursion.
const STACK_BYTES: usize = 8 << 20;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Fitted {
    One(Arc<Model>),
    Groups(Box<Groups>),
}

/// Either kind, as the API shows it.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Described {
    One(Box<Summary>),
    Groups(Box<GroupedSummary>),
}

impl From<Model> for Fitted {
    fn from(model: Model) -> Self {
        Self::One(model.into())
    }
}

impl Fitted {
    pub fn train(table: &Table, options: FitOptions, rules: CellRules, job: &Job) -> Result<Self> {
        match options.by {
            None => Model::train(table, options, rules, job).map(Self::from),
            Some(_) => Ok(Self::Groups(Groups::train(table, options, rules, job)?.into())),
        }
    }

    /// What [`Fitted::train`] gives for all the partitions' rows, one after another.
    ///
    /// A method that needs every row in one place is refused by name.
    #[cfg(feature = "cluster")]
    pub fn train_on(
        cluster: &dyn Cluster,
        options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        // Folds take turns, since each would displace the form of the rows that the other needs.
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
        let remote = &Remote::new(cluster);
        one_thread.build().map_err(|_| Error::internal())?.install(|| match options.by {
            None => Model::train_spread(remote, options, rules, job).map(Self::from),
            Some(_) => Ok(Self::Groups(Groups::train_spread(remote, options, rules, job)?.into())),
        })
    }

    pub fn groups(&self) -> Option<&Groups> {
        match self {
            Self::One(_) => None,
            Self::Groups(groups) => Some(groups),
        }
    }

    /// The memory of its bulk: matrices, or packed groups.
    pub fn bulk_bytes(&self) -> usize {
        match self {
            Self::One(model) => model.matrix_bytes(),
            Self::Groups(groups) => groups.packed_bytes(),
        }
    }

    /// As [`Model::lean`], of a model that nothing shares yet. Groups are opened one at a time.
    pub fn lean(&mut self) -> Result<Option<(Self, Vec<u8>)>> {
        let Self::One(model) = self else { return Ok(None) };
        let lean = Arc::get_mut(model).ok_or_else(Error::internal)?.lean()?;
        Ok(lean.map(|(model, json)| (model.into(), json)))
    }

    /// The checks that a model from outside needs, beyond those of its document.
    pub fn check_import(&self, job: &Job) -> Result<()> {
        match self {
            Self::One(model) => model.check_names(),
            Self::Groups(groups) => groups.validate_each(job),
        }
    }

    /// The groups, for something that only they have.
    pub fn require_groups(&self) -> Result<&Groups> {
        self.groups().ok_or_else(|| {
            Error::invalid_option("This model was fitted without by, so it has no groups.")
        })
    }

    /// The one fit, or that of the group that the options name.
    pub fn one(&self, options: &GroupOptions, job: &Job) -> Result<Arc<Model>> {
        match (self, &options.group) {
            (Self::One(model), None) => Ok(model.clone()),
            (Self::Groups(groups), None) => Err(groups.needs_a_group()),
            (_, Some(values)) => self.require_groups()?.named(values, job),
        }
    }

    /// Like `one`, with the table's rows of that group.
    pub fn one_with_its_rows(
        &self,
        options: &GroupOptions,
        table: Table,
        rules: &CellRules,
        job: &Job,
    ) -> Result<(Arc<Model>, Table)> {
        let model = self.one(options, job)?;
        match self.groups().zip(options.group.as_ref()) {
            Some((groups, values)) => Ok((model, groups.rows_of(values, table, rules, job)?)),
            None => Ok((model, table)),
        }
    }

    /// The fit of the group that the options name, if they name one.
    pub fn narrowed(&self, options: &GroupOptions, job: &Job) -> Result<Option<Self>> {
        options.group.as_ref().map(|_| self.one(options, job).map(Self::One)).transpose()
    }

    pub fn describe(&self, view: &ViewOptions, job: &Job) -> Result<Described> {
        match self {
            Self::One(model) => Ok(Described::One(model.summary(view, job)?.into())),
            Self::Groups(groups) if view.include.is_some() => Err(groups.needs_a_group()),
            Self::Groups(groups) => Ok(Described::Groups(groups.summary().clone().into())),
        }
    }

    /// Those of the fit, as its description has them.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::One(model) => &model.warnings,
            Self::Groups(groups) => &groups.summary().warnings,
        }
    }

    pub fn brief(&self) -> Brief {
        match self {
            Self::One(model) => model.brief(),
            Self::Groups(groups) => groups.summary().brief.clone(),
        }
    }

    /// With the columns of `by`.
    pub fn features(&self) -> &[String] {
        match self {
            Self::One(model) => model.features(),
            Self::Groups(groups) => &groups.summary().brief.features,
        }
    }

    pub fn target(&self) -> &str {
        match self {
            Self::One(model) => model.target(),
            Self::Groups(groups) => &groups.summary().brief.target,
        }
    }

    /// Every column that it may read.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::One(model) => model.columns(),
            Self::Groups(groups) => &groups.columns,
        }
    }

    /// The most coefficients that a row meets.
    pub fn width(&self) -> usize {
        match self {
            Self::One(model) => model.width(),
            Self::Groups(groups) => groups.width,
        }
    }

    /// With the classes of all the groups.
    pub fn response(&self) -> &Response {
        match self {
            Self::One(model) => model.response(),
            Self::Groups(groups) => &groups.response,
        }
    }

    pub fn text_levels(&self) -> &dyn TextLevels {
        match self {
            Self::One(model) => &**model,
            Self::Groups(groups) => &**groups,
        }
    }

    pub fn predict(
        &self,
        table: &Table,
        options: PredictOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        match self {
            Self::One(model) => model.predict(table, options, rules, job),
            Self::Groups(groups) => groups.predict(table, options, rules, job),
        }
    }

    pub fn evaluate(
        &self,
        table: &Table,
        options: EvaluateOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Evaluation> {
        match self {
            Self::One(model) => model.evaluate(table, options, rules, job),
            Self::Groups(groups) => groups.evaluate(table, &options, rules, job),
        }
    }

    pub fn diagnose(
        &self,
        table: &Table,
        options: DiagnoseOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        match self {
            Self::One(model) => model.diagnose(table, options, rules, job),
            Self::Groups(groups) => groups.diagnose(table, options, rules, job),
        }
    }

    pub fn invert(
        &self,
        table: &Table,
        options: InvertOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        match self {
            Self::One(model) => model.invert(table, options, rules, job),
            Self::Groups(groups) => groups.invert(table, options, rules, job),
        }
    }
}
