//! A request's body, piece by piece, within the limits on its size and pace.

use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use bytes::Bytes;
use bytesize::ByteSize;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, SetOnce};

use super::patience::{Patience, SLOWEST_CLIENT};
use crate::config::Config;
use crate::error::{Code, Error, Result};

pub struct Reader {
    body: Body,
    received: usize,
    limit: usize,
    patience: Patience,
}

impl Reader {
    /// Refuses a declared length that is over the limit before reading anything.
    pub fn new(body: Body, config: &Config) -> Result<Self> {
        let patience = Patience::new(config.timeouts.client_timeout, SLOWEST_CLIENT);
        let reader = Self { body, received: 0, limit: config.limits.max_body, patience };
        reader.check_size(reader.length().unwrap_or(0))?;
        Ok(reader)
    }

    /// The whole body's length, if it was declared.
    pub fn length(&self) -> Option<usize> {
        let rest = usize::try_from(self.body.size_hint().exact()?).unwrap_or(usize::MAX);
        Some(self.received.saturating_add(rest))
    }

    pub fn is_finished(&self) -> bool {
        self.body.is_end_stream()
    }

    /// The next piece, which may be empty. Safe to cancel: no bytes are lost.
    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let asked = Instant::now();
        let frame = within(self.patience.left(), self.body.frame()).await?;
        let Some(frame) = frame else { return Ok(None) };
        let piece = frame.map_err(|_| cut_short())?.into_data().unwrap_or_default();
        self.patience.record(asked.elapsed(), piece.len());
        self.received += piece.len();
        self.check_size(self.received)?;
        Ok(Some(piece))
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes <= self.limit {
            return Ok(());
        }
        let limit = ByteSize(self.limit as u64);
        let detail =
            format!("The body is over the limit of {limit}. Send less, or raise --max-body.");
        Err(Error::new(Code::TooLarge, detail))
    }
}

/// What is left of a large body. A job reads it, and an answer may wait for its end.
pub struct Rest {
    reader: Mutex<Reader>,
    end: SetOnce<Result<()>>,
}

impl Rest {
    pub fn new(reader: Reader) -> Self {
        Self { reader: Mutex::new(reader), end: SetOnce::new() }
    }

    pub async fn next(&self) -> Result<Option<Bytes>> {
        let piece = self.reader.lock().await.next().await;
        if !matches!(piece, Ok(Some(_))) {
            // The first end is the one that counts.
            let _ = self.end.set(piece.clone().map(drop));
        }
        piece
    }

    /// Waits until it has all been read, or has failed.
    pub async fn ended(&self) -> Result<()> {
        self.end.wait().await.clone()
    }

    /// Reads whatever a job that stopped early has left.
    pub async fn discard(&self) -> Result<()> {
        while !self.end.initialized() {
            self.next().await?;
        }
        self.ended().await
    }
}

async fn within<T>(patience: Duration, arrival: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(patience, arrival).await.map_err(|_| {
        let detail = "The body stalled or arrived too slowly. \
                      Send it without pauses, or raise --client-timeout.";
        Error::new(Code::SlowClient, detail)
    })
}

pub fn cut_short() -> Error {
    Error::new(Code::MalformedBody, "The body broke off before its end. Send it again.")
}

/// A body that is JSON rather than a table. `expected` tells the caller what to send instead.
pub fn parse_json<T: DeserializeOwned>(body: &[u8], expected: &str) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        let code = if error.is_data() { Code::InvalidOption } else { Code::MalformedBody };
        Error::new(code, expected)
    })
}
