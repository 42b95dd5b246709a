//! The Open Inference Protocol, which KServe's and Triton's clients speak.

pub mod infer;
pub mod metadata;

use serde::Serialize;

/// Why a request was refused. The protocol's clients read this, not a problem document.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoResponses))]
#[cfg_attr(feature = "openapi", response(status = "default"))]
pub struct Refusal<'a> {
    pub error: &'a str,
}
