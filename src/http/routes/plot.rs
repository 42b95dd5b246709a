//! Pictures of a model, drawn from the rows in the request.

use axum::http::HeaderValue;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::Response;

use crate::http::answer;
use crate::http::extract::{Found, Name};
use crate::http::problem::Handled;
use crate::http::spec::AnyTable;
use crate::http::upload::{Input, Upload};
use crate::model::SampleOptions;
use crate::report::html;
use crate::report::plots::{self, FeatureOptions, PlotOptions, Scene, SizeOptions};

/// Plot
///
/// One SVG of the model and the labelled rows sent. `kind=coefficients` needs no body.
#[utoipa::path(
    post, path = "/v1/models/{id}/plot", tag = "reports",
    params(Name, PlotOptions, FeatureOptions, SizeOptions, SampleOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The plot", content(("image/svg+xml"))))
)]
pub async fn plot(Found(stored): Found, upload: Upload) -> Handled {
    let upload = upload.for_model(&stored).or_no_rows();
    let drawn = upload.answer(
        "plot",
        move |input: Input<(PlotOptions, FeatureOptions, SizeOptions, SampleOptions)>, job| {
            let (plot, features, size, sample) = input.options;
            let scene =
                Scene::new(&stored.model, &input.table, &sample, input.rules, job)?.sized(&size)?;
            Ok(inert("image/svg+xml", plots::plot(&scene, plot.kind, &features)?))
        },
    );
    drawn.await
}

/// Report
///
/// One self-contained HTML page: the equation, coefficients, metrics and warnings, with every plot
/// that suits the model and the labelled rows sent. Without a body it has the coefficients' alone.
#[utoipa::path(
    post, path = "/v1/models/{id}/report", tag = "reports",
    params(Name, FeatureOptions, SizeOptions, SampleOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The report", content(("text/html"))))
)]
pub async fn report(Found(stored): Found, upload: Upload) -> Handled {
    let upload = upload.for_model(&stored).or_no_rows();
    let written = upload.answer(
        "report",
        move |input: Input<(FeatureOptions, SizeOptions, SampleOptions)>, job| {
            let (features, size, sample) = input.options;
            let scene =
                Scene::new(&stored.model, &input.table, &sample, input.rules, job)?.sized(&size)?;
            Ok(inert("text/html; charset=utf-8", html::report(&stored.id, &scene, &features)?))
        },
    );
    written.await
}

/// A document that holds users' text, and so may load and run nothing.
fn inert(media_type: &'static str, document: String) -> Response {
    let mut response = answer::typed(media_type, document);
    response.headers_mut().insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(html::POLICY));
    response
}
