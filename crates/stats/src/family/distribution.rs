//! The distributions, and what tells them apart besides their formulas.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{
    ExponentialFamily, Link, NegativeBinomial, Tweedie, binomial, gamma, gaussian, poisson,
    proportion,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distribution {
    Gaussian,
    /// Of one trial.
    Binomial,
    /// Of the share of several.
    Proportion,
    Poisson,
    NegativeBinomial(NegativeBinomial),
    Gamma,
    Tweedie(Tweedie),
}

/// The values that a response can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Real,
    /// From 0 to 1.
    Unit,
    NonNegative,
    Positive,
}

impl Distribution {
    pub(super) fn definition(&self) -> &dyn ExponentialFamily {
        match self {
            Self::Gaussian => &gaussian::Gaussian,
            Self::Binomial => &binomial::Binomial,
            Self::Proportion => &proportion::Proportion,
            Self::Poisson | Self::NegativeBinomial(NegativeBinomial::POISSON) => &poisson::Poisson,
            Self::NegativeBinomial(distribution) => distribution,
            Self::Gamma => &gamma::Gamma,
            Self::Tweedie(distribution) => distribution,
        }
    }

    /// The links that it can be fitted with, the default first.
    pub fn links(self) -> &'static [Link] {
        match self {
            Self::Gaussian => &[Link::Identity],
            Self::Binomial | Self::Proportion => {
                &[Link::Logit, Link::Probit, Link::Cauchit, Link::Cloglog]
            }
            Self::Poisson | Self::NegativeBinomial(_) | Self::Tweedie(_) => &[Link::Log],
            Self::Gamma => &[Link::Log, Link::Inverse],
        }
    }

    pub fn support(self) -> Support {
        match self {
            Self::Gaussian => Support::Real,
            Self::Binomial | Self::Proportion => Support::Unit,
            Self::Tweedie(Tweedie { power: 2.0.. }) | Self::Gamma => Support::Positive,
            Self::Poisson | Self::NegativeBinomial(_) | Self::Tweedie(_) => Support::NonNegative,
        }
    }

    /// True if the variance is known only up to a factor, which the fit has to estimate.
    pub fn has_dispersion(self) -> bool {
        match self {
            Self::Gaussian | Self::Gamma | Self::Tweedie(_) => true,
            Self::Binomial | Self::Proportion | Self::Poisson | Self::NegativeBinomial(_) => false,
        }
    }

    /// The log-likelihood of `y` at a mean of `y`. NaN where there is no closed form. `size` is a
    /// proportion's trials or a gamma's shape.
    pub fn saturated_log_likelihood(self, y: f64, size: f64) -> f64 {
        self.definition().saturated_log_likelihood(y, size)
    }

    /// The same for rows that have one `size`.
    pub fn saturated_log_likelihoods(self, response: &[f64], size: f64) -> Vec<f64> {
        self.definition().saturated_log_likelihoods(response, size)
    }
}

impl Support {
    pub fn contains(self, y: f64) -> bool {
        match self {
            Self::Real => true,
            Self::Unit => (0.0..=1.0).contains(&y),
            Self::NonNegative => y >= 0.0,
            Self::Positive => y > 0.0,
        }
    }

    /// The classes that `y` counts as in a search for separation: 0 if its likelihood rises for
    /// ever as its mean falls, 1 if it does as its mean rises, and otherwise both.
    pub fn sides(self, y: f64) -> RangeInclusive<usize> {
        match (self, y) {
            (Self::Unit | Self::NonNegative, 0.0) => 0..=0,
            (Self::Unit, 1.0) => 1..=1,
            _ => 0..=1,
        }
    }
}
