//! The fits of a model that has one for each group.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use serde::Deserialize;

use super::models::page_size;
use crate::error::Error;
use crate::format::encode::{Format, encode};
use crate::http::answer::Timing;
use crate::http::extract::{Found, Name, Query};
use crate::http::problem::Handled;
use crate::http::task::Task;
use crate::http::{App, answer, rows};
use crate::model::GroupPage;

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct GroupPaging {
    /// Groups on a page of JSON.
    #[cfg_attr(feature = "openapi", param(minimum = 1, maximum = 1000, default = 100))]
    limit: Option<u32>,
    /// The `next` of the previous page.
    cursor: Option<String>,
}

/// List a model's groups
///
/// For a model that was fitted with `by`: each group's fit, in the order of the levels. JSON comes
/// in pages. The other formats give one whole table, with a row for each group and term.
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v1/models/{id}/groups", tag = "models", operation_id = "list_groups",
    params(Name, GroupPaging),
    responses((status = 200, description = "The groups", content(
        (GroupPage = "application/json"), (String = "text/csv"), ("application/x-ndjson"),
        ("application/vnd.apache.arrow.stream")
    )))
))]
pub async fn list(
    State(app): State<Arc<App>>,
    Found(stored): Found,
    Query((GroupPaging { limit, cursor },)): Query<(GroupPaging,)>,
    headers: HeaderMap,
) -> Handled {
    let (format, task) = (answer::negotiate(&headers, Format::from_media_type), Task::new(app));
    stored.model.require_groups()?;
    if format == Format::Json {
        let limit = page_size(limit)?;
        let page = task.run(move |_, job| {
            let page = stored.model.require_groups()?.page(cursor.as_deref(), limit, job)?;
            Ok(answer::counted(answer::to_json(&page)?, job))
        });
        return Ok(answer::negotiated(answer::JSON, page.await?));
    }
    if limit.is_some() || cursor.is_some() {
        let detail = "limit and cursor apply only to JSON. The other formats give the whole table.";
        return Err(Error::invalid_option(detail).into());
    }
    let (app, job) = (task.app.clone(), task.job.clone());
    let table = task.run(move |_, job| {
        let mut timing = Timing::start();
        let pieces = encode(&stored.id, stored.model.require_groups()?.table(job)?, format, job)?;
        timing.step("groups");
        Ok((pieces, timing))
    });
    Ok(rows::respond("groups", table.await?, format, app, job))
}
