//! Deals the training rows into folds.

use super::data::Data;
use crate::design::{CountLevels, Frame, FrameColumn, Role, Subset, Variable};
use crate::error::{Code, Error, Result};
use crate::pass::Partitions;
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
                let frame = data.frames.undivided("Dealing random folds")?;
                let codes = Variable::Codes(at_random(data, frame, folds, seed)?);
                let roles = frame.roles.with(Role::Fold, codes).into();
                let dealt = Partitions::here(Frame { roles, ..frame.clone() }, data.frames.job);
                Self { dealt: Some(dealt), codes: (0..folds as u32).collect() }
            }
        }))
    }
}

/// The fold of each row of the table. Each class is spread as evenly as clusters allow.
fn at_random(data: &Data, frame: &Frame, count: usize, seed: u64) -> Result<Vec<u32>> {
    // The rows of a cluster are not independent, so they stay together.
    let (rows, labels) = (&frame.complete, frame.target.codes());
    let clusters = frame.roles.groups(Role::Cluster, rows);
    let units = clusters.as_ref().map_or(rows.len(), |(_, count)| *count);
    if units < count {
        let unit = if clusters.is_some() { "clusters" } else { "rows" };
        let detail = format!(
            "Cross-validation with {count} folds needs as many {unit}, and there are {units}. \
             Give fewer folds, or give alpha."
        );
        return Err(Error::new(Code::NotEnoughData, detail));
    }
    let mut order: Vec<u32> = (0..units as u32).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    let unit_of =
        |place: usize| clusters.as_ref().map_or(place, |(units, _)| units[place] as usize);
    if data.target.response.family().classes() > 0 {
        let class = |row: usize| {
            data.target.response.label_of(data.label_codes[labels[row] as usize] as usize)
        };
        let members = || rows.iter().enumerate().map(|(place, row)| (unit_of(place), class(row)));
        let strata = strata(members, units, data.target.response.labels().len());
        order.sort_by_key(|&unit| strata[unit as usize]);
    }
    let (mut of_unit, mut of_row) = (vec![0; units], vec![0; frame.height]);
    let turns = order.iter().zip((0..count as u32).cycle());
    turns.for_each(|(&unit, fold)| of_unit[unit as usize] = fold);
    for (place, row) in rows.iter().enumerate() {
        of_row[row] = of_unit[unit_of(place)];
    }
    Ok(of_row)
}

/// Each unit's rarest class, and its number of rows in that class. `members` gives each row's unit
/// and class.
fn strata<I: Iterator<Item = (usize, usize)>>(
    members: impl Fn() -> I,
    units: usize,
    classes: usize,
) -> Vec<(u32, u32)> {
    let mut totals = vec![0; classes];
    members().for_each(|(_, class)| totals[class] += 1);
    let mut strata = vec![(0, 0); units];
    for (unit, class) in members() {
        let (rarest, rows) = &mut strata[unit];
        if *rows == 0 || (totals[class], class) < (totals[*rarest as usize], *rarest as usize) {
            (*rarest, *rows) = (class as u32, 0);
        }
        *rows += u32::from(*rarest == class as u32);
    }
    strata
}
