//! Which columns of a table are the target and the terms, from a formula or from lists of names.

use std::collections::HashSet;

use super::formula::{self, Atom, Expansion};
use super::{Expression, Function, MOST_COEFFICIENTS};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::table::{Table, same_name};

/// The fit options that name columns.
#[derive(Clone, Copy, Debug)]
pub struct SelectionOptions<'a> {
    pub formula: Option<&'a str>,
    pub target: Option<&'a str>,
    pub features: Option<&'a [String]>,
    pub exclude: &'a [String],
    pub intercept: Option<bool>,
    /// Columns with another job, such as weights, which are no default features.
    pub reserved: &'a [&'a str],
}

#[derive(Debug)]
pub struct Selection {
    /// The target's position in the table.
    pub target: usize,
    /// What is fitted, with the target as column 0.
    pub response: Expression,
    pub intercept: bool,
    pub(super) expansion: Expansion,
}

impl Selection {
    pub fn new(table: &Table, options: SelectionOptions) -> Result<Self> {
        let mut left_out = positions(table, options.reserved.iter().copied())?;
        for name in options.exclude {
            left_out.extend(named(table, name)?);
        }
        let left_out: HashSet<usize> = left_out.into_iter().collect();
        let is_default = |position: usize| !left_out.contains(&position);
        let expansion = match options.formula {
            Some(text) => formula::expand(&formula::parse(text)?, table, is_default)?,
            None => from_lists(table, options, is_default)?,
        };
        let intercept = match (expansion.intercept, options.intercept) {
            (Some(written), Some(given)) if written != given => {
                let detail =
                    "The formula and the intercept option disagree. Give only one of them.";
                return Err(Error::invalid_option(detail));
            }
            (written, given) => written.or(given).unwrap_or(true),
        };
        let (target, response) = response(&expansion.target)?;
        let uses_target = |atom: &usize| expansion.atoms[*atom].columns().contains(&target);
        if expansion.terms.iter().flatten().any(uses_target) {
            let name = table.columns()[target].name();
            let detail = format!("The target {} cannot also be a feature.", quoted(name));
            return Err(Error::invalid_option(detail).in_column(name));
        }
        Ok(Self { target, response, intercept, expansion })
    }
}

fn positions<'a>(table: &Table, names: impl Iterator<Item = &'a str>) -> Result<Vec<usize>> {
    names.map(|name| table.locate(name)).collect()
}

/// Every column with this name: excluding a repeated name is the way to be rid of it.
fn named(table: &Table, name: &str) -> Result<Vec<usize>> {
    match table.locate(name) {
        Err(error) if error.code == Code::DuplicateColumn => {
            let same = |position: &usize| same_name(table.columns()[*position].name(), name);
            Ok((0..table.columns().len()).filter(same).collect())
        }
        found => Ok(vec![found?]),
    }
}

fn from_lists(
    table: &Table,
    options: SelectionOptions,
    is_default: impl Fn(usize) -> bool,
) -> Result<Expansion> {
    let Some(target) = options.target.or(table.is_positional().then_some("y")) else {
        let names = listed(table.columns().iter().map(|column| quoted(column.name())));
        return Err(Error::invalid_option(format!(
            "Name the column to predict with the target option, or give a formula. The columns \
             are {names}."
        )));
    };
    let target = table.locate(target).map_err(|error| match target.ends_with(')') {
        true => {
            error.advised("To transform the target, give a formula such as log(y) ~ . instead.")
        }
        false => error,
    })?;
    let features = match options.features {
        Some(names) => positions(table, names.iter().map(String::as_str))?,
        None => (0..table.columns().len()).filter(|&at| at != target && is_default(at)).collect(),
    };
    if features.len() > MOST_COEFFICIENTS {
        let detail = format!(
            "{} features are more than the limit of {MOST_COEFFICIENTS} coefficients. Choose some \
             with features.",
            features.len()
        );
        return Err(Error::new(Code::TooManyTerms, detail));
    }
    let mut seen = HashSet::new();
    if let Some(&repeated) = features.iter().find(|&&position| !seen.insert(position)) {
        let name = table.columns()[repeated].name();
        let detail = format!("The option features lists {} twice.", quoted(name));
        return Err(Error::invalid_option(detail).in_column(name));
    }
    let bare = |position| Atom::Value(Expression::column(position));
    Ok(Expansion {
        target: bare(target),
        implied: vec![options.features.is_none(); features.len()],
        terms: (0..features.len()).map(|atom| vec![atom]).collect(),
        atoms: features.into_iter().map(bare).collect(),
        intercept: None,
    })
}

/// The target's position, and the transform of it that is fitted.
fn response(target: &Atom) -> Result<(usize, Expression)> {
    let refuse = |problem: &str| {
        Err(Error::new(Code::InvalidFormula, format!("The formula's target {problem}")))
    };
    let expression = match target {
        Atom::Value(expression) => expression,
        Atom::Levels(position) => return Ok((*position, Expression::column(0))),
        Atom::Polynomial { .. } => return refuse("cannot be a polynomial."),
    };
    let position = expression.columns().next().unwrap_or_default();
    let invertible = matches!(expression.as_call(), Some(Function::Log | Function::Sqrt));
    if !(invertible || matches!(expression.outermost(), None | Some(Function::Identity))) {
        return refuse(
            "must be a column, or its log() or sqrt(), which predictions undo. \
             Wrap any other transform in I(), and predictions stay on that scale.",
        );
    }
    match expression.renumbered(|column| if column == position { Ok(0) } else { Err(()) }) {
        Ok(response) => Ok((position, response)),
        Err(()) => refuse("must be made from one column. Compute it before sending the table."),
    }
}
