//! Reads the columns that a fit uses.

use std::sync::Arc;

use super::choice::Choice;
use crate::design::{
    Computed, Expression, Frame, Function, Outline, Role, Roles, Variable, numbers_of, reference,
};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::spec::{Gaps, ResponseSpec, Spec};
use crate::table::{CellRules, Column, ColumnType, Label, Levels, Reading, Table};
use crate::warning::Warnings;

/// Numbers held for each row at the peak of a plain fit: responses, weights, scores and their
/// order.
const NUMBERS_PER_ROW: usize = 5;

/// What the columns of a table's frames are.
pub(super) struct Header {
    pub outline: Outline,
    pub target: String,
    pub target_type: ColumnType,
    pub transform: Expression,
    /// All that the target has, and whether the request chose the first.
    pub labels: Vec<Label>,
    pub is_referenced: bool,
    /// As the request named them, and the table's own name for each.
    pub roles: Vec<(Role, String)>,
    pub role_columns: Vec<String>,
    pub computed: Vec<(Role, Computed)>,
}

pub(super) fn table(
    table: &Table,
    spec: &Spec,
    rules: &CellRules,
    warnings: &mut Warnings,
    job: &Job,
) -> Result<(Header, Frame)> {
    table.refuse_other_rows(rules)?;
    table.warn_of_hidden_rows(warnings)?;
    let (columns, mut roles) = (&spec.columns, Roles::default());
    let Choice { named, expressions, selection } = Choice::new(table, spec, rules)?;
    let mut computed = Vec::new();
    for ((role, name), expression) in named.iter().zip(expressions) {
        match expression {
            Some(expression) => {
                roles.compute((*role, name), &expression, table, rules, job)?;
                computed.push((*role, expression));
            }
            None => roles.add(*role, name, table, rules, warnings)?,
        }
    }
    let column = &table.columns()[selection.target];
    let (target_type, mut labels, mut target) = match spec.response {
        ResponseSpec::Numbers | ResponseSpec::Mean { .. } => {
            let is_undone =
                !matches!(selection.response.outermost(), None | Some(Function::Identity));
            if is_undone && matches!(spec.response, ResponseSpec::Mean { .. }) {
                return Err(Error::new(
                    Code::InvalidFormula,
                    "The link transforms this model's mean, so its target takes no transform.",
                ));
            }
            let reading = column.read(rules)?;
            let is_text = matches!(reading, Reading::Text { .. });
            let (column_type, numbers) = numbers_of(column, reading, rules)
                .map_err(|error| if is_text { suggest_classifier(error, column) } else { error })?;
            (column_type, Vec::new(), Variable::Numbers(numbers))
        }
        ResponseSpec::Binary { .. } | ResponseSpec::Classes => {
            if selection.response.as_column().is_none() {
                return Err(Error::new(
                    Code::InvalidFormula,
                    "The target of a classifier must be a column of labels, without a transform.",
                ));
            }
            let Levels { labels, codes } = column.levels(rules, warnings)?;
            (ColumnType::Number, labels, Variable::Codes(codes.into()))
        }
    };
    let (mut outline, mut features) =
        Outline::read(table, &selection, &columns.categorical, rules, warnings)?;
    let mut is_referenced = false;
    for pair in &columns.references {
        if let (ResponseSpec::Classes, Variable::Codes(codes)) = (&spec.response, &mut target)
            && reference::put_first(
                pair,
                column.name(),
                &mut labels,
                Arc::make_mut(codes).as_mut(),
                rules,
            )?
        {
            is_referenced = true;
        } else {
            outline.choose_reference(pair, &mut features, rules)?;
        }
    }
    let coded = features.iter().filter(|cells| !cells.codes().is_empty()).count();
    let numbers = NUMBERS_PER_ROW + coded + 2 * named.len();
    job.charge(table.rows() * numbers * size_of::<f64>())?;

    let header = Header {
        outline,
        target: column.name().to_owned(),
        target_type,
        transform: selection.response,
        labels,
        is_referenced,
        computed,
        roles: named,
        role_columns: roles.columns().map(|(name, _)| name.to_owned()).collect(),
    };
    Ok((header, Frame::new(0, features, target, roles, columns.gaps == Gaps::Impute)))
}

fn suggest_classifier(error: Error, target: &Column) -> Error {
    let detail = format!(
        "The target {} holds text, such as {}, and this model predicts numbers. To predict \
         labels, use type=logistic or type=multinomial.",
        quoted(target.name()),
        quoted(&target.cell_text(error.row.map_or(0, |row| row - 1)))
    );
    Error { detail, ..error }
}
