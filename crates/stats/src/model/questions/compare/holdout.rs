//! Models' metrics on the rows that all of them can score, and their paired differences.

use indexmap::{IndexMap, IndexSet};

use super::influence::{Influence, placements};
use super::labelled::Labelled;
use super::units::Units;
use super::{CompareOptions, Comparison, Contender, Standing};
use crate::design::{Role, Roles, Rows};
use crate::error::{Code, Error, Result, quoted};
use crate::family::Family;
use crate::inference::{SamplingDistribution, WaldEstimate};
use crate::job::Job;
use crate::model::{Fitted, Response, RowCounts, SampleOptions};
use crate::spec::DEFAULT_CONFIDENCE;
use crate::table::{CellRules, Table, same_name};
use crate::warning::{Warning, Warnings};

pub(super) fn compare(
    contenders: &[Contender],
    table: &Table,
    (options, sampling): (CompareOptions, SampleOptions),
    rules: CellRules,
    job: &Job,
) -> Result<Comparison> {
    let (mut warnings, mut entries) = (Warnings::new(false), Vec::new());
    for Contender { name, fitted, .. } in contenders {
        let named = |text: &str| format!("For {}: {text}", quoted(name));
        let scored = match fitted {
            Fitted::One(model) => model.labelled(table, &sampling, rules.clone(), job),
            Fitted::Groups(groups) => groups.labelled(table, &sampling, rules.clone(), job),
        };
        let (entry, own) =
            scored.map_err(|error| Error { detail: named(&error.detail), ..error })?;
        own.into_iter()
            .for_each(|own| warnings.note(Warning { message: named(&own.message), ..own }));
        entries.push(entry);
    }
    let all = Rows::All(table.rows());
    let rows = entries.iter().fold(all.clone(), |rows, own| rows.without(&all.outside(&own.rows)));
    if rows.is_empty() {
        return Err(Error::new(Code::NotEnoughData, "No row can be scored by all the models."));
    }
    entries.iter_mut().for_each(|entry| entry.narrow(&rows));
    let name = options
        .cluster
        .map_or_else(|| own_cluster(contenders, table, job), |name| Ok(Some(name)))?;
    let clusters =
        name.map(|name| clusters(&name, table, &rows, &rules, &mut warnings)).transpose()?;
    agree_on_outcomes(contenders, &mut entries)?;

    let metrics = job.map(entries.len(), |at| entries[at].metrics(job))?;
    let units = Units { observed: &entries[0].scored.observed, clusters };
    let linearised = job.map(entries.len(), |at| {
        let Labelled { scored, target, .. } = &entries[at];
        let ranks = matches!(target.response, Response::Binary { .. });
        let ranks = ranks.then(|| placements(&scored.scores[0], &scored.observed, job));
        Ok((Influence::new(scored, target, job)?, ranks.transpose()?))
    })?;
    let confidence = options.confidence.unwrap_or(DEFAULT_CONFIDENCE);
    let differences = |at: usize| -> Result<IndexMap<_, WaldEstimate>> {
        let ((own, own_ranks), (first, first_ranks)) = (&linearised[at], &linearised[0]);
        let gain = |name| metrics[at].number(name) - metrics[0].number(name);
        let distribution = |of: &Labelled| match of.target.response.family() {
            Family::Glm(distribution, _) => of.is_of_one_family.then_some(distribution),
            Family::Multinomial { .. } => None,
        };
        let is_of_one_family =
            distribution(&entries[at]).is_some_and(|own| Some(own) == distribution(&entries[0]));
        let is_of_one_quantile = entries[at].target.quantile == entries[0].target.quantile;
        let sampling = SamplingDistribution::new(confidence, Some((units.count() - 1.0).max(1.0)));
        let shared = units.paired_errors([own, first], job)?.into_iter();
        // Deviances of different distributions are in different units, as are quantiles' losses.
        let shared = shared.filter(|(name, _)| match *name {
            "deviance" => is_of_one_family,
            "quantile_loss" => is_of_one_quantile,
            _ => true,
        });
        let mut found: IndexMap<_, _> =
            shared.map(|(name, error)| (name, sampling.wald(gain(name), error))).collect();
        if let Some((own, first)) = own_ranks.as_ref().zip(first_ranks.as_ref()) {
            let sampling = units
                .clusters
                .as_ref()
                .map_or(SamplingDistribution::new(confidence, None), |_| sampling);
            found.insert("auc", sampling.wald(gain("auc"), units.delong_error(own, first)));
        }
        Ok(found)
    };
    let standing = |(at, Contender { id, .. }): (usize, &Contender)| {
        let differences = (at > 0).then(|| differences(at)).transpose()?;
        Ok(Standing { model: (*id).to_owned(), metrics: metrics[at].clone(), differences })
    };
    Ok(Comparison::Scored {
        rows: RowCounts { received: table.rows(), used: rows.len() },
        models: contenders.iter().enumerate().map(standing).collect::<Result<_>>()?,
        warnings: warnings.into_vec(),
    })
}

/// The first column of a model's clustered errors that the table has.
fn own_cluster(contenders: &[Contender], table: &Table, job: &Job) -> Result<Option<String>> {
    for Contender { fitted, .. } in contenders {
        let model = match fitted {
            Fitted::One(model) => model.clone(),
            Fitted::Groups(groups) => groups.first(job)?,
        };
        if let Some(name) = model.role(Role::Cluster)
            && table.position(name)?.is_some()
        {
            return Ok(Some(name.to_owned()));
        }
    }
    Ok(None)
}

/// These rows' clusters numbered from zero, and how many there are.
fn clusters(
    name: &str,
    table: &Table,
    rows: &Rows,
    rules: &CellRules,
    warnings: &mut Warnings,
) -> Result<(Vec<u32>, usize)> {
    let mut roles = Roles::default();
    roles.add(Role::Cluster, name, table, rules, warnings)?;
    let missing = roles.get(Role::Cluster).map(|cells| cells.missing()).unwrap_or_default();
    if let Some(row) = missing.into_iter().find(|&row| rows.contains(row)).map(|row| row as usize) {
        let detail = format!("Row {} has no value for the cluster {}.", row + 1, quoted(name));
        return Err(Error::new(Code::MissingValue, detail).at_row(row).in_column(name));
    }
    let (codes, mut seen) = (roles.codes(Role::Cluster), IndexSet::new());
    let numbered = rows.iter().map(|row| seen.insert_full(codes[row]).0 as u32).collect();
    Ok((numbered, seen.len()))
}

/// Puts the entries on one scale, or says why their metrics would not be of the same thing.
fn agree_on_outcomes(contenders: &[Contender], entries: &mut [Labelled]) -> Result<()> {
    let transform = entries[0].target.transform.clone();
    if entries.iter().any(|entry| entry.target.transform != transform) {
        entries.iter_mut().for_each(Labelled::undo_transform);
    }
    let (first, classes) = (&entries[0], |entry: &Labelled| {
        let mut names: Vec<_> =
            entry.target.response.labels().iter().map(|at| at.to_string()).collect();
        names.sort();
        (names, entry.target.response.positive_label().map(ToString::to_string))
    });
    for (entry, Contender { name, .. }) in entries.iter().zip(contenders).skip(1) {
        let (own, firsts) = (&entry.scored.observed, &first.scored.observed);
        let why = if !same_name(&entry.target.name, &first.target.name) {
            "predict different columns"
        } else if entry.target.transform != first.target.transform {
            "predict different transforms of the target, and one cannot be undone"
        } else if classes(entry) != classes(first) {
            "differ in their classes or their positive class"
        } else if own.trials != firsts.trials {
            "predict a count and a share of trials, or shares of different trials"
        } else if own.weights != firsts.weights {
            "weigh the rows differently. Give weights or frequency, which then apply to both"
        } else {
            continue;
        };
        let both = format!("{} and {}", quoted(contenders[0].name), quoted(name));
        return Err(Error::invalid_option(format!("{both} cannot be compared: they {why}.")));
    }
    Ok(())
}
