//! A model as the API shows it.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::response::Response;
use bytes::Bytes;
use serde::Serialize;

use crate::error::Result;
use crate::http::task::Task;
use crate::http::{App, answer, events};
use crate::job::Job;
use crate::model::{Described, Fitted, GroupOptions, ViewOptions};
use crate::report;
use crate::store::{Stored, Tags, created_at};

/// A number of the covariance matrix in the summary, and again as JSON.
const BYTES_PER_COVARIANCE: usize = 40;
/// Up to this many coefficients, and this size in memory, a summary is not worth a slot.
const INLINE_WIDTH: usize = 64;
const INLINE_BYTES: usize = 256 << 10;

/// A fitted model. Only its `aliases` ever change, and it holds no training rows.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Model))]
pub struct ModelView<'a> {
    /// Null with `save=false`, as is `created_at`.
    #[cfg_attr(
        feature = "openapi",
        schema(required, example = "0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55")
    )]
    id: Option<&'a str>,
    #[cfg_attr(feature = "openapi", schema(required, format = DateTime))]
    created_at: Option<String>,
    #[serde(flatten)]
    labels: Labels,
    #[serde(flatten)]
    summary: Described,
}

/// What the store knows a model by. Both are null while the store cannot be reached.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Labels {
    #[cfg_attr(feature = "openapi", schema(required))]
    pub aliases: Option<Vec<String>>,
    #[cfg_attr(feature = "openapi", schema(required))]
    pub tags: Option<Tags>,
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

    /// A stored model, with the aliases that it has now.
    pub async fn show(
        self,
        app: &Arc<App>,
        stored: Arc<Stored>,
        options: ViewOptions,
        group: GroupOptions,
    ) -> Result<Bytes> {
        let listed = if self == Self::Text { None } else { app.store.listed(&stored.id).await };
        let labels = listed.map_or_else(Labels::default, |listed| Labels {
            aliases: Some(listed.aliases),
            tags: Some(listed.entry.tags),
        });
        let is_small = stored.model.width() <= INLINE_WIDTH && stored.bytes <= INLINE_BYTES;
        let render = move |job: &Job| {
            let group = stored.model.narrowed(&group, job)?;
            let summary = summarise(group.as_ref().unwrap_or(&stored.model), &options, job)?;
            self.render(Some(&stored.id), labels, summary, job)
        };
        let task = Task::new(app.clone());
        if is_small { render(&task.job) } else { task.run(|_, job| render(job)).await }
    }

    pub fn render(
        self,
        id: Option<&str>,
        labels: Labels,
        summary: Described,
        job: &Job,
    ) -> Result<Bytes> {
        if self == Self::Text {
            let id = id.unwrap_or("(not saved)");
            let text = match &summary {
                Described::One(summary) => report::text::summary(id, summary),
                Described::Groups(summary) => report::text::groups(id, summary),
            };
            return Ok(answer::counted(text, job));
        }
        let view = ModelView { id, created_at: id.map(created_at), labels, summary };
        Ok(answer::counted(answer::to_json(&view)?, job))
    }

    pub fn respond(self, rendered: Bytes) -> Response {
        answer::negotiated(if self == Self::Text { answer::TEXT } else { answer::JSON }, rendered)
    }
}

pub fn summarise(model: &Fitted, options: &ViewOptions, job: &Job) -> Result<Described> {
    if options.include.is_some() {
        job.charge(model.width().pow(2) * BYTES_PER_COVARIANCE)?;
    }
    model.describe(options, job)
}
