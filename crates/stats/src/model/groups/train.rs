//! Divides the rows once, and fits the groups on all cores.

use super::archive::{Archive, Packer};
use super::keys::{Keys, Partition, rows_coded};
use super::messages::{error_in_table, move_to_table};
use super::survey::{MOST_LISTED_LEVELS, Survey, commonest};
use super::{GroupCounts, GroupedSummary, Groups, classes, in_runs, is_the_servers, part_bytes};
use crate::design::Digest;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::{Job, Progress};
use crate::model::response::MOST_CLASSES;
use crate::model::{Brief, FitOptions, InputSummary, Model, Response, RowCounts};
use crate::pass::merged;
use crate::spec::{Spec, refuse_first};
use crate::table::{CellRules, ColumnContent, Label, Levels, Table, same_name};
use crate::warning::{Warning, Warnings};

/// Copies of a group's numbers besides its frame: in the survey, and as that is merged and sorted.
const SURVEY_FACTOR: usize = 2;

/// Of the groups' sets of labels, only the commonest are tried as the labels of all.
const MOST_RIVALS: usize = 16;
const STAGE: &str = "groups";

struct Training<'a> {
    table: Table,
    keys: &'a Keys,
    partition: Partition,
    /// One group's, and so without `by`.
    options: FitOptions,
    spec: Spec,
    /// Of all the rows. A group takes the rows and columns that are its own.
    error_covariance: Option<Vec<Vec<f64>>>,
    rules: &'a CellRules,
    job: &'a Job,
}

impl Groups {
    pub(in crate::model) fn train(
        whole: &Table,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let error_covariance = options.error_covariance.as_mut().map(std::mem::take);
        let mut own = options.clone();
        let by = own.by.take().unwrap_or_default();
        // The columns of `by` are levels already, and no terms.
        let is_key = |name: &String| by.iter().any(|key| same_name(key, name));
        own.categorical.iter_mut().for_each(|names| names.retain(|name| !is_key(name)));
        let spec = Spec::parse(&mut own)?;
        let is_square = |matrix: &Vec<Vec<f64>>| {
            matrix.len() == whole.rows() && matrix.iter().all(|row| row.len() == whole.rows())
        };
        refuse_first([(
            !error_covariance.iter().all(is_square),
            "error_covariance must have a row and a column for each row of the table.",
        )])?;

        if whole.rows() == 0 {
            return Err(Error::new(Code::NotEnoughData, "The table has no rows."));
        }
        job.report(Progress { stage: "fit", done: 0, total: None });
        let mut warnings = Warnings::new(spec.strict);
        whole.refuse_other_rows(&rules)?;
        whole.warn_of_hidden_rows(&mut warnings)?;
        let mut table = whole.clone();
        table.divide_by(by.iter().map(|name| whole.locate(name)).collect::<Result<_>>()?);
        let (keys, groups) = Keys::learn(&table, &rules, &mut warnings, job)?;
        warn_of_rows_without_a_group(&keys, &groups, &mut warnings)?;
        for position in 0..table.columns().len() {
            if !table.keys().contains(&position) {
                table.settle(position, None, &rules);
            }
        }
        let partition = Partition::new(&groups, job)?;
        let training = Training {
            table,
            keys: &keys,
            partition,
            options: own,
            spec,
            error_covariance,
            rules: &rules,
            job,
        };

        let (mut fits, mut survey, mut first) = training.fit_all(None)?;
        let (response, suits_all) = common_response(&survey, &rules)?;
        if !suits_all {
            (fits, survey, first) = training.fit_all(Some(&response))?;
        }
        let method = *commonest(&survey.methods).ok_or_else(Error::internal)?;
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
            digest.within(&serde_json::json!(keys.key(group)).to_string())
        };
        let digest = merged(survey.digests.iter().map(named)).unwrap_or_default();
        let mut features = with_keys(survey.features);
        if whole.is_positional() {
            features.sort_by_key(|name| whole.position(name).ok());
        }
        let has_text = |(_, labels): &(_, &[Label])| matches!(labels[0], Label::Text(_));
        let text_keys = keys.columns().filter(has_text).map(|(name, _)| name.to_owned());
        let inputs = survey.inputs.into_iter().filter(|input| !by.contains(&input.name));
        let summary = GroupedSummary {
            brief: Brief {
                kind: options.kind.ok_or_else(Error::internal)?,
                method,
                features,
                rows: RowCounts { received: whole.rows(), used: survey.used_rows },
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
        Ok(Self {
            text_columns: text_keys.chain(survey.text_columns).collect(),
            columns: with_keys(survey.columns),
            width: survey.width,
            may_have_decimal_comma: survey.may_have_decimal_comma,
            has_errors: survey.has_errors,
            first: first.0,
            keys,
            fits,
            summary,
            rules,
            response,
        })
    }
}

impl Training<'_> {
    /// Also gives the first group that could be fitted. A group whose classes do not suit a
    /// `common` response fails.
    fn fit_all(&self, common: Option<&Response>) -> Result<(Archive, Survey, (usize, Model))> {
        let (job, count) = (self.job, self.keys.count());
        let first = self.fit_first(common)?;
        let (packer, _counting) = (Packer::like(&first.1)?, job.count(STAGE, count));
        let runs = in_runs(0..count, job, |run| {
            let (mut frames, mut survey) = (Vec::new(), Survey::default());
            for group in run.clone() {
                let fresh = (group != first.0).then(|| self.fit(group, common)).transpose()?;
                let fit = fresh.as_ref().map_or(Ok(&first.1), Result::as_ref);
                packer.pack(fit, &mut frames)?;
                match fit {
                    Ok(model) => survey.add(group, model),
                    Err(error) => survey.add_failure(group, error, self.partition.part(group).1),
                }
            }
            frames.shrink_to_fit();
            job.charge((1 + SURVEY_FACTOR) * frames.len())?;
            job.advance_by(STAGE, run.len());
            Ok((frames, survey))
        })?;
        let (frames, surveys): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let mut survey = Survey::default();
        surveys.into_iter().for_each(|later| survey.merge(later));
        Ok((packer.finish(frames, job)?, survey, first))
    }

    /// If no group can be fitted, the request is at fault, and the first one's error says how.
    fn fit_first(&self, common: Option<&Response>) -> Result<(usize, Model)> {
        let mut refusal = None;
        for group in 0..self.keys.count() {
            match self.fit(group, common)? {
                Ok(model) => return Ok((group, model)),
                // Every group has the same columns.
                Err(error) if matches!(error.code, Code::UnknownColumn | Code::DuplicateColumn) => {
                    return Err(error);
                }
                Err(error) => drop(refusal.get_or_insert(error)),
            }
        }
        let error = refusal.ok_or_else(Error::internal)?;
        let detail = format!("No group could be fitted. In {}: {error}", self.keys.name(0));
        Err(Error { detail, ..error })
    }

    /// The group's model, or the reason that it has none.
    fn fit(&self, group: usize, common: Option<&Response>) -> Result<Result<Model>> {
        let (rows, job) = (self.partition.part(group).1, self.job.task());
        job.charge(part_bytes(&self.table, rows.len()))?;
        let (table, mut options) = (self.table.part(rows), self.options.clone());
        let trained = match &self.error_covariance {
            None => Model::train_as(&self.spec, &table, options, self.rules.clone(), &job),
            Some(matrix) => {
                job.charge(rows.len().pow(2) * size_of::<f64>())?;
                let own = |&row: &u32| {
                    rows.iter().map(|&column| matrix[row as usize][column as usize]).collect()
                };
                options.error_covariance = Some(rows.iter().map(own).collect());
                Model::train(&table, options, self.rules.clone(), &job)
            }
        };
        match (trained, common) {
            (Err(error), _) if is_the_servers(&error) => Err(error),
            (Err(error), _) => Ok(Err(error_in_table(error, rows))),
            (Ok(model), Some(all))
                if classes::places(model.response(), all, self.rules).is_none() =>
            {
                Ok(Err(has_other_labels(&model, all)))
            }
            (Ok(mut model), _) => {
                model.warnings.iter_mut().for_each(|warning| move_to_table(warning, rows));
                Ok(Ok(model))
            }
        }
    }
}

/// What the groups predict between them, and whether each of them fits in with that.
fn common_response(survey: &Survey, rules: &CellRules) -> Result<(Response, bool)> {
    let suited = |common: &Response| -> usize {
        let suits = |(own, _): &&(Response, _)| classes::places(own, common, rules).is_some();
        survey.responses.iter().filter(suits).map(|(_, groups)| groups).sum()
    };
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

/// One column of predictions cannot mean something else from row to row.
fn has_other_labels(model: &Model, common: &Response) -> Error {
    let spell = |response: &Response| {
        let labels = response.labels().iter().map(|label| quoted(&label.to_string()));
        match response.labels() {
            [] => "proportions".to_owned(),
            _ => format!("the labels {}", listed(labels)),
        }
    };
    let detail = format!(
        "The target {} has {} here, and {} in the other groups. Mend any misspelling, \
         or fit this group on its own.",
        quoted(model.target()),
        spell(model.response()),
        spell(common)
    );
    Error::new(Code::InvalidTarget, detail).in_column(model.target())
}

fn warn_of_rows_without_a_group(
    keys: &Keys,
    groups: &[u32],
    warnings: &mut Warnings,
) -> Result<()> {
    let rows = rows_coded(groups, Levels::MISSING);
    let names = listed(keys.columns().map(|(name, _)| quoted(name)));
    if keys.count() == 0 {
        let detail = format!("There is no group to fit: no row has a value for {names}.");
        return Err(Error::new(Code::NotEnoughData, detail));
    }
    if rows.is_empty() {
        return Ok(());
    }
    let message = format!(
        "{} of {} rows have no group and were left out: they lack a value for {names}.",
        rows.len(),
        groups.len()
    );
    let columns = keys.columns().map(|(name, _)| name.to_owned()).collect();
    warnings.fall_back(Warning::new(Code::RowsDropped, message, columns).about_rows(&rows))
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
