//! The tensors of the Open Inference Protocol, as JSON or with Triton's binary extension.

mod elements;
mod nonfinite;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use read::Request;
pub(super) use read::read;
pub use write::{Answer, Written, label_type, write};

use crate::error::{Code, Error};

/// Says that a body is an inference request.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The length of its JSON, where binary tensors follow that.
    pub json_bytes: Option<usize>,
}

/// What a request says about its answer. The reader hands it on among the options.
#[derive(Debug, Default, Deserialize)]
pub struct AnswerOptions {
    id: Option<String>,
    outputs: Option<Vec<String>>,
    binary_outputs: Option<Vec<String>>,
    binary_data_output: Option<bool>,
}

/// The type of a tensor's elements. `BYTES` are UTF-8 text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum Datatype {
    Bool,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Int8,
    Int16,
    Int32,
    Int64,
    Fp32,
    Fp64,
    Bytes,
}

fn malformed(cause: impl ToString) -> Error {
    // serde's messages quote the text that they met, however long it is.
    const LONGEST_CAUSE: usize = 300;
    let cause = cause.to_string();
    let detail =
        format!("This is not an Open Inference Protocol request: {cause:.LONGEST_CAUSE$}.");
    Error::new(Code::MalformedBody, detail)
}
