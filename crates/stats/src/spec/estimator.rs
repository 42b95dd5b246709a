//! The options that choose the method, its errors, and when it stops.

use super::parse::Parser;
use super::{
    Alpha, CovarianceType, DispersionType, Errors, Estimator, Method, PenaltyType, ResponseSpec,
    refuse_first,
};
use crate::design::Role;
use crate::error::{Error, Result};
use crate::family::{Link, Support};
use crate::fit::Stopping;
use crate::fit::penalised::Penalty;
use crate::inference::robust::Sandwich;

const NEWTON: Stopping = Stopping { max_iterations: 100, tolerance: 1e-10 };
const FIRTH: Stopping = Stopping { max_iterations: 1_000, ..NEWTON };
/// A far outlier's pull on the least-squares start fades by about a digit in each round.
const HUBER: Stopping = Stopping { max_iterations: 1_000, ..NEWTON };
const ASCENT: Stopping = Stopping { max_iterations: 10_000, tolerance: 1e-7 };

impl Parser {
    pub(super) fn estimator(&mut self, response: &ResponseSpec) -> Result<Estimator> {
        use Method::*;
        use ResponseSpec::{Binary, Classes, Mean, Numbers};
        self.role(Role::Weights);
        self.role(Role::Frequency);
        let method = self.left.method.take();
        if !matches!(response, Classes) && method != Some(Perpendicular) {
            self.role(Role::Offset);
        }
        let refuse = |why: &str| Err(Error::invalid_option(why));
        match (response, method) {
            (Numbers, None | Some(LeastSquares)) => self.least_squares(),
            (Numbers, Some(Perpendicular)) => self.perpendicular(),
            (Numbers, Some(LeastAbsolute)) => Ok(Estimator::LeastAbsolute),
            (Numbers, Some(Quantile)) => self.quantile(),
            (Numbers, Some(Huber)) => self.huber(),
            (Numbers, Some(Newton | Firth | GradientAscent)) => refuse(
                "The method of a linear model is least_squares, perpendicular, least_absolute, \
                 quantile or huber.",
            ),
            (Binary { .. } | Classes | Mean { .. }, None | Some(Newton)) => self.newton(response),
            (Mean { distribution, .. }, Some(Firth))
                if distribution.support() != Support::Positive =>
            {
                Ok(Estimator::Firth(self.stopping([FIRTH])[0]))
            }
            (Mean { .. }, Some(_)) => refuse(
                "The method for counts, amounts and trials is newton, or firth if the target can be zero.",
            ),
            (Binary { .. } | Classes, Some(Firth)) => {
                Ok(Estimator::Firth(self.stopping([FIRTH])[0]))
            }
            (Binary { link: Link::Logit, .. }, Some(GradientAscent)) => {
                let (learning_rate, [stopping]) =
                    (self.left.learning_rate.take(), self.stopping([ASCENT]));
                Ok(Estimator::GradientAscent { learning_rate, stopping })
            }
            (Binary { .. }, Some(GradientAscent)) => refuse(
                "gradient_ascent is the textbook's method for the logit link. Use newton with \
                 another link.",
            ),
            (
                Binary { .. },
                Some(LeastSquares | Perpendicular | LeastAbsolute | Quantile | Huber),
            ) => refuse("The method of a logistic model is newton, firth or gradient_ascent."),
            (
                Classes,
                Some(
                    LeastSquares | Perpendicular | LeastAbsolute | Quantile | Huber
                    | GradientAscent,
                ),
            ) => refuse("The method of a multinomial model is newton or firth."),
        }
    }

    fn least_squares(&mut self) -> Result<Estimator> {
        if let Some(penalised) = self.penalised() {
            return Ok(penalised);
        }
        let errors = self.errors(CovarianceType::Hc1)?;
        let are_given = self.left.error_covariance.is_some() || self.role(Role::Sigma);
        let has_scale =
            self.left.dispersion.take_if(|_| are_given) != Some(DispersionType::Estimate);
        Ok(match self.left.error_covariance.take() {
            Some(covariance) => Estimator::Gls { covariance, has_scale },
            None if are_given && has_scale => Estimator::KnownVariances,
            None => Estimator::LeastSquares(errors),
        })
    }

    fn quantile(&mut self) -> Result<Estimator> {
        let errors = self.errors(CovarianceType::Hc0)?;
        refuse_first([(
            matches!(
                errors,
                Errors::Robust(Sandwich::Hc0 | Sandwich::Hc1 | Sandwich::Hc2 | Sandwich::Hc3)
            ),
            "A quantile's errors allow for unequal variances already. Leave out covariance, or give \
             covariance=hac or cluster for rows that are correlated.",
        )])?;
        Ok(Estimator::Quantile { quantile: self.left.quantile.take().unwrap_or(0.5), errors })
    }

    fn huber(&mut self) -> Result<Estimator> {
        let errors = self.errors(CovarianceType::Hc0)?;
        refuse_first([(
            matches!(errors, Errors::Robust(Sandwich::Hc2 | Sandwich::Hc3)),
            "hc2 and hc3 rest on the leverages of least squares. With method=huber, use \
             covariance=hc1.",
        )])?;
        Ok(Estimator::Huber { stopping: self.stopping([HUBER])[0], errors })
    }

    fn perpendicular(&mut self) -> Result<Estimator> {
        if !self.role(Role::Sigma) {
            let deming = |variance_ratio| Estimator::Deming { variance_ratio };
            return Ok(self.left.variance_ratio.take().map_or(Estimator::Perpendicular, deming));
        }
        refuse_first([(
            !self.role(Role::SigmaX),
            "With method=perpendicular, sigma needs sigma_x too, for York's line.",
        )])?;
        Ok(Estimator::York)
    }

    fn newton(&mut self, response: &ResponseSpec) -> Result<Estimator> {
        if let Some(penalised) = self.penalised() {
            return Ok(penalised);
        }
        let errors = self.errors(CovarianceType::Hc0)?;
        refuse_first([(
            matches!(
                (response, errors),
                (ResponseSpec::Classes, Errors::Robust(Sandwich::Hc2 | Sandwich::Hc3))
            ),
            "A multinomial row has no single leverage, so covariance can only be classical, hc0, \
             hc1 or hac.",
        )])?;
        let [stopping, fallback] = self.stopping([NEWTON, FIRTH]);
        Ok(Estimator::MaximumLikelihood { stopping, fallback, errors })
    }

    /// An `alpha` of zero is no penalty.
    fn penalised(&mut self) -> Option<Estimator> {
        let l1_ratio = match self.left.penalty.take()? {
            PenaltyType::Ridge => 0.0,
            PenaltyType::Lasso => 1.0,
            PenaltyType::ElasticNet => self.left.l1_ratio.take().unwrap_or(0.5),
        };
        let penalty =
            Penalty { l1_ratio, standardize: self.left.standardize.take().unwrap_or(true) };
        let alpha = self.left.alpha.take().map_or(Alpha::CrossValidated, Alpha::Given);
        (alpha != Alpha::Given(0.0)).then(|| Estimator::Penalised {
            penalty,
            alpha,
            stopping: self.stopping([NEWTON])[0],
        })
    }

    /// `clustered` is the kind that clusters get by default.
    fn errors(&mut self, clustered: CovarianceType) -> Result<Errors> {
        let given = self.left.covariance.take();
        if self.role(Role::Cluster) {
            return match given.unwrap_or(clustered) {
                CovarianceType::Hc0 => Ok(Errors::Robust(Sandwich::Clustered { adjusted: false })),
                CovarianceType::Hc1 => Ok(Errors::Robust(Sandwich::Clustered { adjusted: true })),
                CovarianceType::Classical
                | CovarianceType::Hc2
                | CovarianceType::Hc3
                | CovarianceType::Hac => {
                    Err(Error::invalid_option("With cluster, covariance can only be hc0 or hc1."))
                }
            };
        }
        Ok(match given.unwrap_or(CovarianceType::Classical) {
            CovarianceType::Classical => Errors::Classical,
            CovarianceType::Hc0 => Errors::Robust(Sandwich::Hc0),
            CovarianceType::Hc1 => Errors::Robust(Sandwich::Hc1),
            CovarianceType::Hc2 => Errors::Robust(Sandwich::Hc2),
            CovarianceType::Hc3 => Errors::Robust(Sandwich::Hc3),
            CovarianceType::Hac => {
                self.role(Role::Time);
                Errors::Robust(Sandwich::NeweyWest { lags: self.left.lags.take() })
            }
        })
    }

    /// The rule for each method that may run, given its defaults.
    pub fn stopping<const N: usize>(&mut self, defaults: [Stopping; N]) -> [Stopping; N] {
        let (iterations, tolerance) = (self.left.max_iterations.take(), self.left.tolerance.take());
        defaults.map(|usual| Stopping {
            max_iterations: iterations.map_or(usual.max_iterations, |count| count as usize),
            tolerance: tolerance.unwrap_or(usual.tolerance),
        })
    }
}
