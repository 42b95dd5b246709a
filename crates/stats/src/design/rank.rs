//! Finds the collinear columns, and replaces the nearly collinear ones by what is new in them.
//!
//! A column's Cholesky pivot is its squared distance from the span of the columns before it. A Gram
//! matrix squares the condition number, so a small pivot cannot be trusted. Such a column x is
//! replaced by its residual x − X b on the earlier columns, computed from the data in double-double
//! precision, and the Gram matrix is formed again. If the residual is no larger than the rounding
//! of the data, the column is collinear. Otherwise it is now nearly orthogonal to the others, and
//! every later step can work in plain doubles.

use std::collections::BTreeMap;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::layout::Placement;
use super::moments::Moments;
use super::{Layout, Observations};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Cholesky, DoubleDouble, kernels, unit_scale};
use crate::pass::{Partitions, Pass};

/// A column is replaced when less than this share of its square is new: four digits are at stake.
const WEAK: f64 = 1e-4;
/// The same where more passes cost nothing, so that standard errors keep 13 digits or so.
const WEAK_WHEN_CHEAP: f64 = 1e-2;
const CHEAP_PRODUCTS: usize = 1 << 20;
/// A pivot below this share of its diagonal entry is not trusted to measure the residual.
const TRUSTED_PIVOT: f64 = 1e-6;
/// On so many rows, a residual is first measured on one block in this many.
const FEWEST_SAMPLED_ROWS: usize = 50_000;
const SAMPLE_STRIDE: usize = 16;
/// The rounding of doubles, as a share of the columns that a combination adds up.
const BINARY_ROUNDING: f64 = 2.0 * f64::EPSILON;
/// The same for numbers that were written with 15 digits, as spreadsheets and R write them.
const DECIMAL_ROUNDING: f64 = 1e-14;
/// Decimal rounding is blamed only for what is tiny beside the column's own spread, as R's `lm`
/// asks too. So a large offset alone never makes a column collinear.
const NEGLIGIBLE_SPREAD: f64 = 1e-7;
/// A new row keeps a relation if it is within this share of the column's spread, plus this many
/// times the rounding. A constant's spread is taken as that share of its size.
const KEPT_WITHIN: f64 = 1e-6;
const KEPT_ROUNDINGS: f64 = 100.0;

pub(super) struct Rank<'a> {
    pub data: &'a Partitions<'a, Observations>,
    pub plain: &'a Layout,
    pub rows: usize,
    pub total_weight: f64,
    pub placements: Vec<Placement>,
    /// Each column's placement before any was replaced.
    pub standard: Vec<Placement>,
    /// The weighted length of each plain column, and that of its deviations from its mean.
    pub lengths: Vec<f64>,
    pub spreads: Vec<f64>,
    pub relation: Relation,
}

/// A combination of the plain columns that is zero in every training row, give or take `tolerance`.
///
/// It sums the relations of all the collinear columns, with weights that will not cancel by chance.
/// A row that breaks one of them has a prediction that depends on which column was left out.
#[derive(Debug)]
pub struct Relation {
    pub weights: Vec<DoubleDouble>,
    pub tolerance: f64,
}

/// A placed column as a combination of plain ones, of which it is itself the last.
pub(super) fn combination(column: usize, placement: &Placement) -> Vec<(usize, f64)> {
    match *placement {
        Placement::Dropped => Vec::new(),
        Placement::Kept { shift: 0.0, scale } => vec![(column, scale)],
        Placement::Kept { shift, scale } => vec![(0, -shift * scale), (column, scale)],
        Placement::Combined(ref terms) => terms.clone(),
    }
}

impl Rank<'_> {
    pub fn placed(&self) -> Vec<usize> {
        (0..self.placements.len())
            .filter(|&column| !matches!(self.placements[column], Placement::Dropped))
            .collect()
    }

    /// The squared length up to which a placed column is nothing but rounding.
    fn noise(&self, column: usize) -> f64 {
        let terms = combination(column, &self.placements[column]);
        let summed: f64 =
            terms.iter().map(|&(plain, weight)| weight.abs() * self.lengths[plain]).sum();
        let own = terms.last().map_or(0.0, |(_, weight)| weight.abs() * self.spreads[column]);
        (BINARY_ROUNDING * summed)
            .max((DECIMAL_ROUNDING * summed).min(NEGLIGIBLE_SPREAD * own))
            .powi(2)
    }

    /// Drops the columns that only repeat the intercept or, without one, are zero.
    pub fn drop_constants(&mut self, moments: &Moments, intercept: bool) {
        for column in usize::from(intercept)..self.placements.len() {
            let left = if intercept { moments.variation(column) } else { moments.squares[column] };
            if left <= self.noise(column) {
                self.placements[column] = Placement::Dropped;
            }
        }
    }

    /// One round on the Gram matrix of the placed columns. Gives the factor once nothing is left to
    /// do.
    pub fn improve(&mut self, gram: &Mat<f64>) -> Result<Option<Cholesky>> {
        let placed = self.placed();
        let is_cheap = self.rows * self.plain.row_entries().pow(2) <= CHEAP_PRODUCTS;
        let weak_below = if is_cheap { WEAK_WHEN_CHEAP } else { WEAK };
        let (mut weak, mut collinear) = (Vec::new(), Vec::new());
        let factor = Cholesky::keeping(gram, self.data.job, |place, pivot| {
            let diagonal = gram[(place, place)];
            if pivot.max(TRUSTED_PIVOT * diagonal) <= self.noise(placed[place]) {
                collinear.push(place);
            } else if pivot < weak_below * diagonal {
                weak.push(place);
            } else {
                return true;
            }
            false
        })?;
        for &place in weak.iter().chain(&collinear) {
            self.data.job.check()?;
            let projection = factor.solve(&gram.col_as_slice(place)[..place]);
            self.replace(placed[place], placed.iter().copied().zip(projection));
        }
        let [weak, mut collinear] = [weak, collinear]
            .map(|places| places.into_iter().map(|place| placed[place]).collect::<Vec<_>>());
        let mut settled = true;
        for (&column, square) in weak.iter().zip(self.squared_lengths(&weak)?) {
            if square <= self.noise(column) {
                collinear.push(column);
            } else if let Placement::Combined(terms) = &mut self.placements[column] {
                let scale = unit_scale((square / self.total_weight).sqrt());
                terms.iter_mut().for_each(|(_, weight)| *weight *= scale);
                settled = false;
            }
        }
        collinear.into_iter().for_each(|column| self.drop_collinear(column));
        let none_orphaned = self.restore_orphans();
        Ok((settled && none_orphaned).then(|| factor.without_skipped()))
    }

    fn drop_collinear(&mut self, column: usize) {
        let terms = combination(column, &self.placements[column]);
        let own = terms.last().map_or(1.0, |(_, weight)| weight.abs());
        let spread = self.spreads[column].max(KEPT_WITHIN * self.lengths[column]);
        let size = own * if spread > 0.0 { spread } else { self.total_weight.sqrt() };
        let share =
            (1.0 + fastrand::Rng::with_seed(column as u64).f64()) * self.total_weight.sqrt() / size;
        terms.iter().for_each(|&(plain, weight)| {
            self.relation.weights[plain] += DoubleDouble::product(share, weight)
        });
        self.relation.tolerance += KEPT_WITHIN + KEPT_ROUNDINGS * self.noise(column).sqrt() / size;
        self.placements[column] = Placement::Dropped;
    }

    /// Takes the `projection` on other placed columns off this one.
    fn replace(&mut self, column: usize, projection: impl Iterator<Item = (usize, f64)>) {
        let mut weights = BTreeMap::<usize, DoubleDouble>::new();
        let removed =
            projection.filter(|(_, share)| *share != 0.0).map(|(other, share)| (other, -share));
        for (other, share) in removed.chain([(column, 1.0)]) {
            for (plain, weight) in combination(other, &self.placements[other]) {
                *weights.entry(plain).or_default() += DoubleDouble::product(share, weight);
            }
        }
        self.placements[column] = Placement::Combined(
            weights.into_iter().map(|(plain, weight)| (plain, weight.high)).collect(),
        );
    }

    /// Estimates from a sample, if that alone shows every one of them to be more than rounding.
    fn squared_lengths(&self, columns: &[usize]) -> Result<Vec<f64>> {
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let mut placements = vec![Placement::Dropped; self.placements.len()];
        columns.iter().for_each(|&column| placements[column] = self.placements[column].clone());
        let layout = self.plain.rearranged(&placements);
        let mut pass = SumSquares { layout, stride: SAMPLE_STRIDE };
        if self.rows >= FEWEST_SAMPLED_ROWS {
            let squares = self.data.summarise(&pass)?;
            if columns.iter().zip(&squares).all(|(&column, &square)| square > self.noise(column)) {
                return Ok(squares.iter().map(|square| square * SAMPLE_STRIDE as f64).collect());
            }
        }
        pass.stride = 1;
        self.data.summarise(&pass)
    }

    /// Starts afresh with each combination that uses a dropped column. True if there was none.
    fn restore_orphans(&mut self) -> bool {
        let is_dropped: Vec<bool> = self
            .placements
            .iter()
            .map(|placement| matches!(placement, Placement::Dropped))
            .collect();
        let mut none = true;
        for (placement, standard) in self.placements.iter_mut().zip(&self.standard) {
            if let Placement::Combined(terms) = placement
                && terms.iter().any(|&(plain, _)| is_dropped[plain])
            {
                (*placement, none) = (standard.clone(), false);
            }
        }
        none
    }
}

/// The weighted sum of squares of each of a layout's stored columns.
#[derive(Serialize, Deserialize)]
pub struct SumSquares {
    layout: Layout,
    /// The pass visits one block in this many.
    stride: usize,
}

impl Pass for SumSquares {
    type Input = Observations;
    type Output = Vec<f64>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<f64>> {
        let width = self.layout.width();
        data.design(&self.layout, job).thinned(self.stride).reduce(
            width,
            || vec![0.0; width],
            |squares, block| {
                for (column, values) in block.stored() {
                    squares[column] += match data.observed.weights_in(block) {
                        Some(weights) => {
                            kernels::sum_of(values, weights, |x, weight| weight * x * x)
                        }
                        None => kernels::dot(values, values),
                    };
                }
            },
        )
    }
}
