//! A column that a model uses both as levels and as a number, as in `x:t + factor(t)`.
//!
//! It is two inputs. Whatever makes up a level for the one must give the other that level's number.

use super::Model;
use crate::design::InputKind;
use crate::error::Result;
use crate::job::Job;

/// The input that is the number.
pub(super) struct Twin {
    pub input: usize,
    /// For each code of the input that has the levels.
    pub numbers: Vec<f64>,
}

impl Model {
    /// The other input that has this one's column.
    fn twin_of(&self, input: usize) -> Option<usize> {
        let inputs = self.inputs();
        let is_twin = |&other: &usize| other != input && inputs[other].name == inputs[input].name;
        (inputs.len() > self.features.len()).then(|| (0..inputs.len()).find(is_twin))?
    }

    /// Whether this input is the number of a column that is levels too.
    pub fn is_numeric_twin(&self, input: usize) -> bool {
        matches!(self.inputs()[input].kind, InputKind::Numeric { .. })
            && self.twin_of(input).is_some()
    }

    /// `None` unless `input` has levels and a twin.
    pub(super) fn numeric_twin(&self, input: usize, job: &Job) -> Result<Option<Twin>> {
        let inputs = self.inputs();
        let twin = self.twin_of(input).filter(|&twin| self.is_numeric_twin(twin));
        let Some(twin) = twin else { return Ok(None) };
        let numbers = inputs[twin].numbers_of_levels(&inputs[input], self.rules(), job)?;
        Ok(Some(Twin { input: twin, numbers }))
    }
}
