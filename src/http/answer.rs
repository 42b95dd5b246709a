//! Building responses: their media type, and how long their parts took.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;

use super::problem::Failure;
use crate::error::{Error, Result};
use crate::job::{Job, Memory};

pub const JSON: &str = "application/json";
pub const TEXT: &str = "text/plain; charset=utf-8";
pub const BINARY: &str = "application/octet-stream";
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
pub const REPLAYED: HeaderName = HeaderName::from_static("idempotent-replayed");
pub const SERVER_TIMING: HeaderName = HeaderName::from_static("server-timing");

/// Room for the headers that the edge adds, so that the map is allocated once.
const USUAL_HEADERS: usize = 6;
/// A socket takes a smaller answer at once, however slowly its client reads.
const FEWEST_COUNTED_BYTES: usize = 1 << 20;

pub fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.headers_mut() = HeaderMap::with_capacity(USUAL_HEADERS);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// Like `typed`, where `Accept` chose the media type, which caches must know.
pub fn negotiated(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = typed(media_type, body);
    response.headers_mut().insert(VARY, HeaderValue::from_static("Accept"));
    response
}

/// A body that keeps its job's memory counted until it has been sent.
pub fn counted(body: impl Into<Bytes>, job: &Job) -> Bytes {
    struct Counted {
        body: Bytes,
        _memory: Memory,
    }

    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.body
        }
    }

    let body = body.into();
    if body.len() < FEWEST_COUNTED_BYTES {
        return body;
    }
    Bytes::from_owner(Counted { body, _memory: job.memory().clone() })
}

pub fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|_| Error::internal())
}

pub fn json(value: &impl Serialize) -> Response {
    json_as(JSON, value)
}

pub fn json_as(media_type: &'static str, value: &impl Serialize) -> Response {
    to_json(value)
        .map_or_else(|error| Failure(error).into_response(), |body| typed(media_type, body))
}

/// Of the media types that `offer` knows, the one that `Accept` rates highest, or else the default.
pub fn negotiate<T: Default>(headers: &HeaderMap, offer: impl Fn(&str) -> Option<T>) -> T {
    let ranges = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let mut best = (0.0, T::default());
    for range in ranges.flat_map(|value| value.split(',')) {
        let mut parts = range.split(';').map(str::trim);
        let choice = match parts.next() {
            Some("*/*") | None => Some(T::default()),
            Some(media_type) => offer(&media_type.to_ascii_lowercase()),
        };
        let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0);
        if let Some(choice) = choice.filter(|_| quality > best.0) {
            best = (quality, choice);
        }
    }
    best.1
}

/// The `Server-Timing` header, one step after another.
pub struct Timing {
    /// When the work began, after any wait for a slot.
    began: Instant,
    last: Instant,
    header: String,
}

impl Timing {
    pub fn start() -> Self {
        let now = Instant::now();
        Self { began: now, last: now, header: String::with_capacity(64) }
    }

    /// Ends the step that began when the last one ended.
    pub fn step(&mut self, name: &str) {
        let now = Instant::now();
        let took = now - std::mem::replace(&mut self.last, now);
        let separator = if self.header.is_empty() { "" } else { ", " };
        self.header.extend([separator, name, ";dur=", zmij::Buffer::new().format(millis(took))]);
    }

    /// Ends the wait for a slot.
    pub fn admitted(&mut self) {
        self.step("queue");
        self.began = self.last;
    }

    /// How long the steps since then took.
    pub fn worked(&self) -> Duration {
        self.last - self.began
    }

    pub fn attach(self, mut response: Response) -> Response {
        if let Ok(value) = HeaderValue::try_from(self.header) {
            response.headers_mut().insert(SERVER_TIMING, value);
        }
        response
    }
}

/// Milliseconds, to three decimals.
pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
