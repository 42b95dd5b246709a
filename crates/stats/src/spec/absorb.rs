//! The option `absorb`, and what goes with it.

use indexmap::IndexSet;

use super::parse::Parser;
use super::{CovarianceType, Method, ModelType, refuse_first};
use crate::design::formula;
use crate::error::Result;
use crate::family::Link;

impl Parser {
    /// Takes the columns from `absorb`, or off the end of the formula.
    pub(super) fn absorbed(&mut self, kind: ModelType) -> Result<Vec<String>> {
        let left = &mut self.left;
        let written = left.formula.as_mut().map(formula::take_absorbed).transpose()?;
        let given = left.absorb.take().unwrap_or_default();
        let names: IndexSet<String> = written.into_iter().flatten().chain(given).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        refuse_first([
            (
                !matches!(
                    kind,
                    ModelType::Linear
                        | ModelType::Logistic
                        | ModelType::Poisson
                        | ModelType::Gamma
                        | ModelType::Tweedie
                ),
                "absorb applies to linear, logistic, poisson, gamma and tweedie models. In place \
                 of negative_binomial, use type=poisson with cluster.",
            ),
            (
                !matches!(left.method, None | Some(Method::LeastSquares | Method::Newton))
                    || left.penalty.is_some(),
                "absorb applies only to unpenalised fits by least_squares or newton.",
            ),
            (left.link == Some(Link::Inverse), "With absorb, a gamma model needs link=log."),
            (
                left.sigma.is_some() || left.error_covariance.is_some(),
                "absorb does not go with sigma or error_covariance. Use weights.",
            ),
            (
                matches!(left.covariance, Some(CovarianceType::Hc2 | CovarianceType::Hc3)),
                "hc2 and hc3 need each row's leverage, which is not known with absorb. Use \
                 covariance=hc1, or cluster.",
            ),
            (
                left.folds.is_some() || left.fold_column.is_some(),
                "Cross-validation does not apply with absorb. Hold some rows out, and send them \
                 to evaluate.",
            ),
        ])?;
        // As in fixest, whatever the type.
        if left.cluster.is_some() {
            left.covariance.get_or_insert(CovarianceType::Hc1);
        }
        Ok(names.into_iter().collect())
    }
}
