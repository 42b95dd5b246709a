//! A rough centre and size for each column, from a sample of the rows.
//!
//! Any rough figure will do: the intercept takes up what centring misses. They are medians,
//! because a far outlier would drag a mean away.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::layout::NO_COLUMN;
use super::{Input, InputKind, Layout, Observations, Rows, Variable};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{median, unit_scale};
use crate::pass::{Merge, Partitions, Pass};

const SAMPLED_ROWS: usize = 127;
/// With so many values in a row, a full sample would cost as much as a lasso's whole path.
const VERY_WIDE: usize = 1_000;
/// A sample's median takes about as long as reading this many cells.
const READS_A_MEDIAN: usize = 500;

/// A shift and a scale for each plain column that bring its usual values near zero and one.
pub(super) fn shifts_and_scales(
    data: &Partitions<Observations>,
    heights: &[usize],
    plain: &Arc<Layout>,
    intercept: bool,
) -> Result<Vec<(f64, f64)>> {
    let pass = SampleRows { layout: plain.clone(), heights: heights.to_vec() };
    let SampledValues(runs) = data.summarise(&pass)?;
    let (stored, grouped) = runs.split_at(plain.stored_columns.len());
    let scale_about = |values: &[f64], centre: f64| {
        let mut deviations: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
        deviations.retain(|size| *size > 0.0);
        unit_scale(median(&mut deviations).unwrap_or(centre.abs()))
    };
    let mut typical = vec![(0.0, 1.0); plain.width()];
    let of_stored = |place: usize| {
        let values = &stored[place];
        let centre = if intercept { median(&mut values.to_vec()).unwrap_or(0.0) } else { 0.0 };
        Ok((centre, scale_about(values, centre)))
    };
    let found = data.job.map_cells(stored.len(), stored.len() * READS_A_MEDIAN, of_stored)?;
    for (&column, own) in plain.stored_columns.iter().zip(found).skip(usize::from(intercept)) {
        typical[column] = own;
    }
    for (group, values) in plain.groups.iter().zip(grouped) {
        let scale = scale_about(values, 0.0);
        let columns = group.columns.iter().filter(|&&column| column != NO_COLUMN);
        columns.for_each(|&column| typical[column as usize].1 = scale);
    }
    Ok(typical)
}

/// The median of each numeric input, and the code of each other one's commonest level.
pub(crate) fn typical_inputs(
    data: &Partitions<Observations>,
    heights: &[usize],
    inputs: &[Input],
) -> Result<Vec<Option<f64>>> {
    let pass = SampleInputs::new(inputs, heights);
    let typical = |(input, mut values): (&Input, Vec<f64>)| match input.kind {
        InputKind::Numeric { .. } => median(&mut values),
        InputKind::Categorical { .. } => {
            values.sort_unstable_by(|a, b| b.total_cmp(a));
            values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
        }
    };
    Ok(inputs.iter().zip(data.summarise(&pass)?.0).map(typical).collect())
}

/// Evenly spaced rows of the whole table, so the same ones however it is partitioned.
fn sampled(data: &Observations, heights: &[usize], width: usize) -> Rows {
    let count = if width < VERY_WIDE { SAMPLED_ROWS } else { SAMPLED_ROWS / 4 };
    let (height, start) = (heights.iter().sum::<usize>(), heights[..data.partition].iter().sum());
    if height <= count {
        return data.rows.clone();
    }
    let places = (0..count).filter_map(|sample| (sample * height / count).checked_sub(start));
    data.rows.at(places.filter(|&place| place < data.rows.len()))
}

/// A run for each stored column, then one for each group.
#[derive(Serialize, Deserialize)]
pub struct SampleRows {
    layout: Arc<Layout>,
    heights: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct SampledValues(Vec<Vec<f64>>);

impl Merge for SampledValues {
    fn merge(&mut self, later: Self) {
        self.0.iter_mut().zip(later.0).for_each(|(run, later)| run.extend(later));
    }
}

impl Pass for SampleRows {
    type Input = Observations;
    type Output = SampledValues;

    fn run(&self, data: &Observations, job: &Job) -> Result<SampledValues> {
        let rows = sampled(data, &self.heights, self.layout.row_entries());
        if rows.is_empty() {
            return Ok(SampledValues(vec![Vec::new(); self.layout.row_entries()]));
        }
        let block = data.design(&self.layout, job).with_rows(&rows).block(0..rows.len());
        let runs = block.stored().map(|run| run.1).chain(block.groups().map(|run| run.1));
        Ok(SampledValues(runs.map(<[f64]>::to_vec).collect()))
    }
}

/// A run for each of so many inputs.
#[derive(Serialize, Deserialize)]
pub struct SampleInputs {
    inputs: usize,
    heights: Vec<usize>,
}

impl SampleInputs {
    pub fn new(inputs: &[Input], heights: &[usize]) -> Self {
        Self { inputs: inputs.len(), heights: heights.to_vec() }
    }
}

impl Pass for SampleInputs {
    type Input = Observations;
    type Output = SampledValues;

    fn run(&self, data: &Observations, _: &Job) -> Result<SampledValues> {
        let rows = sampled(data, &self.heights, self.inputs);
        let run = |variable: &Variable| match variable {
            Variable::Numbers(_) | Variable::Computed { .. } => rows.values(variable.numbers()),
            Variable::Codes(codes) => rows.iter().map(|row| codes[row].into()).collect(),
        };
        Ok(SampledValues(data.source.variables[..self.inputs].iter().map(run).collect()))
    }
}
