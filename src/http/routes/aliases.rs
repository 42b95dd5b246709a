//! Aliases: names that callers use in place of ids, and that move from model to model.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::ETAG;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use crate::http::body::parse_json;
use crate::http::conditions::{Conditions, etag, precondition};
use crate::http::extract::{Name, Query};
use crate::http::problem::Handled;
use crate::http::task::Task;
use crate::http::{App, answer};
use crate::store::Alias;

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", schema(as = Alias))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Path))]
struct AliasView {
    /// Letters, digits, `.`, `_` and `-`.
    #[cfg_attr(feature = "openapi", param(example = "exams", pattern = "^[A-Za-z0-9._-]{1,128}$"))]
    name: String,
    /// The id of the model that it points to.
    #[cfg_attr(feature = "openapi", param(ignore))]
    model: String,
}

impl IntoResponse for AliasView {
    fn into_response(self) -> Response {
        ([(ETAG, etag(&self.model))], answer::json(&self)).into_response()
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct AliasList {
    aliases: Vec<AliasView>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
struct AliasTarget {
    /// A model's id, or another alias for the model that that points to now.
    #[cfg_attr(feature = "openapi", schema(example = "exams"))]
    model: String,
}

/// List aliases
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/aliases", tag = "aliases", operation_id = "list_aliases",
    responses((status = 200, description = "Every alias, by name", body = AliasList))
))]
pub async fn list(State(app): State<Arc<App>>, _: Query<()>) -> Handled {
    let pairs = app.store.aliases().await?.into_iter();
    let aliases = pairs.map(|(name, model)| AliasView { name, model }).collect();
    Ok(answer::json(&AliasList { aliases }))
}

/// Get an alias
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/aliases/{name}", tag = "aliases", operation_id = "get_alias",
    params(AliasView),
    responses((status = 200, description = "The alias", headers(("ETag" = String)), body = AliasView))
))]
pub async fn get(State(app): State<Arc<App>>, Name(name): Name, _: Query<()>) -> Handled {
    let model = app.store.alias(&name).await?;
    Ok(AliasView { name, model }.into_response())
}

/// Create or move an alias
///
/// The switch is atomic: each prediction comes wholly from the old model or the new.
#[cfg_attr(feature = "openapi", utoipa::path(
    put, path = "/v1/aliases/{name}", tag = "aliases", operation_id = "put_alias",
    params(AliasView, Conditions),
    request_body = AliasTarget,
    responses((status = 200, description = "The alias", headers(("ETag" = String)), body = AliasView))
))]
pub async fn put(Name(name): Name, _: Query<()>, headers: HeaderMap, task: Task) -> Handled {
    let alias = Alias::new(&name)?;
    let body = task.whole().map_or(&[][..], |body| body);
    let expected = r#"The body must be {"model":"ID"}, with a model's id and nothing else."#;
    let target: AliasTarget = parse_json(body, expected)?;
    let model = task.app.store.set_alias(&alias, &target.model, &precondition(&headers)).await?;
    Ok(AliasView { name, model }.into_response())
}

/// Delete an alias
///
/// Its model stays.
#[cfg_attr(feature = "openapi", utoipa::path(
    delete, path = "/v1/aliases/{name}", tag = "aliases", operation_id = "delete_alias",
    params(AliasView, Conditions), responses((status = 204, description = "It is gone"))
))]
pub async fn delete(
    State(app): State<Arc<App>>,
    Name(name): Name,
    _: Query<()>,
    headers: HeaderMap,
) -> Handled<StatusCode> {
    app.store.delete_alias(&name, &precondition(&headers)).await?;
    Ok(StatusCode::NO_CONTENT)
}
