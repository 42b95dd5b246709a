//! What a nonlinear fit asks of the rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tangent::{RowBlock, Scratch, Tangent};
use crate::design::tape::Parameters;
use crate::design::{Block, Curve, Layout, Observations, Observed, Rows};
use crate::error::Result;
use crate::job::Job;
use crate::metrics::regression::ResidualSums;
use crate::metrics::{Outcomes, Scored};
use crate::numeric::kernels;
use crate::pass::{Merge, Pass, merged};

/// A curve at one point, with the plain layout of its columns.
#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub curve: Curve,
    pub layout: Arc<Layout>,
    pub at: Vec<f64>,
}

impl Point {
    /// A value that is not finite is NaN.
    pub fn predict(&self, data: &Observations, job: &Job) -> Result<Scored> {
        let mut values = self.curve.values(data.design(&self.layout, job), &self.at)?;
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        Ok(Scored::new(data.observed.clone(), vec![values]))
    }
}

/// The sums of a curve's residuals.
#[derive(Serialize, Deserialize)]
pub struct SumCurveResiduals(pub Point);

impl Pass for SumCurveResiduals {
    type Input = Observations;
    type Output = ResidualSums;

    fn run(&self, data: &Observations, job: &Job) -> Result<ResidualSums> {
        let (Point { curve, layout, at }, observed) = (&self.0, &*data.observed);
        let sums = curve.blocks(data.design(layout, job), at, |_, runs, block| {
            let outcomes = Outcomes::from(observed).batch(block.rows.clone());
            let mut residuals = outcomes.response.to_vec();
            kernels::add_scaled(&mut residuals, -1.0, runs.result());
            let frequency = observed.frequency.as_deref().map(|all| block.of(all));
            ResidualSums::in_sequence(&residuals, outcomes, frequency)
        })?;
        Ok(merged(sums).unwrap_or_default())
    }
}

/// With derivatives in these parameters.
#[derive(Serialize, Deserialize)]
pub struct SumTangent(pub Point, pub Parameters);

impl Merge for Tangent {
    fn merge(&mut self, later: Self) {
        self.factor.append(later.factor);
    }
}

impl Pass for SumTangent {
    type Input = Observations;
    type Output = Tangent;

    fn run(&self, data: &Observations, job: &Job) -> Result<Tangent> {
        let Self(Point { curve, layout, at }, wanted) = self;
        let (tape, start) = (curve.tape(), || (Tangent::new(at.len()), Scratch::default()));
        let add = |(tangent, scratch): &mut (Tangent, Scratch), block: &mut Block| {
            let (response, weights) =
                (block.of(&data.observed.response), data.observed.weights_in(block));
            tangent.add(
                &tape,
                (at, *wanted),
                RowBlock { columns: block.dense(), response, weights },
                scratch,
            );
        };
        let _scratch =
            job.reserve(rayon::current_num_threads() * Scratch::size(&tape) * size_of::<f64>())?;
        let segments = data.design(layout, job).fold((at.len() + 1).pow(2), start, add)?;
        Ok(merged(segments.into_iter().map(|(tangent, _)| tangent)).unwrap_or_else(|| start().0))
    }
}

/// The linear model that touches the curve: its columns are the derivatives in these parameters,
/// and its offset is the curve.
#[derive(Serialize, Deserialize)]
pub struct Linearise(pub Point, pub Parameters);

impl Pass for Linearise {
    type Input = Observations;
    type Output = Observations;

    fn run(&self, data: &Observations, job: &Job) -> Result<Observations> {
        let (Self(Point { curve, layout, at }, wanted), all) = (self, Rows::All(data.source.rows));
        let source = curve.jacobian(data.design(layout, job).with_rows(&all), at, *wanted)?;
        let offset = Some(data.rows.values(source.variables[at.len()].numbers()));
        let observed = Observed { offset, ..Observed::clone(&data.observed) }.into();
        Ok(Observations { source: source.into(), observed, ..data.clone() })
    }
}

/// A row's columns, then its response and its weight.
fn row_of(block: &Block, row: usize, observed: &Observed) -> Vec<f64> {
    let columns = block.dense().iter().skip(row).step_by(block.height()).copied();
    let weight = observed.weights_in(block).map_or(1.0, |weights| weights[row]);
    columns.chain([block.of(&observed.response)[row], weight]).collect()
}

/// One row at random from each of `count` even stretches of the whole table, so the same ones
/// however it is partitioned. Even steps could fall in with a wave.
#[derive(Serialize, Deserialize)]
pub struct GatherRows {
    pub layout: Arc<Layout>,
    pub heights: Vec<usize>,
    pub count: usize,
}

/// A run for each column, then the responses and the weights.
#[derive(Serialize, Deserialize)]
pub struct Gathered(pub Vec<Vec<f64>>);

impl Merge for Gathered {
    fn merge(&mut self, later: Self) {
        self.0.iter_mut().zip(later.0).for_each(|(run, later)| run.extend(later));
    }
}

impl Pass for GatherRows {
    type Input = Observations;
    type Output = Gathered;

    fn run(&self, data: &Observations, job: &Job) -> Result<Gathered> {
        let (height, mut random) = (self.heights.iter().sum(), fastrand::Rng::with_seed(0));
        let (start, count) = (self.heights[..data.partition].iter().sum(), self.count.min(height));
        let draw = |at: usize| random.usize(at * height / count..(at + 1) * height / count);
        let places = (0..count).map(draw).filter_map(|place| place.checked_sub(start));
        let chosen = data.at(&Vec::from_iter(places.filter(|&place| place < data.rows.len())));
        let (rows, Observed { response, weights, .. }) = (chosen.rows.len(), &*chosen.observed);
        if rows == 0 {
            return Ok(Gathered(vec![Vec::new(); self.layout.width() + 2]));
        }
        let block = chosen.design(&self.layout, job).block(0..rows);
        let outcomes = [response.clone(), weights.clone().unwrap_or_else(|| vec![1.0; rows])];
        Ok(Gathered(block.dense().chunks(rows).map(<[f64]>::to_vec).chain(outcomes).collect()))
    }
}

/// The first rows with the least and the greatest value of each column. A curve that has a value
/// in a sample may have none there.
#[derive(Serialize, Deserialize)]
pub struct FindEdges(pub Arc<Layout>);

/// A row, with how far out it lies.
#[derive(Serialize, Deserialize)]
pub struct Edge(f64, pub Vec<f64>);

impl Merge for Edge {
    fn merge(&mut self, later: Self) {
        if later.0 > self.0 {
            *self = later;
        }
    }
}

impl Pass for FindEdges {
    type Input = Observations;
    type Output = Vec<Edge>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<Edge>> {
        let count = 2 * self.0.width();
        let start = || (0..count).map(|_| Edge(f64::NEG_INFINITY, Vec::new())).collect::<Vec<_>>();
        data.design(&self.0, job).reduce(count * count, start, |edges, block| {
            for (values, edges) in block.dense().chunks(block.height()).zip(edges.chunks_mut(2)) {
                let (least, greatest) = kernels::extent(values);
                for ((value, reach), edge) in
                    [(least, -least), (greatest, greatest)].into_iter().zip(edges)
                {
                    if reach > edge.0
                        && let Some(row) = values.iter().position(|&at| at == value)
                    {
                        *edge = Edge(reach, row_of(block, row, &data.observed));
                    }
                }
            }
        })
    }
}
