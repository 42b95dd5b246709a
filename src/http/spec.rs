//! The OpenAPI spec: the handlers' annotations, completed with what many routes share.

use serde_json::{Map, Value, json};
use utoipa::openapi::RefOr;
use utoipa::openapi::path::ParameterIn;
use utoipa::{IntoParams, IntoResponses, OpenApi, ToSchema};

use super::access::Need;
use super::problem::{self, Problem};
use super::routes::Annotations;
use crate::format::ReadOptions;
use crate::format::encode::RowAnswer;
use crate::model::{EvaluateOptions, FitOptions, PredictOptions, ROW_OPTIONS, ViewOptions};
use crate::table::CellRules;

/// Stands for a request body that is a table. Every form, and the reading options, are filled in.
#[derive(ToSchema)]
pub struct AnyTable {}

/// Stands for an answer with one result for each row.
pub struct PerRow;

/// A real export, since no document made up from the schema would be sound.
const EXPORT: &str = include_str!("routes/docs.export.json");
const TEXT_TABLES: [&str; 3] = ["text/csv", "text/tab-separated-values", "application/x-ndjson"];
const BINARY_TABLES: [&str; 4] = [
    "application/vnd.apache.arrow.stream",
    "application/vnd.apache.arrow.file",
    "application/vnd.apache.parquet",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
];

#[derive(OpenApi)]
#[openapi(
    info(description = "Fits linear, logistic and other regressions to the table that you send, and \
        serves their predictions.\n\nAn option has the same name in the query, a JSON body and a \
        form. In a query or a form, a list is comma-separated. Bodies may be gzip or zstd."),
    servers((url = ".", description = "Wherever this document is served, under any prefix")),
    tags(
        (name = "models", description = "Fit, keep and move models"),
        (name = "predictions", description = "Apply a model to new rows"),
        (name = "questions", description = "Effects, hypotheses and comparisons"),
        (name = "reports", description = "Plots, and a page about a model"),
        (name = "tables", description = "See how a table is read"),
        (name = "aliases", description = "Names that move from model to model"),
        (name = "inference protocol", description = "For KServe and Triton clients"),
        (name = "operations", description = "Probes and metrics"),
    ),
    // The options are here for the sake of their enums, which parameters refer to.
    components(schemas(
        Problem, RowAnswer, FitOptions, ViewOptions, PredictOptions, EvaluateOptions
    ))
)]
struct Outline;

impl IntoResponses for PerRow {
    fn responses() -> std::collections::BTreeMap<String, RefOr<utoipa::openapi::Response>> {
        use utoipa::openapi::{Content, Ref, ResponseBuilder};
        let response = ResponseBuilder::new()
            .description("One result for each row, in the format that `Accept` asks for")
            .content("application/json", Content::new(Some(Ref::from_schema_name("RowAnswer"))))
            .content("text/csv", Content::default())
            .content("application/x-ndjson", Content::default())
            .content("application/vnd.apache.arrow.stream", Content::default());
        [("200".to_owned(), response.build().into())].into()
    }
}

/// What `openapi.yaml` is to hold.
pub fn yaml() -> String {
    let mut spec = json!(Outline::openapi().merge_from(Annotations::openapi()));
    for (path, item) in entries(&mut spec["paths"]) {
        for (method, operation) in entries(item) {
            complete(path, method, operation);
        }
    }
    let import = &mut spec["paths"]["/v1/models/import"]["post"]["requestBody"]["content"];
    import["application/json"]["example"] = serde_json::from_str(EXPORT).expect("it is JSON");
    let components = &mut spec["components"];
    components["schemas"]["AnyTable"] = any_table();
    components["schemas"]["Cell"] = json!({"type": ["number", "string", "boolean", "null"]});
    components["securitySchemes"] = json!({"key": {"type": "http", "scheme": "bearer",
        "description": "The server's --api-key, if it has one, or for predictions its --predict-key"
    }});
    for (_, name, description) in ERRORS {
        components["responses"][name] = json!({"description": description,
            "content": {problem::MEDIA_TYPE: {"schema": reference("Problem")}}});
    }
    for parameter in reading_options() {
        let name = parameter["name"].as_str().unwrap_or_default().to_owned();
        components["parameters"][name] = parameter;
    }
    yaml_serde::to_string(&spec).expect("any JSON is YAML")
}

const ERRORS: [(u16, &str, &str); 13] = [
    (400, "Malformed", "The body cannot be parsed"),
    (401, "Unauthorized", "The key is absent or wrong"),
    (403, "Forbidden", "This key, origin or host may not use the route"),
    (404, "NotFound", "There is no such model or alias"),
    (408, "TimedOut", "The body was too slow, or the job passed its deadline"),
    (409, "Conflict", "The alias exists, or an alias points to the model"),
    (412, "Moved", "The alias is not where `If-Match` or `If-None-Match` asks"),
    (413, "TooLarge", "The request passes a limit, which `detail` names"),
    (415, "Unsupported", "The body's media type or encoding is not understood"),
    (422, "Unusable", "The options or the table cannot be used"),
    (500, "Damaged", "The stored model is damaged"),
    (503, "Unavailable", "Overloaded, stopping, or without its store; see `Retry-After`"),
    (507, "StoreFull", "The store is full"),
];

fn complete(path: &str, method: &str, operation: &mut Value) {
    let is_guarded = Need::of(path) != Need::Nothing;
    let is_v1 = path.starts_with("/v1/");
    let (has_body, is_named) = (operation.get("requestBody").is_some(), path.contains('{'));
    let writes = operation["responses"].get("201").is_some() || matches!(method, "put" | "delete");
    let mut parameters =
        operation.get("parameters").and_then(Value::as_array).into_iter().flatten();
    let is_conditional = parameters.any(|parameter| parameter["name"] == "If-Match");
    for (status, name, _) in ERRORS {
        let applies = match status {
            _ if path.starts_with("/v2") => false,
            401 | 403 => is_guarded,
            503 => is_v1 || path == "/readyz",
            400 | 408 | 415 => has_body,
            413 => has_body || (is_named && method == "get" && path.starts_with("/v1/models")),
            404 | 500 => is_named || path == "/v1/compare",
            409 => writes && path.starts_with("/v1/models"),
            412 => is_conditional,
            507 => writes,
            _ => is_v1,
        };
        if applies {
            let shared = json!({"$ref": format!("#/components/responses/{name}")});
            operation["responses"][status.to_string()] = shared;
        }
    }
    operation["security"] = if is_guarded { json!([{"key": []}, {}]) } else { json!([]) };
    let parameters = operation.get_mut("parameters").and_then(Value::as_array_mut);
    parameters.into_iter().flatten().for_each(as_typed_in_a_query);
    let json_schema = operation.pointer("/requestBody/content/application~1json/schema");
    if json_schema == Some(&reference("AnyTable")) {
        accept_any_table(operation);
    }
}

/// A query has no null, and a list in it is comma-separated.
fn as_typed_in_a_query(parameter: &mut Value) {
    let schema = &mut parameter["schema"];
    if let Some([only]) = without_null(&schema["type"], &json!("null")).as_deref() {
        schema["type"] = only.clone();
    }
    if let Some([only]) = without_null(&schema["oneOf"], &json!({"type": "null"})).as_deref() {
        *schema = only.clone();
    }
    if schema["type"] == "array" {
        parameter["explode"] = false.into();
    }
}

fn without_null(choices: &Value, null: &Value) -> Option<Vec<Value>> {
    Some(choices.as_array()?.iter().filter(|&choice| choice != null).cloned().collect())
}

fn reading_options() -> Vec<Value> {
    let in_query = || Some(ParameterIn::Query);
    let all = [ReadOptions::into_params(in_query), CellRules::into_params(in_query)].concat();
    let mut all: Vec<_> = all.iter().map(|parameter| json!(parameter)).collect();
    all.iter_mut().for_each(as_typed_in_a_query);
    all
}

fn accept_any_table(operation: &mut Value) {
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    let mut request = json!({"type": "object", "title": "Options beside the table"});
    // A viewer would fill in every field that is listed, so the options are left to the query.
    let form = json!({"type": "object", "required": ["data"],
        "description": "Any option of the query may be a field instead",
        "additionalProperties": {"type": "string"},
        "properties": {"data": {"type": "string", "format": "binary"}}});
    for option in parameters.iter().filter(|parameter| parameter["in"] == "query") {
        let name = option["name"].as_str().unwrap_or_default();
        request["properties"][name] = if ROW_OPTIONS.contains(&name) {
            json!({"type": ["string", "array"], "items": reference("Cell")})
        } else {
            option["schema"].clone()
        };
    }
    if let Some(tags) = request.pointer_mut("/properties/tags") {
        *tags = json!({"anyOf": [reference("Tags"), tags]});
    }
    let list = json!({"type": "array", "items": reference("Cell")});
    let properties = &mut request["properties"];
    properties["data"] = reference("AnyTable");
    properties["columns"] = json!({"type": "array", "items": {"type": "string"}});
    properties["x"] = json!({"type": "array", "items": {"anyOf": [reference("Cell"), list]}});
    properties["y"] = list;

    let content = &mut operation["requestBody"]["content"];
    content["application/json"]["schema"] = json!({"anyOf": [request, reference("AnyTable")]});
    content["multipart/form-data"] = json!({"schema": form});
    for media_type in TEXT_TABLES {
        content[media_type] = json!({"schema": {"type": "string"}});
    }
    for media_type in BINARY_TABLES {
        content[media_type] = json!({"schema": {"type": "string", "format": "binary"}});
    }
    parameters.extend(reading_options().iter().filter_map(|option| {
        Some(json!({"$ref": format!("#/components/parameters/{}", option["name"].as_str()?)}))
    }));
    operation["parameters"] = parameters.into();
}

fn any_table() -> Value {
    let cell = reference("Cell");
    let list = json!({"type": "array", "items": cell});
    let record = json!({"type": "object", "additionalProperties": cell});
    json!({"anyOf": [
        {"title": "Records", "type": "array", "items": record},
        {"title": "Columns", "type": "object", "additionalProperties": {"anyOf": [list, record]}},
        {"title": "Rows, with `columns` beside them", "type": "array", "items": list},
        {"title": "One record", "type": "object", "additionalProperties": cell},
    ]})
}

fn reference(schema: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flat_map(Map::iter_mut)
}
