//! From options to a [`Spec`]. Each part takes the options that it uses, and whatever is left would
//! be ignored, so it is refused.

use super::{
    Alpha, Columns, DEFAULT_CONFIDENCE, Estimator, FitOptions, Gaps, Intervals, Missing, ModelType,
    Spec, Validation, refuse_first, rules,
};
use crate::design::{Role, Terms};
use crate::error::{Error, Result};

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
        let confidence =
            left.confidence.take_if(|_| estimator.has_errors()).unwrap_or(DEFAULT_CONFIDENCE);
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
