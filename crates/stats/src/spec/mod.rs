//! A request to fit, parsed once into types that cannot hold a senseless combination.

#![deny(clippy::wildcard_enum_match_arm)]

mod absorb;
mod curve;
mod estimator;
mod options;
mod parse;
mod response;
mod rules;

pub(crate) use curve::CurveSpec;
pub use options::{
    CovarianceType, CurveType, DispersionType, FitOptions, Intervals, Method, Missing, ModelType,
    PenaltyType,
};
pub(crate) use rules::{MOST_FOLDS, check_confidence, check_threshold, refuse_first};

use serde::{Deserialize, Serialize};

use crate::design::{Role, Terms};
use crate::family::{Distribution, Link};
use crate::fit::Stopping;
use crate::fit::penalised::Penalty;
use crate::inference::robust::Sandwich;

pub(crate) const DEFAULT_CONFIDENCE: f64 = 0.95;

#[derive(Debug)]
pub(crate) struct Spec {
    pub columns: Columns,
    pub response: ResponseSpec,
    pub estimator: Estimator,
    /// For a nonlinear model, whose `estimator` gives only the kind of its errors.
    pub curve: Option<CurveSpec>,
    pub validation: Validation,
    /// For a fit by likelihood: whether its errors are scaled by Pearson's estimate.
    pub estimates_dispersion: bool,
    pub confidence: f64,
    /// `None` leaves the choice to each coefficient.
    pub intervals: Option<Intervals>,
    pub strict: bool,
}

/// Which columns of the table take part, and as what.
#[derive(Debug)]
pub(crate) struct Columns {
    pub terms: Terms,
    /// `None` leaves it to the formula, or else to the default.
    pub intercept: Option<bool>,
    pub categorical: Vec<String>,
    pub references: Vec<String>,
    /// Those whose levels get an effect each, but no coefficient.
    pub absorbed: Vec<String>,
    pub roles: Vec<(Role, String)>,
    pub gaps: Gaps,
}

/// What becomes of a row with a missing cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Gaps {
    /// It is dropped, unless more than half of the rows would be.
    DropFew,
    Drop,
    Impute,
}

/// What the target holds.
#[derive(Debug)]
pub(crate) enum ResponseSpec {
    Numbers,
    Binary {
        link: Link,
        positive_class: Option<String>,
        threshold: f64,
        /// Whether a target of rates from 0 to 1 is fitted as such, or refused.
        takes_proportions: bool,
    },
    Classes,
    /// A count, an amount, or the successes of some trials.
    Mean {
        distribution: Distribution,
        link: Link,
    },
}

#[derive(Debug)]
pub(crate) enum Estimator {
    LeastSquares(Errors),
    /// Least squares where each row's `sigma` is known.
    KnownVariances,
    /// Generalised least squares, with this covariance matrix of the errors.
    Gls {
        covariance: Vec<Vec<f64>>,
        /// Otherwise it is known only up to a factor, which is estimated.
        has_scale: bool,
    },
    Perpendicular,
    Deming {
        variance_ratio: f64,
    },
    York,
    LeastAbsolute,
    Quantile {
        quantile: f64,
        errors: Errors,
    },
    Huber {
        stopping: Stopping,
        errors: Errors,
    },
    /// `fallback` is for Firth's fit, where the classes are separated.
    MaximumLikelihood {
        stopping: Stopping,
        fallback: Stopping,
        errors: Errors,
    },
    Firth(Stopping),
    GradientAscent {
        learning_rate: Option<f64>,
        stopping: Stopping,
    },
    Penalised {
        penalty: Penalty,
        alpha: Alpha,
        stopping: Stopping,
    },
}

/// The kind of standard errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Errors {
    Classical,
    Robust(Sandwich),
}

/// A penalty's strength.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alpha {
    Given(f64),
    CrossValidated,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Validation {
    None,
    Random {
        folds: usize,
        seed: u64,
    },
    /// By the column with [`Role::Fold`].
    ByColumn,
}

impl Estimator {
    /// Its penalty, with the strength and the rule for stopping.
    pub fn penalty(&self) -> Option<(Penalty, Alpha, Stopping)> {
        let Self::Penalised { penalty, alpha, stopping } = self else { return None };
        Some((*penalty, *alpha, *stopping))
    }

    pub fn quantile(&self) -> Option<f64> {
        let Self::Quantile { quantile, .. } = self else { return None };
        Some(*quantile)
    }

    /// Whether its errors are those of a likelihood, which can then be profiled.
    fn has_profile(&self) -> bool {
        matches!(
            self,
            Self::LeastSquares(Errors::Classical)
                | Self::KnownVariances
                | Self::Gls { .. }
                | Self::MaximumLikelihood { errors: Errors::Classical, .. }
                | Self::Firth(_)
                | Self::GradientAscent { .. }
        )
    }

    /// False where no formula for standard errors is right.
    fn has_errors(&self) -> bool {
        match self {
            Self::Perpendicular | Self::LeastAbsolute | Self::Penalised { .. } => false,
            Self::LeastSquares(_)
            | Self::KnownVariances
            | Self::Gls { .. }
            | Self::Deming { .. }
            | Self::York
            | Self::Quantile { .. }
            | Self::Huber { .. }
            | Self::MaximumLikelihood { .. }
            | Self::Firth(_)
            | Self::GradientAscent { .. } => true,
        }
    }
}
