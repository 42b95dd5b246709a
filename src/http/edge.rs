//! What happens around every request: its id, the access check, metrics and the log line.
//!
//! This is one layer rather than five, because each layer costs a small prediction a few percent.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;

use super::access::{self, Need};
use super::answer::REQUEST_ID;
use super::problem::Failure;
use super::v2::Refusal;
use super::{App, answer, problem};
use crate::error::{Error, name_of};

const LONGEST_REQUEST_ID: usize = 128;

pub async fn around(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("unmatched", MatchedPath::as_str);
    let (method, need) = (request.method().clone(), Need::of(route));
    let id = request_id(request.headers());
    let is_v2 = request.uri().path().split('/').nth(1) == Some("v2");

    let mut response = match access::check(&app.config, need, request.headers()) {
        Ok(()) => AssertUnwindSafe(next.run(request))
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Failure(Error::internal()).into_response()),
        Err(refusal) => Failure(refusal).into_response(),
    };

    let error = response.extensions_mut().remove::<Error>();
    if let Some(error) = error.as_ref().filter(|_| is_v2) {
        word_for_inference_protocol(&mut response, error);
    }
    let visit = Visit { id: &id, method: &method, route, took: started.elapsed() };
    app.metrics.observe(&visit, response.status(), error.as_ref());
    visit.log(&response, error.as_ref(), need);
    response.headers_mut().insert(REQUEST_ID, id);
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The caller's own id if it is plain enough to log, or else a new one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.:=/+".contains(byte);
    let usable = |id: &&HeaderValue| {
        (1..=LONGEST_REQUEST_ID).contains(&id.len()) && id.as_bytes().iter().all(plain)
    };
    headers.get(REQUEST_ID).filter(usable).cloned().unwrap_or_else(|| {
        let mut digits = [0; uuid::fmt::Simple::LENGTH];
        let id = uuid::Uuid::from_u128(fastrand::u128(..)).simple().encode_lower(&mut digits);
        HeaderValue::from_str(id).expect("hexadecimal digits")
    })
}

/// Clients of the Open Inference Protocol read their errors from `{"error"}`.
fn word_for_inference_protocol(response: &mut Response, error: &Error) {
    *response.body_mut() = serde_json::json!(Refusal { error: &error.detail }).to_string().into();
    response.headers_mut().remove(CONTENT_LENGTH);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(answer::JSON));
}

/// A request as logs and metrics know it: by its route, never its path, query or body,
/// which may hold cells or keys.
pub struct Visit<'a> {
    id: &'a HeaderValue,
    method: &'a Method,
    pub route: &'a str,
    pub took: Duration,
}

impl Visit<'_> {
    /// Methods that no route takes are lumped, so that callers cannot mint labels.
    pub fn method(&self) -> &str {
        match self.method.as_str() {
            known @ ("GET" | "POST" | "PUT" | "DELETE" | "HEAD") => known,
            _ => "other",
        }
    }

    fn log(&self, response: &Response, error: Option<&Error>, need: Need) {
        let status = response.status();
        macro_rules! line {
            ($level:ident) => {
                tracing::$level!(
                    id = self.id.to_str().ok(),
                    method = self.method(),
                    route = self.route,
                    status = status.as_u16(),
                    ms = answer::millis(self.took),
                    location = response.headers().get(LOCATION).and_then(|url| url.to_str().ok()),
                    code = error.map(|error| name_of(error.code)),
                    cause = error.and_then(cause),
                    "request"
                )
            };
        }
        if status.is_server_error() {
            line!(warn);
        } else if error.is_none() && (need == Need::PredictKey || self.method.is_safe()) {
            line!(debug);
        } else {
            line!(info);
        }
    }
}

/// Records an error that came after the status line had gone out.
pub fn note_late_error(app: &App, route: &str, error: &Error) {
    app.metrics.count_error(route, error);
    tracing::info!(route, code = name_of(error.code), cause = cause(error), "error event");
}

/// Only for the server's own errors: the details of the others quote the caller's data.
fn cause(error: &Error) -> Option<&str> {
    problem::status(error.code).is_server_error().then_some(&error.detail)
}
