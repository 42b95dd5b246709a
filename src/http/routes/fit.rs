//! The two ways to make a model: fit one, or import one.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;

use super::fingerprint;
use super::keeping::{Idempotency, Keeping, Naming};
use super::view::{ModelView, Style};
use crate::document::{self, Document};
use crate::http::answer::Timing;
use crate::http::conditions::Conditions;
use crate::http::extract::Query;
use crate::http::problem::Handled;
#[cfg(feature = "openapi")]
use crate::http::spec::AnyTable;
use crate::http::task::Task;
use crate::http::upload::{Input, Upload};
use crate::http::{App, edge, events, prefix};
use crate::job::Job;
use crate::model::{FitOptions, Fitted, ViewOptions};
use crate::store::footprint;

/// Fit a model
///
/// Fits a regression to the table in the body, and stores it before answering. With
/// `Accept: text/event-stream` the answer is a 200 of `progress` events, then `model` or `error`.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models", tag = "models",
    params(FitOptions, Naming, ViewOptions, Idempotency, Conditions),
    request_body(content = AnyTable, example = json!({
        "type": "logistic", "target": "pass", "alias": "exams", "replace": true,
        "data": {
            "hours": [0.5, 1, 1, 1.5, 1.5, 2, 2, 2.5, 2.5, 3, 3, 3.5, 4, 4, 4.5, 5, 5, 5.5],
            "pass": [0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1]
        }
    })),
    responses(
        (status = 201, description = "The model", headers(("Location" = String)),
            content((ModelView = "application/json"), (String = "text/plain"))),
        (status = 200, description = "Progress events, or with `save=false` the model", content(
            (ModelView = "application/json"), (String = "text/plain"), ("text/event-stream")
        )),
    )
))]
pub async fn fit(State(app): State<Arc<App>>, upload: Upload) -> Handled {
    let style = Style::accepted(upload.headers());
    let keeping = Keeping::asked(&app, upload.headers()).await?;
    let train = move |input: Input<(FitOptions, Naming, ViewOptions)>, job: &Job| {
        let Input { table, options: (options, naming, view), rules } = input;
        let request = || fingerprint::of(&(fingerprint::of_table(&table, job)?, &options, &rules));
        let request = keeping.needs_fingerprint().then(request).transpose()?;
        keeping.prepare((naming, view), request, || Fitted::train(&table, options, rules, job), job)
    };
    if style != Style::Events {
        let prefix = prefix::of(upload.headers()).to_owned();
        let (prepared, mut timing) = upload.run("fit", train).await?;
        let response = prepared.keep(&app).await?.respond(&prefix);
        timing.step("store");
        return Ok(timing.attach(response));
    }
    let (job, rest) = (Arc::downgrade(&upload.task.job), upload.task.rest.clone());
    let saver = app.clone();
    let fitted = async move { Ok(upload.run("fit", train).await?.0.keep(&saver).await?.rendered) };
    let fitted = events::after_body(rest.as_deref(), fitted).await?;
    Ok(events::follow(job, async move {
        fitted.await.inspect_err(|error| edge::note_late_error(&app, "/v1/models", error))
    }))
}

/// Import a model
///
/// Takes a JSON export, checks it, and stores it under a new id.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/import", tag = "models",
    params(Naming, ViewOptions, Idempotency, Conditions),
    request_body = Document,
    responses(
        (status = 201, description = "The model", headers(("Location" = String)),
            content((ModelView = "application/json"), (String = "text/plain"))),
        (status = 200, description = "With `save=false`, the model",
            content((ModelView = "application/json"), (String = "text/plain"))),
    )
))]
pub async fn import(
    Query(options): Query<(Naming, ViewOptions)>,
    headers: HeaderMap,
    task: Task,
) -> Handled {
    let (app, mut timing) = (task.app.clone(), Timing::start());
    let keeping = Keeping::asked(&app, &headers).await?;
    let prepared = task.run(move |pieces, job| {
        let json = pieces.gather(job)?;
        let read = || {
            // The lists of a model grow to twice their size while they are read.
            job.charge(2 * footprint(&json))?;
            let model = document::read(&json)?;
            model.check_import(job).map(|()| model)
        };
        let request = keeping.needs_fingerprint().then(|| fingerprint::of_bytes(&json));
        keeping.prepare(options, request, read, job)
    });
    let prepared = prepared.await?;
    timing.step("read");
    let response = prepared.keep(&app).await?.respond(prefix::of(&headers));
    timing.step("store");
    Ok(timing.attach(response))
}
