//! How each feature is changed to see its effect, and the columns that change with it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::features::Asked;
use crate::design::{DesignColumn, Encoding, Layout};
use crate::model::Model;

/// Some of the design's columns.
pub(super) struct Columns {
    /// Among the model's coefficients: one run for each score.
    pub places: Vec<usize>,
    pub layout: Layout,
    pub coefficients: Vec<f64>,
    /// Their weights in the relation among collinear columns, if there is one.
    pub relation: Option<Vec<f64>>,
}

/// A factor that reads the feature, with its places among a source's variables.
pub(super) type Reader = (usize, Range<usize>);

pub(super) enum Change {
    /// The slope of a feature that is one column of a model with one score, and in no other.
    Plain { column: usize },
    /// Each factor adds its share of the slope through the columns that it is in.
    Slope(Vec<(Reader, Columns)>),
    /// Every row is given each of so many codes in turn, or the numbers 0 and 1.
    Steps { count: usize, computed: Vec<Reader>, columns: Columns },
}

/// Finds the columns of each feature.
pub(super) struct Planner<'a> {
    model: &'a Model,
    columns: Vec<DesignColumn>,
    variables: Vec<Range<usize>>,
    /// The factors that read each input, and the columns that each factor is in.
    readers: Vec<Vec<usize>>,
    uses: Vec<Vec<usize>>,
}

impl<'a> Planner<'a> {
    pub fn new(model: &'a Model) -> Self {
        let encoding @ Encoding { inputs, factors, .. } = &model.predictor.encoding;
        let (mut readers, mut uses) = (vec![vec![]; inputs.len()], vec![vec![]; factors.len()]);
        for (term, columns) in encoding.term_columns() {
            term.0.iter().for_each(|part| uses[part.factor].extend(columns.clone()));
        }
        for (place, factor) in factors.iter().enumerate().filter(|(at, _)| !uses[*at].is_empty()) {
            factor.inputs().into_iter().for_each(|input| readers[input].push(place));
        }
        readers.iter_mut().for_each(Vec::dedup);
        let (columns, variables) = (encoding.columns(), encoding.variables().collect());
        Self { model, columns, variables, readers, uses }
    }

    fn reader(&self, factor: usize) -> Reader {
        (factor, self.variables[factor].clone())
    }

    fn select(&self, columns: &[usize], is_centred: bool) -> Columns {
        let predictor = &self.model.predictor;
        let pick = |all: &[f64], places: &[usize]| places.iter().map(|&at| all[at]).collect();
        let starts = (0..self.model.width()).step_by(self.columns.len());
        let places: Vec<_> =
            starts.flat_map(|start| columns.iter().map(move |column| start + column)).collect();
        let chosen: Vec<_> = columns.iter().map(|&at| self.columns[at].clone()).collect();
        let mut layout = Layout::of_columns(&chosen, &predictor.encoding);
        if is_centred {
            let centres: Vec<f64> = pick(&predictor.centres, columns);
            layout = layout.centred(&centres);
        }
        Columns {
            layout,
            coefficients: pick(&predictor.coefficients, &places),
            relation: self.model.relation.as_ref().map(|known| pick(&known.weights, columns)),
            places,
        }
    }

    pub fn slope(&self, &Asked { input, ref offsets, .. }: &Asked) -> Change {
        if offsets.is_empty()
            && let [factor] = self.readers[input][..]
            && let [column] = self.uses[factor][..]
            && let DesignColumn { values, levels, .. } = &self.columns[column]
            && (&values[..], levels.len(), self.model.family().scores()) == (&[input], 0, 1)
        {
            return Change::Plain { column };
        }
        let share = |&factor: &usize| (self.reader(factor), self.select(&self.uses[factor], false));
        Change::Slope(self.readers[input].iter().map(share).collect())
    }

    pub fn steps(&self, inputs: impl Iterator<Item = usize>, count: usize) -> Change {
        let readers: BTreeSet<usize> = inputs.flat_map(|at| &self.readers[at]).copied().collect();
        let factors = &self.model.predictor.encoding.factors;
        let mut columns: Vec<usize> =
            readers.iter().flat_map(|&factor| &self.uses[factor]).copied().collect();
        columns.sort_unstable();
        columns.dedup();
        let computed = readers.iter().filter(|&&factor| factors[factor].derived().is_some());
        let computed = computed.map(|&factor| self.reader(factor)).collect();
        Change::Steps { count, computed, columns: self.select(&columns, true) }
    }

    /// Whether a term compares this feature with something.
    pub fn jumps(&self, input: usize) -> bool {
        let (predictor, factors) = (&self.model.predictor, &self.model.predictor.encoding.factors);
        if let Some(curve) = predictor.curve() {
            return curve.at(&predictor.coefficients, &predictor.encoding).jumps_in(input);
        }
        let mut computed = self.readers[input].iter().filter_map(|&at| factors[at].derived());
        computed.any(|(expression, _)| expression.jumps_in(input))
    }
}
