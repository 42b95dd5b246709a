//! What the names in a formula stand for: columns of a table, or constants.

use std::f64::consts::PI;

use super::{Atom, error_at};
use crate::design::Step;
use crate::error::{Code, Error, Result};
use crate::table::Table;

const CONSTANTS: [(&str, f64); 3] = [("pi", PI), ("TRUE", 1.0), ("FALSE", 0.0)];

#[derive(Debug)]
pub(super) struct Names<'a> {
    pub text: &'a str,
    /// Each name as it occurs, with its byte offset.
    pub found: Vec<(&'a str, usize)>,
}

impl Names<'_> {
    /// The atom with its columns numbered by their positions in the table.
    pub fn resolve(&self, atom: &Atom, table: &Table) -> Result<Atom> {
        let columns = atom.columns();
        let allows_constants = columns.iter().any(|&index| self.constant(index, table).is_none());
        atom.substituted(|index, level| match self.constant(index, table) {
            Some(value) if allows_constants && level.is_none() => Ok(Step::Number(value)),
            _ => {
                let advice = "A name with spaces or symbols needs back-ticks.";
                Ok(Step::reading(self.position(index, table, advice)?, level))
            }
        })
    }

    /// A column of just that name hides a constant, as in R.
    pub fn constant(&self, index: usize, table: &Table) -> Option<f64> {
        let &(name, value) = CONSTANTS.iter().find(|(name, _)| *name == self.found[index].0)?;
        table.columns().iter().all(|column| column.name() != name).then_some(value)
    }

    pub fn position(&self, index: usize, table: &Table, advice: &str) -> Result<usize> {
        let (name, offset) = self.found[index];
        table.position(name)?.ok_or_else(|| {
            let cause = table.require(name).err().map(|error| error.detail).unwrap_or_default();
            let error = error_at(self.text, offset, &format!("{cause} {advice}"));
            Error { code: Code::UnknownColumn, ..error }.in_column(name)
        })
    }
}
