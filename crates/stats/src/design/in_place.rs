//! X b and Xᵀ r, straight from the table's columns.
//!
//! A product that uses each value once or twice costs less than copying it into a block. So a
//! column that is just a variable, shifted and scaled, is read where it lies, together with the
//! rows between the design's own, whose residual is zero. Blocks hold the other columns.

use std::ops::Range;

use super::bare::{self, Bare};
use super::{Block, Design, Layout, Rows};
use crate::error::Result;
use crate::numeric::gram;
use crate::numeric::strip::{self, Strip};
use crate::pass::Merge;

/// For so many runs of residuals it pays to copy a strip of columns into the cache.
const FEWEST_SHARING_RUNS: usize = 3;

/// The bare columns of a design, and the place of each among all its columns.
struct InPlace<'a> {
    columns: Vec<Bare<'a>>,
    places: Vec<usize>,
}

/// The table's rows from a block's first to its last.
struct Stretch {
    rows: Range<usize>,
    /// The places of the block's rows among them, if other rows may lie between.
    offsets: Vec<usize>,
}

impl InPlace<'_> {
    fn stretch(&self, rows: &Rows, block: &Block) -> Stretch {
        let span = rows.span(block.rows.clone());
        match rows {
            Rows::Only(rows) if !self.columns.is_empty() => {
                let offsets = block.of(rows).iter().map(|&row| row as usize - span.start).collect();
                Stretch { rows: span, offsets }
            }
            _ => Stretch { rows: span.start..span.start + block.height(), offsets: Vec::new() },
        }
    }

    /// `scores += X b` for each run of the coefficients, with the block's own columns.
    fn add_scores(
        &self,
        block: &Block,
        within: &Stretch,
        coefficients: &[f64],
        scores: &mut [f64],
    ) {
        block.add_times(coefficients, scores);
        let width = block.width();
        for (run, scores) in coefficients.chunks(width).zip(scores.chunks_mut(block.height())) {
            if within.offsets.is_empty() {
                self.add_times(run, within.rows.clone(), scores);
                continue;
            }
            let mut spread = vec![0.0; within.rows.len()];
            self.add_times(run, within.rows.clone(), &mut spread);
            scores.iter_mut().zip(&within.offsets).for_each(|(score, &at)| *score += spread[at]);
        }
    }

    /// `target += X b` for these rows.
    fn add_times(&self, coefficients: &[f64], rows: Range<usize>, target: &mut [f64]) {
        let factors = self.places.iter().map(|&place| coefficients[place]);
        let used = self.columns.iter().zip(factors).filter(|(_, factor)| *factor != 0.0);
        let mut piece = 0;
        strip::in_strips(
            used.map(|(bare, factor)| Bare { scale: bare.scale * factor, ..*bare }),
            |columns| {
                bare::read(columns, rows.clone(), &mut piece, |runs, places| {
                    strip::add(runs, &mut target[places]);
                });
            },
        );
    }

    /// Adds Xᵀ r for each run of `residuals`, which has a value for each of these rows.
    fn add_products(&self, rows: Range<usize>, residuals: &[f64], products: &mut [f64]) {
        let (height, mut piece) = (rows.len(), 0);
        let runs = residuals.len() / height;
        let width = products.len() / runs;
        let (mut room, mut copy) =
            (vec![0.0; self.columns.len().min(strip::WIDTH) * height], Vec::new());
        let strips = self.columns.chunks(strip::WIDTH).zip(self.places.chunks(strip::WIDTH));
        for (columns, own) in strips {
            // Sums that went piece by piece would be rounded by how the body was cut.
            let columns = columns.iter().zip(room.chunks_mut(height));
            let columns: Strip<_> =
                columns.map(|(bare, room)| bare.view(rows.clone(), &mut piece, room)).collect();
            let mut add = |run: usize, at: usize, dot: f64| products[run * width + own[at]] += dot;
            if runs < FEWEST_SHARING_RUNS {
                for (run, residuals) in residuals.chunks(height).enumerate() {
                    let dots = strip::dots(&columns, residuals);
                    (0..own.len()).for_each(|at| add(run, at, dots[at]));
                }
            } else {
                copy.resize(own.len() * height, 0.0);
                columns.iter().zip(copy.chunks_mut(height)).for_each(|(of, to)| of.copy_finite(to));
                gram::dots(residuals, &copy, height, &mut add);
            }
        }
    }
}

impl<'a> Design<'a> {
    /// The bare columns, and a layout in which they are zero.
    fn split_bare(&self) -> (InPlace<'a>, Layout) {
        let Layout { width, dense, combined, stored_columns, groups, plain } = self.layout;
        let is_compact = self.rows.compact_span(0..self.height()).is_some();
        let (combined, groups, plain) = (combined.clone(), groups.clone(), plain.clone());
        let mut rest = Layout { width: *width, combined, groups, plain, ..Layout::default() };
        let mut bare = InPlace {
            columns: Vec::with_capacity(dense.len()),
            places: Vec::with_capacity(dense.len()),
        };
        for (made, &column) in dense.iter().zip(stored_columns) {
            if let Some(own) = made.bare(&self.source.variables).filter(|_| is_compact) {
                bare.columns.push(own);
                bare.places.push(column);
            } else {
                rest.dense.push(made.clone());
                rest.stored_columns.push(column);
            }
        }
        rest.stored_columns.extend(&stored_columns[dense.len()..]);
        (bare, rest)
    }

    /// A column for each run of the coefficients. `offset` has a value for each of the rows.
    pub fn times(&self, coefficients: &[f64], offset: Option<&[f64]>) -> Result<Vec<Vec<f64>>> {
        let (bare, rest) = self.split_bare();
        self.with_rest(&rest).map_rows(coefficients.len() / self.width(), |block, scores| {
            if let Some(offset) = offset {
                scores.copy_from_slice(block.of(offset));
            }
            bare.add_scores(block, &bare.stretch(self.rows, block), coefficients, scores);
        })
    }

    /// The summed loss, and Xᵀ r for each run of the coefficients. `terms` is given a block's X b,
    /// and gives its loss, as any sums that merge, and its residuals r.
    pub fn loss_and_products<Sums: Merge + Default>(
        &self,
        coefficients: &[f64],
        terms: impl Fn(&Block, Vec<f64>) -> (Sums, Vec<f64>) + Sync,
    ) -> Result<(Sums, Vec<f64>)> {
        let ((bare, rest), width) = (self.split_bare(), self.width());
        let start = || (Sums::default(), vec![0.0; coefficients.len()]);
        self.with_rest(&rest).reduce(coefficients.len(), start, |(loss, products), block| {
            let (height, within) = (block.height(), bare.stretch(self.rows, block));
            let mut scores = vec![0.0; coefficients.len() / width * height];
            bare.add_scores(block, &within, coefficients, &mut scores);
            let (own_loss, residuals) = terms(block, scores);
            loss.merge(own_loss);
            block.add_transposed(&residuals, products);
            let Stretch { rows, offsets } = within;
            if offsets.is_empty() {
                return bare.add_products(rows, &residuals, products);
            }
            let mut spread = vec![0.0; rows.len() * residuals.len() / height];
            for (spread, run) in spread.chunks_mut(rows.len()).zip(residuals.chunks(height)) {
                offsets.iter().zip(run).for_each(|(&at, residual)| spread[at] = *residual);
            }
            bare.add_products(rows, &spread, products);
        })
    }
}
