//! What to tell someone who sent an option that does not exist.

use crate::error::nearest;

/// Our options, each with its names in R, scikit-learn, statsmodels, Stata, glmnet or pandas.
const KNOWN_ELSEWHERE: &[(&str, &[&str])] = &[
    ("type", &["family", "model", "distribution"]),
    ("target", &["y", "label", "response", "outcome", "endog", "depvar"]),
    ("features", &["x", "columns", "predictors", "usecols", "exog", "indepvars"]),
    ("exclude", &["drop", "ignore"]),
    ("categorical", &["factors", "categorical_features"]),
    ("by", &["groupby", "group_by", "groups", "statsby"]),
    ("reference", &["ref", "relevel", "base", "baselevels"]),
    ("intercept", &["fit_intercept", "constant", "noconstant", "nocons"]),
    ("missing", &["na.action", "na.rm", "impute", "dropna"]),
    ("weights", &["sample_weight", "aweight", "var_weights"]),
    ("frequency", &["fweight", "freq_weights"]),
    ("covariance", &["robust", "vcov", "vce", "cov_type"]),
    ("method", &["solver", "technique"]),
    ("max_iterations", &["maxit", "maxiter", "iterate"]),
    ("tolerance", &["tol", "epsilon", "thresh"]),
    ("positive_class", &["pos_label"]),
    ("alpha", &["lambda"]),
    ("standardize", &["normalize"]),
    ("folds", &["cv", "nfolds", "n_splits"]),
    ("fold_column", &["foldid"]),
    ("seed", &["random_state", "rseed"]),
    ("confidence", &["level", "conf.level"]),
    ("quantile", &["tau"]),
    ("delimiter", &["sep", "delim"]),
    ("decimal", &["dec"]),
    ("sheet", &["sheet_name"]),
    ("na_values", &["na.strings", "na", "null_values"]),
];

/// Names from elsewhere for what one of our options does in another way, with the sentence to say.
const DONE_OTHERWISE: [(&str, &str, &str); 3] = [
    ("class_weight", "weights", "Give each row its class's weight with weights."),
    ("C", "alpha", "The strength of a penalty is alpha, which is 1 / (C × rows)."),
    ("pweight", "weights", "Give them as weights, and ask for a robust covariance."),
];

/// More names than this are not worth reading in a message.
const MOST_LISTED: usize = 12;

/// A sentence about `unknown`, for a route whose options are `valid`.
pub(super) fn about(unknown: &str, valid: &[&str]) -> String {
    let is_unknown = |theirs: &str| theirs.eq_ignore_ascii_case(unknown);
    let otherwise =
        DONE_OTHERWISE.iter().find(|(theirs, ours, _)| is_unknown(theirs) && valid.contains(ours));
    let renamed = KNOWN_ELSEWHERE
        .iter()
        .find(|(ours, theirs)| valid.contains(ours) && theirs.iter().copied().any(is_unknown));
    if let Some((.., sentence)) = otherwise {
        (*sentence).to_owned()
    } else if let Some((ours, _)) = renamed {
        format!("Here its name is {ours}.")
    } else if let Some(near) = nearest(unknown, valid.iter().copied()) {
        format!("The nearest valid name is {near}.")
    } else if valid.is_empty() {
        "It takes none.".to_owned()
    } else if valid.len() <= MOST_LISTED {
        format!("It takes {}.", valid.join(", "))
    } else {
        "The page /docs lists its options.".to_owned()
    }
}
