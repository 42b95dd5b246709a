//! An offset or an exposure that is made of a feature, and so changes with it.

use std::ops::Range;

use super::features::Asked;
use crate::design::{Computed, InputKind, Role, Rows, Source, Variable};
use crate::error::Result;
use crate::model::scoring::Batch;

pub(super) struct MovingOffset {
    role: Role,
    computed: Computed,
    /// The cells of its inputs, and the feature's place among those.
    source: Source,
    place: usize,
    /// The number that the feature is in each of its steps.
    numbers: Vec<f64>,
}

impl Batch<'_> {
    /// Gives the role to each feature that it reads. `given` replaces the model's own.
    pub(super) fn attach_offset(
        &self,
        role: Role,
        given: Option<&str>,
        features: &mut [Asked],
    ) -> Result<()> {
        let Self { model, table, rules, job, .. } = self;
        let Some(text) = given.or(model.role(role)) else { return Ok(()) };
        let computed = match given {
            Some(_) => role.expression(text, table, rules)?,
            None => model.computed(role).cloned(),
        };
        let computed = computed.unwrap_or_else(|| Computed::of_column(text));
        let columns: Vec<_> =
            computed.names().map(|name| table.position(name)).collect::<Result<_>>()?;
        for asked in features {
            let feature = &model.inputs()[asked.input];
            let own = table.position(&feature.name)?;
            let Some(place) = columns.iter().position(|&column| column == own) else { continue };
            let numbers = match feature.kind {
                InputKind::Numeric { .. } => vec![0.0, 1.0],
                InputKind::Categorical { .. } => {
                    computed.inputs[place].numbers_of_levels(feature, rules, job)?
                }
            };
            let cells = computed.read(table, None, rules)?.into_iter().flatten();
            let (source, computed) = (Source::new(cells.collect(), table.rows()), computed.clone());
            asked.offsets.push(MovingOffset { role, computed, source, place, numbers });
        }
        Ok(())
    }
}

impl MovingOffset {
    /// Each row's part in the score and its slope, in one of the feature's steps or as it is.
    fn at(&self, rows: &Rows, places: &Range<usize>, step: Option<usize>) -> Vec<(f64, f64)> {
        let mut source = self.source.copy_of(rows, places.clone());
        if let Some(step) = step {
            let values = vec![self.numbers[step]; source.rows];
            source.variables[self.place] = Variable::Numbers(values.into());
        }
        let Computed { inputs, expression } = &self.computed;
        let mut parts = expression.with_slopes(inputs, &source, self.place);
        if self.role == Role::Exposure {
            parts = parts.into_iter().map(|(size, slope)| (size.ln(), slope / size)).collect();
        }
        parts
    }

    pub fn jumps(&self) -> bool {
        self.computed.expression.jumps_in(self.place)
    }

    pub fn add_slopes(&self, rows: &Rows, places: &Range<usize>, slopes: &mut [f64]) {
        slopes.iter_mut().zip(self.at(rows, places, None)).for_each(|(sum, (_, own))| *sum += own);
    }

    /// Adds what a step changes.
    pub fn add_step(&self, rows: &Rows, places: &Range<usize>, step: usize, scores: &mut [f64]) {
        let parts = self.at(rows, places, Some(step)).into_iter().zip(self.at(rows, places, None));
        scores.iter_mut().zip(parts).for_each(|(score, ((to, _), (from, _)))| *score += to - from);
    }
}
