//! The two ways to make a model: fit one, or import one.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use bytes::Bytes;
use serde::Deserialize;
use utoipa::IntoParams;

use super::view::{ModelView, Style};
use crate::document::{self, Document};
use crate::error::{Error, Result};
use crate::http::answer::Timing;
use crate::http::extract::Query;
use crate::http::problem::Handled;
use crate::http::spec::AnyTable;
use crate::http::task::Task;
use crate::http::upload::{Input, Upload};
use crate::http::{App, edge, events, prefix};
use crate::job::Job;
use crate::model::{FitOptions, Model, ViewOptions};
use crate::store::{Alias, NewModel, footprint};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Naming {
    /// Points this alias at the new model.
    #[param(pattern = "^[A-Za-z0-9._-]{1,128}$")]
    alias: Option<String>,
    /// Moves the alias if it exists, which is otherwise a 409.
    replace: Option<bool>,
}

impl Naming {
    fn check(self) -> Result<(Option<Alias>, bool)> {
        if self.alias.is_none() && self.replace == Some(true) {
            return Err(Error::invalid_option("The option replace applies only with alias."));
        }
        Ok((self.alias.as_deref().map(Alias::new).transpose()?, self.replace == Some(true)))
    }
}

/// Fit a model
///
/// Fits a regression to the table in the body, and stores it before answering. With
/// `Accept: text/event-stream` the answer is a 200 of `progress` events, then `model` or `error`.
#[utoipa::path(
    post, path = "/v1/models", tag = "models", params(FitOptions, Naming, ViewOptions),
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
        (status = 200, description = "Progress events", content(("text/event-stream"))),
    )
)]
pub async fn fit(State(app): State<Arc<App>>, upload: Upload) -> Handled {
    let style = Style::accepted(upload.headers());
    let train = move |input: Input<(FitOptions, Naming, ViewOptions)>, job: &Job| {
        let (options, naming, view) = input.options;
        let naming = naming.check()?;
        let model = Model::train(&input.table, options, input.rules, job)?;
        Unsaved::new(model, naming, style, &view, job)
    };
    if style != Style::Events {
        let prefix = prefix::of(upload.headers()).to_owned();
        let (unsaved, timing) = upload.run("fit", train).await?;
        return unsaved.created(&app, &prefix, timing).await;
    }
    let (job, rest) = (Arc::downgrade(&upload.task.job), upload.task.rest.clone());
    let saver = app.clone();
    let fitted = async move { upload.run("fit", train).await?.0.save(&saver).await };
    let fitted = events::after_body(rest.as_deref(), fitted).await?;
    Ok(events::follow(job, async move {
        fitted.await.inspect_err(|error| edge::note_late_error(&app, "/v1/models", error))
    }))
}

/// Import a model
///
/// Takes a JSON export, checks it, and stores it under a new id.
#[utoipa::path(
    post, path = "/v1/models/import", tag = "models", params(Naming, ViewOptions),
    request_body = Document,
    responses((status = 201, description = "The model", headers(("Location" = String)),
        content((ModelView = "application/json"), (String = "text/plain"))))
)]
pub async fn import(
    Query((naming, view)): Query<(Naming, ViewOptions)>,
    headers: HeaderMap,
    task: Task,
) -> Handled {
    let (app, style, naming) = (task.app.clone(), Style::accepted(&headers), naming.check()?);
    let mut timing = Timing::start();
    let unsaved = task.run(move |pieces, job| {
        let json = pieces.gather(job)?;
        // The lists of a model grow to twice their size while they are read.
        job.charge(2 * footprint(&json))?;
        Unsaved::new(document::read(&json)?, naming, style, &view, job)
    });
    let unsaved = unsaved.await?;
    timing.step("read");
    unsaved.created(&app, prefix::of(&headers), timing).await
}

/// A model and its answer, ready before it is stored so that nothing can fail afterwards.
struct Unsaved {
    model: NewModel,
    alias: Option<Alias>,
    replace: bool,
    style: Style,
    rendered: Bytes,
}

impl Unsaved {
    fn new(
        model: Model,
        (alias, replace): (Option<Alias>, bool),
        style: Style,
        view: &ViewOptions,
        job: &Job,
    ) -> Result<Self> {
        job.check()?;
        let model = NewModel::new(model, job)?;
        job.check()?;
        let rendered = style.render(&model.stored, view, job)?;
        Ok(Self { model, alias, replace, style, rendered })
    }

    async fn save(self, app: &App) -> Result<Bytes> {
        app.store.insert(self.model, self.alias.as_ref(), self.replace).await?;
        Ok(self.rendered)
    }

    async fn created(self, app: &App, prefix: &str, mut timing: Timing) -> Handled {
        let (location, style) =
            (format!("{prefix}/v1/models/{}", self.model.stored.id), self.style);
        let response = style.respond(self.save(app).await?);
        timing.step("store");
        Ok((StatusCode::CREATED, [(LOCATION, location)], timing.attach(response)).into_response())
    }
}
