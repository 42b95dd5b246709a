//! Orthogonal polynomials, as R's `poly` gives them.

use serde::{Deserialize, Serialize};

use crate::numeric::kernels;

/// q₀ = 1 / norms[0], and qₖ₊₁ = ((x − shifts[k]) qₖ − norms[k] qₖ₋₁) / norms[k + 1], from q₋₁ = 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recurrence {
    pub shifts: Vec<f64>,
    pub norms: Vec<f64>,
}

impl Recurrence {
    /// The polynomials that are orthonormal on these points, each counted `counts` times.
    ///
    /// `None` unless there are more distinct points than the degree.
    pub(super) fn learn(points: &[f64], counts: &[f64], degree: usize) -> Option<Self> {
        let mut distinct = Vec::new();
        points.iter().find(|&point| {
            if !distinct.contains(point) {
                distinct.push(*point);
            }
            distinct.len() > degree
        })?;
        let mut recurrence = Self { shifts: Vec::new(), norms: vec![kernels::sum(counts).sqrt()] };
        // Carrying the root of each count inside the polynomials makes every sum a plain one.
        let mut current: Vec<f64> =
            counts.iter().map(|count| count.sqrt() / recurrence.norms[0]).collect();
        let mut previous = vec![0.0; points.len()];
        for k in 0..degree {
            let shift = kernels::sum_of(points, &current, |x, q| x * q * q);
            for ((previous, x), q) in previous.iter_mut().zip(points).zip(&current) {
                *previous = (x - shift) * q - recurrence.norms[k] * *previous;
            }
            let norm = kernels::norm(&previous);
            previous.iter_mut().for_each(|value| *value /= norm);
            std::mem::swap(&mut previous, &mut current);
            recurrence.shifts.push(shift);
            recurrence.norms.push(norm);
        }
        Some(recurrence)
    }

    /// q₁, q₂, … at `x`.
    pub(super) fn at(&self, x: f64) -> impl Iterator<Item = f64> {
        let (mut previous, mut current) = (0.0, self.norms[0].recip());
        self.shifts.iter().zip(self.norms.windows(2)).map(move |(shift, norms)| {
            (previous, current) =
                (current, ((x - shift) * current - norms[0] * previous) / norms[1]);
            current
        })
    }
}
