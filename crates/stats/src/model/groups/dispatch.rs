//! Hands each new row to the model of its group.

use std::sync::Arc;

use super::keys::{Partition, rows_coded};
use super::messages::{Tally, error_in_table, failure, move_to_table};
use super::{Groups, in_runs, part_bytes};
use crate::design::InputKind;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::model::Model;
use crate::table::{CellRules, ColumnKind, Levels, Table};
use crate::warning::{Warning, Warnings};

/// Groups whose results are held at once, before they are put in their rows' places.
const WAVE: usize = 8192;
/// Making a group's table and setting up its scoring, in multiplications.
const COST_OF_A_GROUP: usize = 20_000;

/// A table's rows, divided among the groups.
pub(super) struct Dispatch<'a> {
    groups: &'a Groups,
    table: &'a Table,
    /// Of each row.
    codes: Vec<u32>,
    pub rules: CellRules,
    job: &'a Job,
}

/// What was said of the rows on the way.
pub(super) struct Remarks {
    pub warnings: Vec<Warning>,
    /// The rows that no model gave a result, by the reason.
    pub flagged: Vec<(Code, Vec<u32>)>,
}

/// What a group's model made of its rows, with warnings that count them from its first.
pub(super) type Done<T> = (T, Vec<Warning>);

impl Groups {
    /// The table, ready to be divided.
    pub(super) fn settled(&self, table: &Table, rules: &CellRules, job: &Job) -> Result<Table> {
        let (first, mut table) = (self.first(job)?, table.clone());
        let inputs = first.inputs().iter().filter_map(|input| match &input.kind {
            InputKind::Numeric { column_type, .. } => Some((&input.name, column_type)),
            InputKind::Categorical { .. } => None,
        });
        let target = Some((&first.target.name, &first.target.column_type));
        for (name, kind) in inputs.chain(target.filter(|_| self.response.labels().is_empty())) {
            if let Ok(Some(position)) = table.position(name) {
                table.settle(position, Some(ColumnKind::Numbers(kind.clone())), rules);
            }
        }
        Ok(table)
    }
}

impl<'a> Dispatch<'a> {
    pub fn new(
        groups: &'a Groups,
        table: &'a Table,
        rules: CellRules,
        job: &'a Job,
    ) -> Result<Self> {
        let rules = rules.or(&groups.rules);
        Ok(Self { codes: groups.keys.of_rows(table, &rules, job)?, groups, table, rules, job })
    }

    /// The model of all the rows, if they share one, as a single row does. It takes the table as it is.
    pub fn shared_model(&self) -> Result<Option<Arc<Model>>> {
        match self.codes.split_first() {
            Some((&group, rest))
                if group < Levels::UNSEEN && rest.iter().all(|&next| next == group) =>
            {
                Ok(self.groups.open_and_keep(group as usize, self.job)?.ok())
            }
            _ => Ok(None),
        }
    }

    /// Does `work` for each group on all cores, and gives each result to `collect` in order, with
    /// the group and its rows.
    ///
    /// What one group's model cannot do leaves only its own rows without a result. If none of the
    /// models can do it, or the rows themselves are faulty, that is an error.
    pub fn run<T: Send>(
        &self,
        strict: Option<bool>,
        work: impl Fn(&Model, &Table) -> Result<Done<T>> + Sync,
        mut collect: impl FnMut(usize, &[u32], T) -> Result<()>,
    ) -> Result<Remarks> {
        let Self { groups, job, .. } = *self;
        let mut warnings = Warnings::new(strict.unwrap_or(false));
        self.table.warn_of_hidden_rows(&mut warnings)?;
        let mut flagged = self.flag_strangers(&mut warnings)?;
        let partition = Partition::new(&self.codes, job)?;
        job.spend(partition.count() * COST_OF_A_GROUP)?;
        let table = groups.settled(self.table, &self.rules, job)?;
        let attempt = |place: usize| {
            let (group, rows) = partition.part(place);
            let model = match groups.open(group, job)? {
                Ok(model) => model,
                Err(error) => return Ok(Err((error, false))),
            };
            let _part = job.reserve(part_bytes(&table, rows.len()))?;
            match work(&model, &table.part(rows)) {
                Ok(done) => Ok(Ok(done)),
                Err(error) if self.is_the_groups(&error, &model) => {
                    Ok(Err((error_in_table(error, rows), true)))
                }
                Err(error) if error.ends_job() => Err(error),
                Err(error) => Err(error_in_table(error, rows)),
            }
        };

        let (mut tally, mut failed) = (Tally::default(), Vec::new());
        let (mut has_results, mut refusal) = (false, None);
        for start in (0..partition.count()).step_by(WAVE) {
            let wave = start..partition.count().min(start + WAVE);
            let runs =
                in_runs(wave.clone(), job, |run| run.map(attempt).collect::<Result<Vec<_>>>())?;
            for (place, outcome) in wave.zip(runs.into_iter().flatten()) {
                let (group, rows) = partition.part(place);
                match outcome {
                    Ok((result, own)) => {
                        for mut warning in own {
                            move_to_table(&mut warning, rows);
                            tally.add(group, warning);
                        }
                        collect(group, rows, result)?;
                        has_results = true;
                    }
                    Err((error, was_fitted)) => {
                        let consequence = match was_fitted {
                            true => "Its rows have no result.",
                            false => "Its rows have no result, since it has no fit.",
                        };
                        tally.add(group, failure(consequence, &error, rows));
                        failed.extend_from_slice(rows);
                        refusal = refusal.or(was_fitted.then_some(error));
                    }
                }
            }
        }
        if let Some(error) = refusal.filter(|_| !has_results) {
            return Err(error);
        }
        for warning in tally.into_warnings(&groups.keys) {
            match warning.code == Code::GroupFailed {
                true => warnings.fall_back(warning)?,
                false => warnings.note(warning),
            }
        }
        failed.sort();
        flagged.extend((!failed.is_empty()).then_some((Code::GroupFailed, failed)));
        Ok(Remarks { warnings: warnings.into_vec(), flagged })
    }

    /// Whether another group's model might do what this one refused.
    fn is_the_groups(&self, error: &Error, model: &Model) -> bool {
        let lacks_classes = model.response().labels().len() < self.groups.response.labels().len();
        matches!(error.code, Code::InvalidOption | Code::NoSolution | Code::NotEnoughData)
            || (error.code == Code::InvalidTarget && lacks_classes)
    }

    /// Warns of the rows whose group is missing or unknown.
    fn flag_strangers(&self, warnings: &mut Warnings) -> Result<Vec<(Code, Vec<u32>)>> {
        let (by, mut flagged) = (&self.groups.summary.by, Vec::new());
        for (marker, code, what) in [
            (Levels::MISSING, Code::MissingValue, "a row without a group"),
            (Levels::UNSEEN, Code::UnseenLevel, "a group that training did not see"),
        ] {
            let rows = rows_coded(&self.codes, marker);
            let Some(first) = rows.first().map(|&row| row as usize) else { continue };
            let cell = |name: &String| {
                let text = self.table.require(name)?.cell_text(first);
                Ok(format!("{} for {}", quoted(&text), quoted(name)))
            };
            let cells = listed(by.iter().map(cell).collect::<Result<Vec<_>>>()?);
            let others = match rows.len() {
                1 => String::new(),
                count => format!(" There are {count} such rows."),
            };
            let message = format!("No result for {what}: row {} has {cells}.{others}", first + 1);
            warnings.fall_back(Warning::new(code, message, by.clone()).about_rows(&rows))?;
            flagged.push((code, rows));
        }
        Ok(flagged)
    }
}
