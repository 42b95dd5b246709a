//! Divides the rows once, has the groups fitted, and makes one model of them.

use std::sync::Arc;

use super::archive::{Archive, Packer};
use super::fitting::{Divided, First, FitFirst, FitGroups, Fits, Recipe};
use super::keys::{Keys, rows_coded};
use super::survey::{MOST_LISTED_LEVELS, Survey, commonest};
use super::{GroupCounts, GroupedSummary, Groups, classes};
use crate::design::Digest;
use crate::error::{Code, Error, Result};
use crate::job::{Job, Progress};
use crate::model::response::MOST_CLASSES;
use crate::model::{Brief, FitOptions, InputSummary, Model, Response, RowCounts};
use crate::pass::{Partitions, RowList, merged};
use crate::spec::{Spec, refuse_first};
use crate::table::{CellRules, ColumnContent, Label, Levels, Table, same_name};
use crate::warning::Warnings;

/// Of the groups' sets of labels, only the commonest are tried as the labels of all.
const MOST_RIVALS: usize = 16;

pub(super) struct Request {
    options: FitOptions,
    pub by: Vec<String>,
    pub strict: bool,
    pub recipe: Recipe,
}

impl Groups {
    pub(in crate::model) fn train(
        whole: &Table,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let error_covariance = options.error_covariance.as_mut().map(std::mem::take);
        let (request, rows) = (Request::new(options, rules)?, whole.rows());
        let is_square = |matrix: &Vec<Vec<f64>>| {
            matrix.len() == rows && matrix.iter().all(|row| row.len() == rows)
        };
        refuse_first([(
            !error_covariance.iter().all(is_square),
            "error_covariance must have a row and a column for each row of the table.",
        )])?;

        if rows == 0 {
            return Err(Error::new(Code::NotEnoughData, "The table has no rows."));
        }
        job.report(Progress { stage: "fit", done: 0, total: None });
        let (rules, mut warnings) = (&request.recipe.rules, Warnings::new(request.strict));
        whole.refuse_other_rows(rules)?;
        whole.warn_of_hidden_rows(&mut warnings)?;
        let table = divided(whole, &request.by)?;
        let (keys, groups) = Keys::learn(&table, rules, &mut warnings, job)?;
        let ungrouped = RowList::new(&rows_coded(&groups, Levels::MISSING), rows);
        keys.warn_of_rows_without_a_group(ungrouped, rows, &mut warnings)?;
        let groups = Divided { error_covariance, ..Divided::new(table, &groups, &[], rules, job)? };
        request.fit(keys, &Partitions::here(groups, job), (whole, rows), warnings)
    }
}

impl Request {
    pub fn new(options: FitOptions, rules: CellRules) -> Result<Self> {
        let mut own = options.clone();
        let by = own.by.take().unwrap_or_default();
        // The columns of `by` are levels already, and no terms.
        let is_key = |name: &String| by.iter().any(|key| same_name(key, name));
        own.categorical.iter_mut().for_each(|names| names.retain(|name| !is_key(name)));
        let strict = Spec::parse(&mut own)?.strict;
        Ok(Self { options, by, strict, recipe: Recipe { options: own, rules, common: None } })
    }

    /// `heading` has the columns of the whole table, which has so many `rows`.
    pub fn fit(
        self,
        keys: Keys,
        groups: &Partitions<Divided>,
        (heading, rows): (&Table, usize),
        mut warnings: Warnings,
    ) -> Result<Groups> {
        let (Self { options, mut recipe, .. }, job) = (self, groups.job);
        let (mut fits, mut survey, mut first) = fit_all(&keys, groups, &recipe)?;
        let (response, suits_all) = common_response(&survey, &recipe.rules)?;
        if !suits_all {
            recipe.common = Some(response.clone());
            (fits, survey, first) = fit_all(&keys, groups, &recipe)?;
        }
        let method = *commonest(&survey.methods).ok_or_else(Error::internal)?;
        survey.warn_of_references(first.1.target(), &mut warnings);
        for warning in survey.warnings.into_warnings(&keys) {
            match warning.code == Code::GroupFailed {
                true => warnings.fall_back(warning)?,
                false => warnings.note(warning),
            }
        }

        let by: Vec<String> = keys.columns().map(|(name, _)| name.to_owned()).collect();
        let with_keys = |names: Vec<String>| -> Vec<String> {
            by.iter().cloned().chain(names.into_iter().filter(|name| !by.contains(name))).collect()
        };
        let named = |&(group, digest): &(usize, Digest)| {
            digest.within(&serde_json::to_string(&keys.key(group)).unwrap_or_default())
        };
        let digest = merged(survey.digests.iter().map(named)).unwrap_or_default();
        let mut features = with_keys(survey.features);
        if heading.is_positional() {
            features.sort_by_key(|name| heading.position(name).ok());
        }
        let has_text = |(_, labels): &(_, &[Label])| matches!(labels[0], Label::Text(_));
        let text_keys = keys.columns().filter(has_text).map(|(name, _)| name.to_owned());
        let inputs = survey.inputs.into_iter().filter(|input| !by.contains(&input.name));
        let summary = GroupedSummary {
            brief: Brief {
                kind: options.kind.ok_or_else(Error::internal)?,
                method,
                features,
                rows: RowCounts { received: rows, used: survey.used_rows },
                ..first.1.brief()
            },
            by: by.clone(),
            data_digest: digest.into(),
            groups: GroupCounts { fitted: survey.fitted, failed: keys.count() - survey.fitted },
            inputs: keys.columns().map(key_input).chain(inputs).collect(),
            classes: Some(response.labels().to_vec()).filter(|labels| !labels.is_empty()),
            positive_class: response.positive_label().cloned(),
            threshold: first.1.threshold(None)?,
            coefficient_spread: survey.estimates.spreads(job)?,
            metric_spread: survey.metrics.spreads(job)?,
            options,
            warnings: warnings.into_vec(),
        };
        Ok(Groups {
            text_columns: text_keys.chain(survey.text_columns).collect(),
            columns: with_keys(survey.columns),
            width: survey.width,
            may_have_decimal_comma: survey.may_have_decimal_comma,
            has_errors: survey.has_errors,
            first: first.0,
            keys,
            fits,
            summary,
            rules: recipe.rules,
            response,
        })
    }
}

/// Fits every group. Also gives the first that could be fitted.
fn fit_all(
    keys: &Keys,
    groups: &Partitions<Divided>,
    recipe: &Recipe,
) -> Result<(Archive, Survey, (usize, Arc<Model>))> {
    let First(first) = groups.summarise(&FitFirst(recipe.clone()))?.ok_or_else(Error::internal)?;
    // The request is then at fault, and the first group's error says how.
    let first = first.map_err(|error| {
        let detail = format!("No group could be fitted. In {}: {error}", keys.name(0));
        Error { detail, ..error }
    })?;
    let pass = FitGroups { recipe: recipe.clone(), first };
    let Fits { packed, survey } = groups.summarise(&pass)?;
    Ok((Packer::like(&pass.first.1)?.finish(packed, groups.job)?, survey, pass.first))
}

pub(super) fn divided(table: &Table, by: &[String]) -> Result<Table> {
    let mut divided = table.clone();
    divided.divide_by(by.iter().map(|name| table.locate(name)).collect::<Result<_>>()?);
    Ok(divided)
}

/// What the groups predict between them, and whether each of them fits in with that.
fn common_response(survey: &Survey, rules: &CellRules) -> Result<(Response, bool)> {
    let suited = |common: &Response| -> usize {
        let suits = |(own, _): &&(Response, _)| classes::places(own, common, rules).is_some();
        survey.responses.iter().filter(suits).map(|(_, groups)| groups).sum()
    };
    if let Some((shares, _)) = survey.responses.iter().find(|(own, _)| own.is_proportion()) {
        return Ok((shares.clone(), suited(shares) == survey.fitted));
    }
    // Groups may spell the same labels in several ways.
    let mut rivals: Vec<_> = survey.responses.iter().collect();
    rivals.sort_by_key(|(_, groups)| std::cmp::Reverse(*groups));
    let rivals: Vec<_> =
        rivals.iter().take(MOST_RIVALS).map(|(own, _)| (own, suited(own))).collect();
    let mut common = Response::clone(commonest(&rivals).ok_or_else(Error::internal)?);
    if let Response::Classes { labels } = &mut common {
        for (own, _) in &survey.responses {
            let mut united = labels.clone();
            classes::unite(&mut united, own.labels(), rules);
            if united.len() <= MOST_CLASSES {
                *labels = united;
            }
        }
    }
    let suits_all = suited(&common) == survey.fitted;
    Ok((common, suits_all))
}

fn key_input((name, labels): (&str, &[Label])) -> InputSummary {
    InputSummary {
        name: name.to_owned(),
        content: ColumnContent::Text,
        levels: (labels.len() <= MOST_LISTED_LEVELS).then(|| labels.to_vec()),
        zoned: None,
        min: None,
        max: None,
        typical: None,
        fill: None,
        typical_level: None,
        fill_level: None,
    }
}
