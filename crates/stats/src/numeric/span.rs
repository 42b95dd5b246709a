//! The space that some vectors span, built up one vector at a time (Gram–Schmidt).

use super::kernels::{add_scaled, dot, norm};

/// A vector with less than this share of its length outside the span adds no dimension.
const DEPENDENT: f64 = 1e-7;

/// Orthonormal vectors.
#[derive(Default)]
pub struct Span(Vec<Vec<f64>>);

impl Span {
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// Gives the vector's coordinates. If it adds a dimension, there is one more than before.
    pub fn add(&mut self, mut vector: Vec<f64>) -> Vec<f64> {
        let (length, mut coordinates) = (norm(&vector), vec![0.0; self.rank()]);
        // The second round takes off what rounding left of the first.
        for _ in 0..2 {
            for (unit, coordinate) in self.0.iter().zip(&mut coordinates) {
                let share = dot(unit, &vector);
                add_scaled(&mut vector, -share, unit);
                *coordinate += share;
            }
        }
        let rest = norm(&vector);
        if rest > DEPENDENT * length {
            vector.iter_mut().for_each(|entry| *entry /= rest);
            self.0.push(vector);
            coordinates.push(rest);
        }
        coordinates
    }
}
