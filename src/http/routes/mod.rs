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
use axum::routing::{MethodFilter, on};
use axum::{Router, middleware};

use super::v2::{infer, metadata};
use super::{App, access, edge};
use crate::error::{Code, Error};
use crate::http::problem::Failure;

/// Routes each handler, and gathers its annotation for the spec.
macro_rules! operations {
    ($($method:ident $path:literal $module:ident::$handler:ident,)*) => {
        const OPERATIONS: &[(&str, &str)] = &[$((stringify!($method), $path)),*];

        fn operations() -> Router<Arc<App>> {
            Router::new()$(.route($path, on(MethodFilter::$method, $module::$handler)))*
        }

        #[cfg(feature = "openapi")]
        #[derive(utoipa::OpenApi)]
        #[openapi(paths($($module::$handler),*))]
        pub struct Annotations;
    };
}

operations! {
    GET "/v1/models" models::list,
    POST "/v1/models" fit::fit,
    GET "/v1/models/{id}" models::get,
    DELETE "/v1/models/{id}" models::delete,
    GET "/v1/models/{id}/groups" groups::list,
    POST "/v1/models/{id}/predict" predict::predict,
    POST "/v1/models/{id}/evaluate" predict::evaluate,
    POST "/v1/models/{id}/diagnose" predict::diagnose,
    POST "/v1/models/{id}/invert" predict::invert,
    POST "/v1/models/{id}/effects" questions::effects,
    POST "/v1/models/{id}/test" questions::test,
    POST "/v1/compare" questions::compare,
    POST "/v1/models/{id}/plot" plot::plot,
    POST "/v1/models/{id}/report" plot::report,
    POST "/v1/inspect" inspect::inspect,
    GET "/v1/models/{id}/export" export::export,
    POST "/v1/models/import" fit::import,
    GET "/v1/aliases" aliases::list,
    GET "/v1/aliases/{name}" aliases::get,
    PUT "/v1/aliases/{name}" aliases::put,
    DELETE "/v1/aliases/{name}" aliases::delete,
    GET "/v2" metadata::server,
    GET "/v2/health/live" metadata::live,
    GET "/v2/health/ready" metadata::ready,
    GET "/v2/models/{id}" metadata::model,
    GET "/v2/models/{id}/ready" metadata::model_ready,
    POST "/v2/models/{id}/infer" infer::infer,
    GET "/healthz" probes::health,
    GET "/readyz" probes::ready,
    GET "/metrics" probes::metrics,
}

pub fn router(app: &Arc<App>) -> Router {
    let router = operations()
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
    let own = OPERATIONS.iter().filter(|(_, path)| *path == route.as_str());
    let taken = own.map(|&(name, _)| name.to_owned()).reduce(|all, name| all + " or " + &name);
    // Only pages are not among the operations.
    let taken = taken.as_deref().unwrap_or("GET");
    Error::new(Code::MethodNotAllowed, format!("This route takes {taken}, not {method}.")).into()
}
