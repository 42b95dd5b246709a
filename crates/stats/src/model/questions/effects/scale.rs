//! The way from scores to what a model predicts, with its first two derivatives.

use std::f64::consts::{LN_2, LN_10};

use crate::design::Function;
use crate::family::{Family, Link};
use crate::model::Model;
use crate::numeric::kernels;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    family: Family,
    /// The transform of the target that predictions undo.
    transform: Option<Function>,
}

/// What is predicted for some rows. A slice with something for each score has one run for each.
pub(super) enum Means {
    /// One mean, and its first and second derivatives in the score.
    Single([Vec<f64>; 3]),
    /// A run of so many rows for each class, the first included.
    Classes { probabilities: Vec<f64>, rows: usize },
}

impl Scale {
    pub fn of(model: &Model) -> Self {
        Self { family: model.family(), transform: model.back_transform() }
    }

    /// Then an effect is the same whatever the other terms add to the score.
    pub fn is_linear(self) -> bool {
        matches!(self.family, Family::Glm(_, Link::Identity)) && self.transform.is_none()
    }

    /// How many means a row has.
    pub fn outcomes(self) -> usize {
        match self.family {
            Family::Glm(..) => 1,
            Family::Multinomial { classes } => classes,
        }
    }

    pub fn at(self, scores: &[f64]) -> Means {
        let mut means = self.family.means(scores);
        let Family::Glm(_, link) = self.family else {
            return Means::Classes {
                probabilities: means,
                rows: scores.len() / self.family.scores(),
            };
        };
        if let Some(inverse) = self.transform.and_then(Function::inverse) {
            means.iter_mut().for_each(|mean| *mean = inverse(*mean));
        }
        let derivatives = |score: f64, mean: f64| match self.transform {
            None => link.derivatives(score, mean),
            Some(Function::Sqrt) => (2.0 * score.max(0.0), 2.0 * f64::from(score > 0.0)),
            Some(Function::Log1p) => (mean + 1.0, mean + 1.0),
            Some(Function::Log2) => (mean * LN_2, mean * LN_2 * LN_2),
            Some(Function::Log10) => (mean * LN_10, mean * LN_10 * LN_10),
            Some(_) => (mean, mean),
        };
        let (first, second) = scores.iter().zip(&means).map(|(&s, &m)| derivatives(s, m)).unzip();
        Means::Single([means, first, second])
    }
}

impl Means {
    pub fn values(&self, outcome: usize) -> &[f64] {
        match self {
            Self::Single([means, ..]) => means,
            Self::Classes { probabilities, rows } => &probabilities[outcome * rows..][..*rows],
        }
    }

    /// The derivative of an outcome's mean in each score, times each row's weight.
    pub fn gradient(&self, outcome: usize, weights: &[f64]) -> Vec<f64> {
        let (mut runs, rows) = match self {
            Self::Single([_, first, _]) => (first.clone(), first.len()),
            Self::Classes { probabilities, rows } => {
                let mut runs = probabilities[*rows..].to_vec();
                for (run, class) in runs.chunks_exact_mut(*rows).zip(1..) {
                    let is_own = f64::from(class == outcome);
                    kernels::update(run, self.values(outcome), |other, own| own * (is_own - other));
                }
                (runs, *rows)
            }
        };
        runs.chunks_exact_mut(rows).for_each(|run| kernels::multiply(run, weights));
        runs
    }

    /// The derivative of that gradient as the scores move along `direction`.
    pub fn curvature(&self, outcome: usize, weights: &[f64], direction: &[f64]) -> Vec<f64> {
        let (probabilities, rows) = match self {
            Self::Single([.., second]) => {
                let factors = second.iter().zip(weights).zip(direction);
                return factors.map(|((second, weight), step)| second * weight * step).collect();
            }
            Self::Classes { probabilities, rows } => (probabilities, *rows),
        };
        let (classes, mut runs) = (probabilities.len() / rows, vec![0.0; direction.len()]);
        for (row, weight) in weights.iter().enumerate() {
            let chance = |class: usize| probabilities[class * rows + row];
            let step =
                |class: usize| class.checked_sub(1).map_or(0.0, |at| direction[at * rows + row]);
            let mean: f64 = (1..classes).map(|class| chance(class) * step(class)).sum();
            for class in 1..classes {
                let own = (f64::from(class == outcome) - chance(class)) * (step(outcome) - mean);
                runs[(class - 1) * rows + row] =
                    weight * chance(outcome) * (own - chance(class) * (step(class) - mean));
            }
        }
        runs
    }
}
