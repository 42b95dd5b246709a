//! Builds the graph: names its wires, and writes the file.

use indexmap::IndexMap;
use prost::Message;

use super::groups::Shared;
use super::proto::{self, Attribute, Element, Node, OperatorSet, Port, Property, Tensor};
use crate::error::{Code, Error, Result, name_of, quoted};
use crate::export::Output;
use crate::job::Job;

pub(super) const LABEL_ENCODER: &str = "LabelEncoder";
const ML_DOMAIN: &str = "ai.onnx.ml";
/// Those of ONNX 1.15, the first whose `LabelEncoder` takes doubles.
const IR_VERSION: i64 = 9;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 20), (ML_DOMAIN, 4)];
/// A node's own memory, with the few strings that it holds.
const BYTES_PER_NODE: usize = 400;
const MOST_NODES: usize = 500_000;

/// The output of a node, or a constant.
#[derive(Clone, Copy)]
pub(in crate::export) struct Wire {
    pub(super) number: usize,
    /// Its type, should it become an output.
    pub(super) element: Element,
}

impl Wire {
    fn name(self) -> String {
        format!("/{}", self.number)
    }
}

pub(in crate::export) struct Onnx<'a> {
    graph: proto::Graph,
    wires: usize,
    inputs: IndexMap<String, Wire>,
    refusal: Option<Error>,
    pub(super) job: &'a Job,
    pub(super) shared: Option<Shared>,
}

impl<'a> Onnx<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self {
            graph: proto::Graph::default(),
            wires: 0,
            inputs: IndexMap::new(),
            refusal: None,
            job,
            shared: None,
        }
    }

    /// The next wire, unless the graph is refused and no longer grows.
    fn wire(&mut self, bytes: usize, add: impl FnOnce(&mut proto::Graph, String)) -> Wire {
        self.wires += 1;
        let wire = Wire { number: self.wires, element: Element::Double };
        if self.refusal.is_none() {
            let too_large = || Error::new(Code::TooLarge, "This model is too large for ONNX.");
            self.refusal =
                self.job.check().and_then(|()| self.job.charge(BYTES_PER_NODE + 2 * bytes)).err();
            self.refusal =
                self.refusal.take().or_else(|| (self.wires > MOST_NODES).then(too_large));
            add(&mut self.graph, wire.name());
        }
        wire
    }

    pub(super) fn constant(&mut self, mut tensor: Tensor) -> Wire {
        self.wire(tensor.encoded_len(), |graph, name| {
            tensor.name = name;
            graph.initializer.push(tensor);
        })
    }

    pub(super) fn node(&mut self, operator: &str, inputs: &[Wire]) -> Wire {
        self.node_with(operator, inputs, Vec::new())
    }

    pub(super) fn node_with(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attribute: Vec<Attribute>,
    ) -> Wire {
        self.wire(attribute.iter().map(Attribute::encoded_len).sum(), |graph, output| {
            let input = inputs.iter().map(|wire| wire.name()).collect();
            let domain = if operator == LABEL_ENCODER { ML_DOMAIN } else { "" }.into();
            graph.node.push(Node { input, output, op_type: operator.into(), attribute, domain });
        })
    }

    /// A column's input, which has the column's name unless a wire or an output could have it.
    pub(super) fn input(&mut self, column: &str, element: Element) -> Wire {
        if let Some(&wire) = self.inputs.get(column) {
            if wire.element != element {
                let detail =
                    format!("ONNX cannot take {} both as a number and as text.", quoted(column));
                self.refusal = Some(Error::new(Code::InvalidModel, detail).in_column(column));
            }
            return wire;
        }
        let stem = column.trim_start_matches("input_");
        let is_reserved = stem.is_empty()
            || stem.starts_with('/')
            || Output::ALL.iter().any(|output| name_of(output) == stem);
        let name = if is_reserved { format!("input_{column}") } else { column.to_owned() };
        let wire = self.wire(name.len(), |graph, output| {
            graph.input.push(Port::new(name.clone(), element, 1));
            graph.node.push(identity(name, output));
        });
        *self.inputs.entry(column.to_owned()).or_insert(Wire { element, ..wire })
    }

    /// One column of the output for each value.
    pub fn output(&mut self, name: &str, values: &[Wire]) {
        let matrix = match values {
            // Without an input to give them rows, the values are plain constants.
            _ if self.inputs.is_empty() => {
                let list = self.node_with("Concat", values, vec![Attribute::of_integer("axis", 0)]);
                let shape = self.constant(Tensor::integers(vec![1, values.len() as i64]));
                Wire { element: values[0].element, ..self.node("Reshape", &[list, shape]) }
            }
            [value] => *value,
            _ => self.node_with("Concat", values, vec![Attribute::of_integer("axis", 1)]),
        };
        self.graph.node.push(identity(matrix.name(), name.into()));
        self.graph.output.push(Port::new(name.into(), matrix.element, values.len()));
    }

    /// The graph without the numbers of its constants, and those numbers.
    pub(super) fn split(mut self) -> Result<(Vec<u8>, Vec<Vec<f64>>)> {
        let constants = self.graph.initializer.iter_mut().map(Tensor::take_doubles);
        let constants = constants.filter(|numbers| !numbers.is_empty()).collect();
        self.refusal.map_or_else(|| Ok((self.graph.encode_to_vec(), constants)), Err)
    }

    pub fn finish(self, properties: Vec<(&str, String)>) -> Result<Vec<u8>> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        let operator_set =
            |(domain, version): (&str, i64)| OperatorSet { domain: domain.into(), version };
        let property = |(key, value): (&str, String)| Property { key: key.into(), value };
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: "regressd".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph: proto::Graph { name: "regression".into(), ..self.graph },
            opset_import: OPERATOR_SETS.map(operator_set).into(),
            metadata_props: properties.into_iter().map(property).collect(),
        };
        Ok(model.encode_to_vec())
    }
}

fn identity(input: String, output: String) -> Node {
    Node { input: vec![input], output, op_type: "Identity".into(), ..Node::default() }
}
