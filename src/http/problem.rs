//! Errors as RFC 9457 problem documents.

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::answer;
use crate::error::{Code, Error};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a request was refused.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(example = json!({
    "status": 422, "title": "Unprocessable Entity", "code": "invalid_value",
    "detail": "Column \"area\" holds numbers, but row 3 is \"twelve\".", "row": 3, "column": "area"
})))]
pub struct Problem<'a> {
    status: u16,
    title: &'static str,
    code: Code,
    /// What is wrong and what to do about it.
    detail: &'a str,
    /// Counted from 1, without the header.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<&'a str>,
}

impl<'a> From<&'a Error> for Problem<'a> {
    fn from(error: &'a Error) -> Self {
        let status = status(error.code);
        Self {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default(),
            code: error.code,
            detail: &error.detail,
            row: error.row,
            column: error.column.as_deref(),
        }
    }
}

pub fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        MalformedBody => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        Forbidden => StatusCode::FORBIDDEN,
        NotFound => StatusCode::NOT_FOUND,
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        SlowClient | DeadlineExceeded | Cancelled => StatusCode::REQUEST_TIMEOUT,
        AliasExists | ModelInUse => StatusCode::CONFLICT,
        AliasMoved => StatusCode::PRECONDITION_FAILED,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        UnsupportedMediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        DamagedModel | Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Overloaded | ShuttingDown | StoreUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        StoreFull => StatusCode::INSUFFICIENT_STORAGE,
        // Every other code is about the options or the table.
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

/// An error on its way to the client.
pub struct Failure(pub Error);

/// What a handler or an extractor gives.
pub type Handled<T = Response> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self(error) = self;
        let mut response = answer::json_as(MEDIA_TYPE, &Problem::from(&error));
        *response.status_mut() = status(error.code);
        let header = match response.status() {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        if let Some((name, value)) = header {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        // For the log and the metrics.
        response.extensions_mut().insert(error);
        response
    }
}
