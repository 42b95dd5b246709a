//! A fit's progress and outcome as server-sent events.

use std::convert::Infallible;
use std::sync::Weak;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::CACHE_CONTROL;
use axum::response::Response;
use bytes::Bytes;
use futures_util::future::{Either, ready};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use tokio::time::timeout;

use super::answer;
use super::body::Rest;
use super::problem::Problem;
use crate::error::Result;
use crate::job::{Job, Progress};

pub const MEDIA_TYPE: &str = "text/event-stream";

/// Often enough for a progress bar.
const INTERVAL: Duration = Duration::from_millis(100);
/// Unchanged progress is repeated this often, so that proxies keep the connection.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
const WAITING: Progress = Progress { stage: "queued", done: 0, total: None };

/// Runs `fit` until the request's body has ended, and gives it back to be finished. Fails if the
/// body does. A proxy that sees a status stops forwarding the body, so none may be sent sooner.
pub async fn after_body<F: Future<Output = Result<Bytes>>>(
    rest: Option<&Rest>,
    fit: F,
) -> Result<impl Future<Output = Result<Bytes>> + use<F>> {
    let mut fit = Box::pin(fit);
    let Some(rest) = rest else { return Ok(Either::Left(fit)) };
    tokio::select! {
        outcome = &mut fit => rest.discard().await.map(|()| Either::Right(ready(outcome))),
        end = rest.ended() => end.map(|()| Either::Left(fit)),
    }
}

/// Sends `progress` events while `fit` runs, then its JSON as `model`, or else `error`.
/// The body owns `fit`, so a client that leaves cancels it.
pub fn follow(
    job: Weak<Job>,
    fit: impl Future<Output = Result<Bytes>> + Send + 'static,
) -> Response {
    let running = Some((Box::pin(fit), job, WAITING));
    let rest = stream::unfold(running, async |running| {
        let (mut fit, job, shown) = running?;
        let silent = Instant::now();
        loop {
            match timeout(INTERVAL, &mut fit).await {
                Ok(Ok(model)) => return Some((event("model", &model), None)),
                Ok(Err(error)) => return Some((json_event("error", &Problem::from(&error)), None)),
                Err(_) => {}
            }
            let progress = job.upgrade().and_then(|job| job.progress()).unwrap_or(shown);
            if progress != shown || silent.elapsed() > KEEP_ALIVE {
                return Some((json_event("progress", &progress), Some((fit, job, progress))));
            }
        }
    });
    let events = stream::iter([json_event("progress", &WAITING)]).chain(rest);
    let mut response =
        answer::negotiated(MEDIA_TYPE, Body::from_stream(events.map(Ok::<_, Infallible>)));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

/// Compact JSON has no line breaks, so it is one `data` line.
fn event(name: &str, json: &[u8]) -> Vec<u8> {
    [b"event: ", name.as_bytes(), b"\ndata: ", json, b"\n\n"].concat()
}

fn json_event(name: &str, value: &impl Serialize) -> Vec<u8> {
    event(name, &serde_json::to_vec(value).unwrap_or_default())
}
