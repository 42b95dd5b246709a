//! The messages of onnx.proto that an export needs, with their field numbers.

use prost::Message;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Float = 1,
    Int64 = 7,
    Text = 8,
    Double = 11,
}

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(string, tag = "2")]
    pub producer_name: String,
    #[prost(string, tag = "3")]
    pub producer_version: String,
    #[prost(message, required, tag = "7")]
    pub graph: Graph,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = "14")]
    pub metadata_props: Vec<Property>,
}

#[derive(Message)]
pub struct OperatorSet {
    #[prost(string, required, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct Property {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<Node>,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<Port>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<Port>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, tag = "2")]
    pub output: String,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<Attribute>,
    #[prost(string, tag = "7")]
    pub domain: String,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(message, optional, tag = "5")]
    tensor: Option<Tensor>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    const INTEGER: i32 = 2;
    const TENSOR: i32 = 4;

    pub fn of_integer(name: &str, value: i64) -> Self {
        Self { name: name.into(), integer: Some(value), tensor: None, kind: Self::INTEGER }
    }

    pub fn of_tensor(name: &str, value: Tensor) -> Self {
        Self { name: name.into(), integer: None, tensor: Some(value), kind: Self::TENSOR }
    }
}

/// Always of one dimension here.
#[derive(Message)]
pub struct Tensor {
    #[prost(int64, required, tag = "1")]
    length: i64,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, repeated, tag = "6")]
    string_data: Vec<String>,
    #[prost(int64, repeated, tag = "7")]
    int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(double, repeated, tag = "10")]
    double_data: Vec<f64>,
}

impl Tensor {
    fn empty(element: Element, length: usize) -> Self {
        Self { length: length as i64, data_type: element as i32, ..Self::default() }
    }

    pub fn doubles(values: Vec<f64>) -> Self {
        let empty = Self::empty(Element::Double, values.len());
        Self { double_data: values, ..empty }
    }

    pub fn take_doubles(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.double_data)
    }

    pub fn integers(values: Vec<i64>) -> Self {
        let empty = Self::empty(Element::Int64, values.len());
        Self { int64_data: values, ..empty }
    }

    pub fn texts(values: Vec<String>) -> Self {
        let empty = Self::empty(Element::Text, values.len());
        Self { string_data: values, ..empty }
    }
}

/// A graph's input or output: `ValueInfoProto`.
#[derive(Message)]
pub struct Port {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    kind: Type,
}

impl Port {
    /// A matrix with any number of rows.
    pub fn new(name: String, element: Element, width: usize) -> Self {
        let rows = Dimension { size: None, name: Some("n".into()) };
        let shape = Shape { dim: vec![rows, Dimension { size: Some(width as i64), name: None }] };
        Self { name, kind: Type { tensor: TensorType { element: element as i32, shape } } }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, required, tag = "1")]
    tensor: TensorType,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    size: Option<i64>,
    #[prost(string, optional, tag = "2")]
    name: Option<String>,
}
