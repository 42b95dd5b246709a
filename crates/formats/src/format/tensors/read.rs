//! An inference request as a table: one matrix of the model's features, or one tensor a column.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Datatype, Framing, elements, malformed, nonfinite};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::format::binary::{DecodedSize, whole};
use crate::format::{Incoming, ModelColumns, Source};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Column, Table, same_name};

/// Scheduling and decoding hints that Triton's and MLServer's clients add. They change no result.
const HINTS: [&str; 4] = ["priority", "timeout", "content_type", "headers"];
/// The memory that a byte of JSON outside the tensors' data can take once it is parsed.
const MEMORY_PER_JSON_BYTE: usize = 40;

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = InferenceRequest))]
pub struct Request<'a> {
    /// Repeated in the answer.
    id: Option<String>,
    /// The options of `predict`, and `binary_data_output`.
    #[serde(borrow)]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    parameters: Option<&'a RawValue>,
    /// One `[rows, features]` matrix of any name, or one tensor for each column.
    #[serde(borrow)]
    #[cfg_attr(feature = "openapi", schema(inline))]
    inputs: Vec<InputTensor<'a>>,
    /// All of them by default.
    #[cfg_attr(feature = "openapi", schema(inline))]
    outputs: Option<Vec<Output>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct InputTensor<'a> {
    #[serde(borrow)]
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    name: Cow<'a, str>,
    shape: Vec<usize>,
    datatype: Datatype,
    #[cfg_attr(feature = "openapi", schema(inline))]
    parameters: Option<Transport>,
    /// The elements by row, flat or nested. `null` is a missing cell.
    #[serde(borrow)]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Value>>))]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Output {
    name: String,
    #[cfg_attr(feature = "openapi", schema(inline))]
    parameters: Option<Transport>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Transport {
    /// For an input whose elements follow the JSON: how many bytes they take.
    binary_data_size: Option<usize>,
    /// For an output: whether to send its elements after the JSON.
    binary_data: Option<bool>,
}

pub(in crate::format) fn read(
    input: Incoming,
    framing: Framing,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<Table> {
    let (body, _claims) = whole(input, source, job)?;
    let (json, mut binary) = body
        .split_at_checked(framing.json_bytes.unwrap_or(body.len()))
        .ok_or_else(|| malformed("Inference-Header-Content-Length is beyond the body's end"))?;
    // No list parses to more than four bytes for each of its own; `shape` comes closest.
    let _parsed = job.reserve(4 * json.len())?;
    let standard;
    let request: Request = match serde_json::from_slice(json) {
        Err(cause) if cause.is_syntax() => {
            job.charge(2 * json.len())?;
            standard = nonfinite::standardised(json);
            serde_json::from_slice(&standard)
        }
        parsed => parsed,
    }
    .map_err(malformed)?;
    source.limits.check_columns(request.inputs.len())?;

    let (mut columns, cells) = (Vec::new(), DecodedSize::new(source.limits));
    for tensor in &request.inputs {
        let (rows, names) = tensor.layout(source.model.filter(|_| request.inputs.len() == 1))?;
        cells.add_cells(rows as u64, names.len())?;
        let first = columns.len();
        columns.extend(names.into_iter().map(Column::new));
        let own = &mut columns[first..];
        let count = match (tensor.data, tensor.parameters.and_then(|given| given.binary_data_size))
        {
            (Some(data), None) => elements::from_json(data, own, job)?,
            (None, Some(size)) => {
                let bytes =
                    binary.split_off(..size).ok_or_else(|| malformed("a tensor is cut short"))?;
                elements::from_binary(bytes, tensor.datatype, own, job)?
            }
            _ => return Err(tensor.invalid("needs either data or binary_data_size")),
        };
        if count != rows * own.len() {
            return Err(tensor.invalid(&format!("has {count} elements, which its shape does not")));
        }
    }
    if !binary.is_empty() {
        return Err(malformed("more bytes follow the last tensor"));
    }
    request.hand_on(options, job)?;
    Table::new(columns)
}

impl Request<'_> {
    fn hand_on(self, options: &mut Options, job: &Job) -> Result<()> {
        let mut is_binary_by_default = false;
        if let Some(text) = self.parameters.map(RawValue::get) {
            job.charge(MEMORY_PER_JSON_BYTE * text.len())?;
            let parameters: Map<String, Value> = serde_json::from_str(text).map_err(malformed)?;
            for (name, value) in
                parameters.into_iter().filter(|(name, _)| !HINTS.contains(&&**name))
            {
                is_binary_by_default |= name == "binary_data_output" && value == true;
                // The protocol's parameters cannot be lists, so they are written as in a query.
                match value {
                    Value::String(text) => options.insert_text(&name, &text),
                    value => options.insert_json(&name, value),
                }
            }
        }
        if let Some(id) = self.id {
            options.insert_json("id", id.into());
        }
        if let Some(outputs) = self.outputs.filter(|outputs| !outputs.is_empty()) {
            let is_binary = |output: &&Output| {
                output
                    .parameters
                    .and_then(|given| given.binary_data)
                    .unwrap_or(is_binary_by_default)
            };
            let binary = outputs.iter().filter(is_binary).map(|output| output.name.as_str());
            options.insert_json("binary_outputs", binary.collect());
            options.insert_json("outputs", outputs.into_iter().map(|output| output.name).collect());
        }
        Ok(())
    }
}

impl InputTensor<'_> {
    /// Its rows, and the columns that it fills. Only a lone tensor can be the model's matrix.
    fn layout<'a>(&'a self, model: Option<ModelColumns<'a>>) -> Result<(usize, Vec<&'a str>)> {
        let is_ours = |column: &String| same_name(column, &self.name);
        let is_one_wide = matches!(self.shape[..], [_] | [_, 1]);
        let is_column = |model: &ModelColumns| {
            model.features.is_empty() || (is_one_wide && model.columns.iter().any(is_ours))
        };
        let Some(model) = model.filter(|model| !is_column(model)) else {
            return match is_one_wide {
                true => Ok((self.shape[0], vec![&self.name])),
                false => {
                    Err(self.invalid("is one column, so its shape must be [rows] or [rows, 1]"))
                }
            };
        };
        let (features, width) = (model.features.iter().map(String::as_str), model.features.len());
        match self.shape[..] {
            [rows] if width == 1 => Ok((rows, features.collect())),
            [rows, given] if given == width => Ok((rows, features.collect())),
            _ => Err(self.invalid(&format!(
                "must have the shape [rows, {width}], for the features {}. Or send one tensor \
                 for each, by name",
                listed(features.map(quoted))
            ))),
        }
    }

    fn invalid(&self, fault: &str) -> Error {
        Error::new(Code::InvalidTable, format!("The tensor {} {fault}.", quoted(&self.name)))
    }
}
