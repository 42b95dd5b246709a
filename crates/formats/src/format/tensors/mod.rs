//! The tensors of the Open Inference Protocol, as JSON or with Triton's binary extension.

mod elements;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use read::Request;
pub(super) use read::read;
pub use write::{Answer, Written, label_type, write};

/// Says that a body is an inference request.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The length of its JSON, where binary tensors follow that.
    pub json_bytes: Option<usize>,
}

/// What a request says about its answer. The reader hands it on among the options.
#[derive(Debug, Default, Deserialize)]
pub struct Wanted {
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
