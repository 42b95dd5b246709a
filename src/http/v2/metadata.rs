//! What the protocol's clients ask before they predict.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use indexmap::IndexMap;
use serde::Serialize;

use super::Refusal;
use crate::design::{InputKind, Role};
use crate::format::tensors::{Datatype, label_type};
use crate::http::extract::{FoundLean, Name};
use crate::http::problem::Handled;
use crate::http::task::Task;
use crate::http::{App, answer};
use crate::model::{self, Fitted, Groups, Model};
use crate::table::{ColumnContent, ColumnType};

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct ServerMetadata {
    name: &'static str,
    version: &'static str,
    extensions: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct ModelMetadata<'a> {
    /// The model's id, also when it was asked for by an alias.
    name: &'a str,
    platform: &'static str,
    inputs: Vec<TensorMetadata<'a>>,
    outputs: Vec<TensorMetadata<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct TensorMetadata<'a> {
    name: &'a str,
    datatype: Datatype,
    /// −1 stands for any number of rows.
    shape: Vec<i64>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Live {
    live: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Ready<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    ready: bool,
}

/// Server metadata
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v2", tag = "inference protocol", operation_id = "v2_server",
    responses((status = 200, description = "What the server is", body = ServerMetadata), Refusal)
))]
pub async fn server() -> Response {
    let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    answer::json(&ServerMetadata { name, version, extensions: vec!["binary_tensor_data"] })
}

/// Server liveness
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v2/health/live", tag = "inference protocol", operation_id = "v2_live",
    responses((status = 200, description = "The process answers", body = Live))
))]
pub async fn live() -> Response {
    answer::json(&Live { live: true })
}

/// Server readiness
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v2/health/ready", tag = "inference protocol", operation_id = "v2_ready",
    responses((status = 200, description = "Send it requests", body = Ready), Refusal)
))]
pub async fn ready(State(app): State<Arc<App>>) -> Handled {
    app.check_ready()?;
    Ok(answer::json(&Ready { name: None, ready: true }))
}

/// Model readiness
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v2/models/{id}/ready", tag = "inference protocol",
    operation_id = "v2_model_ready", params(Name),
    responses((status = 200, description = "The model exists", body = Ready), Refusal)
))]
pub async fn model_ready(FoundLean(stored): FoundLean) -> Response {
    answer::json(&Ready { name: Some(&stored.id), ready: true })
}

/// Model metadata
#[cfg_attr(feature = "openapi", utoipa::path(
    get, path = "/v2/models/{id}", tag = "inference protocol", operation_id = "v2_model",
    params(Name),
    responses((status = 200, description = "Its tensors", body = ModelMetadata), Refusal)
))]
pub async fn model(State(app): State<Arc<App>>, FoundLean(stored): FoundLean) -> Handled {
    let first;
    let inputs = match &stored.model {
        Fitted::One(model) => inputs(model),
        Fitted::Groups(groups) => {
            first = groups.first(&Task::new(app).job)?;
            inputs_of_groups(groups, &first)
        }
    };
    let outputs = outputs(&stored.model);
    Ok(answer::json(&ModelMetadata {
        name: &stored.id,
        platform: env!("CARGO_PKG_NAME"),
        inputs,
        outputs,
    }))
}

fn tensor(name: &str, datatype: Datatype, width: usize) -> TensorMetadata<'_> {
    TensorMetadata { name, datatype, shape: vec![-1, width as i64] }
}

fn inputs(model: &Model) -> Vec<TensorMetadata<'_>> {
    let names = model.features().iter().map(String::as_str).chain(model.offset_columns());
    let mut types: IndexMap<_, _> = names.map(|name| (name, Datatype::Fp64)).collect();
    let computed_from =
        [Role::Offset, Role::Exposure].into_iter().filter_map(|role| model.computed(role));
    let computed_from = computed_from.flat_map(|by| &by.inputs);
    for input in computed_from.chain(model.inputs()) {
        let datatype = match &input.kind {
            InputKind::Categorical { levels, .. } => label_type(levels),
            InputKind::Numeric { column_type: ColumnType::Date(_), .. } => Datatype::Bytes,
            InputKind::Numeric { .. } => continue,
        };
        types.insert(&input.name, datatype);
    }
    types.into_iter().map(|(name, datatype)| tensor(name, datatype, 1)).collect()
}

/// The keys, what the first group needs, and any feature that only others use.
fn inputs_of_groups<'a>(groups: &'a Groups, first: &'a Model) -> Vec<TensorMetadata<'a>> {
    let keys = groups.by().map(|(name, levels)| tensor(name, label_type(levels), 1));
    let others = groups.summary().inputs.iter().map(|input| {
        let datatype = match (&input.levels, input.content) {
            (Some(levels), _) => label_type(levels),
            (None, ColumnContent::Text | ColumnContent::Date) => Datatype::Bytes,
            (None, _) => Datatype::Fp64,
        };
        tensor(&input.name, datatype, 1)
    });
    let mut all = IndexMap::new();
    for tensor in keys.chain(inputs(first)).chain(others) {
        all.entry(tensor.name).or_insert(tensor);
    }
    all.into_values().collect()
}

fn outputs(model: &Fitted) -> Vec<TensorMetadata<'_>> {
    let width = match model.response() {
        model::Response::Numbers => return vec![tensor("predictions", Datatype::Fp64, 1)],
        response @ model::Response::Mean { .. } => {
            let names = ["predictions"]
                .into_iter()
                .chain(response.is_proportion().then_some("probabilities"));
            return names.map(|name| tensor(name, Datatype::Fp64, 1)).collect();
        }
        model::Response::Binary { .. } => 1,
        model::Response::Classes { labels } => labels.len(),
    };
    vec![
        tensor("predictions", label_type(model.response().labels()), 1),
        tensor("probabilities", Datatype::Fp64, width),
    ]
}
