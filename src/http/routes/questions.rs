//! Asking models about effects, hypotheses and one another.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::Error;
use crate::http::body::parse_json;
use crate::http::extract::{Found, Name};
use crate::http::problem::Handled;
#[cfg(feature = "openapi")]
use crate::http::spec::AnyTable;
use crate::http::task::Task;
use crate::http::upload::{Input, Upload};
use crate::http::{App, answer};
use crate::model::{
    self, CompareOptions, Comparison, Contender, Effects, EffectsOptions, GroupOptions,
    HypothesisTests, SampleOptions, TestOptions,
};
use crate::options::Options;

/// Each is held in memory, and scores every row.
const MOST_MODELS: usize = 20;
/// Parsed JSON takes at most this many times the bytes of its text.
const JSON_GROWTH: usize = 40;

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
struct Models {
    /// Two or more ids or aliases. It must be in the query.
    #[cfg_attr(feature = "openapi", param(required, example = json!(["exams", "exams"])))]
    models: Option<Vec<String>>,
}

/// Effects
///
/// What each feature does to the prediction, averaged over the rows sent, with its interval.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/effects", tag = "questions",
    params(Name, EffectsOptions, GroupOptions),
    request_body(content = AnyTable, example = json!([{"hours": 1}, {"hours": 3.5}])),
    responses((status = 200, description = "The average effects", body = Effects))
))]
pub async fn effects(Found(stored): Found, upload: Upload) -> Handled {
    let upload = upload.for_model(&stored);
    let found =
        upload.answer("effects", move |input: Input<(EffectsOptions, GroupOptions)>, job| {
            let Input { table, options: (options, group), rules } = input;
            let (model, table) = stored.model.one_with_its_rows(&group, table, &rules, job)?;
            Ok(answer::json(&model.effects(&table, options, rules, job)?))
        });
    found.await
}

/// Test hypotheses
///
/// Estimates contrasts of the coefficients, and tests each of them and all together.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/models/{id}/test", tag = "questions", params(Name, GroupOptions),
    request_body(content = TestOptions, example = json!({"hypotheses": ["hours = 1"]})),
    responses((status = 200, description = "The estimates and tests", body = HypothesisTests))
))]
pub async fn test(Found(stored): Found, RawQuery(query): RawQuery, task: Task) -> Handled {
    task.job.share(task.app.store.burden(&stored));
    let tested = task.run(move |pieces, job| {
        let (body, mut options) =
            (pieces.gather(job)?, Options::from_query(&query.unwrap_or_default()));
        job.charge(JSON_GROWTH * body.len())?;
        let expected = r#"The body must be JSON, such as {"hypotheses": ["a = b"]}."#;
        let members: Map<String, Value> = parse_json(&body, expected)?;
        members.into_iter().for_each(|(name, value)| options.insert_json(&name, value));
        let (asked, group) = (options.take()?, options.take()?);
        options.finish()?;
        Ok(answer::json(&stored.model.one(&group, job)?.test(asked, job)?))
    });
    Ok(tested.await?)
}

/// Compare models
///
/// Without a body, tests each model against the one before: they must be nested, and fitted on the
/// same rows. With labelled rows, scores them all and gives each one's differences from the first.
#[cfg_attr(feature = "openapi", utoipa::path(
    post, path = "/v1/compare", tag = "questions",
    params(Models, CompareOptions, SampleOptions, GroupOptions),
    request_body(content = AnyTable, example = json!({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})),
    responses((status = 200, description = "The tests, or the metrics", body = Comparison))
))]
pub async fn compare(
    State(app): State<Arc<App>>,
    RawQuery(query): RawQuery,
    upload: Upload,
) -> Handled {
    let named: Models = Options::from_query(&query.unwrap_or_default()).peek()?;
    let names = named.models.unwrap_or_default();
    if !(2..=MOST_MODELS).contains(&names.len()) {
        let detail = format!("Name from 2 to {MOST_MODELS} models in the query: ?models=old,new.");
        return Err(Error::invalid_option(detail).into());
    }
    let mut models = Vec::new();
    for name in &names {
        models.push(app.store.get(name).await?);
    }
    type Asked = (Models, CompareOptions, SampleOptions, GroupOptions);
    let upload = upload.for_models(&models).or_no_rows();
    let compared = upload.answer("compare", move |input: Input<Asked>, job| {
        let Input { table, options: (_, options, sampling, group), rules } = input;
        let contenders = names.iter().zip(&models);
        let contenders: Vec<_> = contenders
            .map(|(name, stored)| Contender { name, id: &stored.id, fitted: &stored.model })
            .collect();
        Ok(answer::json(&model::compare(
            &contenders,
            table,
            (options, sampling, group),
            rules,
            job,
        )?))
    });
    compared.await
}
