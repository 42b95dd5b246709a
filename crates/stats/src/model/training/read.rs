//! Reads the columns that a fit uses.

use crate::design::{
    Computed, Expression, Frame, Function, Outline, Role, Roles, Selection, Variable, numbers_of,
    reference,
};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::spec::{Gaps, ResponseSpec, Spec};
use crate::table::{CellRules, Column, ColumnType, Label, Levels, Reading, Table};
use crate::warning::Warnings;

/// Numbers held for each row at the peak of a plain fit: responses, weights, scores and their
/// order.
const NUMBERS_PER_ROW: usize = 5;
/// Each is tried as the one between two names, so a long text must not have them all tried.
const MOST_COMMAS: usize = 32;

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
    let (mut computed, mut reserved) = (Vec::new(), Vec::new());
    let named = split_clusters(&columns.roles, table)?;
    for (role, name) in &named {
        if let Some(expression) = role.expression(name, table, rules)? {
            roles.compute((*role, name), &expression, table, rules, job)?;
            computed.push((*role, expression));
        } else {
            roles.add(*role, name, table, rules, warnings)?;
            reserved.push(name.as_str());
        }
    }
    reserved.extend(columns.absorbed.iter().map(String::as_str));
    // Trials hold the failures, and an exposure is accounted for. A weight such as 1/x is no such case.
    let sizes = computed.iter().filter(|(role, _)| matches!(role, Role::Exposure | Role::Trials));
    reserved.extend(sizes.flat_map(|(_, expression)| expression.names()));
    let selection = Selection::new(table, &columns.terms, columns.intercept, reserved.into_iter())?;
    let selection = selection.absorbing(table, &columns.absorbed)?;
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
            (ColumnType::Number, labels, Variable::Codes(codes))
        }
    };
    let (mut outline, mut features) =
        Outline::read(table, &selection, &columns.categorical, rules, warnings)?;
    let mut is_referenced = false;
    for pair in &columns.references {
        if let (ResponseSpec::Classes, Variable::Codes(codes)) = (&spec.response, &mut target)
            && reference::put_first(pair, column.name(), &mut labels, codes, rules)?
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

/// `cluster` names two columns with a comma, unless one column has that whole name.
fn split_clusters(roles: &[(Role, String)], table: &Table) -> Result<Vec<(Role, String)>> {
    let (mut roles, has) = (roles.to_vec(), |name: &str| !matches!(table.position(name), Ok(None)));
    let Some((_, text)) =
        roles.iter_mut().find(|(role, text)| *role == Role::Cluster && !has(text))
    else {
        return Ok(roles);
    };
    // Either name may hold a comma of its own.
    let pairs = text.match_indices(',').take(MOST_COMMAS);
    let pairs: Vec<_> = pairs.map(|(at, _)| [text[..at].trim(), text[at + 1..].trim()]).collect();
    let found: Vec<_> = pairs.iter().filter(|names| names.iter().all(|name| has(name))).collect();
    let [first, second] = match (&pairs[..], &found[..]) {
        ([], _) => return Ok(roles),
        (_, [names]) => names.map(str::to_owned),
        ([names], _) => names.map(str::to_owned),
        _ => {
            return Err(Error::invalid_option(format!(
                "cluster takes one column or two, and {} is neither one column nor one pair.",
                quoted(text)
            )));
        }
    };
    *text = first;
    roles.push((Role::SecondCluster, second));
    Ok(roles)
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
