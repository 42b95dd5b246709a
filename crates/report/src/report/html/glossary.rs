//! What each metric is called, and what it says in a line.

/// The API's name, the name that people say, and the meaning.
#[rustfmt::skip]
const METRICS: &[(&str, &str, &str)] = &[
    ("r_squared", "R²", "The share of the target's variance that is explained; 1 is perfect."),
    ("adjusted_r_squared", "Adjusted R²", "R², less what so many terms would explain by chance."),
    ("uncentered_r_squared", "Uncentred R²", "R² against predicting zero rather than the mean."),
    ("within_r_squared", "Within R²", "The share of what the absorbed effects leave that is explained."),
    ("rmse", "RMSE", "The size of a typical error, with large ones counting more."),
    ("mae", "MAE", "The mean size of an error."),
    ("quantile_loss", "Quantile loss", "The mean error, with each side weighted as the quantile asks."),
    ("residual_std_error", "Residual standard error", "The estimated spread of rows about the fit."),
    ("df_residual", "Residual degrees of freedom", "The rows, less the coefficients."),
    ("f_statistic", "F statistic", "How far the terms together improve on having none."),
    ("f_p_value", "F p-value", "The chance of so large an F if no term mattered."),
    ("durbin_watson", "Durbin–Watson", "Near 2 if each row's error says nothing of the next one's."),
    ("chi_squared", "χ²", "The squared errors over their known variances, summed."),
    ("chi_squared_p_value", "χ² p-value", "Small if rows stray more than their known errors allow."),
    ("log_likelihood", "Log likelihood", "How probable the model makes the rows; higher is better."),
    ("null_log_likelihood", "Null log likelihood", "The same for a model without features."),
    ("deviance", "Deviance", "How far the likelihood falls short of a perfect fit's."),
    ("null_deviance", "Null deviance", "The deviance of a model without features."),
    ("deviance_explained", "Deviance explained", "The share of the null deviance that is explained."),
    ("dispersion", "Dispersion", "The variance of rows, as a multiple of the distribution's own."),
    ("theta", "θ", "Counts vary by their mean plus its square over θ; small is noisy."),
    ("aic", "AIC", "Misfit plus a charge for each term; on the same rows, lower is better."),
    ("bic", "BIC", "Like AIC, with a charge that grows with the rows."),
    ("mcfadden_r_squared", "McFadden R²", "The share of the null deviance that is explained."),
    ("auc", "AUC", "The chance that a positive row outscores a negative; 0.5 is guessing."),
    ("log_loss", "Log loss", "Mean surprise at the true class; lower is better."),
    ("brier_score", "Brier score", "The mean squared error of the probabilities."),
    ("accuracy", "Accuracy", "The share of rows that are given the right class."),
    ("precision", "Precision", "Of the rows called positive, the share that are."),
    ("recall", "Recall", "Of the positive rows, the share that are found."),
    ("f1", "F1", "The harmonic mean of precision and recall."),
    ("true_positive", "True positives", "Positive rows that are called positive."),
    ("false_positive", "False positives", "Negative rows that are called positive."),
    ("true_negative", "True negatives", "Negative rows that are called negative."),
    ("false_negative", "False negatives", "Positive rows that are called negative."),
    ("scale", "Scale", "What the errors above are measured in."),
];

fn entry(name: &str) -> Option<&(&str, &str, &'static str)> {
    METRICS.iter().find(|entry| entry.0 == name)
}

/// Any of the API's names, as words.
pub fn title(name: &str) -> String {
    let mut title = entry(name).map_or(name, |entry| entry.1).replace('_', " ");
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title
}

pub fn meaning(name: &str) -> &'static str {
    entry(name).map_or("", |entry| entry.2)
}
