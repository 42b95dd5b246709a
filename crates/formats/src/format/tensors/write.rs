//! Per-row results as an inference answer: one `[rows, width]` tensor for each field.

use std::rc::Rc;

use serde::Serialize;

use super::{AnswerOptions, Datatype};
use crate::error::{Error, Result, listed, name_of, quoted};
use crate::job::Job;
use crate::table::{Field, Label, Levels, RowResults, Values};

/// An element in a list here, and then as text in the answer.
const BYTES_PER_ELEMENT: usize = 48;

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = InferenceAnswer))]
pub struct Answer<'a> {
    /// The id of the model that answered, also when it was called by an alias.
    model_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(inline))]
    parameters: Option<Remarks>,
    #[cfg_attr(feature = "openapi", schema(inline))]
    outputs: Vec<Tensor<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Remarks {
    /// One warning a line, as `code: message`.
    warnings: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Tensor<'a> {
    /// As in the answer of `predict`.
    name: &'a str,
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<usize>))]
    shape: [usize; 2],
    datatype: Datatype,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(inline))]
    parameters: Option<Binary>,
    /// By row. One that cannot be scored has `null`, or in binary form NaN or empty text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Vec<Value>>))]
    data: Option<Elements>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Binary {
    binary_data_size: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Elements {
    Numbers(Vec<f64>),
    Texts(Vec<Option<Rc<str>>>),
}

pub struct Written {
    pub body: Vec<u8>,
    /// The length of the JSON, where binary tensors follow it.
    pub json_bytes: Option<usize>,
}

/// Labels are doubles where that is exact, since an integer tensor cannot say "no result".
pub fn label_type(labels: &[Label]) -> Datatype {
    if Label::exact_numbers(labels).is_some() { Datatype::Fp64 } else { Datatype::Bytes }
}

pub fn write(
    model: &str,
    results: RowResults,
    wanted: &AnswerOptions,
    job: &Job,
) -> Result<Written> {
    if !results.kept.is_empty() {
        return Err(Error::invalid_option(
            "The option keep does not apply to tensors. Leave it out.",
        ));
    }
    let mut binary = Vec::new();
    let mut outputs = Vec::new();
    for field in chosen(results.fields, wanted)? {
        let is_binary = match &wanted.binary_outputs {
            Some(names) => names.iter().any(|name| name == field.key),
            None => wanted.binary_data_output == Some(true),
        };
        let width = field.values.width();
        let elements = Elements::of(field.values, results.rows, job)?;
        let datatype = match elements {
            Elements::Numbers(_) => Datatype::Fp64,
            Elements::Texts(_) => Datatype::Bytes,
        };
        let parameters =
            is_binary.then(|| Binary { binary_data_size: elements.append_to(&mut binary) });
        let (shape, data) = ([results.rows, width], (!is_binary).then_some(elements));
        outputs.push(Tensor { name: field.key, shape, datatype, parameters, data });
    }
    let has_binary = outputs.iter().any(|tensor| tensor.data.is_none());
    let lines = results
        .warnings
        .iter()
        .map(|warning| format!("{}: {}", name_of(warning.code), warning.message));
    let parameters =
        lines.reduce(|all, line| all + "\n" + &line).map(|warnings| Remarks { warnings });

    let answer = Answer { model_name: model, id: wanted.id.as_deref(), parameters, outputs };
    let mut body = serde_json::to_vec(&answer).expect("numbers and text always serialise");
    let json_bytes = has_binary.then_some(body.len());
    body.append(&mut binary);
    Ok(Written { body, json_bytes })
}

fn chosen(mut fields: Vec<Field>, wanted: &AnswerOptions) -> Result<Vec<Field>> {
    let Some(names) = &wanted.outputs else { return Ok(fields) };
    let keys: Vec<_> = fields.iter().map(|field| field.key).collect();
    let take = |name: &String| match fields.iter().position(|field| field.key == name) {
        Some(position) => Ok(fields.remove(position)),
        None => Err(Error::invalid_option(format!(
            "The output {} is unknown or named twice. This request has {}; the parameters \
             interval and include add more.",
            quoted(name),
            listed(keys.iter().map(ToString::to_string))
        ))),
    };
    names.iter().map(take).collect()
}

impl Elements {
    fn of(values: Values, rows: usize, job: &Job) -> Result<Self> {
        job.charge(rows * values.width() * BYTES_PER_ELEMENT)?;
        Ok(match values {
            Values::Numbers(numbers) => Self::Numbers(numbers),
            Values::Lists(columns) | Values::Objects(columns) => {
                let row = |row: usize| columns.iter().map(move |(_, numbers)| numbers[row]);
                Self::Numbers((0..rows).flat_map(row).collect())
            }
            Values::Labels(levels) => Self::labels(&levels, job)?,
        })
    }

    fn labels(Levels { labels, codes }: &Levels, job: &Job) -> Result<Self> {
        if let Some(numbers) = Label::exact_numbers(labels) {
            let number = |&code: &u32| numbers.get(code as usize).copied();
            return Ok(Self::Numbers(
                codes.iter().map(|code| number(code).unwrap_or(f64::NAN)).collect(),
            ));
        }
        let texts: Vec<Rc<str>> = labels.iter().map(|label| label.to_string().into()).collect();
        let rows: Vec<_> = codes.iter().map(|&code| texts.get(code as usize).cloned()).collect();
        job.charge(2 * rows.iter().flatten().map(|text| text.len()).sum::<usize>())?;
        Ok(Self::Texts(rows))
    }

    /// Gives the number of bytes.
    fn append_to(&self, out: &mut Vec<u8>) -> usize {
        let start = out.len();
        match self {
            Self::Numbers(numbers) => {
                // An overflow is no result, as in JSON.
                out.extend(numbers.iter().flat_map(|&number| {
                    if number.is_finite() { number } else { f64::NAN }.to_le_bytes()
                }));
            }
            Self::Texts(texts) => {
                for text in texts.iter().map(|text| text.as_deref().unwrap_or_default()) {
                    out.extend((text.len() as u32).to_le_bytes());
                    out.extend(text.as_bytes());
                }
            }
        }
        out.len() - start
    }
}
