//! Sums every feature's effect and its gradient over some rows, in one pass.
//!
//! Changing a feature changes only its own columns, so each block of the design is made once.

use std::ops::Range;

use super::change::{Change, Columns, Reader};
use super::features::Asked;
use super::scale::{Means, Scale};
use crate::design::{BLOCK_ROWS, Block, Design, Rows, Source};
use crate::error::Result;
use crate::job::Job;
use crate::model::Model;
use crate::model::questions::delta::Linearised;
use crate::numeric::kernels;
use crate::pass::{Merge, merged};

const FEWEST_SEGMENT_ROWS: usize = 8 * BLOCK_ROWS;
const MOST_SEGMENTS: usize = 32;
/// The numbers that all the segments' sums may hold, unless one segment needs more.
const SEGMENT_NUMBERS: usize = 1 << 22;

/// Weighted sums for one outcome: of a slope, or of the mean at one value of a feature.
#[derive(Clone)]
struct Total {
    value: f64,
    /// The gradient, through the columns as they are, and through those that a step changed.
    gradient: Vec<f64>,
    changed: Vec<f64>,
    /// Changed rows break the relation among collinear columns, so the data say nothing of them.
    is_unknown: bool,
}

impl Merge for Total {
    fn merge(&mut self, later: Self) {
        self.value += later.value;
        self.gradient.merge(later.gradient);
        self.changed.merge(later.changed);
        self.is_unknown |= later.is_unknown;
    }
}

/// Rows to average over. `weights` and `offset` have a value for every row of the source.
pub(super) struct Population<'a> {
    pub model: &'a Model,
    pub source: &'a Source,
    pub weights: Option<Vec<f64>>,
    pub offset: Option<Vec<f64>>,
    pub changes: Vec<(&'a Asked, Change)>,
    pub job: &'a Job,
}

/// Some rows as they are.
struct Actual<'a> {
    rows: &'a Rows,
    places: Range<usize>,
    /// Absent where the other terms do not matter.
    block: Option<Block<'a>>,
    scores: Vec<f64>,
    means: Means,
    weights: Vec<f64>,
}

impl Change {
    fn cases(&self) -> usize {
        if let Self::Steps { count, .. } = self { *count } else { 1 }
    }
}

impl Population<'_> {
    /// Zero if the model has no covariance of all that an effect rests on.
    fn gradient_length(&self) -> usize {
        let is_whole = !self.model.absorbs() || Scale::of(self.model).is_linear();
        let covariance = self.model.uncertainty.covariance.as_ref().filter(|_| is_whole);
        covariance.map_or(0, |_| self.model.width())
    }

    pub fn weights_at(&self, rows: &Rows, places: &Range<usize>) -> Vec<f64> {
        let pick = |all: &Vec<f64>| places.clone().map(|place| all[rows.index(place)]).collect();
        self.weights.as_ref().map_or_else(|| vec![1.0; places.len()], pick)
    }

    /// For each feature, outcome and case: the mean slope, or the mean prediction up to a constant.
    /// `None` where collinear terms leave it unknown.
    pub fn averages(&self, rows: &Rows) -> Result<Vec<Vec<Option<Linearised>>>> {
        let (outcomes, length) = (Scale::of(self.model).outcomes(), self.gradient_length());
        let cases: usize = self.changes.iter().map(|(_, change)| change.cases()).sum();
        let size = 2 * cases * outcomes * (length + 4);
        let segments =
            (rows.len() / FEWEST_SEGMENT_ROWS).min(SEGMENT_NUMBERS / size).clamp(1, MOST_SEGMENTS);
        let _sums = self.job.reserve(segments * size * size_of::<f64>())?;
        let sums = self.job.map(segments, |segment| {
            let mut sums = (0.0, self.zeros());
            let end = (segment + 1) * rows.len() / segments;
            for start in (segment * rows.len() / segments..end).step_by(BLOCK_ROWS) {
                sums.0 += self.add_block(rows, start..end.min(start + BLOCK_ROWS), &mut sums.1)?;
            }
            Ok(sums)
        })?;
        let (weight, totals) = merged(sums).unwrap_or_default();
        let average = |change: &Change, Total { value, mut gradient, changed, is_unknown }| {
            if let Change::Steps { columns, .. } = change {
                columns.places.iter().zip(changed).for_each(|(&at, sum)| gradient[at] = sum);
            }
            gradient.iter_mut().for_each(|sum: &mut f64| *sum /= weight);
            (!is_unknown && !self.rests_on_dropped(change))
                .then_some(Linearised { value: value / weight, gradient })
        };
        let of_feature = |((_, change), totals): (&(_, Change), Vec<Total>)| {
            totals.into_iter().map(|total| average(change, total)).collect()
        };
        Ok(self.changes.iter().zip(totals).map(of_feature).collect())
    }

    fn zeros(&self) -> Vec<Vec<Total>> {
        let length = self.gradient_length();
        let zeros = |(_, change): &(_, Change)| {
            let changed = match change {
                Change::Steps { columns, .. } => vec![0.0; columns.places.len().min(length)],
                Change::Plain { .. } | Change::Slope(_) => Vec::new(),
            };
            let zero =
                Total { value: 0.0, gradient: vec![0.0; length], changed, is_unknown: false };
            vec![zero; change.cases() * Scale::of(self.model).outcomes()]
        };
        self.changes.iter().map(zeros).collect()
    }

    fn actual<'a>(&'a self, rows: &'a Rows, places: Range<usize>) -> Actual<'a> {
        let (scale, predictor) = (Scale::of(self.model), &self.model.predictor);
        let pick = |all: &Vec<f64>| places.clone().map(|place| all[rows.index(place)]).collect();
        let weights = self.weights_at(rows, &places);
        let mut scores = vec![0.0; places.len() * self.model.family().scores()];
        let block = (!scale.is_linear()).then(|| {
            let block = predictor.design(self.source, rows, self.job).block(places.clone());
            self.offset.iter().for_each(|offset| scores = pick(offset));
            block.add_times(&predictor.coefficients, &mut scores);
            if let Some(absorbed) = &predictor.absorbed {
                absorbed.add_to(
                    &predictor.encoding,
                    self.source,
                    &rows.at(places.clone()),
                    &mut scores,
                );
            }
            block
        });
        Actual { rows, places, block, means: scale.at(&scores), scores, weights }
    }

    /// Gives the rows' weight.
    fn add_block(&self, rows: &Rows, places: Range<usize>, sums: &mut [Vec<Total>]) -> Result<f64> {
        let actual = self.actual(rows, places.clone());
        let (mut copy, mut unit) = (None, None);
        for ((asked, change), totals) in self.changes.iter().zip(sums) {
            self.job.check()?;
            let copied = || self.source.copy_of(rows, places.clone());
            match change {
                &Change::Plain { column } => {
                    let unit = unit.get_or_insert_with(|| self.unit_slope(&actual));
                    self.add_plain((asked.input, column), unit, &mut totals[0]);
                }
                Change::Slope(shares) => {
                    self.add_slope(asked, shares, &actual, copy.get_or_insert_with(copied), totals);
                }
                Change::Steps { computed, columns, .. } => {
                    let source = copy.get_or_insert_with(copied);
                    self.add_steps(asked, (computed, columns), &actual, source, totals)?;
                }
            }
        }
        Ok(kernels::sum(&actual.weights))
    }

    /// The slope in the score itself, which every plain feature's is a multiple of.
    fn unit_slope(&self, Actual { block, means, weights, .. }: &Actual) -> Linearised {
        let mut gradient = vec![0.0; self.gradient_length()];
        if let Some(block) = block.as_ref().filter(|_| !gradient.is_empty()) {
            let curvature = means.curvature(0, weights, &vec![1.0; weights.len()]);
            block.add_transposed(&curvature, &mut gradient);
        }
        Linearised { value: kernels::sum(&means.gradient(0, weights)), gradient }
    }

    fn add_plain(&self, (input, column): (usize, usize), unit: &Linearised, total: &mut Total) {
        let coefficient = self.model.predictor.coefficients[column];
        total.value += coefficient * unit.value;
        kernels::add_scaled(&mut total.gradient, coefficient, &unit.gradient);
        total.gradient.get_mut(column).into_iter().for_each(|sum| *sum += unit.value);
        let drift = self.model.relation.as_ref().map_or(0.0, |known| known.weights[column]);
        total.is_unknown |= self.breaks_relation(&[drift], self.input_scale(input));
    }

    fn add_slope(
        &self,
        &Asked { input, ref offsets, .. }: &Asked,
        shares: &[(Reader, Columns)],
        Actual { rows, places, block, scores, means, weights }: &Actual,
        source: &mut Source,
        totals: &mut [Total],
    ) {
        let encoding = &self.model.predictor.encoding;
        let (mut direction, mut drift) = (vec![0.0; scores.len()], vec![0.0; weights.len()]);
        offsets.iter().for_each(|offset| offset.add_slopes(rows, places, &mut direction));
        for ((factor, variables), columns) in shares {
            let mut slopes = encoding.factors[*factor].slopes(&encoding.inputs, source, input);
            source.variables[variables.clone()].swap_with_slice(&mut slopes);
            self.visit(columns, source, |slopes| {
                slopes.add_times(&columns.coefficients, &mut direction);
                columns.relation.iter().for_each(|weights| slopes.add_times(weights, &mut drift));
                for (outcome, total) in totals.iter_mut().enumerate() {
                    let mut sums = vec![0.0; columns.places.len().min(total.gradient.len())];
                    slopes.add_transposed(&means.gradient(outcome, weights), &mut sums);
                    columns
                        .places
                        .iter()
                        .zip(sums)
                        .for_each(|(&at, sum)| total.gradient[at] += sum);
                }
            });
            source.variables[variables.clone()].swap_with_slice(&mut slopes);
        }
        for (outcome, total) in totals.iter_mut().enumerate() {
            total.value += kernels::dot(&means.gradient(outcome, weights), &direction);
            total.is_unknown |= self.breaks_relation(&drift, self.input_scale(input));
            if let Some(block) = block {
                let curvature = means.curvature(outcome, weights, &direction);
                block.add_transposed(&curvature, &mut total.gradient);
            }
        }
    }

    fn add_steps(
        &self,
        asked: &Asked,
        (computed, columns): (&[Reader], &Columns),
        Actual { rows, places, block, scores, weights, .. }: &Actual,
        source: &mut Source,
        totals: &mut [Total],
    ) -> Result<()> {
        let (encoding, scale) = (&self.model.predictor.encoding, Scale::of(self.model));
        let (mut own, mut kept) = (vec![0.0; scores.len()], vec![0.0; weights.len()]);
        self.visit(columns, source, |actual| {
            block.iter().for_each(|_| actual.add_times(&columns.coefficients, &mut own));
            columns.relation.iter().for_each(|weights| actual.add_times(weights, &mut kept));
        });
        kernels::update(&mut own, scores, |own, score| score - own);
        let (rest, count) = (own, totals.len() / scale.outcomes());
        let saved: Vec<_> = asked.inputs().map(|at| (at, source.variables[at].clone())).collect();
        let rederive = |source: &mut Source| {
            computed.iter().try_for_each(|(factor, places)| {
                source.rederive(&encoding.factors[*factor], places, &encoding.inputs, self.job)
            })
        };
        for case in 0..count {
            self.job.check()?;
            asked.set(case, &encoding.inputs, source);
            rederive(source)?;
            self.visit(columns, source, |changed| {
                let (mut scores, mut drift) = (rest.clone(), Vec::new());
                changed.add_times(&columns.coefficients, &mut scores);
                asked.offsets.iter().for_each(|of| of.add_step(rows, places, case, &mut scores));
                if let Some(weights) = &columns.relation {
                    drift.extend(kept.iter().map(|sum| -sum));
                    changed.add_times(weights, &mut drift);
                }
                let means = scale.at(&scores);
                for (outcome, total) in totals[case..].iter_mut().step_by(count).enumerate() {
                    let gradient = means.gradient(outcome, weights);
                    total.value += kernels::dot(means.values(outcome), weights);
                    total.is_unknown |= self.breaks_relation(&drift, 1.0);
                    changed.add_transposed(&gradient, &mut total.changed);
                    block.iter().for_each(|all| all.add_transposed(&gradient, &mut total.gradient));
                }
            });
        }
        saved.into_iter().for_each(|(input, cells)| source.variables[input] = cells);
        rederive(source)
    }

    fn visit(&self, columns: &Columns, source: &Source, visit: impl FnOnce(&Block)) {
        let rows = Rows::All(source.rows);
        visit(&Design::new(source, &rows, &columns.layout, self.job).block(0..source.rows));
    }

    /// Where no relation says which changes the data bear on, a column that was left out leaves
    /// every change that it takes part in unknown.
    fn rests_on_dropped(&self, change: &Change) -> bool {
        let is_dropped = |place: &usize| self.model.estimates[*place].is_none();
        (self.model.relation.is_none() || self.model.absorbs())
            && match change {
                Change::Plain { column } => is_dropped(column),
                Change::Slope(shares) => {
                    shares.iter().any(|(_, of)| of.places.iter().any(is_dropped))
                }
                Change::Steps { columns, .. } => columns.places.iter().any(is_dropped),
            }
    }

    /// How far an input moved in training, or else its size.
    fn input_scale(&self, input: usize) -> f64 {
        let (least, greatest) = self.model.ranges[input].unwrap_or_default();
        [greatest - least, greatest.abs()].into_iter().find(|size| *size > 0.0).unwrap_or(1.0)
    }

    fn breaks_relation(&self, drift: &[f64], scale: f64) -> bool {
        let relation = self.model.relation.as_ref();
        relation.is_some_and(|known| kernels::largest(drift) * scale > known.tolerance)
    }
}
