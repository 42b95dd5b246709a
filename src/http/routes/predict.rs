//! Applying a model to new rows.

use super::view::Style;
use crate::http::extract::{Found, Name};
use crate::http::problem::Handled;
use crate::http::rows::{COST_OF_WRITING, prediction_cost};
use crate::http::spec::{AnyTable, PerRow};
use crate::http::upload::{Input, Upload};
use crate::http::{answer, rows};
use crate::model::{
    DiagnoseOptions, EvaluateOptions, Evaluation, InvertOptions, Model, PredictOptions,
};
use crate::report::text;

/// Roughly, an interval's search for its ends.
const COST_OF_INVERTING: usize = 1000;

/// Predict
///
/// One result for each row, in order. A row that cannot be scored gets `null` and a warning.
#[utoipa::path(
    post, path = "/v1/models/{id}/predict", tag = "predictions", params(Name, PredictOptions),
    request_body(content = AnyTable, example = json!([{"hours": 1}, {"hours": 3.5}])),
    responses(PerRow)
)]
pub async fn predict(Found(stored): Found, upload: Upload) -> Handled {
    let row_cost = |model: &Model, (options,): &(PredictOptions,)| prediction_cost(model, options);
    rows::answer("predict", stored, upload, row_cost, |model, input, job| {
        model.predict(&input.table, input.options.0, input.rules, job)
    })
    .await
}

/// Evaluate
///
/// Scores the model on rows whose outcomes are known.
#[utoipa::path(
    post, path = "/v1/models/{id}/evaluate", tag = "predictions", params(Name, EvaluateOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The metrics",
        content((Evaluation = "application/json"), (String = "text/plain"))))
)]
pub async fn evaluate(Found(stored): Found, upload: Upload) -> Handled {
    let style = Style::accepted(upload.headers());
    let upload = upload.for_model(&stored);
    let scored = upload.answer("evaluate", move |input: Input<(EvaluateOptions,)>, job| {
        let model = &stored.model;
        let evaluation = model.evaluate(&input.table, input.options.0, input.rules, job)?;
        Ok(match style {
            Style::Text => answer::typed(
                answer::TEXT,
                text::evaluation(&evaluation, model.response().labels()),
            ),
            _ => answer::json(&evaluation),
        })
    });
    scored.await
}

/// Diagnose
///
/// Each row's residual, leverage and Cook's distance. Send the rows that the model was fitted to.
#[utoipa::path(
    post, path = "/v1/models/{id}/diagnose", tag = "predictions", params(Name, DiagnoseOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses(PerRow)
)]
pub async fn diagnose(Found(stored): Found, upload: Upload) -> Handled {
    let row_cost = |model: &Model, _: &(DiagnoseOptions,)| COST_OF_WRITING + model.width().pow(2);
    rows::answer("diagnose", stored, upload, row_cost, |model, input, job| {
        model.diagnose(&input.table, input.options.0, input.rules, job)
    })
    .await
}

/// Invert
///
/// For a model of one feature, the `x` at which it predicts each `y`, with an interval.
#[utoipa::path(
    post, path = "/v1/models/{id}/invert", tag = "predictions", params(Name, InvertOptions),
    request_body(content = AnyTable, example = json!({"y": [0.5]})),
    responses(PerRow)
)]
pub async fn invert(Found(stored): Found, upload: Upload) -> Handled {
    let row_cost = |_: &Model, _: &(InvertOptions,)| COST_OF_INVERTING;
    rows::answer("invert", stored, upload, row_cost, |model, input, job| {
        model.invert(&input.table, input.options.0, input.rules, job)
    })
    .await
}
