//! Which columns of a table are the target and the terms, from a formula or from lists of names.

use foldhash::HashSet;

use super::formula::{self, Atom, Expansion, nonlinear};
use super::{Curve, Expression, Function};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::table::{Table, same_name};

/// How a request names the target and the terms.
#[derive(Clone, Debug)]
pub enum Terms {
    Formula(String),
    /// Without a target, the table must have come as `x` and `y`.
    Listed {
        target: Option<String>,
        features: Vec<String>,
    },
    AllBut {
        target: Option<String>,
        excluded: Vec<String>,
    },
    /// A formula that is arithmetic on columns and these parameters.
    Nonlinear {
        formula: String,
        parameters: Vec<String>,
    },
    /// Such arithmetic on the one feature that `of` names.
    Shaped {
        shape: &'static str,
        parameters: Vec<String>,
        of: Box<Terms>,
    },
}

#[derive(Debug)]
pub struct Selection {
    /// The target's position in the table.
    pub target: usize,
    /// What is fitted, with the target as column 0.
    pub response: Expression,
    pub intercept: bool,
    pub curve: Option<Curve>,
    pub(super) expansion: Expansion,
    /// Positions in the table.
    pub(super) absorbed: Vec<usize>,
}

impl Selection {
    /// `reserved` columns have another job, such as weights, and so are no default features.
    pub fn new<'a>(
        table: &Table,
        terms: &Terms,
        intercept: Option<bool>,
        reserved: impl Iterator<Item = &'a str>,
    ) -> Result<Self> {
        let (expansion, curve) = expand(table, terms, positions(table, reserved)?)?;
        let intercept = match (expansion.intercept, intercept) {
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
        Ok(Self { target, response, intercept, curve, expansion, absorbed: Vec::new() })
    }

    /// The positions of the columns that `terms` name. `None` if they take whatever else there is.
    pub fn columns(&self, terms: &Terms) -> Option<Vec<usize>> {
        let takes_the_rest = match terms {
            Terms::AllBut { .. } => true,
            Terms::Shaped { of, .. } => matches!(**of, Terms::AllBut { .. }),
            Terms::Formula(_) | Terms::Listed { .. } | Terms::Nonlinear { .. } => {
                self.expansion.implied.contains(&true)
            }
        };
        let named = self.expansion.atoms.iter().flat_map(Atom::columns);
        let all = named.chain([self.target]).chain(self.absorbed.iter().copied());
        (!takes_the_rest).then(|| all.collect())
    }

    /// The effects of these columns take the place of the intercept.
    pub fn absorbing(mut self, table: &Table, names: &[String]) -> Result<Self> {
        self.absorbed = positions(table, names.iter().map(String::as_str))?;
        if self.absorbed.contains(&self.target) {
            let name = table.columns()[self.target].name();
            let detail = format!("The target {} cannot also be absorbed.", quoted(name));
            return Err(Error::invalid_option(detail).in_column(name));
        }
        self.intercept |= !names.is_empty();
        Ok(self)
    }
}

fn expand(
    table: &Table,
    terms: &Terms,
    reserved: Vec<usize>,
) -> Result<(Expansion, Option<Curve>)> {
    let mut left_out: HashSet<usize> =
        reserved.into_iter().chain(table.keys().iter().copied()).collect();
    let expansion = match terms {
        Terms::Formula(text) => {
            formula::expand(&formula::parse(text)?, table, |at| !left_out.contains(&at))?
        }
        Terms::Listed { target, features } => {
            let target = locate_target(table, target.as_deref())?;
            bare(table, target, positions(table, features.iter().map(String::as_str))?, false)?
        }
        Terms::AllBut { target, excluded } => {
            for name in excluded {
                left_out.extend(named(table, name)?);
            }
            let target = locate_target(table, target.as_deref())?;
            let is_default = |at: &usize| *at != target && !left_out.contains(at);
            bare(table, target, (0..table.columns().len()).filter(is_default).collect(), true)?
        }
        Terms::Nonlinear { formula, parameters } => {
            let (expansion, curve) = nonlinear::expand(formula, parameters, table)?;
            return Ok((expansion, Some(curve)));
        }
        Terms::Shaped { shape, parameters, of } => {
            let Expansion { target, atoms, .. } = expand(table, of, Vec::from_iter(left_out))?.0;
            if atoms.len() != 1 {
                let detail = "curve takes exactly one feature. Name it in features.";
                return Err(Error::invalid_option(detail));
            }
            let curve = nonlinear::of_one_column(shape, parameters)?;
            return Ok((Expansion::of_atoms(target, atoms, false), Some(curve)));
        }
    };
    Ok((expansion, None))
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

fn locate_target(table: &Table, target: Option<&str>) -> Result<usize> {
    let Some(target) = target.or(table.is_positional().then_some("y")) else {
        let names = listed(table.columns().iter().map(|column| quoted(column.name())));
        return Err(Error::invalid_option(format!(
            "Name the column to predict with the target option, or give a formula. The columns \
             are {names}."
        )));
    };
    table.locate(target).map_err(|error| match target.ends_with(')') {
        true => {
            error.advised("To transform the target, give a formula such as log(y) ~ . instead.")
        }
        false => error,
    })
}

/// A term for each of the features. They are `implied` unless the request named them.
fn bare(table: &Table, target: usize, features: Vec<usize>, implied: bool) -> Result<Expansion> {
    let mut seen = HashSet::default();
    if let Some(&repeated) = features.iter().find(|&&position| !seen.insert(position)) {
        let name = table.columns()[repeated].name();
        let detail = format!("The option features lists {} twice.", quoted(name));
        return Err(Error::invalid_option(detail).in_column(name));
    }
    let bare = |position| Atom::Value(Expression::column(position));
    Ok(Expansion::of_atoms(bare(target), features.into_iter().map(bare).collect(), implied))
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
        Atom::Spline { .. } => return refuse("cannot be a spline."),
        Atom::Scaled(_) => return refuse("cannot be scaled. That would only change its unit."),
    };
    if expression.compares_levels() {
        return refuse("cannot be compared with a level. Name that level in positive_class.");
    }
    let position = expression.columns().next().unwrap_or_default();
    let invertible = expression.as_call().and_then(Function::inverse).is_some();
    if !(invertible || matches!(expression.outermost(), None | Some(Function::Identity))) {
        return refuse(
            "must be a column, or its log(), log1p(), log10(), log2() or sqrt(), which \
             predictions undo. Wrap any other transform in I(), and predictions stay on that \
             scale.",
        );
    }
    match expression.renumbered(|column| if column == position { Ok(0) } else { Err(()) }) {
        Ok(response) => Ok((position, response)),
        Err(()) => refuse("must be made from one column. Compute it before sending the table."),
    }
}
