//! An alias's `ETag`, and the headers that make a change depend on it.

use axum::http::header::{IF_MATCH, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderName};

use crate::store::{Models, Precondition, is_id};

#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Header))]
#[expect(dead_code, reason = "it describes the headers for the spec")]
pub struct Conditions {
    /// The alias's `ETag`, or `*` for any. If the alias has moved, nothing changes.
    #[cfg_attr(feature = "openapi", param(rename = "If-Match", nullable = false))]
    if_match: Option<String>,
    /// With `*`, nothing changes if the alias exists.
    #[cfg_attr(feature = "openapi", param(rename = "If-None-Match", nullable = false))]
    if_none_match: Option<String>,
}

/// The model's id, so a caller who knows which model it compared with knows the `ETag` too.
pub fn etag(id: &str) -> String {
    format!("\"{id}\"")
}

pub fn precondition(headers: &HeaderMap) -> Precondition {
    // As RFC 9110 has it, a weak tag can forbid a change but never allow one.
    Precondition {
        points_to: models(headers, IF_MATCH, |tag| tag),
        avoids: models(headers, IF_NONE_MATCH, |tag| tag.trim_start_matches("W/")),
    }
}

/// A tag that cannot be read names no model.
fn models(headers: &HeaderMap, name: HeaderName, compared: fn(&str) -> &str) -> Option<Models> {
    headers.get(&name)?;
    let lists = headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    let tags: Vec<_> = lists.flat_map(|list| list.split(',')).map(str::trim).collect();
    let ids = tags.iter().map(|tag| compared(tag).trim_matches('"')).filter(|id| is_id(id));
    Some(if tags == ["*"] { Models::Any } else { Models::Among(ids.map(str::to_owned).collect()) })
}
