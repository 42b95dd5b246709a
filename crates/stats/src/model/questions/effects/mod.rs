//! Average marginal effects: what changing one feature does to the prediction, averaged over rows.

mod change;
mod curve;
mod features;
mod offset;
mod scale;
mod subgroups;
mod sums;
mod warnings;

use serde::{Deserialize, Serialize};

use super::delta::Linearised;
use crate::design::Role;
use crate::error::Result;
use crate::inference::{SamplingDistribution, WaldEstimate};
use crate::job::Job;
use crate::model::scoring::{Batch, Need};
use crate::model::{Model, Response, RowCounts};
use crate::numeric::kernels;
use crate::table::{CellRules, Label, Table};
use crate::warning::Warning;
use change::Planner;
use features::{Asked, Steps};
use offset::MovingOffset;
use scale::Scale;
use subgroups::{Key, Subgroups};
use sums::Population;

/// The rows of one answer.
const MOST_EFFECTS: usize = 100_000;
/// One of them in memory and as JSON, without its names.
const BYTES_PER_EFFECT: usize = 600;

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct EffectsOptions {
    /// The features whose effects are wanted. Default: all.
    pub features: Option<Vec<String>>,
    /// Columns whose values divide the rows into subgroups, each with its own averages.
    pub by: Option<Vec<String>>,
    /// The levels to step from, as `column:level`. By default, the model's.
    pub reference: Option<Vec<String>>,
    /// The level of intervals. By default, the model's.
    pub confidence: Option<f64>,
    /// The column of weights for the average. By default the model's own, if the table has it.
    pub weights: Option<String>,
    /// Likewise, the column that says how often each row occurred.
    pub frequency: Option<String>,
    /// Likewise, the column of numbers of trials.
    pub trials: Option<String>,
    /// The column of offsets, for a model that was fitted with one.
    pub offset: Option<String>,
    /// The column of exposures, likewise.
    pub exposure: Option<String>,
    /// Refuses rows that cannot be scored, instead of leaving them out.
    pub strict: Option<bool>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Effects {
    /// By subgroup, then feature, class and level.
    pub effects: Vec<Effect>,
    /// What the effects are on: `probability`, or the target as predictions have it.
    pub scale: String,
    pub rows: RowCounts,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Effect {
    /// The subgroup's value in each column of `by`.
    #[serde(skip_serializing_if = "Key::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Object, required = false))]
    pub by: Key,
    pub feature: String,
    /// Of a multinomial model: the class whose probability changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<Label>,
    pub kind: EffectKind,
    /// Of a categorical feature: the level that the step is to, and the one that it is from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Label>,
    #[serde(flatten)]
    pub estimate: WaldEstimate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    /// For each unit of the feature.
    Slope,
    /// From the reference to a level, or from 0 to 1.
    Step,
}

impl Model {
    pub fn effects(
        &self,
        table: &Table,
        options: EffectsOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Effects> {
        let distribution = self.sampling_distribution(options.confidence)?;
        table.refuse_other_rows(&rules.clone().or(self.rules()))?;
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        batch.role(Role::Weights, options.weights.as_deref(), Need::Optional)?;
        batch.role(Role::Frequency, options.frequency.as_deref(), Need::Optional)?;
        batch.role(Role::Trials, options.trials.as_deref(), Need::Optional)?;
        let source = batch.features(None)?;
        let subgroups = Subgroups::read(&mut batch, options.by.as_deref().unwrap_or_default())?;
        // Rejects the rows that `predict` would give no result for.
        batch.scores(&source)?;
        batch.remark_on_extrapolation(&source)?;
        let rows = batch.usable("average over")?;
        let counts = RowCounts { received: table.rows(), used: rows.len() };

        let (mut asked, planner) =
            (self.asked(&options, &source, &rows, &batch.rules, job)?, Planner::new(self));
        batch.attach_offset(Role::Offset, options.offset.as_deref(), &mut asked)?;
        batch.attach_offset(Role::Exposure, options.exposure.as_deref(), &mut asked)?;
        let change = |asked: &Asked| match asked.steps {
            None => planner.slope(asked),
            Some(Steps { count, .. }) => planner.steps(asked.inputs(), count),
        };
        let curve = self.predictor.curve();
        let population = Population {
            model: self,
            source: &source,
            weights: batch.roles.weights(&batch.rows),
            offset: batch.roles.offsets(&batch.rows),
            changes: asked.iter().filter(|_| curve.is_none()).map(|of| (of, change(of))).collect(),
            job,
        };
        let cases: usize = asked.iter().map(Asked::cases).sum();
        let each = cases * Scale::of(self).outcomes();
        let groups = subgroups.split(rows, (MOST_EFFECTS / each).max(1))?;
        let names = self.predictor.encoding.name_bytes(self.response().labels());
        for (key, _) in &groups {
            let key: usize = key.iter().map(|(name, at)| name.len() + at.to_string().len()).sum();
            job.charge(each * (BYTES_PER_EFFECT + 2 * key) + 4 * names)?;
        }
        let found = job.map(groups.len(), |group| {
            let (key, rows) = &groups[group];
            let averages = match curve {
                None => population.averages(rows)?,
                Some(curve) => asked
                    .iter()
                    .map(|of| population.averages_on(curve, of, rows))
                    .collect::<Result<_>>()?,
            };
            let averages = asked.iter().zip(averages);
            let of_feature = |(asked, averages): (&Asked, Vec<_>)| {
                job.check().map(|()| self.effects_of(asked, &averages, key, distribution))
            };
            averages.map(of_feature).collect::<Result<Vec<_>>>()
        })?;
        let effects: Vec<_> = found.into_iter().flatten().flatten().collect();

        let mut warnings = batch.flags.warnings;
        let jumps =
            |of: &Asked| planner.jumps(of.input) || of.offsets.iter().any(MovingOffset::jumps);
        let jumping = asked.iter().filter(|asked| asked.steps.is_none() && jumps(asked));
        self.warn_of_effects(&effects, jumping.map(|asked| asked.input), &mut warnings);
        let is_chance = !self.response().labels().is_empty() || self.response().is_proportion();
        let scale = if is_chance { "probability".to_owned() } else { self.scale_names().predicted };
        Ok(Effects { effects, scale, rows: counts, warnings: warnings.into_vec() })
    }

    /// From the averages of one feature, which have a run of cases for each outcome.
    fn effects_of(
        &self,
        asked: &Asked,
        averages: &[Option<Linearised>],
        by: &Key,
        distribution: SamplingDistribution,
    ) -> Vec<Effect> {
        let (input, mut effects) = (&self.inputs()[asked.input], Vec::new());
        for (outcome, cases) in averages.chunks(asked.cases()).enumerate() {
            let mut add = |kind, [level, from]: [Option<Label>; 2], found: Option<&Linearised>| {
                let (value, error) = found
                    .map_or((f64::NAN, f64::NAN), |at| (at.value, self.error_of(&at.gradient)));
                let is_multinomial = matches!(self.response(), Response::Classes { .. });
                effects.push(Effect {
                    by: by.clone(),
                    feature: input.name.clone(),
                    class: is_multinomial.then(|| self.response().labels()[outcome].clone()),
                    kind,
                    level,
                    reference: from,
                    estimate: distribution.wald(value, error),
                });
            };
            let Some(Steps { count, from }) = asked.steps else {
                add(EffectKind::Slope, [None, None], cases[0].as_ref());
                continue;
            };
            for to in (0..count).filter(|&to| to != from) {
                let step = cases[to].as_ref().zip(cases[from].as_ref()).map(|(to, from)| {
                    let mut gradient = to.gradient.clone();
                    kernels::add_scaled(&mut gradient, -1.0, &from.gradient);
                    Linearised { value: to.value - from.value, gradient }
                });
                add(EffectKind::Step, [to, from].map(|code| input.label(code)), step.as_ref());
            }
        }
        effects
    }
}
