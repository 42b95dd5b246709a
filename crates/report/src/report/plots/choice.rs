//! Which features a plot shows, and where it holds the others.

use std::collections::HashSet;

use super::bins::evenly_spaced;
use super::feature::{Collinear, Feature};
use super::scene::Scene;
use crate::design::Role;
use crate::error::{Error, Result, listed, quoted};
use crate::model::{Margins, Sample};
use crate::table::same_name;

/// Rows and features tried in search of the feature that matters most.
const PROBE_ROWS: usize = 200;
const PROBED_FEATURES: usize = 100;

/// What a plot asks of a feature.
pub struct Request<'a> {
    pub option: &'static str,
    pub asked: Option<&'a str>,
    pub needs: &'static str,
    pub suits: &'a dyn Fn(&Feature) -> bool,
}

impl Scene<'_> {
    /// The feature that was asked for, or else the suitable one that moves the scores most.
    pub fn choose_feature(
        &self,
        request: Request,
        sample: &Sample,
        typical: &[f64],
    ) -> Result<Option<&Feature<'_>>> {
        let (collinear, fitted): (Vec<_>, Vec<_>) =
            self.features.iter().partition(|feature| feature.collinear == Collinear::All);
        let suitable: Vec<_> = fitted
            .into_iter()
            .filter(|feature| !feature.is_twin && (request.suits)(feature))
            .collect();
        let Some(asked) = request.asked else {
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
            if collinear.iter().any(|feature| same_name(feature.name, asked)) {
                return Error::invalid_option(format!(
                    "{} is constant or a combination of other features, so the model cannot tell \
                     its effect from theirs. To plot it, fit without one of those. {choices}.",
                    quoted(asked)
                ));
            }
            let Request { option, needs, .. } = request;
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
        let values = sample.values_at(feature.place, evenly_spaced(sample.len(), PROBE_ROWS));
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
        let others = self
            .features
            .iter()
            .filter(|feature| !feature.is_twin && !shown.contains(&feature.place));
        let offset = self.model.role(Role::Offset).map(|name| format!("{name} = 0"));
        let exposure = self.model.role(Role::Exposure).map(|name| format!("{name} = 1"));
        let settings = others
            .map(|feature| format!("{} = {}", feature.name, feature.spell(typical[feature.place])));
        let settings: Vec<_> =
            settings.take(MOST_NAMED + 1).chain(offset).chain(exposure).collect();
        match settings.len() {
            0 => None,
            1..=MOST_NAMED => Some(settings.join(", ")),
            _ => Some("each other feature's median or commonest level".to_owned()),
        }
    }
}
