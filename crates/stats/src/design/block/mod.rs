//! A few hundred rows of a design, in the cache, and the products that every method is built from.

mod load;

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use super::{Gram, Layout};
use crate::numeric::{Ahead, DoubleDouble, gram, kernels, matrix, precise, vectorised};

/// From this many vectors on, one matrix product is quicker than a loop over them.
const MANY_VECTORS: usize = 16;

pub struct Block<'a> {
    layout: &'a Layout,
    /// Places among the design's rows.
    pub rows: Range<usize>,
    /// The stored columns, then one run of values for each group.
    values: Vec<f64>,
    /// The rounding errors of `values`. Empty if there are none, or the design is not precise.
    errors: Vec<f64>,
    /// For each group and row, the column that its value is in.
    columns: Vec<u32>,
    scratch: Vec<f64>,
    /// Where the next block's values lie, for a product to fetch while it computes.
    ahead: Vec<Ahead<'a>>,
    /// The piece of a column that was read last, which is where the next read looks first.
    piece: usize,
    /// The same rows of the plain layout, from which combined columns are made.
    plain: Option<Box<Block<'a>>>,
}

impl<'a> Block<'a> {
    pub(super) fn empty(layout: &'a Layout) -> Self {
        let plain = layout.plain.as_deref().map(|plain| Box::new(Self::empty(plain)));
        Self {
            layout,
            rows: 0..0,
            values: vec![],
            errors: vec![],
            columns: vec![],
            scratch: vec![],
            ahead: vec![],
            piece: 0,
            plain,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.layout.width
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// This block's part of a slice that has one item for each of the design's rows.
    pub fn of<'b, T>(&self, all: &'b [T]) -> &'b [T] {
        &all[self.rows.clone()]
    }

    fn stored_length(&self) -> usize {
        self.layout.stored_columns.len() * self.height()
    }

    /// The stored columns, one after another.
    pub fn dense(&self) -> &[f64] {
        &self.values[..self.stored_length()]
    }

    /// Each stored column's place and values.
    pub(super) fn stored(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.layout.stored_columns.iter().copied().zip(self.values.chunks_exact(self.height()))
    }

    /// Each group's column and value for every row.
    pub(super) fn groups(&self) -> impl Iterator<Item = (&[u32], &[f64])> + Clone {
        let values = self.values[self.stored_length()..].chunks_exact(self.height());
        self.columns.chunks_exact(self.height()).zip(values)
    }

    /// Calls `visit` with the row, column and value of every entry that is held.
    pub fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for (column, values) in self.stored() {
            values.iter().enumerate().for_each(|(row, &value)| visit(row, column, value));
        }
        for (columns, values) in self.groups() {
            for (row, (&column, &value)) in columns.iter().zip(values).enumerate() {
                visit(row, column as usize, value);
            }
        }
    }

    /// `target += factor × one row`.
    #[inline]
    pub fn add_row(&self, row: usize, factor: f64, target: &mut [f64]) {
        let (height, stored) = (self.height(), &self.layout.stored_columns);
        for (run, &column) in stored.iter().enumerate() {
            target[column] += factor * self.values[run * height + row];
        }
        for at in (0..self.layout.groups.len()).map(|group| group * height + row) {
            target[self.columns[at] as usize] += factor * self.values[stored.len() * height + at];
        }
    }

    /// `target += X v`, for one vector or for several, one run after another.
    pub fn add_times(&self, vectors: &[f64], targets: &mut [f64]) {
        let (width, height, columns) =
            (self.layout.width, self.height(), &self.layout.stored_columns);
        let (stored, grouped) = self.values.split_at(self.stored_length());
        let count = vectors.len() / width;
        if count >= MANY_VECTORS {
            let factors = Mat::from_fn(columns.len(), count, |place, run| {
                vectors[run * width + columns[place]]
            });
            let products = MatMut::from_column_major_slice_mut(targets, height, count);
            let stored = MatRef::from_column_major_slice(stored, height, columns.len());
            matrix::add_product(products, 1.0, stored, factors.as_ref());
        }
        for (vector, target) in vectors.chunks(width).zip(targets.chunks_mut(height)) {
            if count < MANY_VECTORS {
                kernels::add_columns(target, stored, columns.iter().map(|&column| vector[column]));
            }
            self.add_grouped_times(grouped, |column| vector[column], target);
        }
    }

    fn add_grouped_times(
        &self,
        entries: &[f64],
        factor: impl Fn(usize) -> f64,
        target: &mut [f64],
    ) {
        for (columns, values) in
            self.columns.chunks_exact(self.height()).zip(entries.chunks_exact(self.height()))
        {
            for ((target, &column), value) in target.iter_mut().zip(columns).zip(values) {
                *target += factor(column as usize) * value;
            }
        }
    }

    /// `target += Xᵀ v`, for as many vectors as there are targets, one run after another.
    pub fn add_transposed(&self, vectors: &[f64], targets: &mut [f64]) {
        let (width, height, stored) =
            (self.layout.width, self.height(), &self.layout.stored_columns);
        let vectors = &vectors[..vectors.len().min(targets.len() / width * height)];
        gram::dots(vectors, self.dense(), height, &mut |run, place, dot| {
            targets[run * width + stored[place]] += dot;
        });
        for (vector, target) in vectors.chunks_exact(height).zip(targets.chunks_mut(width)) {
            for (columns, values) in self.groups() {
                for ((&column, value), factor) in columns.iter().zip(values).zip(vector) {
                    target[column as usize] += value * factor;
                }
            }
        }
    }

    /// Adds the diagonal of `Xᵀ W X`.
    pub fn add_squares(&self, weights: &[f64], target: &mut [f64]) {
        for (column, values) in self.stored() {
            target[column] += kernels::sum_of(values, weights, |x, weight| weight * x * x);
        }
        for (columns, values) in self.groups() {
            for ((&column, x), weight) in columns.iter().zip(values).zip(weights) {
                target[column as usize] += weight * x * x;
            }
        }
    }

    /// `target += Xᵀ W X`.
    pub fn add_gram(&mut self, weights: Option<&[f64]>, target: &mut Gram) {
        let (height, stored) = (self.height(), &self.values[..self.stored_length()]);
        matrix::add_gram(target.stored.as_mut(), stored, weights, &self.ahead, &mut self.scratch);
        let mut weighted = self.values[stored.len()..].to_vec();
        if let Some(weights) = weights {
            weighted.chunks_exact_mut(height).for_each(|run| kernels::multiply(run, weights));
        }
        let weighted: Vec<_> =
            self.columns.chunks_exact(height).zip(weighted.chunks_exact(height)).collect();
        let groups: Vec<_> = self.groups().collect();
        target.add_crossed(&weighted, stored, height);
        for (place, &(_, values)) in weighted.iter().enumerate() {
            target.add_grouped(groups[place], values, &groups[..place]);
        }
    }

    /// Writes `xᵀ A x` for each row.
    pub fn quadratic_forms(&mut self, square: &Gram, target: &mut [f64]) {
        let (height, length) = (self.height(), self.stored_length());
        self.scratch.clear();
        self.scratch.resize(length, 0.0);
        let stored =
            MatRef::from_column_major_slice(&self.values[..length], height, length / height);
        let images =
            MatMut::from_column_major_slice_mut(&mut self.scratch, height, length / height);
        matrix::add_product(images, 1.0, stored, square.stored.as_ref());
        kernels::multiply(&mut self.scratch, &self.values[..length]);
        target.fill(0.0);
        kernels::add_columns(target, &self.scratch, std::iter::repeat(1.0));
        for group in self.groups() {
            square.add_crossed_forms(group, stored, target);
            self.groups().for_each(|other| square.add_grouped_forms(group, other, target));
        }
    }

    /// `(high, low) += X v` in double-double precision.
    pub fn add_times_precisely(&self, vector: &[DoubleDouble], high: &mut [f64], low: &mut [f64]) {
        for (column, values) in self.stored().filter(|(column, _)| vector[*column].high != 0.0) {
            precise::add_scaled(high, low, vector[column], values);
        }
        for (columns, values) in self.groups() {
            precise::add_picked(high, low, vector, columns, values);
        }
        if !self.errors.is_empty() {
            let (stored, grouped) = self.errors.split_at(self.stored_length());
            let factor = |column: usize| vector[column].high;
            kernels::add_columns(
                low,
                stored,
                self.layout.stored_columns.iter().copied().map(factor),
            );
            self.add_grouped_times(grouped, factor, low);
        }
        precise::normalise(high, low);
    }

    /// `target += Xᵀ (high, low)` in double-double precision.
    pub fn add_transposed_precisely(&self, high: &[f64], low: &[f64], target: &mut [DoubleDouble]) {
        let (mut errors, mut ahead) = (self.errors.chunks_exact(self.height()), self.ahead.iter());
        for (column, values) in self.stored() {
            target[column] +=
                precise::dot(values, high, low, ahead.next().copied().unwrap_or_default());
            target[column] += errors.next().map_or(0.0, |errors| kernels::dot(errors, high)).into();
        }
        for (columns, values) in self.groups() {
            let errors = errors.next();
            // Here that only brings the processor's own fused multiplication.
            vectorised(
                #[inline(always)]
                || {
                    for (row, (&column, &value)) in columns.iter().zip(values).enumerate() {
                        let error = errors.map_or(0.0, |errors| errors[row]);
                        target[column as usize] += DoubleDouble { high: value, low: error }
                            * DoubleDouble { high: high[row], low: low[row] };
                    }
                },
            );
        }
    }
}
