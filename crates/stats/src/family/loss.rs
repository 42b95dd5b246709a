//! What a fit minimises in each row.

use serde::{Deserialize, Serialize};

use super::{Family, each_row, multinomial};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    /// Half the unit deviance.
    Deviance(Family),
    /// √(error² + width²) + tilt × error, which leads the way to a quantile's fit.
    SmoothAbsolute { width: f64, tilt: f64 },
}

/// What some rows add to the loss and its derivatives.
#[derive(Debug, Default)]
pub struct RowTerms {
    pub loss: Vec<f64>,
    /// The generalised residual, which is minus the derivative of the loss: a run for each score.
    pub residual: Vec<f64>,
    /// The expected second derivative: a run for each of `Loss::pairs`.
    pub hessian: Vec<f64>,
}

/// The lower triangle of a matrix over so many scores.
pub(super) fn pairs(scores: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..scores).flat_map(|first| (0..=first).map(move |second| (first, second)))
}

impl Loss {
    /// How many scores a row has.
    pub fn scores(self) -> usize {
        match self {
            Self::Deviance(family) => family.scores(),
            Self::SmoothAbsolute { .. } => 1,
        }
    }

    /// The lower triangle of a matrix over the scores.
    pub fn pairs(self) -> impl Iterator<Item = (usize, usize)> {
        pairs(self.scores())
    }

    pub fn derive(self, scores: &[f64], response: &[f64]) -> RowTerms {
        let rows = response.len();
        let (mut loss, mut residual) = (vec![0.0; rows], vec![0.0; scores.len()]);
        let mut hessian = vec![0.0; self.pairs().count() * rows];
        let outputs = [&mut loss[..], &mut residual, &mut hessian];
        match self {
            Self::Deviance(Family::Glm(distribution, link)) => {
                distribution.definition().derive(link, scores, response, outputs)
            }
            Self::Deviance(Family::Multinomial { .. }) => {
                multinomial::derive(scores, response, outputs)
            }
            Self::SmoothAbsolute { width, tilt } => {
                each_row(scores, response, outputs, |score, y| {
                    let error = y - score;
                    let size = (error * error + width * width).sqrt();
                    [size + tilt * error, error / size + tilt, (width / size).powi(2) / size]
                })
            }
        }
        RowTerms { loss, residual, hessian }
    }
}
