//! A model as an ONNX graph in double precision, in which NaN is the undefined value.
//!
//! ONNX's own linear operators are float32, and onnxruntime's double `Sigmoid` loses the lower
//! tail.

mod graph;
mod groups;
mod proto;

pub(super) use graph::{Onnx, Wire};
use proto::{Attribute, Element, Tensor};

use super::functions;
use super::language::{Categories, Language};
use crate::design::{Function, Operator};
use crate::table::{ColumnType, Label};

pub(super) struct Codes {
    /// Zero where the level is unknown.
    index: Wire,
    /// Zero, or NaN where the level is unknown.
    doubt: Wire,
    count: usize,
}

impl Onnx<'_> {
    /// `value`, but NaN wherever `witness` is not finite: 0 × ∞ is NaN.
    fn unless_undefined(&mut self, value: Wire, witness: Wire) -> Wire {
        let doubt = self.with(&witness, Operator::Multiply, 0.0);
        self.node("Add", &[value, doubt])
    }

    fn or(&mut self, value: Wire, fill: f64) -> Wire {
        let (is_missing, fill) = (self.node("IsNaN", &[value]), self.number(fill));
        self.node("Where", &[is_missing, fill, value])
    }

    fn finite(&mut self, operator: &str, inputs: &[Wire]) -> Wire {
        let value = self.node(operator, inputs);
        self.unless_undefined(value, value)
    }

    /// The first or the second of `values`, as the comparison holds or not. NaN if a side is.
    fn choose(&mut self, comparison: &str, sides: [Wire; 2], values: [Wire; 2]) -> Wire {
        let holds = self.node(comparison, &sides);
        let chosen = self.node("Where", &[holds, values[0], values[1]]);
        self.unless_nan(chosen, sides)
    }

    fn unless_nan(&mut self, value: Wire, sides: [Wire; 2]) -> Wire {
        sides.into_iter().fold(value, |value, side| {
            let is_undefined = self.node("IsNaN", &[side]);
            self.node("Where", &[is_undefined, side, value])
        })
    }

    /// 1 where the comparison comes out as `wanted`, and 0 where it does not.
    fn test(&mut self, comparison: &str, sides: [Wire; 2], wanted: bool) -> Wire {
        let values = [wanted, !wanted].map(|truth| self.number(truth.into()));
        self.choose(comparison, sides, values)
    }

    fn cast(&mut self, value: Wire, to: Element) -> Wire {
        self.node_with("Cast", &[value], vec![Attribute::of_integer("to", to as i64)])
    }

    fn gather(&mut self, table: Tensor, index: Wire) -> Wire {
        let table = self.constant(table);
        self.node("Gather", &[table, index])
    }

    /// The place in a table of runs of `length` entries.
    fn nested(&mut self, run: Wire, length: usize, entry: Wire) -> Wire {
        let length = self.constant(Tensor::integers(vec![length as i64]));
        let start = self.node("Mul", &[run, length]);
        self.node("Add", &[start, entry])
    }

    /// The code of each row's key, or `other`.
    fn encode(&mut self, input: Wire, keys: Tensor, codes: Vec<i64>, other: i64) -> Wire {
        let attributes = vec![
            Attribute::of_tensor("keys_tensor", keys),
            Attribute::of_tensor("values_tensor", Tensor::integers(codes)),
            Attribute::of_tensor("default_tensor", Tensor::integers(vec![other])),
        ];
        self.node_with(graph::LABEL_ENCODER, &[input], attributes)
    }

    /// As 1 − 2 sin²(x / 2), since onnxruntime up to 1.28 has `Cos` in float32 only.
    fn cos(&mut self, x: Wire) -> Wire {
        let half = self.with(&x, Operator::Multiply, 0.5);
        let sin = self.node("Sin", &[half]);
        let square = self.node("Mul", &[sin, sin]);
        let drop = self.with(&square, Operator::Multiply, -2.0);
        self.with(&drop, Operator::Add, 1.0)
    }

    /// Runtimes have it in float32 only. One step by tan(a − b) restores the other digits.
    fn atan(&mut self, x: Wire) -> Wire {
        let narrow = self.cast(x, Element::Float);
        let rough = self.node("Atan", &[narrow]);
        let rough = self.cast(rough, Element::Double);
        let (sin, cos) = (self.node("Sin", &[rough]), self.cos(rough));
        let (x_cos, x_sin) = (self.node("Mul", &[x, cos]), self.node("Mul", &[x, sin]));
        let (above, below) = (self.node("Sub", &[x_cos, sin]), self.node("Add", &[cos, x_sin]));
        let correction = self.node("Div", &[above, below]);
        self.node("Add", &[rough, correction])
    }
}

impl Language for Onnx<'_> {
    type Value = Wire;
    type Codes = Codes;

    fn number(&mut self, value: f64) -> Wire {
        self.doubles(vec![value], None)
    }

    fn column(&mut self, name: &str, _: &ColumnType, missing: &[f64]) -> Wire {
        let input = self.input(name, Element::Double);
        let finite = self.unless_undefined(input, input);
        missing.iter().fold(finite, |value, &code| {
            let (code, undefined) = (self.number(code), self.number(f64::NAN));
            let is_missing = self.node("Equal", &[input, code]);
            self.node("Where", &[is_missing, undefined, value])
        })
    }

    fn impute(&mut self, _: &str, &value: &Wire, fill: f64) -> Wire {
        self.or(value, fill)
    }

    fn codes(&mut self, categories: &Categories) -> Codes {
        let Categories { name, labels, missing } = *categories;
        let (input, key_count, keys) = match Label::exact_numbers(labels) {
            Some(mut keys) => {
                keys.extend(
                    missing.iter().flat_map(|missing| missing.numbers.iter().chain(&[f64::NAN])),
                );
                (self.input(name, Element::Double), keys.len(), Tensor::doubles(keys))
            }
            None => {
                let mut keys: Vec<_> = labels.iter().map(Label::to_string).collect();
                keys.extend(missing.iter().flat_map(|missing| missing.texts.clone()));
                (self.input(name, Element::Text), keys.len(), Tensor::texts(keys))
            }
        };
        let count = categories.count();
        let codes = (0..key_count).map(|place| place.min(labels.len()) as i64).collect();
        let code = self.encode(input, keys, codes, count as i64);
        let index = self.gather(Tensor::integers((0..count as i64).chain([0]).collect()), code);
        let doubt = self.doubles([vec![0.0; count], vec![f64::NAN]].concat(), Some(code));
        Codes { index, doubt, count }
    }

    fn look_up(&mut self, codes: &[&Codes], table: &[f64]) -> Wire {
        let nest = |index, next: &&Codes| self.nested(index, next.count, next.index);
        let index = codes[1..].iter().fold(codes[0].index, nest);
        let entry = self.doubles(table.to_vec(), Some(index));
        codes.iter().fold(entry, |entry, codes| self.node("Add", &[entry, codes.doubt]))
    }

    fn call(&mut self, function: Function, &x: &Wire) -> Wire {
        match function {
            Function::Identity => x,
            Function::Negate => self.node("Neg", &[x]),
            Function::Log => self.finite("Log", &[x]),
            Function::Exp => self.finite("Exp", &[x]),
            Function::Sqrt => self.node("Sqrt", &[x]),
            Function::Abs => self.node("Abs", &[x]),
            Function::Sin => self.node("Sin", &[x]),
            Function::Cos => self.cos(x),
            Function::Tan => {
                let (sin, cos) = (self.node("Sin", &[x]), self.cos(x));
                self.finite("Div", &[sin, cos])
            }
            Function::Atan => self.atan(x),
            Function::Tanh => self.node("Tanh", &[x]),
            Function::Log1p => functions::log1p(self, &x),
            Function::Log10 => functions::log(self, &x, 10.0),
            Function::Log2 => functions::log(self, &x, 2.0),
            Function::Not => self.with(&x, Operator::Equal, 0.0),
        }
    }

    fn saturating_exp(&mut self, &x: &Wire) -> Wire {
        self.node("Exp", &[x])
    }

    fn binary(&mut self, operator: Operator, &left: &Wire, &right: &Wire) -> Wire {
        match operator {
            Operator::Add => self.node("Add", &[left, right]),
            Operator::Subtract => self.node("Sub", &[left, right]),
            Operator::Multiply => self.node("Mul", &[left, right]),
            Operator::Divide => self.finite("Div", &[left, right]),
            Operator::Min => self.choose("Greater", [right, left], [left, right]),
            Operator::Max => self.choose("Greater", [left, right], [left, right]),
            Operator::Less => self.test("Greater", [right, left], true),
            Operator::AtLeast => self.test("Greater", [right, left], false),
            Operator::Greater => self.test("Greater", [left, right], true),
            Operator::AtMost => self.test("Greater", [left, right], false),
            Operator::Equal => self.test("Equal", [left, right], true),
            Operator::Unequal => self.test("Equal", [left, right], false),
            Operator::And | Operator::Or => {
                let truths = [left, right].map(|side| self.with(&side, Operator::Unequal, 0.0));
                let count = self.node("Add", &truths);
                self.with(&count, Operator::Greater, (operator == Operator::And).into())
            }
            Operator::Power => {
                // NaN⁰ is 1, and so is 1 to the power of NaN.
                let (power, both) =
                    (self.finite("Pow", &[left, right]), self.node("Add", &[left, right]));
                self.unless_undefined(power, both)
            }
        }
    }

    fn call_extended(&mut self, function: Function, &x: &Wire) -> Wire {
        match function {
            Function::Exp => self.node("Exp", &[x]),
            Function::Log => self.node("Log", &[x]),
            Function::Log10 | Function::Log2 => functions::extended_log(self, function, &x),
            Function::Atan => {
                let below = self.with(&x, Operator::Min, f64::MAX.sqrt());
                let within = self.with(&below, Operator::Max, -f64::MAX.sqrt());
                self.atan(within)
            }
            _ => self.call(function, &x),
        }
    }

    fn binary_extended(&mut self, operator: Operator, &left: &Wire, &right: &Wire) -> Wire {
        match operator {
            Operator::Divide => self.node("Div", &[left, right]),
            Operator::Power => {
                let power = self.node("Pow", &[left, right]);
                self.unless_nan(power, [left, right])
            }
            _ => self.binary(operator, &left, &right),
        }
    }

    fn bounded(&mut self, &value: &Wire) -> Wire {
        self.unless_undefined(value, value)
    }

    fn pick(&mut self, values: &[Wire], labels: &[Label]) -> Wire {
        let (mut largest, mut place) = (values[0], self.number(0.0));
        for (next, &value) in values.iter().enumerate().skip(1) {
            let (wins, next) = (self.node("Greater", &[value, largest]), self.number(next as f64));
            largest = self.node("Where", &[wins, value, largest]);
            place = self.node("Where", &[wins, next, place]);
            place = self.unless_undefined(place, value);
        }
        let place = self.or(place, labels.len() as f64);
        let place = self.cast(place, Element::Int64);
        match Label::exact_numbers(labels) {
            Some(numbers) => self.doubles([numbers, vec![f64::NAN]].concat(), Some(place)),
            None => {
                let texts = labels.iter().map(Label::to_string).chain([String::new()]);
                let label = self.gather(Tensor::texts(texts.collect()), place);
                Wire { element: Element::Text, ..label }
            }
        }
    }
}
