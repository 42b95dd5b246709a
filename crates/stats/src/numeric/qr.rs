//! The R of a tall, narrow matrix's QR factorisation, updated a block of rows at a time.

use serde::{Deserialize, Serialize};

use super::kernels;

/// A sum of squares in this range has lost nothing to underflow or overflow.
pub(super) const SAFE_SQUARES: std::ops::Range<f64> = 1e-280..1e280;

/// Quicker than `kernels::norm` for all but extreme values, and NaN if any value is.
fn length(values: &[f64]) -> f64 {
    match kernels::dot(values, values) {
        squares if SAFE_SQUARES.contains(&squares) || squares.is_nan() => squares.sqrt(),
        _ => kernels::norm(values),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowwiseQr {
    size: usize,
    /// One column after another, each in full.
    upper: Vec<f64>,
}

impl RowwiseQr {
    /// Of a matrix without rows.
    pub fn new(size: usize) -> Self {
        Self { size, upper: vec![0.0; size * size] }
    }

    /// It has the inner products that the matrix's own column has.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.upper[column * self.size..][..self.size]
    }

    pub fn column_length(&self, column: usize) -> f64 {
        length(self.column(column))
    }

    pub fn is_finite(&self) -> bool {
        self.upper.iter().all(|entry| entry.is_finite())
    }

    /// Adds rows by Householder's reflections, and overwrites them. `block` has one column after
    /// another, and those that are not among the ascending `columns` count as zero.
    pub fn absorb(&mut self, block: &mut [f64], columns: &[usize]) {
        let (size, height) = (self.size, block.len() / self.size);
        for (place, &column) in columns.iter().enumerate() {
            let (own, later) = block[column * height..].split_at_mut(height);
            let (own_length, pivot) = (length(own), self.upper[column * (size + 1)]);
            if own_length < f64::MIN_POSITIVE {
                continue;
            }
            let length = pivot.hypot(own_length).copysign(pivot);
            let head = pivot + length;
            self.upper[column * (size + 1)] = -length;
            for &other in &columns[place + 1..] {
                let entry = &mut self.upper[other * size + column];
                let values = &mut later[(other - column - 1) * height..][..height];
                let share = (*entry + kernels::dot(own, values) / head) / length;
                *entry -= share * head;
                kernels::add_scaled(values, -share, own);
            }
        }
    }

    /// Adds the rows that another factor stands for.
    pub fn append(&mut self, mut other: Self) {
        self.absorb(&mut other.upper, &Vec::from_iter(0..self.size));
    }

    /// Solves R x = `target` in the rows and the ascending `columns` that were absorbed.
    pub fn solve(&self, columns: &[usize], target: &[f64]) -> Vec<f64> {
        let (mut rest, mut solution) = (target.to_vec(), vec![0.0; self.size - 1]);
        for &column in columns.iter().rev() {
            solution[column] = rest[column] / self.column(column)[column];
            kernels::add_scaled(&mut rest, -solution[column], self.column(column));
        }
        solution
    }
}
