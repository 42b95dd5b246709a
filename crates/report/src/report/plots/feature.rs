//! A model's inputs as axes.

use std::collections::HashSet;

use super::bins::{ENOUGH_ROWS, evenly_spaced, sorted};
use crate::design::{Input, InputKind};
use crate::model::{Model, Sample, Summary};
use crate::report::figures::number;
use crate::report::svg::{Axis, PALETTE};
use crate::table::{Cell, ColumnType};

/// More levels than this have no room for their names along an axis.
const MOST_LEVELS: usize = 24;

pub struct Feature<'a> {
    /// Its place among the model's inputs.
    pub place: usize,
    pub name: &'a str,
    /// The names of the values 0, 1, 2 and so on. Empty for a number.
    pub levels: Vec<String>,
    pub collinear: Collinear,
    /// It is the number in a column that is levels too, and so moves only with those.
    pub is_twin: bool,
    is_date: bool,
}

/// How many of a feature's terms were left out of the fit. The model does not move with those,
/// which a plot would show as "no effect".
#[derive(Clone, Copy, PartialEq)]
pub enum Collinear {
    None,
    Some,
    All,
}

impl<'a> Feature<'a> {
    pub fn all(model: &'a Model, summary: &Summary) -> Vec<Self> {
        let [fitted, left_out] = [true, false].map(|is_fitted| {
            let rows = summary.coefficients.iter().enumerate();
            let chosen = rows.filter(|(_, row)| row.estimate.is_some() == is_fitted);
            HashSet::<String>::from_iter(model.inputs_behind(chosen.map(|(place, _)| place)))
        });
        let feature = |(place, input): (usize, &'a Input)| {
            let collinear = match (left_out.contains(&input.name), fitted.contains(&input.name)) {
                (false, _) => Collinear::None,
                (true, true) => Collinear::Some,
                (true, false) => Collinear::All,
            };
            Self { is_twin: model.is_numeric_twin(place), ..Self::new(place, input, collinear) }
        };
        model.inputs().iter().enumerate().map(feature).collect()
    }

    fn new(place: usize, input: &'a Input, collinear: Collinear) -> Self {
        let levels = match &input.kind {
            InputKind::Numeric { column_type: ColumnType::Boolean, .. } => {
                vec!["false".into(), "true".into()]
            }
            _ => (0..input.level_count() as u32).map(|code| input.level_name(code)).collect(),
        };
        let is_date =
            matches!(input.kind, InputKind::Numeric { column_type: ColumnType::Date(_), .. });
        Self { place, name: &input.name, levels, collinear, is_twin: false, is_date }
    }

    pub fn is_numeric(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn fits_an_axis(&self) -> bool {
        self.levels.len() <= MOST_LEVELS && self.collinear != Collinear::All
    }

    pub fn fits_the_palette(&self) -> bool {
        (1..=PALETTE.len()).contains(&self.levels.len()) && self.fits_an_axis()
    }

    pub fn axis(&self, values: &[f64]) -> Axis {
        if !self.is_numeric() {
            return Axis::of_names(self.name, self.levels.clone());
        }
        let axis = Axis::spanning(self.name, values.iter().copied());
        if self.is_date { axis.in_days() } else { axis }
    }

    /// The median, or the commonest level.
    pub fn typical(&self, sample: &Sample) -> f64 {
        let sorted = sorted(sample.values_at(self.place, evenly_spaced(sample.len(), ENOUGH_ROWS)));
        if self.is_numeric() {
            return sorted[sorted.len() / 2];
        }
        sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0.0, |run| run[0])
    }

    pub fn spell(&self, value: f64) -> String {
        match self.levels.get(value as usize) {
            Some(level) => level.clone(),
            None if self.is_date => Cell::Date(value.floor()).to_string(),
            None => number(value),
        }
    }
}
