//! X b and then Xᵀ r, straight from the table's columns.
//!
//! A product that uses each value once or twice costs less than copying it into a block. So a
//! column that is just a variable, shifted and scaled, is read where it lies, together with the
//! rows between the design's own, whose residual is zero. Blocks hold the other columns.

use std::ops::Range;

use super::layout::Dense;
use super::{Block, Design, Layout, Rows};
use crate::error::Result;
use crate::numeric::{gram, kernels};
use crate::table::Numbers;

/// For so many runs of residuals it pays to copy a strip of columns into the cache.
const FEWEST_SHARING_RUNS: usize = 3;

struct Bare<'a> {
    column: usize,
    numbers: &'a Numbers,
    /// The same, if they lie in one piece. On few rows, finding a piece costs as much as reading it.
    whole: Option<&'a [f64]>,
    shift: f64,
    scale: f64,
}

impl Bare<'_> {
    /// Visits each piece of these rows, with its places among them.
    #[inline(always)]
    fn read(&self, rows: Range<usize>, mut visit: impl FnMut(&[f64], Range<usize>)) {
        if let Some(values) = self.whole {
            return visit(&values[rows.clone()], 0..rows.len());
        }
        self.numbers.slices(rows).fold(0, |start, values| {
            visit(values, start..start + values.len());
            start + values.len()
        });
    }

    fn add_times(&self, factor: f64, rows: Range<usize>, scores: &mut [f64]) {
        let (shift, factor) = (self.shift, self.scale * factor);
        let add = move |score: f64, x: f64| score + (x - shift) * factor;
        self.read(rows, |values, places| kernels::update(&mut scores[places], values, add));
    }

    fn dot(&self, rows: Range<usize>, residuals: &[f64]) -> f64 {
        let (&Self { shift, scale, .. }, mut sum) = (self, 0.0);
        let term = move |x: f64, residual: f64| (x - shift) * scale * residual;
        // A row that is left out may have no value. Testing its residual instead makes a branch.
        let filled = move |x, residual| {
            let product = term(x, residual);
            if product.is_nan() { 0.0 } else { product }
        };
        self.read(rows, |values, places| {
            sum += match self.numbers.has_missing() {
                true => kernels::sum_of(values, &residuals[places], filled),
                false => kernels::sum_of(values, &residuals[places], term),
            }
        });
        sum
    }

    /// Writes the column, with zero for a row that has no value.
    fn copy(&self, rows: Range<usize>, target: &mut [f64]) {
        let &Self { shift, scale, .. } = self;
        let place = move |_, x: f64| if x.is_nan() { 0.0 } else { (x - shift) * scale };
        self.read(rows, |values, places| kernels::update(&mut target[places], values, place));
    }
}

/// Adds Xᵀ r for each run of `residuals`, which has a value for each of these rows.
fn add_products(bare: &[Bare], rows: Range<usize>, residuals: &[f64], products: &mut [f64]) {
    let (height, runs) = (rows.len(), residuals.len() / rows.len());
    let width = products.len() / runs;
    if runs < FEWEST_SHARING_RUNS {
        for (run, residuals) in products.chunks_mut(width).zip(residuals.chunks(height)) {
            bare.iter().for_each(|bare| run[bare.column] += bare.dot(rows.clone(), residuals));
        }
        return;
    }
    let mut values = vec![0.0; gram::TILE_ROWS * height];
    for strip in bare.chunks(gram::TILE_ROWS) {
        strip
            .iter()
            .zip(values.chunks_mut(height))
            .for_each(|(bare, to)| bare.copy(rows.clone(), to));
        gram::dots(&values[..strip.len() * height], residuals, height, &mut |place, run, dot| {
            products[run * width + strip[place].column] += dot;
        });
    }
}

impl<'a> Design<'a> {
    /// The bare columns, and a layout in which they are zero.
    fn split_bare(&self) -> (Vec<Bare<'a>>, Layout) {
        let Layout { width, dense, combined, stored_columns, groups, plain } = self.layout;
        let is_compact = self.rows.compact_span(0..self.height()).is_some();
        let (combined, groups, plain) = (combined.clone(), groups.clone(), plain.clone());
        let mut rest = Layout { width: *width, combined, groups, plain, ..Layout::default() };
        let mut bare = Vec::with_capacity(dense.len());
        for (made, &column) in dense.iter().zip(stored_columns) {
            let &Dense { shift, scale, .. } = made;
            if let ([variable], [], true) = (&made.values[..], &made.levels[..], is_compact) {
                let numbers = self.source.variables[*variable].numbers();
                bare.push(Bare { column, numbers, whole: numbers.whole(), shift, scale });
            } else {
                rest.dense.push(made.clone());
                rest.stored_columns.push(column);
            }
        }
        rest.stored_columns.extend(&stored_columns[dense.len()..]);
        (bare, rest)
    }

    /// The summed loss, and Xᵀ r for each run of the coefficients. `terms` is given a block's X b,
    /// and gives its loss and its residuals r.
    pub fn loss_and_products(
        &self,
        coefficients: &[f64],
        terms: impl Fn(&Block, Vec<f64>) -> (f64, Vec<f64>) + Sync,
    ) -> Result<(f64, Vec<f64>)> {
        let ((bare, rest), width) = (self.split_bare(), self.width());
        let start = || (0.0, vec![0.0; coefficients.len()]);
        self.with_layout(&rest).reduce(coefficients.len(), start, |(loss, products), block| {
            let (height, span) = (block.height(), self.rows.span(block.rows.clone()));
            // The places of the block's rows in the span, if other rows lie between them.
            let offsets: Vec<usize> = match self.rows {
                Rows::Only(rows) if !bare.is_empty() => {
                    block.of(rows).iter().map(|&row| row as usize - span.start).collect()
                }
                Rows::All(_) | Rows::Only(_) => Vec::new(),
            };
            let mut spread = vec![0.0; offsets.last().map_or(0, |last| last + 1)];
            let mut scores = vec![0.0; coefficients.len() / width * height];
            block.add_times(coefficients, &mut scores);
            for (run, scores) in coefficients.chunks(width).zip(scores.chunks_mut(height)) {
                let target = if offsets.is_empty() { &mut *scores } else { &mut spread };
                for bare in bare.iter().filter(|bare| run[bare.column] != 0.0) {
                    bare.add_times(run[bare.column], span.clone(), target);
                }
                scores.iter_mut().zip(&offsets).for_each(|(score, &at)| *score += spread[at]);
                spread.fill(0.0);
            }
            let (own_loss, residuals) = terms(block, scores);
            *loss += own_loss;
            block.add_transposed(&residuals, products);
            if offsets.is_empty() {
                return add_products(&bare, span.start..span.start + height, &residuals, products);
            }
            spread.resize(span.len() * residuals.len() / height, 0.0);
            for (spread, run) in spread.chunks_mut(span.len()).zip(residuals.chunks(height)) {
                offsets.iter().zip(run).for_each(|(&at, residual)| spread[at] = *residual);
            }
            add_products(&bare, span, &spread, products);
        })
    }
}
