//! A model as a file to take elsewhere.

use std::sync::Arc;

use axum::extract::State;
use serde::Deserialize;

use crate::document::{self, Document};
use crate::error::Error;
use crate::export::{self, SqlOptions};
use crate::http::extract::{Found, Name, Query};
use crate::http::problem::Handled;
use crate::http::task::Task;
use crate::http::{App, answer};
use crate::model::GroupOptions;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
enum ExportFormat {
    #[default]
    Json,
    Onnx,
    Sql,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct ExportOptions {
    /// `json` is exact, and can be imported. `onnx` and `sql` take raw columns and run elsewhere.
    #[cfg_attr(feature = "openapi", param(inline))]
    format: Option<ExportFormat>,
}

/// Export a model
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/models/{id}/export", tag = "models", params(Name, ExportOptions, SqlOptions, GroupOptions),
    responses((status = 200, description = "The model", content(
        (Document = "application/json"), ("application/octet-stream"), (String = "text/plain")
    )))
))]
pub async fn export(
    State(app): State<Arc<App>>,
    Found(stored): Found,
    Query((options, sql, group)): Query<(ExportOptions, SqlOptions, GroupOptions)>,
) -> Handled {
    let format = options.format.unwrap_or_default();
    if format != ExportFormat::Sql && sql != SqlOptions::default() {
        return Err(
            Error::invalid_option("output, class and dialect apply only to format=sql.").into()
        );
    }
    let written = Task::new(app).run(move |_, job| {
        let group = stored.model.narrowed(&group, job)?;
        let model = group.as_ref().unwrap_or(&stored.model);
        // The file grows by doubling.
        job.charge(2 * group.as_ref().map_or(stored.bytes, |one| 2 * one.bulk_bytes()))?;
        let (media_type, file) = match format {
            ExportFormat::Json => (answer::JSON, document::write(model)?.into_bytes()),
            ExportFormat::Onnx => (answer::BINARY, export::onnx(model, job)?),
            ExportFormat::Sql => (answer::TEXT, export::sql(model, &sql, job)?.into_bytes()),
        };
        Ok(answer::typed(media_type, answer::counted(file, job)))
    });
    Ok(written.await?)
}
