//! Why an option is refused: it is out of range, it contradicts another, or nothing would use it.

use super::{CovarianceType, FitOptions};
use crate::error::{Error, Result};

/// Each fold is a whole fit.
pub const MOST_FOLDS: usize = 1000;

/// Nearer to 0 or 1, the pull of one row would be lost among the simplex's tolerances.
const QUANTILES: std::ops::RangeInclusive<f64> = 1e-6..=0.999_999;

/// Refuses with the first rule whose condition holds.
pub fn refuse_first<'a>(rules: impl IntoIterator<Item = (bool, &'a str)>) -> Result<()> {
    rules
        .into_iter()
        .find(|(broken, _)| *broken)
        .map_or(Ok(()), |(_, why)| Err(Error::invalid_option(why)))
}

pub fn check_threshold(threshold: Option<f64>) -> Result<()> {
    refuse_first([(
        threshold.is_some_and(|value| !(0.0..=1.0).contains(&value)),
        "threshold must be from 0 to 1.",
    )])
}

pub fn check_confidence(confidence: Option<f64>) -> Result<()> {
    let is_outside = confidence.is_some_and(|value| value <= 0.0 || value >= 1.0);
    refuse_first([(is_outside, "confidence must be between 0 and 1, such as 0.95.")])
}

pub(super) fn check_ranges(options: &FitOptions) -> Result<()> {
    let not_positive = |value: Option<f64>| value.is_some_and(|value| value <= 0.0);
    check_threshold(options.threshold)?;
    check_confidence(options.confidence)?;
    refuse_first([
        (not_positive(options.variance_ratio), "variance_ratio must be above 0."),
        (
            options.quantile.is_some_and(|quantile| !QUANTILES.contains(&quantile)),
            "quantile must be from 0.000001 to 0.999999, such as 0.9.",
        ),
        (not_positive(options.learning_rate), "learning_rate must be above 0."),
        (
            options.tolerance.is_some_and(|value| !(1e-14..1.0).contains(&value)),
            "tolerance must be at least 1e-14 and below 1.",
        ),
        (options.max_iterations == Some(0), "max_iterations must be at least 1."),
        (
            options.alpha.is_some_and(|alpha| !(0.0..=1e100).contains(&alpha)),
            "alpha must be from 0 to 1e100.",
        ),
        (
            options.l1_ratio.is_some_and(|ratio| !(0.0..=1.0).contains(&ratio)),
            "l1_ratio must be from 0 to 1.",
        ),
        (
            options.folds.is_some_and(|folds| !(2..=MOST_FOLDS).contains(&(folds as usize))),
            &format!("folds must be from 2 to {MOST_FOLDS}."),
        ),
    ])
}

pub(super) fn check_conflicts(options: &FitOptions) -> Result<()> {
    let (has_sigma, has_weights) = (options.sigma.is_some(), options.weights.is_some());
    let has_matrix = options.error_covariance.is_some();
    let are_known = has_sigma || has_matrix;
    let are_estimated = options.cluster.is_some()
        || options.covariance.is_some_and(|kind| kind != CovarianceType::Classical);
    refuse_first([
        (has_sigma && has_weights, "sigma sets each row's weight, so it does not go with weights."),
        (
            options.sigma_x.is_some() && has_sigma && options.variance_ratio.is_some(),
            "sigma and sigma_x fix the ratio of the errors, so variance_ratio does not apply.",
        ),
        (
            options.variance_ratio.is_some() && has_weights,
            "Deming's line has the same errors in every row, so weights do not apply. Give sigma \
             and sigma_x instead.",
        ),
        (
            has_matrix && (has_sigma || has_weights || options.frequency.is_some()),
            "error_covariance describes every row's error, so it does not go with sigma, weights \
             or frequency.",
        ),
        (
            has_matrix && (options.folds.is_some() || options.fold_column.is_some()),
            "With error_covariance the folds would not be independent, so cross-validation does \
             not apply.",
        ),
        (
            are_known && options.penalty.is_some(),
            "A penalty gives up the inference that sigma or error_covariance is for. Use weights \
             with a penalty.",
        ),
        (
            options.covariance == Some(CovarianceType::Hac) && options.frequency.is_some(),
            "covariance=hac needs each row's place in time, which the repeats of a row do not \
             have. Use weights in place of frequency.",
        ),
        (
            are_known && are_estimated,
            "sigma and error_covariance say that the errors are known, while covariance and \
             cluster estimate them. Give one or the other.",
        ),
    ])
}

/// For each option that a fit may have no use for, the reason. An earlier one explains later ones.
const UNUSED: &[(&str, &str)] = &[
    ("target", "A formula names the target, so target does not apply."),
    ("features", "A formula names the terms, so features does not apply."),
    (
        "exclude",
        "exclude narrows the default features, so it does not go with features or a formula. In a \
         formula, write y ~ . - column.",
    ),
    ("curve", "curve applies only to type=nonlinear."),
    ("start", "start applies only to type=nonlinear. The other models need no starting values."),
    ("bounds", "bounds applies only to type=nonlinear."),
    (
        "link",
        "A linear or multinomial model has no choice of link. For link=log, use type=poisson, gamma or tweedie.",
    ),
    ("threshold", "threshold applies only to type=logistic, with a target of two labels."),
    (
        "positive_class",
        "positive_class applies only to type=logistic, with a target of two labels.",
    ),
    ("power", "power applies only to type=tweedie."),
    ("trials", "trials applies only to type=logistic."),
    (
        "exposure",
        "exposure multiplies the mean, so it needs the log link of type=poisson, negative_binomial, \
         gamma or tweedie.",
    ),
    (
        "dispersion",
        "dispersion can be chosen only for a Poisson or logistic model by newton or firth, without \
         a penalty, and for least squares with sigma or error_covariance. Other linear, gamma and \
         Tweedie models always estimate it, and a negative binomial has theta instead.",
    ),
    ("penalty", "A penalty applies only to the methods least_squares and newton."),
    ("learning_rate", "learning_rate applies only to method=gradient_ascent."),
    ("max_iterations", "This linear method is exact, so max_iterations does not apply."),
    ("tolerance", "This linear method is exact, so tolerance does not apply."),
    ("quantile", "quantile applies only to method=quantile."),
    ("variance_ratio", "variance_ratio applies only to method=perpendicular."),
    (
        "offset",
        "One offset has no place in a perpendicular fit, which gives every variable an error, or \
         in a multinomial model, which has a score for each class.",
    ),
    (
        "sigma",
        "sigma applies only to linear models, by least_squares or, with sigma_x, perpendicular.",
    ),
    ("sigma_x", "sigma_x needs sigma and method=perpendicular, for York's line."),
    ("error_covariance", "error_covariance applies only to linear models by least_squares."),
    (
        "covariance",
        "covariance applies only to unpenalised fits by least_squares, newton, quantile or huber.",
    ),
    (
        "cluster",
        "cluster applies only to unpenalised fits by least_squares, newton, quantile or huber.",
    ),
    ("lags", "lags applies only to covariance=hac."),
    ("time", "time applies only to covariance=hac."),
    ("confidence", "This fit has no standard errors, so confidence does not apply."),
    ("intervals", "This fit has no standard errors, so intervals does not apply."),
    ("alpha", "alpha needs a penalty: ridge, lasso or elastic_net."),
    (
        "standardize",
        "standardize applies only with a penalty: no other fit depends on the columns' units.",
    ),
    ("l1_ratio", "l1_ratio applies only to penalty=elastic_net."),
    ("folds", "fold_column sets the folds, so folds does not apply."),
    ("seed", "seed applies only to random folds: give folds, or a penalty without alpha."),
];

pub(super) fn refuse_unused(left: &FitOptions) -> Result<()> {
    let serde_json::Value::Object(left) = serde_json::json!(left) else { return Ok(()) };
    refuse_first(UNUSED.iter().map(|&(name, why)| (left.contains_key(name), why)))?;
    let unexplained = |name| Error::invalid_option(format!("{name} does not apply to this fit."));
    left.keys().next().map_or(Ok(()), |name| Err(unexplained(name)))
}
