//! The effects of the absorbed columns' levels, as a model keeps them.

use serde::{Deserialize, Serialize};

use super::Model;
use crate::design::{Encoding, Rows, Source};
pub use crate::fit::absorb::MODULUS;
use crate::numeric::packed;

/// Each list has an item for each of the encoding's absorbed inputs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Absorbed {
    /// The mean of the training rows' effects.
    pub constant: f64,
    /// By level. Each column's have a mean of zero over the training rows.
    pub effects: Vec<Effects>,
    /// By level. Training determines the sum of some levels' effects just if their shifts add up
    /// to a multiple of [`MODULUS`]. Empty if it determines every sum.
    pub shifts: Vec<Vec<u32>>,
    /// The degrees of freedom that the effects took.
    pub rank: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Effects(#[serde(with = "packed")] pub Vec<f64>);

/// A column whose levels have an effect each.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AbsorbedColumn {
    pub name: String,
    pub levels: usize,
}

impl Absorbed {
    /// For each absorbed column, the effect of each of these rows. NaN where the level is unknown.
    pub(crate) fn parts<'a>(
        &'a self,
        encoding: &'a Encoding,
        source: &'a Source,
        rows: &'a Rows,
    ) -> impl Iterator<Item = impl Iterator<Item = f64>> {
        encoding.absorbed.iter().zip(&self.effects).map(|(&input, Effects(effects))| {
            let codes = source.variables[input].codes();
            rows.iter().map(|row| effects.get(codes[row] as usize).copied().unwrap_or(f64::NAN))
        })
    }

    /// A row that is `unconnected` gets NaN.
    pub(crate) fn add_to(&self, encoding: &Encoding, source: &Source, rows: &Rows, to: &mut [f64]) {
        for part in self.parts(encoding, source, rows) {
            to.iter_mut().zip(part).for_each(|(score, effect)| *score += effect);
        }
        for (score, row) in to.iter_mut().zip(rows.iter()) {
            *score +=
                if self.is_unconnected(encoding, source, row) { f64::NAN } else { self.constant };
        }
    }

    /// Whether the row's levels are all known, but no chain of training rows joins them.
    pub(crate) fn is_unconnected(&self, encoding: &Encoding, source: &Source, row: usize) -> bool {
        let shift = |(shifts, &input): (&Vec<u32>, &usize)| {
            shifts.get(source.variables[input].codes()[row] as usize).map(|&at| u64::from(at))
        };
        let sum: Option<u64> = self.shifts.iter().zip(&encoding.absorbed).map(shift).sum();
        sum.is_some_and(|sum| sum % u64::from(MODULUS) != 0)
    }

    fn is_finite(&self) -> bool {
        let effects = self.effects.iter().flat_map(|effects| &effects.0);
        effects.chain([&self.constant]).all(|effect| effect.is_finite())
    }
}

impl Model {
    /// The names of the columns whose effects were absorbed.
    pub fn absorbed_names(&self) -> impl Iterator<Item = &str> {
        let encoding = &self.predictor.encoding;
        encoding.absorbed.iter().map(|&input| encoding.inputs[input].name.as_str())
    }

    /// What the equation and the contributions call their effects.
    pub(super) fn absorbed_terms(&self) -> impl Iterator<Item = String> {
        self.absorbed_names().map(|name| format!("effect({name})"))
    }

    /// Such a model knows the covariance of its slopes, but not that of its effects, and so not
    /// that of any score.
    pub fn absorbs(&self) -> bool {
        self.predictor.absorbed.is_some()
    }

    pub(super) fn absorbed_columns(&self) -> Vec<AbsorbedColumn> {
        let effects = self.predictor.absorbed.iter().flat_map(|absorbed| &absorbed.effects);
        let column = |(name, effects): (&str, &Effects)| AbsorbedColumn {
            name: name.to_owned(),
            levels: effects.0.len(),
        };
        self.absorbed_names().zip(effects).map(column).collect()
    }

    pub(super) fn has_sound_effects(&self) -> bool {
        let encoding = &self.predictor.encoding;
        let Some(absorbed) = &self.predictor.absorbed else { return encoding.absorbed.is_empty() };
        let levels = || {
            let count = |&input: &usize| encoding.inputs.get(input).map(|at| at.level_count());
            encoding.absorbed.iter().map(move |input| count(input).filter(|&count| count > 0))
        };
        !encoding.absorbed.is_empty()
            && !encoding.intercept
            && self.family().scores() == 1
            && levels().eq(absorbed.effects.iter().map(|effects| Some(effects.0.len())))
            && (absorbed.shifts.is_empty()
                || levels().eq(absorbed.shifts.iter().map(|shifts| Some(shifts.len()))))
            && absorbed.is_finite()
    }
}
