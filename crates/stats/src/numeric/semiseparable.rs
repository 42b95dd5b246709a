//! An upper triangular matrix in which most columns are of a low rank above the diagonal.
//!
//! The root of a covariance is one when a category has most of the coefficients. It takes room and
//! time in proportion to the levels, not to their square.

use std::ops::Range;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::{Cholesky, kernels, matrix, packed};
use crate::error::Result;
use crate::job::Job;

/// Short rows, one after another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rows {
    width: usize,
    count: usize,
    #[serde(with = "packed")]
    entries: Vec<f64>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, count: 0, entries: Vec::new() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = f64>) {
        self.entries.extend(row);
        self.count += 1;
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.width..][..self.width]
    }

    pub fn dot(&self, row: usize, other: &[f64]) -> f64 {
        self.row(row).iter().zip(other).map(|(a, b)| a * b).sum()
    }

    pub fn add_to(&self, row: usize, factor: f64, sums: &mut [f64]) {
        sums.iter_mut().zip(self.row(row)).for_each(|(sum, entry)| *sum += factor * entry);
    }

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        let mut selected = Self::new(columns.len());
        rows.iter().for_each(|&row| selected.push(columns.iter().map(|&at| self.row(row)[at])));
        selected
    }

    fn is_sound(&self) -> bool {
        self.width.checked_mul(self.count) == Some(self.entries.len())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Column(#[serde(with = "packed")] Vec<f64>);

/// In the block's columns, entry (i, j) above the diagonal is `left[i] · right[j]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Semiseparable {
    /// For every row up to the block's end.
    left: Rows,
    right: Rows,
    #[serde(with = "packed")]
    diagonal: Vec<f64>,
    /// The columns before and after the block, each down to the diagonal.
    outside: Vec<Column>,
}

impl Semiseparable {
    pub(super) fn new(left: Rows, right: Rows, diagonal: Vec<f64>, outside: Vec<Vec<f64>>) -> Self {
        Self { left, right, diagonal, outside: outside.into_iter().map(Column).collect() }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len() + self.outside.len()
    }

    pub fn block(&self) -> Range<usize> {
        self.left.count - self.diagonal.len()..self.left.count
    }

    fn places_outside(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.block().start).chain(self.block().end..self.size())
    }

    fn column_outside(&self, column: usize) -> &[f64] {
        &self.outside[if column < self.block().end { column } else { column - self.diagonal.len() }]
            .0
    }

    /// For one that came from outside.
    pub(super) fn is_sound(&self) -> bool {
        self.left.is_sound()
            && self.right.is_sound()
            && (self.right.width, self.right.count) == (self.left.width, self.diagonal.len())
            && (self.diagonal.len()..=self.size()).contains(&self.left.count)
            && self.left.width <= self.outside.len()
            && self.places_outside().all(|column| self.column_outside(column).len() == column + 1)
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = &[f64]> {
        let outside = self.outside.iter().map(|column| &column.0[..]);
        [&self.left.entries[..], &self.right.entries, &self.diagonal].into_iter().chain(outside)
    }

    pub fn entry(&self, row: usize, column: usize) -> f64 {
        let block = self.block();
        match column.wrapping_sub(block.start) {
            _ if row > column => 0.0,
            _ if !block.contains(&column) => self.column_outside(column)[row],
            at if row == column => self.diagonal[at],
            at => self.left.dot(row, self.right.row(at)),
        }
    }

    pub fn to_dense(&self, job: &Job) -> Result<Mat<f64>> {
        matrix::build(self.size(), self.size(), job, |row, column| self.entry(row, column))
    }

    /// The length of each row.
    pub(super) fn lengths(&self) -> Vec<f64> {
        let (block, rank) = (self.block(), self.left.width);
        let whole = |row| {
            kernels::norm(&(row..self.size()).map(|at| self.entry(row, at)).collect::<Vec<_>>())
        };
        let length = |row| if block.contains(&row) { 0.0 } else { whole(row) };
        let mut lengths: Vec<f64> = (0..self.size()).map(length).collect();
        // A triangular root of the later rows of `right`, so that no square can cancel.
        let mut later = vec![vec![0.0; rank]; rank];
        for (at, row) in block.clone().enumerate().rev() {
            let inside = later.iter().map(|root| self.left.dot(row, root));
            let after = (block.end..self.size()).map(|column| self.column_outside(column)[row]);
            let parts: Vec<f64> = inside.chain(after).chain([self.diagonal[at]]).collect();
            lengths[row] = kernels::norm(&parts);
            let mut new = self.right.row(at).to_vec();
            for (place, root) in later.iter_mut().enumerate() {
                if new[place] != 0.0 {
                    let angle = kernels::givens(root[place], new[place]);
                    kernels::rotate(&mut root[place..], &mut new[place..], angle);
                }
            }
        }
        lengths
    }

    /// Applies a linear `map` to every column, and moves each to its place among `size` columns.
    /// In the block's rows, the map must only scale those columns, whose `places` stay together.
    pub fn mapped(&self, places: &[usize], size: usize, map: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let block = self.block();
        let moved = places[block.start]..places[block.start] + block.len();
        let of_left =
            |at| map(&(0..block.end).map(|row| self.left.row(row)[at]).collect::<Vec<_>>());
        let columns: Vec<Vec<f64>> = (0..self.left.width).map(of_left).collect();
        let mut left = Rows::new(columns.len());
        (0..moved.end).for_each(|row| left.push(columns.iter().map(|column| column[row])));
        let diagonal = map(&[&vec![0.0; block.start], &self.diagonal[..]].concat());
        let outside = (0..moved.start).chain(moved.end..size).map(|place| {
            let old = places.binary_search(&place).ok();
            let mut column = old.map_or_else(Vec::new, |old| map(self.column_outside(old)));
            column.resize(place + 1, 0.0);
            column
        });
        Self::new(left, self.right.clone(), diagonal[moved.clone()].to_vec(), outside.collect())
    }

    /// Solves in place with the `chosen` rows and columns, which include the whole block.
    fn solve(&self, chosen: &[usize], values: &mut [f64]) {
        let (block, mut sum) = (self.block(), vec![0.0; self.left.width]);
        for &place in chosen.iter().rev() {
            let known = if place < block.end { self.left.dot(place, &sum) } else { 0.0 };
            let value = (values[place] - known) / self.entry(place, place);
            if block.contains(&place) {
                self.right.add_to(place - block.start, value, &mut sum);
            } else {
                kernels::add_scaled(&mut values[..place], -value, self.column_outside(place));
            }
            values[place] = value;
        }
    }

    /// vᵀ V⁻¹ v for the ascending `chosen` rows and columns of V = R Rᵀ. They must include the whole
    /// block.
    ///
    /// Solving with their own triangle leaves I + F Fᵀ of V, where F has the few other columns.
    pub fn inverse_form(&self, values: &[f64], chosen: &[usize], job: &Job) -> Result<f64> {
        let solved = |given: &[f64]| {
            let mut all = given.to_vec();
            all.resize(self.size(), 0.0);
            self.solve(chosen, &mut all);
            chosen.iter().map(|&place| all[place]).collect::<Vec<_>>()
        };
        let others = self.places_outside().filter(|place| chosen.binary_search(place).is_err());
        let others: Vec<_> = others.map(|column| solved(self.column_outside(column))).collect();
        let mut rest = solved(values);
        let gram = matrix::build(others.len(), others.len(), job, |row, column| {
            f64::from(row == column) + kernels::dot(&others[row], &others[column])
        })?;
        let products: Vec<f64> = others.iter().map(|other| kernels::dot(other, &rest)).collect();
        let shares = Cholesky::new(&gram, job)?.solve(&products);
        others
            .iter()
            .zip(&shares)
            .for_each(|(other, by)| kernels::add_scaled(&mut rest, -by, other));
        Ok(kernels::dot(&rest, &rest) + kernels::dot(&shares, &shares))
    }
}
