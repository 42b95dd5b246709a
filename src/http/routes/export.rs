//! A model as a file to take elsewhere.

use std::sync::Arc;

use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::document::{self, Document};
use crate::error::Error;
use crate::export::{self, SqlOptions};
use crate::http::extract::{Found, Name, Query};
use crate::http::problem::Handled;
use crate::http::task::Task;
use crate::http::{App, answer};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Json,
    Onnx,
    Sql,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    /// `json` is exact, and can be imported. `onnx` and `sql` take raw columns and run elsewhere.
    #[param(inline)]
    format: Option<ExportFormat>,
}

/// Export a model
#[utoipa::path(
    get, path = "/v1/models/{id}/export", tag = "models", params(Name, ExportOptions, SqlOptions),
    responses((status = 200, description = "The model", content(
        (Document = "application/json"), ("application/octet-stream"), (String = "text/plain")
    )))
)]
pub async fn export(
    State(app): State<Arc<App>>,
    Found(stored): Found,
    Query((options, sql)): Query<(ExportOptions, SqlOptions)>,
) -> Handled {
    let format = options.format.unwrap_or_default();
    if format != ExportFormat::Sql && sql != SqlOptions::default() {
        return Err(
            Error::invalid_option("output, class and dialect apply only to format=sql.").into()
        );
    }
    let written = Task::new(app).run(move |_, job| {
        // The file grows by doubling.
        job.charge(2 * stored.bytes)?;
        let (media_type, file) = match format {
            ExportFormat::Json => (answer::JSON, document::write(&stored.model)?.into_bytes()),
            ExportFormat::Onnx => (answer::BINARY, export::onnx(&stored.model, job)?),
            ExportFormat::Sql => {
                (answer::TEXT, export::sql(&stored.model, &sql, job)?.into_bytes())
            }
        };
        Ok(answer::typed(media_type, answer::counted(file, job)))
    });
    Ok(written.await?)
}
