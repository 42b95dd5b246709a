//! Which features' effects a request asks for, and whether each is a slope or some steps.

use std::iter::once;

use indexmap::IndexSet;

use super::EffectsOptions;
use super::offset::MovingOffset;
use crate::design::{Input, InputKind, Rows, Source};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::model::Model;
use crate::model::twins::Twin;
use crate::table::{CellRules, Label, same_name};

/// A feature whose effect is wanted.
pub(super) struct Asked {
    pub input: usize,
    /// `None` for a slope.
    pub steps: Option<Steps>,
    pub twin: Option<Twin>,
    pub offsets: Vec<MovingOffset>,
}

/// A feature that is set to each of `count` values in turn.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub count: usize,
    /// The value that the others are compared with.
    pub from: usize,
}

impl Asked {
    /// How many averages it takes for each outcome.
    pub fn cases(&self) -> usize {
        self.steps.map_or(1, |steps| steps.count)
    }

    /// Those that change with it.
    pub fn inputs(&self) -> impl Iterator<Item = usize> + Clone {
        once(self.input).chain(self.twin.as_ref().map(|twin| twin.input))
    }

    /// Gives every row the value of one of its steps.
    pub fn set(&self, case: usize, inputs: &[Input], source: &mut Source) {
        let values = once(case as f64).chain(self.twin.as_ref().map(|twin| twin.numbers[case]));
        for (input, value) in self.inputs().zip(values) {
            source.variables[input] = inputs[input].variable(vec![value; source.rows]);
        }
    }
}

impl Model {
    pub(super) fn asked(
        &self,
        options: &EffectsOptions,
        source: &Source,
        rows: &Rows,
        rules: &CellRules,
        job: &Job,
    ) -> Result<Vec<Asked>> {
        let inputs = self.inputs();
        let steps = |input: usize| match inputs[input].kind {
            InputKind::Categorical { .. } => {
                Some(Steps { count: inputs[input].level_count(), from: 0 })
            }
            InputKind::Numeric { .. } => {
                let values = || rows.values(source.variables[input].numbers());
                let is_indicator = self.ranges[input] == Some((0.0, 1.0))
                    && values().iter().all(|value| value * (1.0 - value) == 0.0);
                is_indicator.then_some(Steps { count: 2, from: 0 })
            }
        };
        let mut asked: Vec<_> = (0..inputs.len())
            .map(|input| Asked { input, steps: steps(input), twin: None, offsets: Vec::new() })
            .collect();
        for pair in options.reference.iter().flatten() {
            let from = inputs.iter().zip(&mut asked).find_map(|(input, asked)| {
                let InputKind::Categorical { levels, .. } = &input.kind else { return None };
                let level = pair.strip_prefix(&input.name)?.strip_prefix(':')?;
                asked.steps.as_mut()?.from = Label::find(levels, level, rules)?;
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
        // A column that is also levels has the effect of those alone.
        asked.retain(|asked| {
            !self.is_numeric_twin(asked.input)
                && !self.predictor.encoding.absorbed.contains(&asked.input)
        });
        for asked in &mut asked {
            asked.twin = self.numeric_twin(asked.input, job)?;
        }
        if asked.is_empty() {
            return Err(Error::invalid_option(
                "There is no feature to give an effect for. An absorbed column has none.",
            ));
        }
        Ok(asked)
    }
}
