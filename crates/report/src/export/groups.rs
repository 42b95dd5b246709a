//! A model of groups, in which a row's key chooses its group's arithmetic.

use serde_json::json;

use super::SqlOptions;
use super::language::{Categories, Language};
use super::onnx::Onnx;
use super::outputs::{Output, Outputs};
use super::sql::Sql;
use crate::design::Operator::Multiply;
use crate::error::{Code, Error, Result, name_of};
use crate::job::Job;
use crate::model::{Groups, Model, Response};

/// A database reads a `CASE` from the top for every row, and plans it for every query.
const MOST_IN_SQL: usize = 20_000;
/// Each group is walked on its own to find those that share their arithmetic.
const MOST_IN_ONNX: usize = 200_000;

pub(super) fn sql(groups: &Groups, options: &SqlOptions, job: &Job) -> Result<String> {
    check_count(groups, "one SQL expression", MOST_IN_SQL)?;
    let (output, place) = options.choice(groups.response(), groups.rules())?;
    let mut sql = Sql::new(options.dialect.unwrap_or_default(), job);
    let (keys, mut arms) = (keys(&mut sql, groups), Vec::new());
    for group in 0..groups.count() {
        if let Ok(model) = groups.open(group, job)? {
            let value = values(&mut sql, groups, &model, &[(output, place)]).remove(0);
            arms.push((groups.codes(group), value));
        }
    }
    let expression = sql.choose(&keys, &arms, 0);
    sql.finish(&expression).map_err(too_large)
}

pub(super) fn onnx(groups: &Groups, job: &Job) -> Result<Vec<u8>> {
    check_count(groups, "ONNX", MOST_IN_ONNX)?;
    let places = |output: Output| (0..output.width(groups.response())).map(move |at| (output, at));
    let wanted: Vec<_> = Output::ALL.into_iter().flat_map(places).collect();
    let mut graph = Onnx::new(job);
    let keys = keys(&mut graph, groups);
    let walk = |graph: &mut Onnx, model: &Model| values(graph, groups, model, &wanted);
    let wires = graph.by_group(groups, &keys, walk).map_err(too_large)?;
    let mut rest = &wires[..];
    for run in wanted.chunk_by(|a, b| a.0 == b.0) {
        let own;
        (own, rest) = rest.split_at(run.len());
        graph.output(&name_of(run[0].0), own);
    }
    let summary = groups.summary();
    let mut properties = super::properties(&summary.brief.target, groups.response());
    properties.push(("by", json!(summary.by).to_string()));
    graph.finish(properties).map_err(too_large)
}

fn keys<L: Language>(language: &mut L, groups: &Groups) -> Vec<L::Codes> {
    let codes = |(name, labels)| language.codes(&Categories { name, labels, missing: None });
    groups.by().map(codes).collect()
}

/// One group's outputs, each with a place among the classes of all the groups.
fn values<L: Language>(
    language: &mut L,
    groups: &Groups,
    model: &Model,
    wanted: &[(Output, usize)],
) -> Vec<L::Value> {
    let (places, mut outputs) = (groups.class_places(model), Outputs::new(language, model));
    let own = |&(output, place): &(Output, usize)| match (groups.response(), output) {
        (Response::Classes { .. }, Output::Probabilities | Output::Scores) => {
            Some(outputs.value(output, places.iter().position(|&known| known == place)?))
        }
        _ => Some(outputs.value(output, place)),
    };
    let values: Vec<_> = wanted.iter().map(own).collect();
    let score = outputs.value(Output::Scores, 0);
    // A class that the group never had has no probability, and no finite score.
    let absent = |output| if output == Output::Probabilities { 0.0 } else { f64::NAN };
    let filled = |(value, &(output, _)): (Option<_>, &(Output, usize))| {
        value.unwrap_or_else(|| language.with(&score, Multiply, absent(output)))
    };
    values.into_iter().zip(wanted).map(filled).collect()
}

const ADVICE: &str = "Export one group with group=, or all as JSON, or get the coefficients as a \
                      table from the model's groups route.";

fn check_count(groups: &Groups, form: &str, most: usize) -> Result<()> {
    if groups.count() <= most {
        return Ok(());
    }
    let count = groups.count();
    Err(Error::invalid_option(format!(
        "This model has {count} groups, and {form} takes at most {most}. {ADVICE}"
    )))
}

/// The request was not large, and another format answers it.
fn too_large(error: Error) -> Error {
    match error.code {
        Code::TooLarge => Error { code: Code::InvalidOption, ..error.advised(ADVICE) },
        _ => error,
    }
}
