//! Why some effects or their errors are absent, or tell less than all.

use indexmap::IndexSet;

use super::Effect;
use super::scale::Scale;
use crate::error::{Code, quoted};
use crate::inference::WaldEstimate;
use crate::model::Model;
use crate::warning::Warnings;

impl Model {
    /// `jumping` are the inputs that a term compares with something.
    pub(super) fn warn_of_effects(
        &self,
        effects: &[Effect],
        jumping: impl Iterator<Item = usize>,
        warnings: &mut Warnings,
    ) {
        let lacking = |lacks: fn(&WaldEstimate) -> bool| {
            let effects = effects.iter().filter(move |effect| lacks(&effect.estimate));
            let names: IndexSet<&str> = effects.map(|effect| effect.feature.as_str()).collect();
            names.into_iter().map(|name| (name, quoted(name)))
        };
        let (code, cause) = match self.estimates.contains(&None) {
            true => (Code::Collinear, "Training had no rows in which they varied on their own"),
            false => (Code::InvalidValue, "Some rows have no finite slope or mean"),
        };
        warnings.note_columns(code, lacking(|row| row.estimate.is_none()), |names| {
            format!("Some effects of these features are unknown: {names}. {cause}.")
        });
        let cause = match self.uncertainty.covariance {
            Some(_) if self.absorbs() && !Scale::of(self).is_linear() => {
                "On this scale they rest on the absorbed effects, whose errors are not known. The coefficients have theirs"
            }
            Some(_) => "They rest on one row or one cluster",
            None => "The method of this model gives none",
        };
        let errorless = lacking(|row| row.estimate.is_some() && row.std_error.is_none());
        warnings.note_columns(Code::UnboundedInterval, errorless, |names| {
            format!("Some effects of these features have no standard error: {names}. {cause}.")
        });
        let jumping = jumping.map(|input| &self.inputs()[input].name);
        let jumping = jumping.map(|name| (name.as_str(), quoted(name)));
        warnings.note_columns(Code::SuspectColumn, jumping, |names| {
            format!(
                "A term compares {names} with something, and a slope leaves out the jump there. \
                 That term's coefficient gives the jump."
            )
        });
        self.separation_warning().into_iter().for_each(|warning| warnings.note(warning));
    }
}
