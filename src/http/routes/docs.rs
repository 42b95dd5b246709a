//! The spec and its viewer, both from the binary.

use std::io::{Cursor, read_to_string};
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED;
use zip::ZipArchive;

use super::page::{SCRIPT, STYLE};
use crate::http::extract::Name;
use crate::http::{App, answer};

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; \
                      style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
/// The viewer's own page, with addresses that work from `/docs` behind any prefix.
const PAGE: &str = include_str!("docs.html");
/// A test keeps it what the handlers' annotations declare.
const SPEC: &str = include_str!("../../../openapi.yaml");
/// The viewer would otherwise send the spec's address to a validator on the internet.
const START: &str = r##"SwaggerUIBundle({
  "dom_id": "#swagger-ui", "url": "openapi.yaml", "deepLinking": true, "validatorUrl": "none"
});"##;

static VIEWER: LazyLock<String> = LazyLock::new(|| unpacked("/dist/swagger-ui-bundle.js"));
static VIEWER_STYLE: LazyLock<String> = LazyLock::new(|| unpacked("/dist/swagger-ui.css"));

pub fn routes() -> Router<Arc<App>> {
    let page = async || ([(CONTENT_SECURITY_POLICY, POLICY)], axum::response::Html(PAGE));
    Router::new()
        .route("/openapi.yaml", get(async || answer::typed("application/yaml", SPEC)))
        .route("/docs", get(page))
        .route("/docs/", get(async || axum::response::Redirect::permanent("../docs")))
        .route("/docs/{file}", get(file))
}

async fn file(Name(name): Name) -> Response {
    match name.as_str() {
        "start.js" => answer::typed(SCRIPT, START),
        "viewer.js" => answer::typed(SCRIPT, VIEWER.as_str()),
        "viewer.css" => answer::typed(STYLE, VIEWER_STYLE.as_str()),
        _ => super::no_route().await.into_response(),
    }
}

/// A file of Swagger UI's release. The crate that serves these would add thirty others to the build.
fn unpacked(name: &str) -> String {
    let mut release = ZipArchive::new(Cursor::new(SWAGGER_UI_VENDORED)).expect("it is an archive");
    let is_wanted = |&place: &usize| {
        release
            .name_for_index(place)
            .is_some_and(|path| path.is_ok_and(|path| path.ends_with(name)))
    };
    let place = (0..release.len()).find(is_wanted).expect("the release has it");
    read_to_string(release.by_index(place).expect("it is whole")).expect("it is text")
}
