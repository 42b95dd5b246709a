//! Cholesky's factor of a matrix with a long diagonal block, as a category's columns give.
//!
//! Once the few columns before the block are eliminated, it is a diagonal less a matrix of their
//! rank. Its factor is then semiseparable: entry (i, j) is `overlaps[i] · gains[j]`. So the columns
//! keep their order and their pivots, at a cost that is linear in the block's length.

use std::ops::Range;

use faer::Mat;

use super::semiseparable::{Rows, Semiseparable};
use super::{Cholesky, kernels, matrix};
use crate::error::Result;
use crate::job::Job;

/// A shorter block is factored as quickly with the rest.
const SHORTEST_BLOCK: usize = 128;
/// So is one that is not this many times longer than the rest of the matrix.
const LEAST_RATIO: usize = 6;

/// The factor's columns up to the end of the block. Skipped ones are those of the identity.
#[derive(Clone, Debug)]
pub struct Arrow {
    lead: Cholesky,
    pub block: Range<usize>,
    /// For each column of the block: its row of the factor before the block; what that multiplies;
    /// the matrix's diagonal entry; and the root of its pivot, if it was kept.
    overlaps: Rows,
    gains: Rows,
    diagonal: Vec<f64>,
    roots: Vec<Option<f64>>,
    /// A column for each of the factor's rows after the block.
    crossed: Mat<f64>,
}

/// The columns around the middle one that are exactly orthogonal, if they are most of the matrix.
pub fn diagonal_block(matrix: &Mat<f64>) -> Option<Range<usize>> {
    let (size, middle) = (matrix.ncols(), matrix.ncols() / 2);
    if size < SHORTEST_BLOCK {
        return None;
    }
    let is_clear = |column: usize, rows: Range<usize>| {
        kernels::sum_of(
            &matrix.col_as_slice(column)[rows.clone()],
            &matrix.col_as_slice(column)[rows],
            |entry, _| entry.abs(),
        ) == 0.0
    };
    let end = (middle..size).find(|&column| !is_clear(column, middle..column)).unwrap_or(size);
    let before = (0..middle).rfind(|&column| !is_clear(column, column + 1..end));
    let block = before.map_or(0, |column| column + 1)..end;
    (block.len() >= LEAST_RATIO * (size - block.len())).then_some(block)
}

impl Arrow {
    /// Also gives what is left to factor of the columns after the block.
    pub fn new(
        matrix: &Mat<f64>,
        block: Range<usize>,
        job: &Job,
        keep: &mut dyn FnMut(usize, f64) -> bool,
    ) -> Result<(Self, Mat<f64>)> {
        let rank = block.start;
        let lead = Cholesky::dense(matrix.get(..rank, ..rank), job, &mut *keep)?;
        let (mut overlaps, mut gains) = (Rows::new(rank), Rows::new(rank));
        let diagonal: Vec<f64> = block.clone().map(|column| matrix[(column, column)]).collect();
        // The inverse of the leading columns' Gram matrix, less what the block so far explains.
        let (mut inverse, mut roots) = (Mat::<f64>::identity(rank, rank), Vec::new());
        for (column, entry) in block.clone().zip(&diagonal) {
            job.check()?;
            let mut overlap = matrix.col_as_slice(column)[..rank].to_vec();
            lead.forward(&mut overlap);
            let mut gain = matrix::times(&inverse, &overlap);
            let pivot = entry - kernels::dot(&overlap, &gain);
            let root = (keep(column, pivot) && pivot > 0.0).then(|| pivot.sqrt());
            gain.iter_mut().for_each(|gain| *gain = root.map_or(0.0, |root| -*gain / root));
            overlap.iter_mut().filter(|_| root.is_none()).for_each(|entry| *entry = 0.0);
            for (place, &factor) in gain.iter().enumerate() {
                kernels::add_scaled(inverse.col_as_slice_mut(place), factor, &gain);
            }
            overlaps.push(overlap);
            gains.push(gain);
            roots.push(root);
        }
        let (end, crossed) = (block.end, Mat::new());
        let mut arrow = Self { lead, block, overlaps, gains, diagonal, roots, crossed };
        let mut crossed = matrix.get(..end, end..).to_owned();
        for column in 0..crossed.ncols() {
            job.check()?;
            arrow.forward(crossed.col_as_slice_mut(column));
        }
        let mut rest = matrix.get(end.., end..).to_owned();
        matrix::add_product(rest.as_mut(), -1.0, crossed.transpose(), crossed.as_ref());
        arrow.crossed = crossed;
        Ok((arrow, rest))
    }

    pub fn is_complete(&self) -> bool {
        self.lead.is_complete() && self.roots.iter().all(Option::is_some)
    }

    /// `later` are the kept columns after the block, counted from its end.
    pub fn without_skipped(self, later: &[usize]) -> Self {
        let leading = self.lead.kept();
        let own: Vec<usize> =
            (0..self.roots.len()).filter(|&at| self.roots[at].is_some()).collect();
        let rows = leading.iter().copied().chain(own.iter().map(|at| self.block.start + at));
        let rows: Vec<usize> = rows.collect();
        let crossed = |row: usize, column: usize| self.crossed[(rows[row], later[column])];
        Self {
            block: leading.len()..rows.len(),
            overlaps: self.overlaps.select(&own, &leading),
            gains: self.gains.select(&own, &leading),
            diagonal: own.iter().map(|&at| self.diagonal[at]).collect(),
            roots: own.iter().map(|&at| self.roots[at]).collect(),
            crossed: Mat::from_fn(rows.len(), later.len(), crossed),
            lead: self.lead.without_skipped(),
        }
    }

    /// Of the factor, on or below the diagonal and before the block's end.
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        let Range { start, end } = self.block;
        match (row.checked_sub(start), column.checked_sub(start)) {
            _ if row >= end => self.crossed[(column, row - end)],
            (None, _) => self.lead.entry(row, column),
            (Some(row), None) => self.overlaps.row(row)[column],
            (Some(row), Some(column)) if row == column => self.roots[row].unwrap_or(1.0),
            (Some(row), Some(column)) => {
                kernels::dot(self.overlaps.row(row), self.gains.row(column))
            }
        }
    }

    /// Solves with the factor for as many values as there are, and takes their part off those after
    /// the block.
    pub fn forward(&self, values: &mut [f64]) {
        let (head, later) = values.split_at_mut(self.block.end.min(values.len()));
        let (leading, own) = head.split_at_mut(self.block.start.min(head.len()));
        self.lead.forward(leading);
        let mut sum = leading.to_vec();
        for (at, value) in own.iter_mut().enumerate() {
            *value =
                self.roots[at].map_or(0.0, |root| (*value - self.overlaps.dot(at, &sum)) / root);
            self.gains.add_to(at, *value, &mut sum);
        }
        for (column, value) in later.iter_mut().enumerate() {
            *value -= kernels::dot(self.crossed.col_as_slice(column), head);
        }
    }

    /// Solves with the transpose, once the values after the block have been solved for.
    pub fn backward(&self, values: &mut [f64]) {
        let (head, later) = values.split_at_mut(self.block.end.min(values.len()));
        for (column, value) in later.iter().enumerate() {
            kernels::add_scaled(head, -value, self.crossed.col_as_slice(column));
        }
        let (leading, own) = head.split_at_mut(self.block.start.min(head.len()));
        let mut sum = vec![0.0; leading.len()];
        for (at, value) in own.iter_mut().enumerate().rev() {
            *value = self.roots[at].map_or(0.0, |root| (*value - self.gains.dot(at, &sum)) / root);
            self.overlaps.add_to(at, *value, &mut sum);
        }
        kernels::add_scaled(leading, -1.0, &sum);
        self.lead.backward(leading);
    }

    /// The inverse of the transpose, given its columns `outside` the block.
    pub fn inverse_root(&self, outside: Vec<Vec<f64>>) -> Semiseparable {
        let (rank, mut left) = (self.block.start, Rows::new(self.block.start));
        let entry = |row: usize, column: usize| outside[column].get(row).copied().unwrap_or(0.0);
        (0..rank).for_each(|row| left.push((0..rank).map(|column| entry(row, column))));
        for (at, diagonal) in self.diagonal.iter().enumerate() {
            let scale = self.roots[at].map_or(0.0, |_| -diagonal.recip());
            left.push(self.overlaps.row(at).iter().map(|overlap| overlap * scale));
        }
        let diagonal = self.roots.iter().map(|root| root.map_or(1.0, f64::recip)).collect();
        Semiseparable::new(left, self.gains.clone(), diagonal, outside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::tests::assert_near;
    use crate::inference::Root;
    use crate::numeric::Triangle;

    const LEVELS: usize = 140;

    /// With `repeats`, a column before the levels, one of them and one after are collinear.
    fn gram(before: usize, after: usize, repeats: bool) -> Mat<f64> {
        let mut random = fastrand::Rng::with_seed(1);
        let size = before + LEVELS + after;
        let mut design = Mat::from_fn(3 * LEVELS, size, |row, column| {
            match column.checked_sub(before).filter(|&level| level < LEVELS) {
                Some(level) => f64::from(row % LEVELS == level),
                None => random.f64(),
            }
        });
        for (from, to) in [(0, 1), (before + 5, 2), (before + 9, size - 2)] {
            let column = design.col(from).to_owned();
            repeats.then(|| design.col_mut(to).copy_from(column));
        }
        design.transpose() * &design
    }

    #[test]
    fn a_diagonal_block_changes_no_result() {
        let job = Job::default();
        for (before, after, repeats) in [(0, 0, false), (0, 3, false), (2, 0, false), (4, 3, true)]
        {
            let matrix = gram(before, after, repeats);
            assert_eq!(diagonal_block(&matrix), Some(before..before + LEVELS));
            let keep = |_, pivot| pivot > 1e-9;
            let quick = Cholesky::keeping(&matrix, &job, keep).unwrap();
            let plain = Cholesky::dense(matrix.as_ref(), &job, keep).unwrap();
            assert_near(&quick.rows().concat(), &plain.rows().concat(), 1e-12);
            let values: Vec<f64> = (0..matrix.ncols()).map(|at| (at as f64).sin()).collect();
            for part in [&values[..1], &values[..100], &values] {
                assert_near(&quick.solve(part), &plain.solve(part), 1e-11);
            }

            let factors = [quick, plain].map(Cholesky::without_skipped);
            let roots = factors.map(|factor| Root::of_inverse(&factor, &job).unwrap());
            let size = matrix.ncols() - 3 * usize::from(repeats);
            for tested in [0..size, 1..size, 0..2, 2..size - 1] {
                let tested = Vec::from_iter(tested);
                let wald = |root: &Root| [root.wald(&values[..size], &tested, &job).unwrap()];
                assert_near(&wald(&roots[0]), &wald(&roots[1]), 1e-11);
            }
            let [quick, plain] = roots.map(Triangle::from);
            assert!(matches!(quick, Triangle::Compact(_)) && quick.size() == size);
            assert_near(&quick.columns(), &plain.columns(), 1e-11);
            assert_near(&quick.lengths(), &plain.lengths(), 1e-11);
        }
    }
}
