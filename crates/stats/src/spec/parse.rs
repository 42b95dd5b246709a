//! From options to a [`Spec`]. Each part takes the options that it uses, and whatever is left would
//! be ignored, so it is refused.

use super::options::DispersionType;
use super::{
    Alpha, Columns, CovarianceType, Errors, Estimator, FitOptions, Gaps, Intervals, Method,
    Missing, ModelType, PenaltyType, ResponseSpec, Spec, Validation, refuse_first, rules,
};
use crate::design::{Role, Terms};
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
/// For choosing `alpha` when the options name no folds.
const DEFAULT_FOLDS: usize = 5;

impl Spec {
    /// Refuses what is wrong whatever the table holds.
    ///
    /// An `error_covariance` is moved out of `options`, since it has a row for each training row.
    pub fn parse(options: &mut FitOptions) -> Result<Self> {
        let matrix = options.error_covariance.as_mut().map(std::mem::take);
        let left = FitOptions { error_covariance: matrix, ..options.clone() };
        let mut parser = Parser { left, roles: Vec::new() };
        let kind = parser.left.kind.take().ok_or_else(|| {
            Error::invalid_option(
                "The option type is required: linear, logistic, multinomial, poisson, \
                 negative_binomial, gamma, tweedie or nonlinear.",
            )
        })?;
        rules::check_ranges(options)?;
        let absorbed = parser.absorbed(kind)?;
        parser.take_implied_options(kind)?;
        let (terms, response) = (parser.terms(), parser.response(kind)?);
        rules::check_conflicts(options)?;
        let (terms, curve) = match kind == ModelType::Nonlinear {
            true => parser.curve(terms).map(|(terms, curve)| (terms, Some(curve)))?,
            false => (terms, None),
        };
        let estimator = parser.estimator(&response)?;
        let has_variance =
            matches!(estimator, Estimator::MaximumLikelihood { .. } | Estimator::Firth(_));
        let estimates_dispersion = has_variance && parser.estimates_dispersion(kind);
        let validation = parser.validation(&estimator);
        let Parser { mut left, mut roles } = parser;
        roles.sort_by_key(|(role, _)| *role as usize);
        let columns = Columns {
            terms,
            intercept: left.intercept.take().or(curve.as_ref().map(|_| false)),
            categorical: left.categorical.take().unwrap_or_default(),
            references: left.reference.take().unwrap_or_default(),
            absorbed,
            roles,
            gaps: match left.missing.take() {
                None => Gaps::DropFew,
                Some(Missing::Drop) => Gaps::Drop,
                Some(Missing::Impute) => Gaps::Impute,
            },
        };
        let confidence = left.confidence.take_if(|_| estimator.has_errors()).unwrap_or(0.95);
        let intervals = left.intervals.take_if(|_| estimator.has_errors());
        if intervals == Some(Intervals::Profile) {
            refuse_first([
                (
                    !estimator.has_profile(),
                    "intervals=profile trusts the likelihood, so it applies only with classical errors, \
                     by least_squares, newton or firth. Robust and clustered errors give Wald's intervals.",
                ),
                (
                    !columns.absorbed.is_empty(),
                    "intervals=profile does not go with absorb. Fit those columns as categorical features.",
                ),
                (curve.is_some(), "intervals=profile does not apply to a nonlinear model."),
            ])?;
        }
        let strict = left.strict.take().unwrap_or(false);
        rules::refuse_unused(&left)?;
        Ok(Self {
            columns,
            response,
            estimator,
            curve,
            validation,
            estimates_dispersion,
            confidence,
            intervals,
            strict,
        })
    }
}

pub(super) struct Parser {
    /// The options that nothing has taken yet.
    pub left: FitOptions,
    roles: Vec<(Role, String)>,
}

impl Parser {
    /// Takes the option for this role. False if it is not given.
    pub fn role(&mut self, role: Role) -> bool {
        let left = &mut self.left;
        let name = match role {
            Role::Weights => left.weights.take(),
            Role::Frequency => left.frequency.take(),
            Role::Sigma => left.sigma.take(),
            Role::SigmaX => left.sigma_x.take(),
            Role::Offset => left.offset.take(),
            Role::Cluster => left.cluster.take(),
            // Only the table can tell whether `cluster` holds one name or two.
            Role::SecondCluster => None,
            Role::Time => left.time.take(),
            Role::Fold => left.fold_column.take(),
            Role::Exposure => left.exposure.take(),
            Role::Trials => left.trials.take(),
        };
        name.map(|name| self.roles.push((role, name))).is_some()
    }

    fn terms(&mut self) -> Terms {
        if let Some(text) = self.left.formula.take() {
            return Terms::Formula(text);
        }
        let target = self.left.target.take();
        match self.left.features.take() {
            Some(features) => Terms::Listed { target, features },
            None => {
                Terms::AllBut { target, excluded: self.left.exclude.take().unwrap_or_default() }
            }
        }
    }

    fn estimator(&mut self, response: &ResponseSpec) -> Result<Estimator> {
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

    fn validation(&mut self, estimator: &Estimator) -> Validation {
        if self.role(Role::Fold) {
            return Validation::ByColumn;
        }
        let chooses_alpha = matches!(estimator.penalty(), Some((_, Alpha::CrossValidated, _)));
        let given = self.left.folds.take().map(|folds| folds as usize);
        given.or(chooses_alpha.then_some(DEFAULT_FOLDS)).map_or(Validation::None, |folds| {
            Validation::Random { folds, seed: self.left.seed.take().unwrap_or(0).into() }
        })
    }
}
