//! Listing, showing and deleting models.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};

use super::view::{ModelView, Style};
use crate::error::{Code, Error, Result};
use crate::http::extract::{Found, Name, Query};
use crate::http::problem::{Failure, Handled};
use crate::http::{App, answer};
use crate::model::{GroupOptions, ViewOptions};
use crate::store::{Entry, Filter, Listed, created_at};

const DEFAULT_PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 1000;

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct Paging {
    /// Models on a page.
    #[cfg_attr(feature = "openapi", param(minimum = 1, maximum = 1000, default = 100))]
    limit: Option<u32>,
    /// The `next` of the previous page.
    #[cfg_attr(feature = "openapi", param(format = "uuid"))]
    cursor: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct ModelList {
    models: Vec<ModelEntry>,
    /// The `cursor` for the next page; null on the last.
    #[cfg_attr(feature = "openapi", schema(required))]
    next: Option<String>,
}

/// An entry whose record is damaged lacks the type, method, target, features and rows.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct ModelEntry {
    id: String,
    #[cfg_attr(feature = "openapi", schema(format = DateTime))]
    created_at: String,
    aliases: Vec<String>,
    #[serde(flatten)]
    entry: Entry,
}

pub(super) fn page_size(limit: Option<u32>) -> Result<usize> {
    match limit.unwrap_or(DEFAULT_PAGE) {
        limit @ 1..=LARGEST_PAGE => Ok(limit as usize),
        _ => Err(Error::invalid_option(format!("The option limit must be 1 to {LARGEST_PAGE}."))),
    }
}

/// List models
///
/// Short entries, newest first, of the models that pass every filter.
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/models", tag = "models", operation_id = "list_models", params(Paging, Filter),
    responses((status = 200, description = "A page of models", body = ModelList))
))]
pub async fn list(State(app): State<Arc<App>>, query: Handled<Query<(Paging, Filter)>>) -> Handled {
    let Query((paging, filter)) = query.map_err(|Failure(error)| match error.code {
        Code::UnknownOption => {
            error.advised("To fit a model, POST a table, as with curl --data-binary @file.csv.")
        }
        _ => error,
    })?;
    let limit = page_size(paging.limit)?;
    let page = app.store.list(&filter, paging.cursor.as_deref(), limit).await?;
    let entry = |Listed { id, entry, aliases }| ModelEntry {
        created_at: created_at(&id),
        id,
        aliases,
        entry,
    };
    let models = page.models.into_iter().map(entry).collect();
    Ok(answer::json(&ModelList { models, next: page.next }))
}

/// Get a model
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/models/{id}", tag = "models", operation_id = "get_model",
    params(Name, ViewOptions, GroupOptions),
    responses((status = 200, description = "The model",
        content((ModelView = "application/json"), (String = "text/plain"))))
))]
pub async fn get(
    State(app): State<Arc<App>>,
    Found(stored): Found,
    Query((view, group)): Query<(ViewOptions, GroupOptions)>,
    headers: HeaderMap,
) -> Handled {
    let style = Style::accepted(&headers);
    Ok(style.respond(style.show(&app, stored, view, group).await?))
}

/// Delete a model
///
/// A model that an alias points to cannot be deleted.
#[cfg_attr(feature = "openapi", utoipa::path(
    delete, path = "/v1/models/{id}", tag = "models", operation_id = "delete_model", params(Name),
    responses((status = 204, description = "It is gone"))
))]
pub async fn delete(
    State(app): State<Arc<App>>,
    Name(name): Name,
    _: Query<()>,
) -> Handled<StatusCode> {
    app.store.delete(&name).await?;
    Ok(StatusCode::NO_CONTENT)
}
