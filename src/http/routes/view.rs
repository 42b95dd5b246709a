//! A model as the API shows it.

use axum::http::HeaderMap;
use axum::response::Response;
use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::http::{answer, events};
use crate::job::Job;
use crate::model::{Summary, ViewOptions};
use crate::report;
use crate::store::{Stored, created_at};

/// A number of the covariance matrix in the summary, and again as JSON.
const BYTES_PER_COVARIANCE: usize = 40;

/// A fitted model. It never changes, and holds no training rows.
#[derive(Serialize, ToSchema)]
#[schema(as = Model)]
pub struct ModelView<'a> {
    #[schema(example = "0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55")]
    id: &'a str,
    #[schema(format = DateTime)]
    created_at: String,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Json,
    Text,
    /// JSON, as the last of a fit's events.
    Events,
}

impl Style {
    pub fn accepted(headers: &HeaderMap) -> Self {
        answer::negotiate(headers, |media_type| match media_type {
            answer::JSON => Some(Self::Json),
            "text/plain" => Some(Self::Text),
            events::MEDIA_TYPE => Some(Self::Events),
            _ => None,
        })
    }

    pub fn render(self, stored: &Stored, options: &ViewOptions, job: &Job) -> Result<Bytes> {
        if options.include.is_some() {
            job.charge(stored.model.width().pow(2) * BYTES_PER_COVARIANCE)?;
        }
        let (id, summary) = (&stored.id, stored.model.summary(options, job)?);
        if self == Self::Text {
            return Ok(answer::counted(report::text::summary(id, &summary), job));
        }
        let view = ModelView { id, created_at: created_at(id), summary };
        Ok(answer::counted(serde_json::to_vec(&view).map_err(|_| Error::internal())?, job))
    }

    pub fn respond(self, rendered: Bytes) -> Response {
        answer::negotiated(if self == Self::Text { answer::TEXT } else { answer::JSON }, rendered)
    }
}
