//! Average marginal effects: what changing one feature does to the prediction, averaged over rows.

mod change;
mod curve;
mod scale;
mod subgroups;
mod sums;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::delta::Linearised;
use crate::design::{InputKind, Role, Rows, Source};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::inference::{Reference, WaldEstimate};
use crate::job::Job;
use crate::model::scoring::{Batch, Need};
use crate::model::{Model, Response, RowCounts};
use crate::numeric::kernels;
use crate::table::{CellRules, Label, Table, same_name};
use crate::warning::{Warning, Warnings};
use change::Planner;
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

/// A feature whose effect is wanted.
struct Asked {
    input: usize,
    /// How many values it steps between, and the one that it steps from. `None` for a slope.
    steps: Option<(usize, usize)>,
}

impl Model {
    pub fn effects(
        &self,
        table: &Table,
        options: EffectsOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Effects> {
        let reference = self.reference(options.confidence)?;
        table.refuse_other_rows(&rules.clone().or(self.rules()))?;
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        batch.role(Role::Weights, options.weights.as_deref(), Need::Optional)?;
        batch.role(Role::Frequency, options.frequency.as_deref(), Need::Optional)?;
        batch.role(Role::Trials, options.trials.as_deref(), Need::Optional)?;
        let source = batch.features(None)?;
        let subgroups = Subgroups::read(&mut batch, options.by.as_deref().unwrap_or_default())?;
        batch.remark_on_extrapolation(&source)?;
        let rows = batch.usable("average over")?;
        let counts = RowCounts { received: table.rows(), used: rows.len() };

        let (asked, planner) =
            (self.asked(&options, &source, &rows, &batch.rules)?, Planner::new(self));
        let change = |&Asked { input, steps }: &Asked| match steps {
            None => (input, planner.slope(input)),
            Some((count, _)) => (input, planner.steps(input, count)),
        };
        let curve = self.predictor.curve();
        let population = Population {
            model: self,
            source: &source,
            weights: batch.roles.weights(&batch.rows),
            offset: batch.roles.offsets(&batch.rows),
            changes: asked.iter().filter(|_| curve.is_none()).map(change).collect(),
            job,
        };
        let cases: usize = asked.iter().map(|asked| asked.steps.map_or(1, |steps| steps.0)).sum();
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
                job.check().map(|()| self.effects_of(asked, &averages, key, reference))
            };
            averages.map(of_feature).collect::<Result<Vec<_>>>()
        })?;
        let effects: Vec<_> = found.into_iter().flatten().flatten().collect();

        let mut warnings = batch.flags.warnings;
        let jumping =
            asked.iter().filter(|asked| asked.steps.is_none() && planner.jumps(asked.input));
        self.explain(&effects, jumping.map(|asked| asked.input), &mut warnings);
        let is_chance = !self.response().labels().is_empty() || self.response().is_proportion();
        let scale = if is_chance { "probability".to_owned() } else { self.scale_names().predicted };
        Ok(Effects { effects, scale, rows: counts, warnings: warnings.into_vec() })
    }

    fn asked(
        &self,
        options: &EffectsOptions,
        source: &Source,
        rows: &Rows,
        rules: &CellRules,
    ) -> Result<Vec<Asked>> {
        let inputs = self.inputs();
        let steps = |input: usize| match inputs[input].kind {
            InputKind::Categorical { .. } => Some((inputs[input].level_count(), 0)),
            InputKind::Numeric { .. } => {
                let values = || rows.values(source.variables[input].numbers());
                let is_indicator = self.ranges[input] == Some((0.0, 1.0))
                    && values().iter().all(|value| value * (1.0 - value) == 0.0);
                is_indicator.then_some((2, 0))
            }
        };
        let mut asked: Vec<_> =
            (0..inputs.len()).map(|input| Asked { input, steps: steps(input) }).collect();
        for pair in options.reference.iter().flatten() {
            let from = inputs.iter().zip(&mut asked).find_map(|(input, asked)| {
                let InputKind::Categorical { levels, .. } = &input.kind else { return None };
                let level = pair.strip_prefix(&input.name)?.strip_prefix(':')?;
                asked.steps.as_mut()?.1 = Label::find(levels, level, rules)?;
                Some(())
            });
            from.ok_or_else(|| {
                Error::invalid_option(format!(
                    "reference has {}, which is not column:level for a categorical feature of the \
                     model and one of its levels.",
                    quoted(pair)
                ))
            })?;
        }
        if let Some(names) = &options.features {
            let find = |name: &String| {
                let mut features = self.features.iter();
                let exact = features.clone().find(|feature| *feature == name);
                exact.or_else(|| features.find(|feature| same_name(feature, name))).ok_or_else(
                    || {
                        let known = listed(self.features.iter().map(|name| quoted(name)));
                        let detail =
                            format!("{} is no feature of the model. It has {known}.", quoted(name));
                        Error::new(Code::UnknownColumn, detail).in_column(name)
                    },
                )
            };
            let wanted = names.iter().map(find).collect::<Result<IndexSet<_>>>()?;
            asked.retain(|asked| wanted.contains(&inputs[asked.input].name));
        }
        asked.retain(|asked| !self.predictor.encoding.absorbed.contains(&asked.input));
        if asked.is_empty() {
            return Err(Error::invalid_option(
                "There is no feature to give an effect for. An absorbed column has none.",
            ));
        }
        Ok(asked)
    }

    /// From the averages of one feature, which have a run of cases for each outcome.
    fn effects_of(
        &self,
        &Asked { input, steps }: &Asked,
        averages: &[Option<Linearised>],
        by: &Key,
        reference: Reference,
    ) -> Vec<Effect> {
        let (input, mut effects) = (&self.inputs()[input], Vec::new());
        for (outcome, cases) in averages.chunks(steps.map_or(1, |steps| steps.0)).enumerate() {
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
                    estimate: reference.judge(value, error),
                });
            };
            let Some((count, from)) = steps else {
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

    /// Says why figures are absent, or tell less than all.
    fn explain(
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
        self.doubt_of_wald().into_iter().for_each(|warning| warnings.note(warning));
    }
}
