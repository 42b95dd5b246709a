//! A formula whose right side is arithmetic on columns and parameters.

use super::parser::Parser;
use super::{Atom, Expansion, parse_arithmetic};
use crate::design::{Curve, Expression, Step};
use crate::error::{Code, Error, Result, quoted};
use crate::table::Table;

/// The curve, and a term for each column or test of a level that it reads. A name is one of the
/// `parameters` before it is a column, as in R.
pub fn expand(text: &str, parameters: &[String], table: &Table) -> Result<(Expansion, Curve)> {
    let mut parser = Parser::new(text)?;
    let target = parser.target()?;
    let right = parser.rest_as_arithmetic()?;
    let (names, mut atoms) = (&right.names, Vec::new());
    let expression = right.expression.substituted(|index, level| {
        let name = names.found[index].0;
        let parameter = parameters.iter().position(|known| known == name).map(Step::Column);
        let known = parameter.or_else(|| names.constant(index, table).map(Step::Number));
        if let Some(step) = known.filter(|_| level.is_none()) {
            return Ok(step);
        }
        let position = names.position(index, table, "If it is a parameter, list it in start.")?;
        let atom = Atom::Value(Expression(vec![Step::reading(position, level)]));
        let place = atoms.iter().position(|seen| *seen == atom).unwrap_or(atoms.len());
        atoms.extend((place == atoms.len()).then_some(atom));
        Ok::<_, Error>(Step::Column(parameters.len() + place))
    })?;
    let is_used = |place: &usize| expression.columns().any(|column| column == *place);
    if let Some(unused) = (0..parameters.len()).find(|place| !is_used(place)) {
        let name = quoted(&parameters[unused]);
        return Err(Error::invalid_option(format!("start lists {name}, which the formula lacks.")));
    }
    if atoms.is_empty() {
        return Err(Error::new(Code::InvalidFormula, "The formula's right side uses no column."));
    }
    let expansion = Expansion::of_atoms(names.resolve(&target, table)?, atoms, false);
    Ok((expansion, Curve { parameters: parameters.to_vec(), expression }))
}

/// A curve of one column: whichever name in the `shape` is no parameter.
pub fn of_one_column(shape: &str, parameters: &[String]) -> Result<Curve> {
    let right = parse_arithmetic(shape)?;
    let expression = right.expression.renumbered(|index| {
        let parameter = parameters.iter().position(|known| known == right.names.found[index].0);
        Ok::<_, Error>(parameter.unwrap_or(parameters.len()))
    })?;
    Ok(Curve { parameters: parameters.to_vec(), expression })
}
