//! The web page and its files, all from the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::http::App;
use crate::http::extract::Name;
use crate::report::html;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
     base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
pub(super) const SCRIPT: &str = "text/javascript; charset=utf-8";
pub(super) const STYLE: &str = "text/css; charset=utf-8";

/// Each file's name, media type and content.
type Files = &'static [(&'static str, &'static str, &'static str)];

macro_rules! files {
    ($folder:literal, $media_type:expr, $($name:literal),+) => {
        &[$(($name, $media_type, include_str!(concat!($folder, $name)))),+]
    };
}

const ASSETS: [Files; 5] = [
    files!(
        "../page/",
        SCRIPT,
        "activity.js",
        "advice.js",
        "api.js",
        "columns.js",
        "compare.js",
        "controls.js",
        "curl.js",
        "dom.js",
        "effects.js",
        "estimates.js",
        "files.js",
        "fit.js",
        "form.js",
        "frame.js",
        "groups.js",
        "inputs.js",
        "key.js",
        "main.js",
        "manage.js",
        "model.js",
        "models.js",
        "navigation.js",
        "offers.js",
        "place.js",
        "plan.js",
        "predict.js",
        "reading.js",
        "report.js",
        "rows.js",
        "score.js",
        "settings.js",
        "state.js",
        "table.js",
        "text.js"
    ),
    files!("../page/", STYLE, "controls.css", "model.css", "page.css", "phone.css", "steps.css"),
    &[("report.css", STYLE, html::STYLE)],
    files!("../page/", "image/svg+xml", "icon.svg"),
    files!(
        "../../../examples/",
        "text/csv",
        "calibration.csv",
        "customers.csv",
        "exams.csv",
        "houses.csv"
    ),
];

pub fn routes() -> Router<Arc<App>> {
    let page = async || serve("text/html; charset=utf-8", include_str!("../page/index.html"));
    Router::new().route("/", get(page)).route("/assets/{file}", get(asset))
}

async fn asset(Name(name): Name) -> Response {
    match ASSETS.into_iter().flatten().find(|file| file.0 == name) {
        Some((_, media_type, content)) => serve(media_type, content),
        None => super::no_route().await.into_response(),
    }
}

/// The files are small, and fetching them afresh keeps an upgrade from mixing old ones with new.
fn serve(media_type: &'static str, content: &'static str) -> Response {
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, content).into_response()
}
