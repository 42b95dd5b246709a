//! Orthogonal polynomials, as R's `poly` gives them.

use serde::{Deserialize, Serialize};

use super::Frame;
use super::points::Points;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{kernels, unit_scale};
use crate::pass::{Extent, Merge, Partitions, Pass, merged};

/// q₀ = 1 / norms[0], and qₖ₊₁ = ((x − shifts[k]) qₖ − norms[k] qₖ₋₁) / norms[k + 1], from q₋₁ = 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recurrence {
    pub shifts: Vec<f64>,
    pub norms: Vec<f64>,
}

impl Recurrence {
    /// q₁, q₂, … at `x`.
    pub(super) fn at(&self, x: f64) -> impl Iterator<Item = f64> {
        let (mut previous, mut current) = (0.0, self.norms[0].recip());
        self.shifts.iter().zip(self.norms.windows(2)).map(move |(shift, norms)| {
            (previous, current) =
                (current, ((x - shift) * current - norms[0] * previous) / norms[1]);
            current
        })
    }

    /// Their derivatives, from the derivative of the recurrence.
    pub(super) fn slopes_at(&self, x: f64) -> impl Iterator<Item = f64> {
        let (mut previous, mut current) = (0.0, 0.0);
        let lower = [self.norms[0].recip()].into_iter().chain(self.at(x));
        self.shifts.iter().zip(self.norms.windows(2)).zip(lower).map(
            move |((shift, norms), lower)| {
                (previous, current) =
                    (current, (lower + (x - shift) * current - norms[0] * previous) / norms[1]);
                current
            },
        )
    }
}

/// Stieltjes' procedure, with one pass for each degree. `None` if too few values are distinct.
pub(super) fn learn(
    points: &Points,
    degree: usize,
    frames: &Partitions<Frame>,
) -> Result<Option<Recurrence>> {
    let trial = Recurrence { shifts: Vec::new(), norms: vec![1.0] };
    let mut pass = SumPolynomial { points: points.clone(), trial, distinct: degree + 1 };
    let mut sums = frames.summarise(&pass)?;
    if sums.distinct.len() <= degree {
        return Ok(None);
    }
    // Stands in for each norm until its pass has measured it, so that no square overflows.
    let rough_norm = unit_scale(sums.extent.magnitude()).recip();
    pass.distinct = 0;
    for known in 0..=degree {
        pass.trial.norms[known] *= sums.squares.sqrt();
        if known < degree {
            pass.trial.shifts.push(sums.moment / sums.squares);
            pass.trial.norms.push(rough_norm);
            sums = frames.summarise(&pass)?;
        }
    }
    Ok(Some(pass.trial))
}

/// Sums of the highest polynomial of a recurrence.
#[derive(Serialize, Deserialize)]
pub struct SumPolynomial {
    points: Points,
    trial: Recurrence,
    /// How many distinct points to look for.
    distinct: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PolynomialSums {
    /// Σ q² and Σ x q², with each row counted by its frequency.
    squares: f64,
    moment: f64,
    extent: Extent,
    distinct: Vec<f64>,
}

impl Merge for PolynomialSums {
    fn merge(&mut self, later: Self) {
        self.squares += later.squares;
        self.moment += later.moment;
        self.extent.merge(later.extent);
        if self.distinct.len() <= super::formula::HIGHEST_DEGREE {
            self.distinct.extend(later.distinct);
            self.distinct.sort_by(f64::total_cmp);
            self.distinct.dedup();
        }
    }
}

impl SumPolynomial {
    /// Of pairs of a point and its count.
    fn sums(&self, points: impl Iterator<Item = (f64, f64)>) -> PolynomialSums {
        let highest = |x: f64| self.trial.at(x).last().unwrap_or(1.0);
        let (points, squares): (Vec<f64>, Vec<f64>) =
            points.map(|(x, count)| (x, count * highest(x).powi(2))).unzip();
        let mut distinct = Vec::new();
        for point in &points {
            if distinct.len() < self.distinct && !distinct.contains(point) {
                distinct.push(*point);
            }
        }
        PolynomialSums {
            squares: kernels::sum(&squares),
            moment: kernels::dot(&points, &squares),
            extent: kernels::extent(&points).into(),
            distinct,
        }
    }
}

impl Pass for SumPolynomial {
    type Input = Frame;
    type Output = PolynomialSums;

    fn run(&self, frame: &Frame, job: &Job) -> Result<PolynomialSums> {
        let batches = self.points.map(frame, job, |points| self.sums(points))?;
        Ok(merged(batches).unwrap_or_else(|| self.sums(std::iter::empty())))
    }
}
