//! Scores where no row lies: along a curve or over a plane, with the other inputs held still.

use super::interval::Margin;
use crate::design::{Input, Role, Roles, Rows, Source};
use crate::error::Result;
use crate::job::Job;
use crate::model::Model;

/// Cells that are made up at once, which bounds the memory whatever the number of inputs.
const CELLS_AT_ONCE: usize = 1 << 18;
/// With fewer rows than this, setting up a pass costs more than the pass.
const FEWEST_ROWS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Margins {
    Wanted,
    Unwanted,
}

pub struct Surface {
    /// One run for each score. NaN where a term has no value.
    pub scores: Vec<f64>,
    /// Half the width of each score's confidence interval, if wanted. NaN if the model has none.
    pub margins: Vec<f64>,
}

/// What the target is called on each of its two scales.
pub struct ScaleNames {
    pub fitted: String,
    pub predicted: String,
}

impl Model {
    /// Scores rows that have the `held` value of each input, but for the `varied` ones, which have
    /// a list of values each. A level is given by its code, and any offset is zero. A column
    /// that is both levels and a number takes its value from the level.
    pub fn respond(
        &self,
        held: &[f64],
        varied: &[(usize, &[f64])],
        margins: Margins,
        job: &Job,
    ) -> Result<Surface> {
        let count = varied.first().map_or(0, |(_, values)| values.len());
        let step = FEWEST_ROWS.max(CELLS_AT_ONCE / held.len().max(self.width()));
        let twin = |input| Ok(self.numeric_twin(input, job)?.map(|twin| (input, twin)));
        let twins: Vec<_> =
            (0..held.len()).map(twin).filter_map(Result::transpose).collect::<Result<_>>()?;
        let passes = job.map(count.div_ceil(step), |pass| {
            let (start, rows) = (pass * step, step.min(count - pass * step));
            let _cells = job.reserve(rows * held.len() * size_of::<f64>())?;
            let values = |input: usize| match varied.iter().find(|(place, _)| *place == input) {
                Some((_, values)) => values[start..start + rows].to_vec(),
                None => vec![held[input]; rows],
            };
            let inputs = self.inputs().iter().enumerate();
            let mut variables: Vec<_> =
                inputs.map(|(place, input)| input.variable(values(place))).collect();
            for (input, twin) in &twins {
                let numbers = values(*input).into_iter().map(|code| twin.numbers[code as usize]);
                variables[twin.input] = self.inputs()[twin.input].variable(numbers.collect());
            }
            self.score_made_up(Source::new(variables, rows), margins, job)
        })?;
        let run = |score: usize| passes.iter().flat_map(move |pass| &pass.0[score]);
        let scores = (0..self.family().scores()).flat_map(run).copied().collect();
        Ok(Surface { scores, margins: passes.into_iter().flat_map(|pass| pass.1).collect() })
    }

    fn score_made_up(
        &self,
        source: Source,
        margins: Margins,
        job: &Job,
    ) -> Result<(Vec<Vec<f64>>, Vec<f64>)> {
        let rows = Rows::All(source.rows);
        let source = self.predictor.encoding.derive(source, job)?;
        let margins = match (margins, Margin::of_mean(self, None)) {
            (Margins::Unwanted, _) => Vec::new(),
            (Margins::Wanted, Some(margin)) => {
                self.predictor.with_gradient(&source, &rows, job, |design| {
                    margin.at(design, &Roles::default())
                })?
            }
            (Margins::Wanted, None) => vec![f64::NAN; rows.len()],
        };
        Ok((self.predictor.scores(&source, &rows, None, job)?, margins))
    }

    pub fn inputs(&self) -> &[Input] {
        &self.predictor.encoding.inputs
    }

    /// The names of the inputs that these coefficients multiply.
    pub fn inputs_behind(&self, coefficients: impl Iterator<Item = usize>) -> Vec<String> {
        let columns: Vec<_> =
            coefficients.map(|place| place % self.predictor.centres.len()).collect();
        // Any of a curve's parameters may bear on any of its inputs.
        if self.predictor.curve().is_some() && !columns.is_empty() {
            return self.features.clone();
        }
        self.predictor.encoding.inputs_behind(&columns)
    }

    /// In the order of the classes' numbers. Empty for a linear model.
    pub fn class_names(&self) -> Vec<String> {
        let (response, labels) = (self.response(), self.response().labels());
        (0..labels.len()).map(|class| labels[response.label_of(class)].to_string()).collect()
    }

    pub fn scale_names(&self) -> ScaleNames {
        let mut fitted = self.target.scale_name();
        if let Some(trials) = self.role(Role::Trials) {
            fitted = format!("{fitted} / ({trials})");
        }
        let predicted = self
            .target
            .back_transform()
            .map_or_else(|| fitted.clone(), |_| self.target.name.clone());
        ScaleNames { fitted, predicted }
    }
}
