//! What orchestrators and monitors ask.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Serialize;

use crate::error::Error;
use crate::http::problem::Handled;
use crate::http::{self, App, answer};

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Health {
    #[cfg_attr(feature = "openapi", schema(example = "ok"))]
    status: &'static str,
    version: &'static str,
}

/// Liveness
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/healthz", tag = "operations",
    responses((status = 200, description = "The process answers", body = Health))
))]
pub async fn health() -> Response {
    answer::json(&Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// Readiness
///
/// Fails from SIGTERM on. It stays up while the store is down, since cached models still predict.
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/readyz", tag = "operations",
    responses((status = 200, description = "Send it requests", body = Health))
))]
pub async fn ready(State(app): State<Arc<App>>) -> Handled {
    app.check_ready()?;
    Ok(health().await)
}

/// Prometheus metrics
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/metrics", tag = "operations",
    responses((status = 200, description = "The text exposition format", body = String))
))]
pub async fn metrics(State(app): State<Arc<App>>) -> Handled {
    let text = http::metrics::render(&app).map_err(|_| Error::internal())?;
    Ok(answer::typed("text/plain; version=0.0.4; charset=utf-8", text))
}
