//! Weights and offsets that are expressions, computed again for new rows.

use std::borrow::Cow;

use super::batch::{Batch, Need, needed};
use super::flags::Finding;
use crate::design::{Computed, Role, Roles, Variable};
use crate::error::{Code, Result};

/// A role that depends on the batch's unknown column.
pub(super) struct Pending {
    pub role: Role,
    computed: Computed,
    /// Of each input but that one.
    cells: Vec<Option<Variable>>,
}

impl Pending {
    /// Whether it needs no other column.
    pub fn is_alone(&self) -> bool {
        self.cells.len() == 1
    }

    /// Where the unknown column has these values: one for each row, unless the role is alone.
    pub fn at(&self, unknown: &[f64], batch: &Batch) -> Result<Variable> {
        let filled = |cells: &Option<Variable>| {
            cells.clone().unwrap_or_else(|| Variable::Numbers(unknown.to_vec().into()))
        };
        let cells = self.cells.iter().map(filled).collect();
        self.computed.values(cells, batch.job).map(Variable::Numbers)
    }
}

impl Batch<'_> {
    pub fn replay(&mut self, role: Role, text: &str, by: &Computed, need: Need) -> Result<()> {
        for name in by.names().filter(|&name| self.unknown != Some(name)) {
            match (self.table.position(name)?, need) {
                (Some(_), _) => {}
                (None, Need::Optional) => return Ok(()),
                (None, Need::Required(purpose)) => {
                    return Err(needed(role.option(), name, purpose));
                }
            }
        }
        if by.names().any(|name| self.unknown == Some(name)) {
            let cells = by.read(self.table, self.unknown, &self.rules)?;
            self.pending.push(Pending { role, computed: by.clone(), cells });
            return Ok(());
        }
        let (values, rows) = by.replay(self.table, &self.rules, self.job)?;
        let finding =
            Finding { column: by.inputs[0].name.clone(), rows, note: format!(" (for {text})") };
        let what = format!("No result where the formula for {} has no value", role.option());
        self.flags.reject(Code::InvalidValue, &what, vec![finding])?;
        self.roles.add_numbers(role, text, values)
    }

    /// Every role, where the unknown column has these values.
    pub fn roles_at(&self, unknown: &[f64]) -> Result<Cow<'_, Roles>> {
        self.pending.iter().try_fold(Cow::Borrowed(&self.roles), |roles, pending| {
            Ok(Cow::Owned(roles.with(pending.role, pending.at(unknown, self)?)))
        })
    }
}
