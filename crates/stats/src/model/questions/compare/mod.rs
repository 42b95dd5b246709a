//! Models side by side: by tests, if they are nested, or by how they do on the same rows.

mod holdout;
mod influence;
mod labelled;
mod made_up;
mod nested;
mod nesting;
mod units;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::inference::{TestResult, WaldEstimate};
use crate::job::Job;
use crate::metrics::Metrics;
use crate::model::{Fitted, GroupOptions, RowCounts, SampleOptions};
use crate::spec::{check_confidence, refuse_first};
use crate::table::{CellRules, Table};
use crate::warning::Warning;
pub(in crate::model) use labelled::Labelled;

#[derive(Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct CompareOptions {
    /// The level of the differences' intervals. Default 0.95.
    pub confidence: Option<f64>,
    /// The column within whose values rows may be correlated. By default that of a model with
    /// clustered errors, if the table has it.
    pub cluster: Option<String>,
}

/// A model, with what messages and the answer call it.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub name: &'a str,
    pub id: &'a str,
    pub fitted: &'a Fitted,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Comparison {
    /// Without rows: each model against the one before.
    Nested { tests: Vec<NestedTest> },
    /// On the rows that all the models can score.
    Scored { rows: RowCounts, models: Vec<Standing>, warnings: Vec<Warning> },
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NestedTest {
    /// The ids of a model and of the one before it.
    pub model: String,
    pub against: String,
    /// `F` or `likelihood_ratio`, or `wald` where the errors are robust.
    pub test: &'static str,
    #[serde(flatten)]
    pub result: TestResult,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standing {
    /// Its id.
    pub model: String,
    pub metrics: Metrics,
    /// By metric: this model's less the first's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(
        feature = "openapi",
        schema(value_type = Option<std::collections::BTreeMap<String, WaldEstimate>>)
    )]
    pub differences: Option<IndexMap<&'static str, WaldEstimate>>,
}

/// A table without columns asks for the tests of nested models.
pub fn compare(
    contenders: &[Contender],
    mut table: Table,
    (options, sampling, group): (CompareOptions, SampleOptions, GroupOptions),
    rules: CellRules,
    job: &Job,
) -> Result<Comparison> {
    if contenders.len() < 2 {
        return Err(Error::invalid_option("Name at least two models, as in models=old,new."));
    }
    check_confidence(options.confidence)?;
    // A model without groups stands for every group, so that one group can be set against it.
    let (has_rows, mut narrowed) = (!table.columns().is_empty(), Vec::new());
    let has_groups = contenders.iter().any(|contender| contender.fitted.groups().is_some());
    for Contender { fitted, .. } in contenders {
        if let Some((groups, values)) =
            fitted.groups().zip(group.group.as_ref()).filter(|_| has_rows)
        {
            table = groups.rows_of(values, table, &rules, job)?;
        }
        let is_spared = has_groups && fitted.groups().is_none();
        narrowed.push(if is_spared { None } else { fitted.narrowed(&group, job)? });
    }
    let contenders: Vec<_> = (contenders.iter().zip(&narrowed))
        .map(|(all, one)| Contender { fitted: one.as_ref().unwrap_or(all.fitted), ..*all })
        .collect();
    if has_rows {
        return holdout::compare(&contenders, &table, (options, sampling), rules, job);
    }
    refuse_first([(
        options != CompareOptions::default() || sampling != SampleOptions::default(),
        "Without rows, the models are compared as they were fitted, and only models and group apply.",
    )])?;
    nested::compare(&contenders, job)
}
