//! The Open Inference Protocol, which KServe's and Triton's clients speak.

mod infer;
mod metadata;

use std::sync::Arc;

use serde::Serialize;
use utoipa::{IntoResponses, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;

pub fn routes() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::new()
        .routes(routes!(metadata::server))
        .routes(routes!(metadata::live))
        .routes(routes!(metadata::ready))
        .routes(routes!(metadata::model))
        .routes(routes!(metadata::model_ready))
        .routes(routes!(infer::infer))
}

/// Why a request was refused. The protocol's clients read this, not a problem document.
#[derive(Serialize, ToSchema, IntoResponses)]
#[response(status = "default")]
pub struct Refusal<'a> {
    pub error: &'a str,
}
