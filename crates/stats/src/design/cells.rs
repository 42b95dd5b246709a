//! The combinations of levels that an interaction saw in training. It says nothing of the others.

use serde::{Deserialize, Serialize};

use super::{Encoding, Factor, Observations, Source, Term};
use crate::error::Result;
use crate::job::Job;
use crate::pass::{Partitions, Pass};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cells {
    /// The categorical inputs of one term.
    pub inputs: Vec<usize>,
    /// Ascending. A cell is a number whose digits are the inputs' codes, the first input's highest.
    pub empty: Vec<u32>,
}

impl Cells {
    /// One for each interaction that has an empty cell among these rows.
    pub(crate) fn learn(encoding: &Encoding, data: &Partitions<Observations>) -> Result<Vec<Self>> {
        let terms = encoding.terms.iter().map(|term| encoding.categories(term));
        let distinct: indexmap::IndexSet<Vec<usize>> = terms.filter(|all| all.len() > 1).collect();
        let mut found = Vec::new();
        for inputs in distinct {
            let counts = data.summarise(&CountCells(digits(&inputs, encoding)))?;
            let empty = (0..).zip(counts).filter(|cell| cell.1 == 0).map(|cell| cell.0).collect();
            found.push(Self { inputs, empty });
        }
        found.retain(|cells| !cells.empty.is_empty());
        Ok(found)
    }

    /// The rows that fall in an empty cell.
    pub(crate) fn unseen(&self, encoding: &Encoding, source: &Source) -> Vec<u32> {
        let digits = digits(&self.inputs, encoding);
        let is_unseen = |row: &u32| {
            cell_of(&digits, source, *row as usize)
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

impl Encoding {
    /// A term's categorical inputs.
    pub(crate) fn categories(&self, term: &Term) -> Vec<usize> {
        let input = |factor: &Factor| match factor {
            Factor::Categorical { input, .. } => Some(*input),
            _ => None,
        };
        term.0.iter().filter_map(|part| input(&self.factors[part.factor])).collect()
    }
}

/// Each input with its number of levels.
pub(crate) fn digits(inputs: &[usize], encoding: &Encoding) -> Vec<(usize, u32)> {
    inputs.iter().map(|&input| (input, encoding.inputs[input].level_count() as u32)).collect()
}

/// `None` if a level is missing or unseen.
pub(crate) fn cell_of(digits: &[(usize, u32)], source: &Source, row: usize) -> Option<u32> {
    digits.iter().try_fold(0_u32, |cell, &(input, count)| {
        let code = source.variables[input].codes()[row];
        cell.checked_mul(count)?.checked_add(code).filter(|_| code < count)
    })
}

/// The number of rows in each cell of these `digits`.
#[derive(Serialize, Deserialize)]
pub struct CountCells(Vec<(usize, u32)>);

impl Pass for CountCells {
    type Input = Observations;
    type Output = Vec<usize>;

    fn run(&self, data: &Observations, _: &Job) -> Result<Vec<usize>> {
        let mut counts = vec![0; self.0.iter().map(|&(_, levels)| levels as usize).product()];
        let cells = data.rows.iter().filter_map(|row| cell_of(&self.0, &data.source, row));
        cells.for_each(|cell| counts[cell as usize] += 1);
        Ok(counts)
    }
}
