//! A model as a file to take elsewhere.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::http::extract::{Found, Name, Query};
use crate::http::task::Task;
use crate::http::{App, answer};
use crate::store::document::{self, Document};

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Json,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    /// `json` is exact, and can be imported.
    #[param(inline)]
    format: Option<ExportFormat>,
}

/// Export a model
#[utoipa::path(
    get, path = "/v1/models/{id}/export", tag = "models", params(Name, ExportOptions),
    responses((status = 200, description = "The model", content((Document = "application/json"))))
)]
pub async fn export(
    State(app): State<Arc<App>>,
    Found(stored): Found,
    Query((options,)): Query<(ExportOptions,)>,
) -> Result<Response> {
    let written = Task::new(app).run(move |_, _| match options.format.unwrap_or_default() {
        ExportFormat::Json => Ok(answer::typed(answer::JSON, document::write(&stored.model)?)),
    });
    written.await
}
