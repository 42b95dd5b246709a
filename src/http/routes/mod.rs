//! The router. Each file holds one resource's handlers with their part of the spec.

mod aliases;
mod docs;
mod export;
mod fingerprint;
mod fit;
mod groups;
mod inspect;
mod keeping;
mod models;
mod page;
mod plot;
mod predict;
mod probes;
mod questions;
mod view;

use std::sync::Arc;

use axum::extract::MatchedPath;
use axum::http::Method;
use axum::{Router, middleware};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{App, access, edge, spec, v2};
use crate::error::{Code, Error};
use crate::http::problem::Failure;

fn documented() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(spec::outline())
        .routes(routes!(fit::fit, models::list))
        .routes(routes!(models::get, models::delete))
        .routes(routes!(groups::list))
        .routes(routes!(predict::predict))
        .routes(routes!(predict::evaluate))
        .routes(routes!(predict::diagnose))
        .routes(routes!(predict::invert))
        .routes(routes!(questions::effects))
        .routes(routes!(questions::test))
        .routes(routes!(questions::compare))
        .routes(routes!(plot::plot))
        .routes(routes!(plot::report))
        .routes(routes!(inspect::inspect))
        .routes(routes!(export::export))
        .routes(routes!(fit::import))
        .routes(routes!(aliases::list))
        .routes(routes!(aliases::get, aliases::put, aliases::delete))
        .merge(v2::routes())
        .routes(routes!(probes::health))
        .routes(routes!(probes::ready))
        .routes(routes!(probes::metrics))
}

pub fn router(app: &Arc<App>) -> Router {
    let router = Router::from(documented())
        .merge(docs::routes())
        .merge(page::routes())
        .fallback(no_route)
        .method_not_allowed_fallback(wrong_method)
        .with_state(app.clone())
        .layer(middleware::from_fn_with_state(app.clone(), edge::around));
    match access::cors(&app.config.access) {
        Some(cors) => router.layer(cors),
        None => router,
    }
}

async fn no_route() -> Failure {
    Error::new(Code::NotFound, "There is no such route. /docs lists them.").into()
}

async fn wrong_method(method: Method, route: MatchedPath) -> Failure {
    let operations = docs::ANNOTATED.paths.get_path_item(route.as_str()).map(|item| {
        [("GET", &item.get), ("POST", &item.post), ("PUT", &item.put), ("DELETE", &item.delete)]
    });
    let taken = operations.into_iter().flatten().filter(|(_, operation)| operation.is_some());
    let taken = taken.map(|(name, _)| name.to_owned()).reduce(|all, name| all + " or " + &name);
    // Only pages are left out of the spec.
    let taken = taken.as_deref().unwrap_or("GET");
    Error::new(Code::MethodNotAllowed, format!("This route takes {taken}, not {method}.")).into()
}
