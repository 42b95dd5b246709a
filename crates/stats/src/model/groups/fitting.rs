//! The passes that fit the groups of a partition, on all its cores.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::archive::Packer;
use super::keys::Partition;
use super::messages::{error_in_table, move_to_table};
use super::survey::Survey;
use super::{classes, in_runs, part_bytes};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::family::Distribution;
use crate::job::Job;
use crate::model::{FitOptions, Model, Response};
use crate::pass::{Merge, Pass, merged};
use crate::spec::{ResponseSpec, Spec};
use crate::table::{CellRules, ColumnKind, Table};

/// Copies of a group's numbers besides its frame: in the survey, and as that is merged and sorted.
const SURVEY_FACTOR: usize = 2;
/// Small fits are made, packed and surveyed a batch at a time, since the code of all three does not
/// stay in the cache together.
const BATCH_COEFFICIENTS: usize = 32;
const STAGE: &str = "groups";

/// A group's model, or the reason that it has none.
type Fit = Result<Arc<Model>>;

/// All the rows of some groups.
pub struct Divided {
    pub(super) table: Table,
    pub(super) partition: Partition,
    /// Each row's place in the whole table, unless this is the whole table.
    pub(super) places: Option<Vec<u32>>,
    /// Of all the rows. A group takes the rows and columns that are its own.
    pub(super) error_covariance: Option<Vec<Vec<f64>>>,
}

/// How each group is fitted.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Recipe {
    /// One group's, and so without `by`.
    pub options: FitOptions,
    pub rules: CellRules,
    /// A group whose classes do not suit this fails.
    pub common: Option<Response>,
}

struct Training<'a> {
    divided: &'a Divided,
    recipe: &'a Recipe,
    spec: Spec,
    job: &'a Job,
}

/// Fits groups in their order until one has a fit.
#[derive(Serialize, Deserialize)]
pub struct FitFirst(pub(super) Recipe);

/// The first group that has a fit or, if none has, the first group's error.
#[derive(Serialize, Deserialize)]
pub struct First(pub(super) Result<(usize, Arc<Model>)>);

impl Merge for First {
    fn merge(&mut self, later: Self) {
        if self.0.is_err() && later.0.is_ok() {
            *self = later;
        }
    }
}

impl Pass for FitFirst {
    type Input = Divided;
    type Output = Option<First>;

    fn run(&self, divided: &Divided, job: &Job) -> Result<Option<First>> {
        let (training, mut refusal) = (Training::new(divided, &self.0, job)?, None);
        for place in 0..divided.partition.count() {
            match training.fit(place)? {
                Ok(model) => {
                    return Ok(Some(First(Ok((divided.partition.part(place).0, model)))));
                }
                // Every group has the same columns.
                Err(error) if matches!(error.code, Code::UnknownColumn | Code::DuplicateColumn) => {
                    return Err(error);
                }
                Err(error) => drop(refusal.get_or_insert(error)),
            }
        }
        Ok(refusal.map(|error| First(Err(error))))
    }
}

/// Fits every group but the `first`, and packs them all like that one.
#[derive(Serialize, Deserialize)]
pub struct FitGroups {
    pub(super) recipe: Recipe,
    pub(super) first: (usize, Arc<Model>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Fits {
    /// Runs of the groups' frames.
    pub(super) packed: Vec<ByteBuf>,
    pub(super) survey: Survey,
}

impl Merge for Fits {
    fn merge(&mut self, later: Self) {
        self.packed.extend(later.packed);
        self.survey.merge(later.survey);
    }
}

impl Pass for FitGroups {
    type Input = Divided;
    type Output = Fits;

    fn run(&self, divided: &Divided, job: &Job) -> Result<Fits> {
        let (training, count) =
            (Training::new(divided, &self.recipe, job)?, divided.partition.count());
        let (packer, _counting) = (Packer::like(&self.first.1)?, job.count(STAGE, count));
        let runs = in_runs(0..count, job, |run| {
            let (mut frames, mut survey) = (Vec::new(), Survey::default());
            let mut places = run.clone();
            while !places.is_empty() {
                let batch = self.next_batch(&training, &mut places)?;
                batch.iter().try_for_each(|(_, fit)| packer.pack(fit.as_deref(), &mut frames))?;
                for (place, fit) in batch {
                    let (group, rows) = divided.partition.part(place);
                    match fit {
                        Ok(model) => survey.add(group, &model),
                        Err(error) => survey.add_failure(group, &error, &divided.in_whole(rows)),
                    }
                }
            }
            frames.shrink_to_fit();
            job.charge((1 + SURVEY_FACTOR) * frames.len())?;
            job.advance_by(STAGE, run.len());
            Ok(Fits { packed: vec![frames.into()], survey })
        })?;
        Ok(merged(runs).unwrap_or_default())
    }
}

impl FitGroups {
    /// Fits the groups at the first few of these places.
    fn next_batch(
        &self,
        training: &Training,
        places: &mut Range<usize>,
    ) -> Result<Vec<(usize, Fit)>> {
        let (mut batch, mut coefficients) = (Vec::new(), 0);
        while coefficients < BATCH_COEFFICIENTS
            && let Some(place) = places.next()
        {
            let is_first = training.divided.partition.part(place).0 == self.first.0;
            let fit = if is_first { Ok(self.first.1.clone()) } else { training.fit(place)? };
            coefficients += fit.as_deref().map_or(1, Model::width);
            batch.push((place, fit));
        }
        Ok(batch)
    }
}

impl Divided {
    /// `groups` has each row's. `kinds` has any column's kind that the table itself may not show.
    pub(super) fn new(
        mut table: Table,
        groups: &[u32],
        kinds: &[Option<ColumnKind>],
        rules: &CellRules,
        job: &Job,
    ) -> Result<Self> {
        for position in 0..table.columns().len() {
            if !table.keys().contains(&position) {
                table.settle(position, kinds.get(position).cloned().flatten(), rules);
            }
        }
        let partition = Partition::new(groups, job)?;
        Ok(Self { table, partition, places: None, error_covariance: None })
    }

    fn in_whole<'a>(&self, rows: &'a [u32]) -> Cow<'a, [u32]> {
        let moved = |places: &Vec<u32>| rows.iter().map(|&row| places[row as usize]).collect();
        self.places.as_ref().map_or(Cow::Borrowed(rows), moved)
    }
}

impl<'a> Training<'a> {
    fn new(divided: &'a Divided, recipe: &'a Recipe, job: &'a Job) -> Result<Self> {
        let mut spec = Spec::parse(&mut recipe.options.clone())?;
        // Among proportions, a group that has only 0 and 1 has proportions too.
        if let Some(Response::Mean { distribution: Distribution::Proportion, link }) = recipe.common
        {
            spec.response = ResponseSpec::Mean { distribution: Distribution::Proportion, link };
        }
        Ok(Self { divided, recipe, spec, job })
    }

    /// Of the group at this place in the partition.
    fn fit(&self, place: usize) -> Result<Fit> {
        let (divided, Recipe { options, rules, common }) = (self.divided, self.recipe);
        let (rows, job) = (divided.partition.part(place).1, self.job.task());
        job.charge(part_bytes(&divided.table, rows.len()))?;
        let (table, mut options) = (divided.table.part(rows), options.clone());
        let trained = match &divided.error_covariance {
            None => Model::train_as(&self.spec, &table, options, rules.clone(), &job),
            Some(matrix) => {
                job.charge(rows.len().pow(2) * size_of::<f64>())?;
                let own = |&row: &u32| {
                    rows.iter().map(|&column| matrix[row as usize][column as usize]).collect()
                };
                options.error_covariance = Some(rows.iter().map(own).collect());
                Model::train(&table, options, rules.clone(), &job)
            }
        };
        let rows = &divided.in_whole(rows);
        match (trained, common) {
            (Err(error), _) if error.ends_job() => Err(error),
            (Err(error), _) => Ok(Err(error_in_table(error, rows))),
            (Ok(model), Some(all)) if classes::places(model.response(), all, rules).is_none() => {
                Ok(Err(has_other_labels(&model, all)))
            }
            (Ok(mut model), _) => {
                model.warnings.iter_mut().for_each(|warning| move_to_table(warning, rows));
                Ok(Ok(model.into()))
            }
        }
    }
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
