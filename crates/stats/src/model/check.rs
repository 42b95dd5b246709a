//! Which fit options go together. One that would be ignored is refused, with the reason.

use super::{CovarianceType, FitOptions, Method, ModelType, PenaltyType};
use crate::error::{Error, Result};
use crate::family::Link;

/// Each fold is a whole fit.
pub(super) const MOST_FOLDS: usize = 1000;

/// Refuses with the first rule whose condition holds.
pub(super) fn refuse_first<'a>(rules: impl IntoIterator<Item = (bool, &'a str)>) -> Result<()> {
    rules
        .into_iter()
        .find(|(broken, _)| *broken)
        .map_or(Ok(()), |(_, why)| Err(Error::invalid_option(why)))
}

pub(super) fn check_threshold(threshold: Option<f64>) -> Result<()> {
    refuse_first([(
        threshold.is_some_and(|value| !(0.0..=1.0).contains(&value)),
        "threshold must be from 0 to 1.",
    )])
}

pub(super) fn check_confidence(confidence: Option<f64>) -> Result<()> {
    let is_outside = confidence.is_some_and(|value| value <= 0.0 || value >= 1.0);
    refuse_first([(is_outside, "confidence must be between 0 and 1, such as 0.95.")])
}

impl FitOptions {
    /// Refuses what is wrong whatever the table holds.
    pub fn check(&self) -> Result<()> {
        refuse_first([(
            self.kind.is_none(),
            "The option type is required: linear, logistic or multinomial.",
        )])?;
        self.check_ranges()?;
        self.check_columns()?;
        self.check_method()?;
        self.check_errors()?;
        self.check_penalty_and_folds()
    }

    fn check_ranges(&self) -> Result<()> {
        let not_positive = |value: Option<f64>| value.is_some_and(|value| value <= 0.0);
        check_threshold(self.threshold)?;
        check_confidence(self.confidence)?;
        refuse_first([
            (not_positive(self.variance_ratio), "variance_ratio must be above 0."),
            (not_positive(self.learning_rate), "learning_rate must be above 0."),
            (
                self.tolerance.is_some_and(|value| !(1e-14..1.0).contains(&value)),
                "tolerance must be at least 1e-14 and below 1.",
            ),
            (self.max_iterations == Some(0), "max_iterations must be at least 1."),
            (
                self.alpha.is_some_and(|alpha| !(0.0..=1e100).contains(&alpha)),
                "alpha must be from 0 to 1e100.",
            ),
            (
                self.l1_ratio.is_some_and(|ratio| !(0.0..=1.0).contains(&ratio)),
                "l1_ratio must be from 0 to 1.",
            ),
            (
                self.folds.is_some_and(|folds| !(2..=MOST_FOLDS).contains(&(folds as usize))),
                &format!("folds must be from 2 to {MOST_FOLDS}."),
            ),
        ])
    }

    fn check_columns(&self) -> Result<()> {
        let has_formula = self.formula.is_some();
        refuse_first([
            (
                has_formula && self.target.is_some(),
                "A formula names the target, so target does not apply.",
            ),
            (
                has_formula && self.features.is_some(),
                "A formula names the terms, so features does not apply.",
            ),
            (
                has_formula && self.exclude.is_some(),
                "With a formula, exclude does not apply: write y ~ . - column.",
            ),
            (
                self.features.is_some() && self.exclude.is_some(),
                "exclude narrows the default features, so it does not go with features.",
            ),
        ])
    }

    fn check_method(&self) -> Result<()> {
        let (kind, method) = (self.kind(), self.method());
        let is_linear =
            matches!(method, Method::LeastSquares | Method::Perpendicular | Method::LeastAbsolute);
        let (is_logistic, is_ascent) =
            (kind == ModelType::Logistic, method == Method::GradientAscent);
        let is_direct = is_linear && self.penalty.is_none();
        refuse_first([
            (
                kind == ModelType::Linear && !is_linear,
                "The method of a linear model is least_squares, perpendicular or least_absolute.",
            ),
            (
                is_logistic && is_linear,
                "The method of a logistic model is newton, firth or gradient_ascent.",
            ),
            (
                kind == ModelType::Multinomial && (is_linear || is_ascent),
                "The method of a multinomial model is newton or firth.",
            ),
            (!is_logistic && self.link.is_some(), "link applies only to type=logistic."),
            (!is_logistic && self.threshold.is_some(), "threshold applies only to type=logistic."),
            (
                !is_logistic && self.positive_class.is_some(),
                "positive_class applies only to type=logistic.",
            ),
            (
                is_ascent && self.link.is_some_and(|link| link != Link::Logit),
                "gradient_ascent is the textbook's method for the logit link. Use newton with \
                 another link.",
            ),
            (
                !is_ascent && self.learning_rate.is_some(),
                "learning_rate applies only to method=gradient_ascent.",
            ),
            (
                is_direct && self.max_iterations.is_some(),
                "This linear method is exact, so max_iterations does not apply.",
            ),
            (
                is_direct && self.tolerance.is_some(),
                "This linear method is exact, so tolerance does not apply.",
            ),
            (
                method != Method::Perpendicular && self.variance_ratio.is_some(),
                "variance_ratio applies only to method=perpendicular.",
            ),
            (
                method == Method::Perpendicular && self.offset.is_some(),
                "A perpendicular fit gives every variable an error, so offset has no place in it.",
            ),
            (
                kind == ModelType::Multinomial && self.offset.is_some(),
                "A multinomial model has a score for each class, so one offset has no place in it.",
            ),
        ])
    }

    fn check_errors(&self) -> Result<()> {
        let method = self.method();
        let (has_sigma, has_sigma_x, has_matrix) =
            (self.sigma.is_some(), self.sigma_x.is_some(), self.error_covariance.is_some());
        let (is_perpendicular, has_weights) =
            (method == Method::Perpendicular, self.weights.is_some());
        let has_sandwich =
            matches!(method, Method::LeastSquares | Method::Newton) && self.penalty.is_none();
        let needs_leverage =
            matches!(self.covariance, Some(CovarianceType::Hc2 | CovarianceType::Hc3));
        let has_intervals = self.penalty().is_none()
            && method != Method::LeastAbsolute
            && (!is_perpendicular || has_sigma_x || self.variance_ratio.is_some());
        refuse_first([
            (
                has_sigma && method != Method::LeastSquares && !is_perpendicular,
                "sigma applies only to linear models, by least_squares or, with sigma_x, \
                 perpendicular.",
            ),
            (
                has_sigma && has_weights,
                "sigma sets each row's weight, so it does not go with weights.",
            ),
            (
                has_sigma && is_perpendicular && !has_sigma_x,
                "With method=perpendicular, sigma needs sigma_x too, for York's line.",
            ),
            (
                has_sigma_x && !(has_sigma && is_perpendicular),
                "sigma_x needs sigma and method=perpendicular, for York's line.",
            ),
            (
                has_sigma_x && self.variance_ratio.is_some(),
                "sigma and sigma_x fix the ratio of the errors, so variance_ratio does not apply.",
            ),
            (
                self.variance_ratio.is_some() && has_weights,
                "Deming's line has the same errors in every row, so weights do not apply. Give \
                 sigma and sigma_x instead.",
            ),
            (
                has_matrix && method != Method::LeastSquares,
                "error_covariance applies only to linear models by least_squares.",
            ),
            (
                has_matrix && (has_sigma || has_weights || self.frequency.is_some()),
                "error_covariance describes every row's error, so it does not go with sigma, \
                 weights or frequency.",
            ),
            (
                self.has_known_errors() && self.penalty.is_some(),
                "A penalty gives up the inference that sigma or error_covariance is for. Use \
                 weights with a penalty.",
            ),
            (
                self.has_known_errors() && self.is_robust(),
                "sigma and error_covariance say that the errors are known, while covariance and \
                 cluster estimate them. Give one or the other.",
            ),
            (
                (self.covariance.is_some() || self.cluster.is_some()) && !has_sandwich,
                "covariance and cluster apply only to unpenalised fits by least_squares or newton.",
            ),
            (
                self.cluster.is_some()
                    && (needs_leverage || self.covariance == Some(CovarianceType::Classical)),
                "With cluster, covariance can only be hc0 or hc1.",
            ),
            (
                needs_leverage && self.kind() == ModelType::Multinomial,
                "A multinomial row has no single leverage, so covariance can only be classical, \
                 hc0 or hc1.",
            ),
            (
                self.confidence.is_some() && !has_intervals,
                "This fit has no standard errors, so confidence does not apply.",
            ),
        ])
    }

    fn check_penalty_and_folds(&self) -> Result<()> {
        let (is_plain, by_column) = (self.penalty.is_none(), self.fold_column.is_some());
        let is_random = self.folds.is_some() || (self.chooses_alpha() && !by_column);
        refuse_first([
            (
                !is_plain && !matches!(self.method(), Method::LeastSquares | Method::Newton),
                "A penalty applies only to the methods least_squares and newton.",
            ),
            (
                is_plain && self.alpha.is_some(),
                "alpha needs a penalty: ridge, lasso or elastic_net.",
            ),
            (
                is_plain && self.standardize.is_some(),
                "standardize applies only with a penalty: no other fit depends on the columns' \
                 units.",
            ),
            (
                self.l1_ratio.is_some() && self.penalty != Some(PenaltyType::ElasticNet),
                "l1_ratio applies only to penalty=elastic_net.",
            ),
            (
                by_column && self.folds.is_some(),
                "fold_column sets the folds, so folds does not apply.",
            ),
            (
                self.seed.is_some() && !is_random,
                "seed applies only to random folds: give folds, or a penalty without alpha.",
            ),
            (
                self.error_covariance.is_some() && (by_column || is_random),
                "With error_covariance the folds would not be independent, so cross-validation \
                 does not apply.",
            ),
        ])
    }
}
