//! Everything that turns raw columns into a design: learned in training, replayed at predict.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::formula::{HIGHEST_DEGREE, HIGHEST_ORDER};
use super::{Cells, Factor, Input, MOST_PENALISED_COEFFICIENTS, Part, Source, Term};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::table::{CellRules, Table};

pub const INTERCEPT: &str = "(Intercept)";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    pub inputs: Vec<Input>,
    pub factors: Vec<Factor>,
    pub terms: Vec<Term>,
    pub intercept: bool,
    pub cells: Vec<Cells>,
    /// The inputs whose levels have an effect each, outside the design.
    pub absorbed: Vec<usize>,
}

/// One column of the design: the product of `values`, in the rows that have all of `levels`.
#[derive(Clone, Debug, Default)]
pub struct DesignColumn {
    /// `None` for the intercept.
    pub term: Option<usize>,
    /// Places among a source's variables.
    pub values: Vec<usize>,
    /// Pairs of an input and one of its codes.
    pub levels: Vec<(usize, u32)>,
}

impl Encoding {
    /// Reads any table's cells as the training table's were.
    pub fn read(&self, table: &Table, rules: &CellRules, job: &Job) -> Result<Source> {
        let mut source = Source::new(Vec::with_capacity(self.inputs.len()), table.rows());
        for (place, input) in self.inputs.iter().enumerate() {
            let cells = input.read(table.require_near(&input.name, place)?, rules)?;
            if input.imputes() {
                source.imputed.push((place, cells.missing()));
                source.variables.push(input.filled(cells));
            } else {
                source.variables.push(cells);
            }
        }
        self.derive(source, job)
    }

    /// Completes a source that has the inputs alone.
    pub fn derive(&self, mut source: Source, job: &Job) -> Result<Source> {
        for factor in self.factors.iter().filter(|factor| factor.derived().is_some()) {
            source.derive(factor, &self.inputs, job)?;
        }
        Ok(source)
    }

    /// Each factor's places among a source's variables.
    pub fn variables(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = self.inputs.len();
        self.factors.iter().map(move |factor| match (factor.derived(), factor) {
            (Some((_, count)), _) => {
                next += count;
                next - count..next
            }
            (None, Factor::Categorical { input, .. }) => *input..input + 1,
            (None, bare) => bare.as_bare().map_or(0..0, |input| input..input + 1),
        })
    }

    /// Each computed factor that has no value in some rows, with those rows.
    pub fn undefined<'a>(
        &'a self,
        source: &'a Source,
    ) -> impl Iterator<Item = (&'a Factor, Vec<u32>)> {
        let computed = self
            .factors
            .iter()
            .zip(self.variables())
            .filter(|(factor, _)| factor.derived().is_some());
        // The highest power is undefined wherever a lower one is.
        computed
            .map(|(factor, places)| (factor, source.variables[places.end - 1].missing()))
            .filter(|(_, rows)| !rows.is_empty())
    }

    /// In R's order: term by term, and within a term the first factor varies fastest.
    pub fn columns(&self) -> Vec<DesignColumn> {
        let variables: Vec<_> = self.variables().collect();
        let mut columns: Vec<_> = self.intercept.then(DesignColumn::default).into_iter().collect();
        for (place, term) in self.terms.iter().enumerate() {
            let mut products = vec![DesignColumn { term: Some(place), ..DesignColumn::default() }];
            for part in &term.0 {
                let choices = self.choices(part);
                let times = |choice| {
                    products.iter().map(move |product: &DesignColumn| (product.clone(), choice))
                };
                let extend = |(product, choice)| {
                    self.extended(product, part, variables[part.factor].start, choice)
                };
                products = choices.flat_map(times).map(extend).collect();
            }
            columns.extend(products);
        }
        columns
    }

    /// The codes or the degrees, from 0, for which a part has columns.
    pub(super) fn choices(&self, part: &Part) -> Range<usize> {
        match &self.factors[part.factor] {
            Factor::Categorical { input, .. } => {
                // A lone level keeps its column, so that it is reported as constant.
                let count = self.inputs[*input].level_count();
                usize::from(!part.every_level && count > 1)..count
            }
            factor => 0..factor.derived().map_or(1, |(_, count)| count),
        }
    }

    fn extended(
        &self,
        mut column: DesignColumn,
        part: &Part,
        variable: usize,
        choice: usize,
    ) -> DesignColumn {
        if let Factor::Categorical { input, .. } = &self.factors[part.factor] {
            column.levels.push((*input, choice as u32));
        } else {
            column.values.push(variable + choice);
        }
        column
    }

    pub fn term_name(&self, term: &Term) -> String {
        let names: Vec<_> =
            term.0.iter().map(|part| self.factors[part.factor].name(&self.inputs)).collect();
        names.join(":")
    }

    fn term_width(&self, term: &Term) -> usize {
        term.0.iter().fold(1, |width, part| width.saturating_mul(self.choices(part).len()))
    }

    /// Each term with its places among the columns.
    pub fn term_columns(&self) -> impl Iterator<Item = (&Term, Range<usize>)> {
        let mut end = usize::from(self.intercept);
        self.terms.iter().map(move |term| {
            let start = end;
            end = end.saturating_add(self.term_width(term));
            (term, start..end)
        })
    }

    pub fn width(&self) -> usize {
        self.term_columns().last().map_or(usize::from(self.intercept), |(_, columns)| columns.end)
    }

    /// The names of the input columns behind these columns of the design, each once.
    pub fn inputs_behind(&self, columns: &[usize]) -> Vec<String> {
        let involved = self
            .term_columns()
            .filter(|(_, range)| columns.iter().any(|column| range.contains(column)));
        let inputs = involved
            .flat_map(|(term, _)| &term.0)
            .flat_map(|part| self.factors[part.factor].inputs());
        let names: indexmap::IndexSet<_> =
            inputs.map(|input| self.inputs[input].name.clone()).collect();
        names.into_iter().collect()
    }

    pub(super) fn check_width(&self, most: usize) -> Result<()> {
        let widest = self.terms.iter().max_by_key(|term| self.term_width(term));
        match (self.width(), widest) {
            (0, _) if !self.absorbed.is_empty() => Err(Error::invalid_option(
                "With absorb, the model needs at least one term beside the absorbed columns.",
            )),
            (0, _) => Err(Error::invalid_option(
                "The model has no terms and no intercept: there is nothing to fit.",
            )),
            (width, Some(widest)) if width > most => {
                let detail = format!(
                    "The model would have {width} coefficients, more than the limit of \
                     {most}. The widest term is {}, with {}. Name its column in absorb \
                     instead, which gives each level an effect but no coefficient, or fit a model \
                     for each level with by.",
                    quoted(&self.term_name(widest)),
                    self.term_width(widest),
                );
                Err(Error::new(Code::TooManyTerms, detail))
            }
            _ => Ok(()),
        }
    }

    /// Whether an encoding from outside holds together, so that using it cannot panic or run away.
    pub fn is_sound(&self) -> bool {
        let is_sound_term = |term: &Term| {
            (1..=HIGHEST_ORDER).contains(&term.0.len())
                && term.0.iter().all(|part| part.factor < self.factors.len())
                && term.0.is_sorted_by(|a, b| a.factor < b.factor)
        };
        self.inputs.len().max(self.factors.len()) <= MOST_PENALISED_COEFFICIENTS
            && self.factors.iter().all(|factor| self.is_sound_factor(factor))
            && self.terms.iter().all(is_sound_term)
            && self.check_width(MOST_PENALISED_COEFFICIENTS).is_ok()
            && self.cells.len() <= self.terms.len()
            && self.cells.iter().all(|cells| cells.is_sound(self))
    }

    fn is_sound_factor(&self, factor: &Factor) -> bool {
        let input = |place: usize| self.inputs.get(place);
        let (expression, degree) = match factor {
            Factor::Categorical { input: place, .. } => {
                return input(*place).is_some_and(|input| input.level_count() > 0);
            }
            Factor::Orthogonal { degree, recurrence, .. }
                if recurrence.shifts.len() != *degree
                    || recurrence.norms.len() != recurrence.shifts.len() + 1 =>
            {
                return false;
            }
            Factor::Spline { spline, .. } if !spline.is_sound() => return false,
            Factor::Numeric(of) | Factor::Spline { of, .. } | Factor::Scaled { of, .. } => (of, 1),
            Factor::Powers { of, degree } | Factor::Orthogonal { of, degree, .. } => (of, *degree),
        };
        (1..=HIGHEST_DEGREE).contains(&degree) && expression.fits(&self.inputs)
    }
}
