//! Pictures of a model, drawn from the rows in the request.

use axum::http::HeaderValue;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::Response;

use crate::http::answer;
use crate::http::extract::{Found, Name};
use crate::http::problem::Handled;
#[cfg(feature = "openapi")]
use crate::http::spec::AnyTable;
use crate::http::upload::{Input, Upload};
use crate::model::{GroupOptions, SampleOptions};
use crate::report::html;
use crate::report::plots::{self, FeatureOptions, PlotOptions, Scene, SizeOptions};
use crate::store::Stored;

/// Plot
///
/// One SVG of the model and the labelled rows sent. `kind=coefficients` needs no body.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/plot", tag = "reports",
    params(Name, PlotOptions, FeatureOptions, SizeOptions, SampleOptions, GroupOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The plot", content(("image/svg+xml"))))
))]
pub async fn plot(Found(stored): Found, upload: Upload) -> Handled {
    let upload = upload.for_model(&stored).or_no_rows();
    type Options = (PlotOptions, FeatureOptions, SizeOptions, SampleOptions, GroupOptions);
    let drawn = upload.answer("plot", move |input: Input<Options>, job| {
        let Input { table, options: (plot, features, size, sample, group), rules } = input;
        let picture = match (stored.model.groups(), &group.group) {
            (Some(groups), None) => {
                plots::spread::plot(groups.summary(), plot.kind, &features, &size)?
            }
            _ => {
                let (model, table) = stored.model.one_with_its_rows(&group, table, &rules, job)?;
                let scene = Scene::new(&model, &table, &sample, rules, job)?.sized(&size)?;
                plots::plot(&scene, plot.kind, &features)?
            }
        };
        Ok(inert("image/svg+xml", picture))
    });
    drawn.await
}

/// Report
///
/// One self-contained HTML page: the equation, coefficients, metrics and warnings, with every plot
/// that suits the model and the labelled rows sent. Without a body it has the coefficients' alone.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/report", tag = "reports",
    params(Name, FeatureOptions, SizeOptions, SampleOptions, GroupOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The report", content(("text/html"))))
))]
pub async fn report(Found(stored): Found, upload: Upload) -> Handled {
    let upload = upload.for_model(&stored).or_no_rows();
    type Options = (FeatureOptions, SizeOptions, SampleOptions, GroupOptions);
    let written = upload.answer("report", move |input: Input<Options>, job| {
        let Input { table, options: (features, size, sample, group), rules } = input;
        let Stored { id, model, .. } = &*stored;
        let page = match (model.groups(), &group.group) {
            (Some(groups), None) => {
                let has_rows = !table.columns().is_empty() || sample != SampleOptions::default();
                let judged = has_rows.then(|| model.evaluate(&table, sample.into(), rules, job));
                let judged = judged.transpose()?;
                html::report_of_groups(id, groups.summary(), judged.as_ref(), &features, &size)?
            }
            (groups, values) => {
                let name = groups.zip(values.as_ref()).map(|(all, values)| all.name_of(values));
                let (model, table) = model.one_with_its_rows(&group, table, &rules, job)?;
                let scene = Scene::new(&model, &table, &sample, rules, job)?.sized(&size)?;
                html::report(id, name.transpose()?.as_deref(), &scene, &features)?
            }
        };
        Ok(inert("text/html; charset=utf-8", page))
    });
    written.await
}

/// A document that holds users' text, and so may load and run nothing.
fn inert(media_type: &'static str, document: String) -> Response {
    let mut response = answer::typed(media_type, document);
    response.headers_mut().insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(html::POLICY));
    response
}
