//! A model in a form that runs without this service: an ONNX graph or a SQL expression.
//!
//! One walk of the model, in `scores` and `outputs`, speaks to either through `Language`.

mod dialect;
mod functions;
mod groups;
mod language;
mod links;
mod onnx;
mod outputs;
mod scores;
mod sql;

use serde::Deserialize;
use serde_json::json;

use dialect::Dialect;
use outputs::{Output, Outputs};

use crate::error::{Error, Result, listed, name_of, quoted};
use crate::job::Job;
use crate::model::{Fitted, Response};
use crate::table::{CellRules, Label};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct SqlOptions {
    /// For `sql`: what the expression gives. Default: `probabilities` for a logistic model, and
    /// `predictions` for the others.
    #[cfg_attr(feature = "openapi", param(inline))]
    output: Option<Output>,
    /// For `sql`: the class of a multinomial model whose probability or score to give.
    class: Option<String>,
    /// For `sql`: how columns are quoted and dates are read. Default: `postgresql`.
    #[cfg_attr(feature = "openapi", param(inline))]
    dialect: Option<Dialect>,
}

pub fn onnx(model: &Fitted, job: &Job) -> Result<Vec<u8>> {
    let model = match model {
        Fitted::One(model) => model,
        Fitted::Groups(groups) => return groups::onnx(groups, job),
    };
    let mut graph = onnx::Onnx::new(job);
    let mut outputs = Outputs::new(&mut graph, model);
    let wires = Output::ALL.map(|output| {
        let values = (0..output.width(model.response())).map(|place| outputs.value(output, place));
        (name_of(output), values.collect::<Vec<_>>())
    });
    for (name, values) in wires.iter().filter(|(_, values)| !values.is_empty()) {
        graph.output(name, values);
    }
    graph.finish(properties(model.target(), model.response()))
}

fn properties(target: &str, response: &Response) -> Vec<(&'static str, String)> {
    let mut properties = vec![("target", target.to_owned())];
    let (labels, positive) = (response.labels(), response.positive_label());
    properties.extend((!labels.is_empty()).then(|| ("classes", json!(labels).to_string())));
    properties.extend(positive.map(|label| ("positive_class", json!(label).to_string())));
    properties
}

pub fn sql(model: &Fitted, options: &SqlOptions, job: &Job) -> Result<String> {
    let model = match model {
        Fitted::One(model) => model,
        Fitted::Groups(groups) => return groups::sql(groups, options, job),
    };
    let (output, place) = options.choice(model.response(), model.rules())?;
    let mut sql = sql::Sql::new(options.dialect.unwrap_or_default(), job);
    let expression = Outputs::new(&mut sql, model).value(output, place);
    sql.finish(&expression)
}

impl SqlOptions {
    /// The output that the expression gives, and which of its values.
    fn choice(&self, response: &Response, rules: &CellRules) -> Result<(Output, usize)> {
        let is_logistic = matches!(response, Response::Binary { .. });
        let usual = if is_logistic { Output::Probabilities } else { Output::Predictions };
        let output = self.output.unwrap_or(usual);
        Ok((output, place(response, rules, output, self.class.as_deref())?))
    }
}

/// Which of an output's values one expression gives.
fn place(
    response: &Response,
    rules: &CellRules,
    output: Output,
    class: Option<&str>,
) -> Result<usize> {
    let labels = response.labels();
    let refusal = match (output.width(response), class) {
        (0, _) => {
            format!("A {} model has no probabilities. Leave output out.", name_of(response.kind()))
        }
        (1, None) => return Ok(0),
        (1, Some(_)) => {
            "class applies only to a multinomial model's probabilities or scores.".to_owned()
        }
        _ => match class.and_then(|class| Label::find(labels, class, rules)) {
            Some(place) => return Ok(place),
            None => {
                let labels = listed(labels.iter().map(|label| quoted(&label.to_string())));
                format!(
                    "One expression gives one class's {}. Set class to one of {labels}.",
                    name_of(output)
                )
            }
        },
    };
    Err(Error::invalid_option(refusal))
}
