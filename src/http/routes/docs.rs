//! The spec and its viewer, both from the binary.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use utoipa::openapi::OpenApi;
use utoipa_swagger_ui::Config;

use crate::http::extract::Name;
use crate::http::{App, answer, spec};

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; \
                      style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
/// The viewer's own page, with addresses that work from `/docs` behind any prefix.
const PAGE: &str = include_str!("docs.html");

pub static ANNOTATED: LazyLock<OpenApi> = LazyLock::new(|| super::documented().into_openapi());
static SPEC: LazyLock<String> = LazyLock::new(|| spec::yaml(&ANNOTATED));

pub fn routes() -> Router<Arc<App>> {
    let page = async || ([(CONTENT_SECURITY_POLICY, POLICY)], axum::response::Html(PAGE));
    Router::new()
        .route("/openapi.yaml", get(async || answer::typed("application/yaml", SPEC.as_str())))
        .route("/docs", get(page))
        .route("/docs/", get(async || axum::response::Redirect::permanent("../docs")))
        .route("/docs/{file}", get(file))
}

async fn file(Name(name): Name) -> Response {
    // The viewer would otherwise send the spec's address to a validator on the internet.
    let config = Config::from("openapi.yaml").use_base_layout().validator_url("none");
    match utoipa_swagger_ui::serve(&name, Arc::new(config)).ok().flatten() {
        Some(file) if !name.ends_with(".html") => {
            ([(CONTENT_TYPE, file.content_type)], file.bytes).into_response()
        }
        _ => super::no_route().await.into_response(),
    }
}
