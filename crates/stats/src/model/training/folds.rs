//! Deals the training rows into folds.

use super::prepared::Prepared;
use crate::design::Rows;
use crate::error::{Code, Error, Result};
use crate::model::check::MOST_FOLDS;
use crate::model::roles::Role;

/// For choosing `alpha` when the options name no folds.
const DEFAULT_FOLDS: usize = 5;

pub(super) struct Folds<'a> {
    rows: &'a Rows,
    /// The fold of each of the rows.
    of_row: Vec<u32>,
    pub count: usize,
}

impl<'a> Folds<'a> {
    /// `None` if the options ask for no cross-validation.
    pub fn deal(prepared: &Prepared<'a>) -> Result<Option<Self>> {
        let (data, rows) = (prepared.data, prepared.rows);
        if let Some((of_row, count)) = data.roles.groups(Role::Fold, rows) {
            if !(2..=MOST_FOLDS).contains(&count) {
                return Err(Error::invalid_option(format!(
                    "fold_column must have from 2 to {MOST_FOLDS} distinct values, and has {count}."
                )));
            }
            return Ok(Some(Self { rows, of_row, count }));
        }
        let by_default = data.options.chooses_alpha().then_some(DEFAULT_FOLDS);
        let Some(count) = data.options.folds.map(|folds| folds as usize).or(by_default) else {
            return Ok(None);
        };

        // The rows of a cluster are not independent, so they stay together.
        let clusters = data.roles.groups(Role::Cluster, rows);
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
        fastrand::Rng::with_seed(data.options.seed.unwrap_or(0).into()).shuffle(&mut order);
        if clusters.is_none() && data.target.classes.is_some() {
            order.sort_by_key(|&row| prepared.sample.response[row as usize] as u32);
        }
        let mut of_unit = vec![0; units];
        order
            .iter()
            .zip((0..count as u32).cycle())
            .for_each(|(&unit, fold)| of_unit[unit as usize] = fold);
        let of_row = match clusters {
            Some((clusters, _)) => {
                clusters.iter().map(|&cluster| of_unit[cluster as usize]).collect()
            }
            None => of_unit,
        };
        Ok(Some(Self { rows, of_row, count }))
    }

    /// The rows to fit, and those to hold out.
    pub fn split(&self, fold: usize) -> (Rows, Rows) {
        let rows = |held_out: bool| {
            self.rows.at((0..self.of_row.len())
                .filter(move |&place| (self.of_row[place] as usize == fold) == held_out))
        };
        (rows(false), rows(true))
    }
}
