//! Applying a model to new rows.

use super::view::Style;
use crate::http::extract::{Found, FoundLean, Name};
use crate::http::problem::Handled;
#[cfg(feature = "openapi")]
use crate::http::spec::{AnyTable, PerRow};
use crate::http::upload::{Input, Upload};
use crate::http::{answer, rows};
use crate::model::{DiagnoseOptions, EvaluateOptions, Evaluation, InvertOptions, PredictOptions};
use crate::report::text;

/// The searches for an `x` and its interval score a row some 400 times, each time in new buffers.
const COST_OF_INVERTING: usize = 400 * 20;

/// Predict
///
/// One result for each row, in order. A row that cannot be scored gets `null` and a warning.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/predict", tag = "predictions", params(Name, PredictOptions),
    request_body(content = AnyTable, example = json!([{"hours": 1}, {"hours": 3.5}])),
    responses(PerRow)
))]
pub async fn predict(FoundLean(stored): FoundLean, upload: Upload) -> Handled {
    let store = upload.task.app.store.clone();
    rows::answer("predict", stored, upload, move |stored, input, job| {
        let Input { table, options: (options,), rules } = input;
        rows::predict(&store, stored, Input { table, options, rules }, job)
    })
    .await
}

/// Evaluate
///
/// Scores the model on rows whose outcomes are known.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/evaluate", tag = "predictions", params(Name, EvaluateOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The metrics",
        content((Evaluation = "application/json"), (String = "text/plain"))))
))]
pub async fn evaluate(Found(stored): Found, upload: Upload) -> Handled {
    let style = Style::accepted(upload.headers());
    let upload = upload.for_model(&stored);
    let scored = upload.answer("evaluate", move |input: Input<(EvaluateOptions,)>, job| {
        let model = &stored.model;
        let evaluation = model.evaluate(&input.table, input.options.0, input.rules, job)?;
        Ok(style.respond(match style {
            Style::Text => text::evaluation(&evaluation, model.response().labels()).into(),
            _ => answer::to_json(&evaluation)?.into(),
        }))
    });
    scored.await
}

/// Diagnose
///
/// Each row's residual, leverage and Cook's distance. Send the rows that the model was fitted to.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/diagnose", tag = "predictions", params(Name, DiagnoseOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses(PerRow)
))]
pub async fn diagnose(Found(stored): Found, upload: Upload) -> Handled {
    rows::answer("diagnose", stored, upload, |stored, input: Input<(DiagnoseOptions,)>, job| {
        let model = &stored.model;
        rows::spend(2 * model.width(), model, &input.table, job)?;
        model.diagnose(&input.table, input.options.0, input.rules, job)
    })
    .await
}

/// Invert
///
/// For a model of one feature, the `x` at which it predicts each `y`, with an interval.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/invert", tag = "predictions", params(Name, InvertOptions),
    request_body(content = AnyTable, example = json!({"y": [0.5]})),
    responses(PerRow)
))]
pub async fn invert(Found(stored): Found, upload: Upload) -> Handled {
    rows::answer("invert", stored, upload, |stored, input: Input<(InvertOptions,)>, job| {
        let model = &stored.model;
        rows::spend(COST_OF_INVERTING * model.width(), model, &input.table, job)?;
        model.invert(&input.table, input.options.0, input.rules, job)
    })
    .await
}
