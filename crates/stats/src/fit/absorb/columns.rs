//! A panel's response and design, written out in strips. Column 0 is the response.

use faer::Mat;

use super::lanes::{LANES, Lanes, zeros};
use super::panel::Panel;
use super::projection::{Projector, Strip};
use crate::design::Design;
use crate::error::Result;
use crate::job::{Job, Reservation};
use crate::numeric::{Cholesky, kernels, matrix, vectorised};

/// A column is collinear if it differs from a combination of earlier ones by less than this share
/// of the lengths that it adds up. A Gram matrix can just measure that.
const DEPENDENT: f64 = 1e-6;
/// Rows that are summed apart, so that rounding does not pile up.
const RUN: usize = 256;
/// Test effects from 0 to 1 are recovered from their rows' sums to within this, if the rows
/// determine them.
const RECOVERED: f64 = 1e-5;

pub struct Columns {
    strips: Vec<Strip>,
    /// Of the design.
    width: usize,
    /// The design's columns that are not collinear.
    pub kept: Vec<usize>,
    _memory: Reservation,
}

impl Columns {
    /// An empty `response` is all zeros.
    pub fn new(response: &[f64], design: Design, panel: &Panel) -> Result<Self> {
        let (width, job) = (design.width(), design.job);
        let count = (1 + width).div_ceil(LANES);
        let _memory =
            job.reserve(count * (panel.height() + panel.levels()) * size_of::<Lanes>())?;
        let _plain = job.reserve(width * panel.height() * size_of::<f64>())?;
        let plain = design.map_rows(width, |block, runs| {
            let height = block.height();
            block.for_each_entry(|row, column, value| runs[column * height + row] += value);
        })?;
        let columns: Vec<&[f64]> =
            [response].into_iter().chain(plain.iter().map(|at| &at[..])).collect();
        let strip = |columns: &[&[f64]]| {
            let mut values = zeros(panel.height());
            panel.map(panel.split_rows(&mut values), job, |at, values| {
                for (lane, column) in columns.iter().enumerate().filter(|(_, all)| !all.is_empty())
                {
                    let rows = values.iter_mut().zip(&panel.order[at.rows.clone()]);
                    rows.for_each(|(row, &place)| row.0[lane] = column[place as usize]);
                }
            })?;
            Ok(Strip { values, effects: zeros(panel.levels()) })
        };
        let strips = columns.chunks(LANES).map(strip).collect::<Result<_>>()?;
        Ok(Self { strips, width, kept: (0..width).collect(), _memory })
    }

    /// The strip whose first lane is the response.
    pub fn first_mut(&mut self) -> &mut [Lanes] {
        &mut self.strips[0].values
    }

    /// For a response that has been written anew.
    pub fn forget_response_effects(&mut self) {
        self.strips[0].effects.iter_mut().for_each(|effect| effect.0[0] = 0.0);
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = f64> {
        self.strips[column / LANES].values.iter().map(move |row| row.0[column % LANES])
    }

    /// Factors for the response and the first columns of the design, strip by strip.
    pub fn combination(&self, response: f64, slopes: &[f64]) -> Vec<Lanes> {
        let mut factors = zeros(self.strips.len());
        for (column, &factor) in [response].iter().chain(slopes).enumerate() {
            factors[column / LANES].0[column % LANES] = factor;
        }
        factors
    }

    #[inline(always)]
    pub fn combine(&self, row: usize, factors: &[Lanes]) -> f64 {
        self.strips.iter().zip(factors).map(|(strip, &by)| strip.values[row].dot(by)).sum()
    }

    /// The effects that have been taken out of a combination of the columns.
    pub fn effects(&self, factors: &[Lanes]) -> Vec<f64> {
        let mut sums = vec![0.0; self.strips[0].effects.len()];
        for (strip, &by) in self.strips.iter().zip(factors) {
            sums.iter_mut().zip(&strip.effects).for_each(|(sum, effect)| *sum += effect.dot(by));
        }
        sums
    }

    /// `cap` is for the response. Gives each column's noise as `Projector::project` does.
    pub fn project(
        &mut self,
        projector: &mut Projector,
        tolerance: f64,
        cap: f64,
    ) -> Result<Vec<f64>> {
        let mut noise = Vec::new();
        for (place, strip) in self.strips.iter_mut().enumerate() {
            let caps =
                Lanes::from(|lane| if (place, lane) == (0, 0) { cap } else { f64::INFINITY });
            noise.extend(projector.project(strip, tolerance, caps)?.0);
        }
        Ok(noise)
    }

    /// The first projection, which also finds the collinear columns and makes them zero.
    pub fn project_first(
        &mut self,
        projector: &mut Projector,
        tolerance: f64,
        cap: f64,
    ) -> Result<()> {
        let noise = self.project(projector, tolerance, cap)?;
        let (gram, job) = (self.gram(projector)?.0, projector.job);
        let length = |column: usize| gram[(column, column)].sqrt();
        loop {
            let (part, mut kept) = (matrix::select(&gram, &self.kept), Vec::new());
            let factor = Cholesky::keeping(&part, job, |place, pivot| {
                let column = self.kept[place];
                let is_new = pivot > noise[1 + column].max((DEPENDENT * length(column)).powi(2));
                kept.extend(is_new.then_some(column));
                is_new
            })?;
            // A column of the root is what is new in that column, scaled to a length of one.
            let root = factor.without_skipped().inverse_root(job)?;
            let lengths: Vec<f64> = kept.iter().map(|&column| length(column)).collect();
            let summed = |at| kernels::sum_of(root.col_as_slice(at), &lengths, |a, b| a.abs() * b);
            let Some(first) = (0..kept.len()).find(|&place| DEPENDENT * summed(place) > 1.0) else {
                self.kept = kept;
                break;
            };
            self.kept.retain(|&column| column != kept[first]);
        }
        for column in (0..self.width).filter(|column| self.kept.binary_search(column).is_err()) {
            let Strip { values, effects } = &mut self.strips[(1 + column) / LANES];
            values.iter_mut().chain(effects).for_each(|row| row.0[(1 + column) % LANES] = 0.0);
        }
        Ok(())
    }

    /// The design's weighted Gram matrix, and its products with the response.
    pub fn gram(&self, projector: &Projector) -> Result<(Mat<f64>, Vec<f64>)> {
        let size = self.strips.len() * LANES;
        let mut all = Mat::<f64>::zeros(size, size);
        for (top, left) in self.strips.iter().enumerate() {
            for (first, right) in self.strips[..=top].iter().enumerate() {
                let tiles =
                    projector.panel.map(std::iter::repeat(()), projector.job, |at, ()| {
                        let [left, right] =
                            [left, right].map(|strip| &strip.values[at.rows.clone()]);
                        tile(left, right, &projector.weights[at.rows])
                    })?;
                for (row, sums) in tiles.iter().flat_map(|tile| tile.iter().enumerate()) {
                    for (column, sum) in sums.0.iter().enumerate() {
                        all[(top * LANES + row, first * LANES + column)] += sum;
                    }
                }
            }
        }
        matrix::mirror_lower(&mut all);
        let gram = all.submatrix(1, 1, self.width, self.width).to_owned();
        Ok((gram, all.col_as_slice(0)[1..=self.width].to_vec()))
    }
}

fn tile(left: &[Lanes], right: &[Lanes], weights: &[f64]) -> [Lanes; LANES] {
    vectorised(
        #[inline(always)]
        || {
            let mut total = [Lanes::default(); LANES];
            let runs = left.chunks(RUN).zip(right.chunks(RUN)).zip(weights.chunks(RUN));
            for ((left, right), weights) in runs {
                let mut sums = [Lanes::default(); LANES];
                for ((left, &right), &weight) in left.iter().zip(right).zip(weights) {
                    for (sum, &value) in sums.iter_mut().zip(&left.0) {
                        *sum += right * weight * value;
                    }
                }
                total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
            total
        },
    )
}

/// Whether the rows' sums determine the effects of all but the two largest columns, up to a
/// constant for each column.
pub fn recovers_further_effects(panel: &Panel, job: &Job) -> Result<bool> {
    let numbers = (LANES + 1) * (panel.height() + panel.levels());
    let _memory = job.reserve(numbers * size_of::<f64>() + Projector::bytes(panel))?;
    let mut random = fastrand::Rng::with_seed(0);
    let drawn: Vec<f64> = (0..panel.other_levels()).map(|_| random.f64()).collect();
    let sum = |row| panel.others_of(row).iter().map(|&level| drawn[level as usize]).sum();
    let values = (0..panel.height()).map(|row| Lanes([sum(row), 0.0, 0.0, 0.0])).collect();
    let mut strip = Strip { values, effects: zeros(panel.levels()) };
    let mut projector = Projector::new(panel, vec![1.0; panel.height()], job)?;
    projector.project(&mut strip, super::TOLERANCE, Lanes([f64::INFINITY; LANES]))?;
    let miss = |level: usize| strip.effects[panel.groups() + level].0[0] - drawn[level];
    Ok(panel.spans[1..]
        .iter()
        .all(|span| span.clone().all(|level| (miss(level) - miss(span.start)).abs() < RECOVERED)))
}
