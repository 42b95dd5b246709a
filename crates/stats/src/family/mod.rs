//! A distribution and a link, and from them the loss of a row and its derivatives in the row's
//! score. A family sees slices, never the matrix.
//!
//! Where a row has several scores, a slice holds one run of rows for each, one run after another.

#![deny(clippy::wildcard_enum_match_arm)]

mod binomial;
mod distribution;
mod gamma;
mod gaussian;
mod link;
mod loss;
mod multinomial;
mod negative_binomial;
mod poisson;
mod proportion;
#[cfg(test)]
mod tests;
mod tweedie;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use distribution::{Distribution, Support};
pub use link::Link;
pub use loss::{Loss, RowTerms};
pub use negative_binomial::NegativeBinomial;
pub use tweedie::Tweedie;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// A generalised linear model.
    Glm(Distribution, Link),
    /// The response is a class from 0, and each class after the first has a score against it.
    Multinomial { classes: usize },
}

/// Room for the fields of [`RowTerms`], in their order.
type Outputs<'a> = [&'a mut [f64]; 3];

/// What defines a [`Distribution`].
trait ExponentialFamily {
    /// The link under which the observed and the expected Hessian are the same, if it is offered.
    fn canonical_link(&self) -> Option<Link>;

    /// V(μ): the variance, up to the dispersion.
    fn variance(&self, mean: f64) -> f64;

    /// Twice the log-likelihood that `y` loses by having this mean instead of itself.
    fn unit_deviance(&self, y: f64, mean: f64) -> f64;

    /// See [`Distribution::saturated_log_likelihood`].
    fn saturated_log_likelihood(&self, _y: f64, _size: f64) -> f64 {
        f64::NAN
    }

    /// Of rows that have the same `size`. An override must give the same, faster.
    fn saturated_log_likelihoods(&self, response: &[f64], size: f64) -> Vec<f64> {
        response.iter().map(|&y| self.saturated_log_likelihood(y, size)).collect()
    }

    /// The derivative of the expected Hessian in the score.
    fn hessian_slope(&self, link: Link, score: f64) -> f64;

    /// Whether that derivative is zero everywhere, so that a fit need sum the Hessian only once.
    fn has_constant_hessian(&self, _: Link) -> bool {
        false
    }

    /// An override must give the same, faster or further into the tails.
    fn derive(&self, link: Link, scores: &[f64], response: &[f64], outputs: Outputs) {
        derive_from_definitions(self, link, scores, response, outputs);
    }
}

fn derive_from_definitions(
    distribution: &(impl ExponentialFamily + ?Sized),
    link: Link,
    scores: &[f64],
    response: &[f64],
    outputs: Outputs,
) {
    each_row(scores, response, outputs, |score, y| {
        let (mean, slope) = (link.inverse(score), link.derivative(score));
        let factor = slope / distribution.variance(mean);
        [0.5 * distribution.unit_deviance(y, mean), (y - mean) * factor, slope * factor]
    });
}

#[inline(always)]
fn each_row(
    scores: &[f64],
    response: &[f64],
    [loss, residual, hessian]: Outputs,
    terms: impl Fn(f64, f64) -> [f64; 3],
) {
    crate::numeric::vectorised(
        #[inline(always)]
        move || {
            let outputs = loss.iter_mut().zip(residual).zip(hessian);
            for ((&score, &y), ((loss, residual), hessian)) in
                scores.iter().zip(response).zip(outputs)
            {
                [*loss, *residual, *hessian] = terms(score, y);
            }
        },
    );
}

impl Family {
    /// Least squares.
    pub const GAUSSIAN: Self = Self::Glm(Distribution::Gaussian, Link::Identity);

    /// How many scores a row has.
    pub fn scores(self) -> usize {
        match self {
            Self::Glm(..) => 1,
            Self::Multinomial { classes } => classes - 1,
        }
    }

    /// How many values the response can take, or zero if it is a number.
    pub fn classes(self) -> usize {
        match self {
            Self::Glm(Distribution::Binomial, _) => 2,
            Self::Glm(..) => 0,
            Self::Multinomial { classes } => classes,
        }
    }

    /// `None` for classes.
    pub fn support(self) -> Option<Support> {
        let Self::Glm(distribution, _) = self else { return None };
        Some(distribution.support())
    }

    /// The classes that a response counts as in a search for separation.
    pub fn sides(self, y: f64) -> RangeInclusive<usize> {
        self.support().map_or(y as usize..=y as usize, |support| support.sides(y))
    }

    pub fn is_canonical(self) -> bool {
        match self {
            Self::Glm(distribution, link) => {
                Some(link) == distribution.definition().canonical_link()
            }
            Self::Multinomial { .. } => true,
        }
    }

    pub fn has_constant_hessian(self) -> bool {
        match self {
            Self::Glm(distribution, link) => distribution.definition().has_constant_hessian(link),
            Self::Multinomial { .. } => false,
        }
    }

    pub fn derive(self, scores: &[f64], response: &[f64]) -> RowTerms {
        Loss::Deviance(self).derive(scores, response)
    }

    /// From a row's weighted loss and its generalised residual. It has the sign of y − μ.
    pub fn deviance_residual(self, loss: f64, residual: f64) -> f64 {
        let is_falling = matches!(self, Self::Glm(_, Link::Inverse));
        (2.0 * loss.abs()).sqrt().copysign(if is_falling { -residual } else { residual })
    }

    /// Each row's mean. A multinomial family has a run for each class, the first included.
    pub fn means(self, scores: &[f64]) -> Vec<f64> {
        match self {
            Self::Glm(_, link) => link.means(scores),
            Self::Multinomial { .. } => {
                multinomial::softmax(scores, scores.len() / self.scores()).probabilities
            }
        }
    }

    /// The derivative of ½ log det I in each score, given xᵀ I⁻¹ x for each of `Loss::pairs`.
    pub fn jeffreys_slope(self, scores: &[f64], forms: &[f64]) -> Vec<f64> {
        match self {
            Self::Glm(distribution, link) => {
                let slope = |&score: &f64| distribution.definition().hessian_slope(link, score);
                scores.iter().zip(forms).map(|(score, form)| 0.5 * slope(score) * form).collect()
            }
            Self::Multinomial { .. } => multinomial::jeffreys_slope(self.scores(), scores, forms),
        }
    }

    /// The scores that give every row the response's `mean`, or each class its share of the weight.
    pub fn null_scores(self, mean: f64, class_weights: &[f64]) -> Vec<f64> {
        match self {
            Self::Glm(_, link) => vec![link.score(mean)],
            Self::Multinomial { .. } => {
                class_weights[1..].iter().map(|weight| (weight / class_weights[0]).ln()).collect()
            }
        }
    }
}
