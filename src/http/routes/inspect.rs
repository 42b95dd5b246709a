//! A table as the server reads it.

use crate::http::answer;
use crate::http::problem::Handled;
#[cfg(feature = "openapi")]
use crate::http::spec::AnyTable;
use crate::http::upload::{Input, Upload};
use crate::table::Inspection;

/// Inspect a table
///
/// Each column's name, type, missing cells and levels, as a fit would read them.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/inspect", tag = "tables",
    request_body(content = AnyTable, example = json!([
        {"hours": 1, "school": "north"}, {"hours": null, "school": "south"}
    ])),
    responses((status = 200, description = "The columns", body = Inspection))
))]
pub async fn inspect(upload: Upload) -> Handled {
    let described = upload.answer("inspect", |input: Input<()>, job| {
        Ok(answer::json(&crate::table::inspect(&input.table, &input.rules, job)?))
    });
    described.await
}
