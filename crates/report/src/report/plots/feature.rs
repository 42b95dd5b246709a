//! A model's inputs as axes, and which of them a plot should show.

use std::collections::HashSet;

use super::bins::{ENOUGH_ROWS, sorted, spread};
use super::scene::Scene;
use crate::design::{Input, InputKind};
use crate::error::{Error, Result, listed, quoted};
use crate::model::{Margins, Sample};
use crate::report::figures::number;
use crate::report::svg::{Axis, PALETTE};
use crate::table::{Cell, ColumnType, same_name};

/// More levels than this have no room for their names along an axis.
const MOST_LEVELS: usize = 24;
/// Rows and features tried in search of the feature that matters most.
const PROBE_ROWS: usize = 200;
const PROBED_FEATURES: usize = 100;

pub struct Feature<'a> {
    /// Its place among the model's inputs.
    pub place: usize,
    pub name: &'a str,
    /// The names of the values 0, 1, 2 and so on. Empty for a number.
    pub levels: Vec<String>,
    is_date: bool,
}

impl<'a> Feature<'a> {
    pub fn new((place, input): (usize, &'a Input)) -> Self {
        let levels = match &input.kind {
            InputKind::Numeric { column_type: ColumnType::Boolean, .. } => {
                vec!["false".into(), "true".into()]
            }
            _ => (0..input.level_count() as u32).map(|code| input.level_name(code)).collect(),
        };
        let is_date =
            matches!(input.kind, InputKind::Numeric { column_type: ColumnType::Date(_), .. });
        Self { place, name: &input.name, levels, is_date }
    }

    pub fn is_numeric(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn fits_an_axis(&self) -> bool {
        self.levels.len() <= MOST_LEVELS
    }

    pub fn fits_the_palette(&self) -> bool {
        (1..=PALETTE.len()).contains(&self.levels.len())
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
        let sorted = sorted(sample.values_at(self.place, spread(sample.len(), ENOUGH_ROWS)));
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

/// What a plot asks of a feature.
pub struct Role<'a> {
    pub option: &'static str,
    pub asked: Option<&'a str>,
    pub needs: &'static str,
    pub suits: &'a dyn Fn(&Feature) -> bool,
}

impl Scene<'_> {
    /// The feature that was asked for, or else the suitable one that moves the scores most.
    pub fn cast(
        &self,
        role: Role,
        sample: &Sample,
        typical: &[f64],
    ) -> Result<Option<&Feature<'_>>> {
        let suitable: Vec<_> =
            self.features.iter().filter(|feature| (role.suits)(feature)).collect();
        let Some(asked) = role.asked else {
            let suitable = self.surest(suitable);
            if suitable.len() < 2 {
                return Ok(suitable.first().copied());
            }
            let probe = |place: usize| self.influence(suitable[place], sample, typical);
            let influences = self.job.map(suitable.len().min(PROBED_FEATURES), probe)?;
            let strongest = influences.into_iter().zip(suitable).max_by(|a, b| a.0.total_cmp(&b.0));
            return Ok(strongest.map(|(_, feature)| feature));
        };

        let exact = suitable.iter().find(|feature| feature.name == asked);
        let found = exact.or_else(|| suitable.iter().find(|f| same_name(f.name, asked)));
        found.map(|feature| Some(*feature)).ok_or_else(|| {
            let choices = match listed(suitable.iter().map(|feature| quoted(feature.name))) {
                names if names.is_empty() => "This model has none".to_owned(),
                names => format!("This model has {names}"),
            };
            let Role { option, needs, .. } = role;
            Error::invalid_option(format!(
                "The option {option} must name {needs}, not {}. {choices}.",
                quoted(asked)
            ))
        })
    }

    /// Those that have an interval clear of zero, if any has. A nearly collinear feature can move
    /// the scores most with a slope that is all noise.
    fn surest<'f>(&self, features: Vec<&'f Feature<'f>>) -> Vec<&'f Feature<'f>> {
        let rows = self.summary.coefficients.iter().enumerate();
        let clear = rows.filter(|(_, row)| {
            row.lower.zip(row.upper).is_some_and(|(lower, upper)| lower > 0.0 || upper < 0.0)
        });
        let names: HashSet<_> =
            self.model.inputs_behind(clear.map(|(place, _)| place)).into_iter().collect();
        let (sure, unsure): (Vec<_>, _) =
            features.into_iter().partition(|feature| names.contains(feature.name));
        if sure.is_empty() { unsure } else { sure }
    }

    /// How far the scores stray when this feature alone takes the rows' values.
    fn influence(&self, feature: &Feature, sample: &Sample, typical: &[f64]) -> Result<f64> {
        let values = sample.values_at(feature.place, spread(sample.len(), PROBE_ROWS));
        let scores = self
            .model
            .respond(typical, &[(feature.place, &values)], Margins::Unwanted, self.job)?
            .scores;
        let strayed = |run: &[f64]| {
            let defined = run.iter().filter(|score| score.is_finite());
            let mean = defined.clone().sum::<f64>() / defined.clone().count() as f64;
            defined.map(|score| (score - mean).abs()).sum::<f64>()
        };
        Ok(scores.chunks(values.len()).map(strayed).sum())
    }

    /// Says at what values the features that a plot does not show were held, if there are any.
    pub fn held(&self, shown: &[usize], typical: &[f64]) -> Option<String> {
        const MOST_NAMED: usize = 4;
        let others = self.features.iter().filter(|feature| !shown.contains(&feature.place));
        let offset = self.summary.options.offset.as_ref().map(|name| format!("{name} = 0"));
        let settings = others
            .map(|feature| format!("{} = {}", feature.name, feature.spell(typical[feature.place])));
        let settings: Vec<_> = settings.take(MOST_NAMED + 1).chain(offset).collect();
        match settings.len() {
            0 => None,
            1..=MOST_NAMED => Some(settings.join(", ")),
            _ => Some("each other feature's median or commonest level".to_owned()),
        }
    }
}
