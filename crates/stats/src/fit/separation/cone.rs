//! The projection of a point on the cone {d: a·d ≥ 0}, one constraint at a time.
//!
//! This is Lawson and Hanson's non-negative least squares for the shortest d = c + Σ μ a, μ ≥ 0,
//! with the QR factors of the binding normals kept up to date.

use crate::numeric::kernels::{add_scaled, dot, givens, norm, rotate};

/// A normal with less than this outside the span of the binding ones is in that span.
const DEPENDENT: f64 = 1e-13;

pub(super) struct Cone {
    point: Vec<f64>,
    /// The columns of Q and of R, and the multiplier of each binding constraint.
    orthonormal: Vec<Vec<f64>>,
    triangle: Vec<Vec<f64>>,
    multipliers: Vec<f64>,
}

impl Cone {
    pub fn new(point: Vec<f64>) -> Self {
        Self { point, orthonormal: Vec::new(), triangle: Vec::new(), multipliers: Vec::new() }
    }

    /// The projection so far with length one, unless it is no longer than `vanished`.
    pub fn direction(&self, vanished: f64) -> Option<Vec<f64>> {
        let mut direction = self.point.clone();
        self.orthogonalise(&mut direction);
        let length = norm(&direction);
        (length > vanished).then(|| direction.iter().map(|entry| entry / length).collect())
    }

    /// Takes in a constraint that is broken, and lets go of those that no longer bind.
    pub fn bind(&mut self, mut normal: Vec<f64>) {
        let mut column = self.orthogonalise(&mut normal);
        let length = norm(&normal);
        if length <= DEPENDENT {
            return;
        }
        column.push(length);
        self.orthonormal.push(normal.iter().map(|entry| entry / length).collect());
        self.triangle.push(column);
        self.multipliers.push(0.0);
        loop {
            let wanted = self.unconstrained();
            let negative = self
                .multipliers
                .iter()
                .zip(&wanted)
                .enumerate()
                .filter(|(_, (_, wanted))| **wanted < 0.0);
            let first = negative
                .map(|(place, (now, wanted))| (now / (now - wanted), place))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((share, place)) = first else {
                self.multipliers = wanted;
                return;
            };
            self.multipliers
                .iter_mut()
                .zip(wanted)
                .for_each(|(now, wanted)| *now += share * (wanted - *now));
            self.release(place);
        }
    }

    /// Removes a vector's part in the span, twice for the rounding of the first time. Gives that
    /// part.
    fn orthogonalise(&self, vector: &mut [f64]) -> Vec<f64> {
        let mut parts = vec![0.0; self.orthonormal.len()];
        for _ in 0..2 {
            for (part, axis) in parts.iter_mut().zip(&self.orthonormal) {
                let along = dot(axis, vector);
                add_scaled(vector, -along, axis);
                *part += along;
            }
        }
        parts
    }

    /// −R⁻¹ Qᵀ c.
    fn unconstrained(&self) -> Vec<f64> {
        let mut solution: Vec<f64> =
            self.orthonormal.iter().map(|axis| -dot(axis, &self.point)).collect();
        for (place, column) in self.triangle.iter().enumerate().rev() {
            let value = solution[place] / column[place];
            add_scaled(&mut solution[..place], -value, column);
            solution[place] = value;
        }
        solution
    }

    /// Removes a column of R, and rotates what follows back into a triangle.
    fn release(&mut self, place: usize) {
        self.multipliers.remove(place);
        self.triangle.remove(place);
        for row in place..self.triangle.len() {
            let angle = givens(self.triangle[row][row], self.triangle[row][row + 1]);
            for column in &mut self.triangle[row..] {
                let (above, below) = column.split_at_mut(row + 1);
                rotate(&mut above[row..], below, angle);
            }
            self.triangle[row].pop();
            let (before, after) = self.orthonormal.split_at_mut(row + 1);
            rotate(&mut before[row], &mut after[0], angle);
        }
        self.orthonormal.pop();
    }
}
