//! Deals the training rows into folds.

use serde::{Deserialize, Serialize};

use super::data::Data;
use crate::design::{CountLevels, Frame, FrameColumn, Role, Subset, Variable};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::numeric::Permutation;
use crate::pass::{Merge, Partitions, Pass, merged};
use crate::spec::{MOST_FOLDS, Validation};

pub(super) struct Folds<'a> {
    /// The table's frames with random folds. A column of folds is in them already.
    pub dealt: Option<Partitions<'a, Frame>>,
    pub codes: Vec<u32>,
}

impl<'a> Folds<'a> {
    /// `None` if the spec asks for no cross-validation.
    pub fn deal(data: &Data<'a>) -> Result<Option<Self>> {
        Ok(Some(match data.spec.validation {
            Validation::None => return Ok(None),
            Validation::ByColumn => {
                let pass =
                    CountLevels { column: FrameColumn::Role(Role::Fold), subset: Subset::All };
                let codes: Vec<_> =
                    data.frames.summarise(&pass)?.seen().map(|code| code as u32).collect();
                if !(2..=MOST_FOLDS).contains(&codes.len()) {
                    return Err(Error::invalid_option(format!(
                        "fold_column must have from 2 to {MOST_FOLDS} distinct values, and has {}.",
                        codes.len()
                    )));
                }
                Self { dealt: None, codes }
            }
            Validation::Random { folds, seed } => {
                let dealt = data.frames.derive(&at_random(data, folds, seed)?)?;
                Self { dealt: Some(dealt), codes: (0..folds as u32).collect() }
            }
        }))
    }
}

/// Deals shuffled units in turn: whole clusters, whose rows are not independent, or else the rows of
/// each class, so that the classes are spread evenly.
#[derive(Serialize, Deserialize)]
pub struct DealFolds {
    folds: usize,
    seed: u64,
    units: Units,
}

#[derive(Serialize, Deserialize)]
enum Units {
    /// The turn of each cluster's code.
    Clusters(Vec<usize>),
    Rows(Strata),
}

/// For each partition, the complete rows of each class. Without classes, all rows are of one.
#[derive(Serialize, Deserialize)]
pub struct Strata(Vec<Vec<usize>>);

impl Strata {
    /// The rows of each class in the first partitions.
    fn before(&self, partition: usize) -> Vec<usize> {
        merged(self.0[..partition].iter().cloned()).unwrap_or_default()
    }
}

impl Merge for Strata {
    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

fn at_random(data: &Data, folds: usize, seed: u64) -> Result<DealFolds> {
    let is_clustered = data.spec.columns.roles.iter().any(|(role, _)| *role == Role::Cluster);
    let (count, unit, units) = if is_clustered {
        let (turns, count) = turns_of_clusters(data, seed)?;
        (count, "clusters", Units::Clusters(turns))
    } else {
        (data.rows.used, "rows", Units::Rows(data.frames.summarise(&CountStrata)?))
    };
    if count < folds {
        let detail = format!(
            "Cross-validation with {folds} folds needs as many {unit}, and there are {count}. \
             Give fewer folds, or give alpha."
        );
        return Err(Error::new(Code::NotEnoughData, detail));
    }
    Ok(DealFolds { folds, seed, units })
}

#[derive(Serialize, Deserialize)]
pub struct CountStrata;

impl Pass for CountStrata {
    type Input = Frame;
    type Output = Strata;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Strata> {
        let classes = CountLevels { column: FrameColumn::Target, subset: Subset::All };
        let rows = classes.run(frame, job)?.rows;
        Ok(Strata(vec![if rows.is_empty() { vec![frame.complete.len()] } else { rows }]))
    }
}

impl Pass for DealFolds {
    type Input = Frame;
    type Output = Frame;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Frame> {
        let _turns = job.reserve(2 * frame.height * size_of::<usize>())?;
        let mut folds = vec![0; frame.height];
        let mut deal = |row: usize, turn: usize| folds[row] = (turn % self.folds) as u32;
        match &self.units {
            Units::Clusters(turns) => {
                let codes = frame.roles.codes(Role::Cluster);
                frame.complete.iter().for_each(|row| deal(row, turns[codes[row] as usize]));
            }
            Units::Rows(strata) => {
                let [sizes, starts, ends] = [strata.0.len(), frame.partition, frame.partition + 1]
                    .map(|partition| strata.before(partition));
                let (mut dealt, mut turns) = (0, Vec::new());
                for (class, size) in sizes.into_iter().enumerate() {
                    let [start, end] = [&starts, &ends].map(|all| *all.get(class).unwrap_or(&0));
                    let seed = self.seed ^ ((dealt + size) as u64).rotate_left(32);
                    turns.push((dealt, Permutation::new(size, seed).of(start..end).into_iter()));
                    dealt += size;
                }
                frame.complete.iter().for_each(|row| {
                    let (first, order) = &mut turns[class_of(frame, row)];
                    deal(row, *first + order.next().expect("the strata count these rows"));
                });
            }
        }
        Ok(Frame {
            roles: frame.roles.with(Role::Fold, Variable::Codes(folds.into())).into(),
            ..frame.clone()
        })
    }
}

/// For each cluster's code, its complete rows in each of so many classes.
#[derive(Serialize, Deserialize)]
pub struct CountClusterClasses(usize);

impl Pass for CountClusterClasses {
    type Input = Frame;
    type Output = Vec<usize>;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Vec<usize>> {
        let clusters = frame.roles.codes(Role::Cluster);
        let count = frame.complete.iter().map(|row| clusters[row] as usize + 1).max().unwrap_or(0);
        job.charge(count * self.0 * size_of::<usize>())?;
        let mut rows = vec![0; count * self.0];
        frame
            .complete
            .iter()
            .for_each(|row| rows[clusters[row] as usize * self.0 + class_of(frame, row)] += 1);
        Ok(rows)
    }
}

fn class_of(frame: &Frame, row: usize) -> usize {
    frame.target.codes().get(row).map_or(0, |&code| code as usize)
}

/// Each cluster's turn, and how many there are. Those with as many rows of the same rarest class
/// come together, so that each class is spread as evenly as clusters allow.
fn turns_of_clusters(data: &Data, seed: u64) -> Result<(Vec<usize>, usize)> {
    let classes = data.label_codes.len().max(1);
    let counts = data.frames.summarise(&CountClusterClasses(classes))?;
    let totals = merged(counts.chunks(classes).map(<[usize]>::to_vec)).unwrap_or_default();
    let strata = counts.chunks(classes).enumerate().filter_map(|(cluster, rows)| {
        let rarest =
            (0..classes).filter(|&class| rows[class] > 0).min_by_key(|&class| totals[class])?;
        Some((cluster, (classes > 1).then_some((rarest, rows[rarest]))))
    });
    let mut order: Vec<_> = strata.collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    order.sort_by_key(|&(_, stratum)| stratum);
    let mut turns = vec![0; counts.len() / classes];
    order.iter().enumerate().for_each(|(turn, &(cluster, _))| turns[cluster] = turn);
    Ok((turns, order.len()))
}
