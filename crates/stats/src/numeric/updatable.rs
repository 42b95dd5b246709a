//! A Cholesky factor that gains and loses columns, each for the price of one solve.

use super::{Cholesky, kernels};

/// The rows of `L`, each as far as the diagonal.
pub struct UpdatableCholesky(Vec<Vec<f64>>);

/// A new column's part along the factor's own columns.
pub struct Projection {
    row: Vec<f64>,
    /// Its squared distance from their span.
    pub pivot: f64,
}

impl From<Cholesky> for UpdatableCholesky {
    /// Of the columns that were not skipped.
    fn from(factor: Cholesky) -> Self {
        Self(factor.without_skipped().rows())
    }
}

impl UpdatableCholesky {
    fn forward(&self, mut right: Vec<f64>) -> Vec<f64> {
        for (place, row) in self.0.iter().enumerate() {
            right[place] =
                (right[place] - kernels::dot(&row[..place], &right[..place])) / row[place];
        }
        right
    }

    fn backward(&self, mut right: Vec<f64>) -> Vec<f64> {
        for (place, row) in self.0.iter().enumerate().rev() {
            let solved = right[place] / row[place];
            right[place] = solved;
            kernels::add_scaled(&mut right[..place], -solved, &row[..place]);
        }
        right
    }

    pub fn solve(&self, right: Vec<f64>) -> Vec<f64> {
        self.backward(self.forward(right))
    }

    /// `crossed` and `diagonal` are the new column's entries in the matrix.
    pub fn project(&self, crossed: Vec<f64>, diagonal: f64) -> Projection {
        let row = self.forward(crossed);
        Projection { pivot: diagonal - kernels::dot(&row, &row), row }
    }

    /// The combination of the factor's columns that is nearest to the new one.
    pub fn combination(&self, projection: &Projection) -> Vec<f64> {
        self.backward(projection.row.clone())
    }

    /// The pivot must be positive.
    pub fn push(&mut self, Projection { mut row, pivot }: Projection) {
        row.push(pivot.sqrt());
        self.0.push(row);
    }

    /// Each later row is left with an entry past the diagonal, which a Givens rotation clears.
    pub fn remove(&mut self, place: usize) {
        self.0.remove(place);
        let mut rotations = Vec::<(f64, f64)>::with_capacity(self.0.len() - place);
        for row in &mut self.0[place..] {
            let entries = &mut row[place..];
            let mut carried = entries[0];
            for (at, &(cos, sin)) in rotations.iter().enumerate() {
                let next = entries[at + 1];
                (entries[at], carried) = (cos * carried + sin * next, cos * next - sin * carried);
            }
            let last = entries[rotations.len() + 1];
            entries[rotations.len()] = carried.hypot(last);
            rotations.push(kernels::givens(carried, last));
            row.pop();
        }
    }
}
