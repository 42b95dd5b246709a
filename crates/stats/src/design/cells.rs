//! The combinations of levels that an interaction saw in training. It says nothing of the others.

use serde::{Deserialize, Serialize};

use super::{Encoding, Factor, Rows, Source};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cells {
    /// The categorical inputs of one term.
    pub inputs: Vec<usize>,
    /// Ascending. A cell is a number whose digits are the inputs' codes, the first input's highest.
    pub empty: Vec<u32>,
}

impl Cells {
    /// One for each interaction that has an empty cell among these rows.
    pub(super) fn learn(encoding: &Encoding, source: &Source, rows: &Rows) -> Vec<Self> {
        let input = |factor: &Factor| match factor {
            Factor::Categorical { input, .. } => Some(*input),
            _ => None,
        };
        let terms = encoding.terms.iter().map(|term| {
            term.0.iter().filter_map(|part| input(&encoding.factors[part.factor])).collect()
        });
        let distinct: indexmap::IndexSet<Vec<usize>> =
            terms.filter(|inputs: &Vec<usize>| inputs.len() > 1).collect();
        let learn = |inputs: Vec<usize>| {
            let mut is_seen =
                vec![
                    false;
                    inputs.iter().map(|&input| encoding.inputs[input].level_count()).product()
                ];
            let cells = Self { inputs, empty: Vec::new() };
            rows.iter()
                .filter_map(|row| cells.of_row(encoding, source, row))
                .for_each(|cell| is_seen[cell as usize] = true);
            Self {
                empty: (0..).zip(is_seen).filter(|cell| !cell.1).map(|cell| cell.0).collect(),
                ..cells
            }
        };
        distinct.into_iter().map(learn).filter(|cells| !cells.empty.is_empty()).collect()
    }

    /// `None` if a level is missing or unseen.
    fn of_row(&self, encoding: &Encoding, source: &Source, row: usize) -> Option<u32> {
        self.inputs.iter().try_fold(0_u32, |cell, &input| {
            let (code, count) =
                (source.variables[input].codes()[row], encoding.inputs[input].level_count() as u32);
            cell.checked_mul(count)?.checked_add(code).filter(|_| code < count)
        })
    }

    /// The rows that fall in an empty cell.
    pub fn unseen(&self, encoding: &Encoding, source: &Source) -> Vec<u32> {
        let is_unseen = |row: &u32| {
            self.of_row(encoding, source, *row as usize)
                .is_some_and(|cell| self.empty.binary_search(&cell).is_ok())
        };
        (0..source.rows as u32).filter(is_unseen).collect()
    }

    pub(super) fn is_sound(&self, encoding: &Encoding) -> bool {
        let is_categorical = |input: &usize| {
            encoding.inputs.get(*input).is_some_and(|input| input.level_count() > 0)
        };
        // A term's factors have at most twice as many levels as columns each.
        let fits_a_term = || {
            let mut counts = self.inputs.iter().map(|&input| encoding.inputs[input].level_count());
            counts.try_fold(1, usize::checked_mul).is_some_and(|count| {
                count <= super::MOST_COEFFICIENTS << super::formula::HIGHEST_ORDER
                    && self.empty.iter().all(|&cell| (cell as usize) < count)
            })
        };
        (2..=super::formula::HIGHEST_ORDER).contains(&self.inputs.len())
            && self.inputs.iter().all(is_categorical)
            && fits_a_term()
            && self.empty.is_sorted()
    }
}
