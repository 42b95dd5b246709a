//! Which of a table's columns a request names, before any cell is read.

use std::collections::BTreeSet;

use crate::design::{Computed, Role, Selection};
use crate::error::{Error, Result, quoted};
use crate::job::Job;
use crate::model::FitOptions;
use crate::spec::Spec;
use crate::table::{CellRules, Column, Table};

/// Each is tried as the one between two names, so a long text must not have them all tried.
const MOST_COMMAS: usize = 32;

pub(super) struct Choice {
    pub named: Vec<(Role, String)>,
    /// For each of those that is arithmetic, and no column's name.
    pub expressions: Vec<Option<Computed>>,
    pub selection: Selection,
}

impl Choice {
    pub fn new(table: &Table, spec: &Spec, rules: &CellRules) -> Result<Self> {
        let (columns, named) = (&spec.columns, split_clusters(&spec.columns.roles, table)?);
        let expressions = named.iter().map(|(role, name)| role.expression(name, table, rules));
        let expressions = expressions.collect::<Result<Vec<_>>>()?;
        let mut reserved: Vec<&str> = columns.absorbed.iter().map(String::as_str).collect();
        for ((role, name), expression) in named.iter().zip(&expressions) {
            match expression {
                None => reserved.push(name),
                // Trials hold the failures, and an exposure is accounted for. A weight such as 1/x
                // is no such case.
                Some(size) if matches!(role, Role::Exposure | Role::Trials) => {
                    reserved.extend(size.names())
                }
                Some(_) => {}
            }
        }
        let selection =
            Selection::new(table, &columns.terms, columns.intercept, reserved.into_iter())?;
        let selection = selection.absorbing(table, &columns.absorbed)?;
        Ok(Self { named, expressions, selection })
    }
}

impl FitOptions {
    /// The ascending positions of the columns that a fit needs, so that the others need not be
    /// loaded. Where features are left to the default, that is all of them.
    pub fn needed_columns(&self, names: &[String], rules: &CellRules) -> Result<Vec<usize>> {
        // A role's expression looks at its columns, so each has a number.
        let column = |name: &String| Column::of_numbers(name, vec![1.0], &Job::default());
        let heading = Table::new(names.iter().map(column).collect::<Result<_>>()?)?;
        let spec = Spec::parse(&mut Self { by: None, ..self.clone() })?;
        let Choice { named, expressions, selection } = Choice::new(&heading, &spec, rules)?;
        let Some(mut needed) = selection.columns(&spec.columns.terms).map(BTreeSet::from_iter)
        else {
            return Ok((0..names.len()).collect());
        };
        let mut others: Vec<&str> = Vec::new();
        for ((_, name), expression) in named.iter().zip(&expressions) {
            match expression {
                Some(expression) => others.extend(expression.names()),
                None => others.push(name),
            }
        }
        others
            .extend(self.by.iter().flatten().chain(&spec.columns.categorical).map(String::as_str));
        for name in others {
            needed.insert(heading.locate(name)?);
        }
        Ok(needed.into_iter().collect())
    }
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
