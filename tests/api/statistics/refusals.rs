//! No option is ignored, and each refusal names its cause.

use serde_json::{Value, json};

use super::with;
use crate::harness::{Api, url};

fn request() -> Value {
    json!({"type": "linear", "x": [1, 2, 3, 4, 5, 6], "y": [0, 1, 0, 0, 1, 1]})
}

#[test]
fn options_without_a_sound_meaning_are_refused() {
    let (api, ones) = (Api::new(), vec![1; 6]);
    for (options, named) in [
        (json!({"type": null}), "type"),
        (json!({"method": "newton"}), "least_squares"),
        (json!({"link": "probit"}), "link"),
        (json!({"tolerance": 1e-3}), "tolerance"),
        (json!({"alpha": 1}), "penalty"),
        (json!({"seed": 3}), "seed"),
        (json!({"confidence": 95}), "0.95"),
        (json!({"categorical": "y"}), "categorical"),
        (json!({"reference": "x:1"}), "reference"),
        (json!({"formula": "y ~ x - 1", "intercept": true}), "intercept"),
        (json!({"penalty": "ridge", "l1_ratio": 0.5}), "l1_ratio"),
        (json!({"penalty": "lasso", "covariance": "hc1"}), "covariance"),
        (json!({"method": "least_absolute", "cluster": ones}), "cluster"),
        (json!({"quantile": 0.9}), "method=quantile"),
        (json!({"method": "quantile", "quantile": 90}), "0.9"),
        (json!({"method": "quantile", "covariance": "hc1"}), "unequal variances"),
        (json!({"method": "huber", "covariance": "hc3"}), "leverages"),
        (json!({"method": "huber", "penalty": "lasso"}), "penalty"),
        (json!({"method": "huber", "sigma": ones}), "sigma"),
        (json!({"type": "logistic", "method": "huber"}), "newton"),
        (json!({"lags": 2}), "covariance=hac"),
        (json!({"covariance": "hac", "lags": 6}), "number of rows"),
        (json!({"covariance": "hac", "frequency": ones}), "frequency"),
        (json!({"covariance": "hac", "cluster": ones}), "cluster"),
        (json!({"dispersion": "estimate"}), "error_covariance"),
        (json!({"sigma": ones, "weights": ones}), "weights"),
        (json!({"sigma_x": ones}), "York"),
        (json!({"method": "perpendicular", "categorical": "x"}), "numeric"),
        (json!({"error_covariance": [[1, 0], [0, 1]]}), "6 lists"),
        (json!({"error_covariance": vec![&ones; 6]}), "positive definite"),
        (json!({"type": "logistic", "sigma": ones}), "sigma"),
        (json!({"type": "logistic", "learning_rate": 1}), "gradient_ascent"),
        (json!({"type": "logistic", "positive_class": "yes"}), "\"0\" and \"1\""),
        (json!({"type": "multinomial", "offset": ones}), "offset"),
    ] {
        api.post("/v1/models", with(&request(), options)).problem(422, "invalid_option", &[named]);
    }
}

#[test]
fn data_that_cannot_be_fitted_is_refused() {
    let api = Api::new();
    for (options, code, named) in [
        (json!({"weights": [1, 1, -1, 1, 1, 1]}), "invalid_value", "row 3"),
        (json!({"frequency": [1, 1.5, 1, 1, 1, 1]}), "invalid_value", "whole number"),
        (json!({"sigma": [1, 1, 1, 0, 1, 1]}), "invalid_value", "above zero"),
        (json!({"weights": vec![0; 6]}), "not_enough_data", "zero"),
        (json!({"x": [1, 2, null, null, null, null]}), "not_enough_data", "missing=impute"),
        (json!({"x": [1, 2, 3, 4, 5, 1e300]}), "invalid_value", "overflow"),
        (json!({"y": [1, 2, 3, 4, 5, 1e300]}), "invalid_value", "Rescale"),
        (json!({"folds": 7}), "not_enough_data", "7 folds"),
        (json!({"cluster": vec![1; 6]}), "not_enough_data", "two clusters"),
        (json!({"x": [0, 0, 0, 0, 0, 1], "covariance": "hc3"}), "no_solution", "leverage"),
        (
            json!({"type": "logistic", "y": ["a", "b", "a", "b", "c", "a"]}),
            "invalid_target",
            "\"c\" (1)",
        ),
        (json!({"type": "logistic", "y": vec![1; 6]}), "invalid_target", "two"),
    ] {
        api.post("/v1/models", with(&request(), options)).problem(422, code, &[named]);
    }
}

#[test]
fn a_prediction_refuses_what_its_model_cannot_give() {
    let api = Api::new();
    for (fitted, asked, code, named) in [
        (json!({}), json!({"threshold": 0.3}), "invalid_option", "threshold"),
        (json!({}), json!({"confidence": 0.9}), "invalid_option", "interval"),
        (json!({}), json!({"offset": [1]}), "invalid_option", "without offset"),
        (
            json!({"penalty": "ridge", "alpha": 1}),
            json!({"interval": "confidence"}),
            "invalid_option",
            "standard errors",
        ),
        (
            json!({"type": "logistic"}),
            json!({"interval": "prediction"}),
            "invalid_option",
            "classifier",
        ),
        (
            json!({"weights": vec![2; 6]}),
            json!({"interval": "prediction"}),
            "unknown_column",
            "weights",
        ),
    ] {
        let model = api.fit(with(&request(), fitted));
        api.post(&url(&model, "/predict"), with(&json!({"x": [2]}), asked)).problem(
            422,
            code,
            &[named],
        );
    }
}
