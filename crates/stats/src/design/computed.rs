//! A weight or an offset that is arithmetic on columns, such as `1/conc^2`.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Expression, Factor, Input, InputKind, Source, Variable, formula, numbers_of};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::table::{CellRules, ColumnType, Numbers, Table};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Computed {
    /// All numeric. They are read again as they were in training.
    pub inputs: Vec<Input>,
    pub expression: Expression,
}

impl Computed {
    /// `None` if the text holds no operator, and so was meant as a name.
    pub(super) fn parse(text: &str, table: &Table, rules: &CellRules) -> Result<Option<Self>> {
        if !text.contains(|c| "+-*/^()<>=`".contains(c)) {
            return Ok(None);
        }
        let mut positions = IndexSet::new();
        let resolved = formula::parse_arithmetic(text)?.resolve(table)?;
        if resolved.compares_levels() {
            let detail = "Only a formula can compare a column with a level.";
            return Err(Error::new(Code::InvalidFormula, detail));
        }
        let expression = resolved.renumbered(|at| Ok::<_, Error>(positions.insert_full(at).0))?;
        let input = |position: usize| {
            let column = &table.columns()[position];
            let (column_type, _) = numbers_of(column, column.read(rules)?, rules)?;
            let kind = InputKind::Numeric { column_type, fill: None };
            Ok(Input { name: column.name().to_owned(), kind })
        };
        let inputs = positions.into_iter().map(input).collect::<Result<_>>()?;
        Ok(Some(Self { inputs, expression }))
    }

    /// Just this column of plain numbers.
    pub(crate) fn of_column(name: &str) -> Self {
        let kind = InputKind::Numeric { column_type: ColumnType::Number, fill: None };
        Self {
            inputs: vec![Input { name: name.to_owned(), kind }],
            expression: Expression::column(0),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| input.name.as_str())
    }

    /// Each input's cells, but `None` for the column that is `unknown`.
    pub(crate) fn read(
        &self,
        table: &Table,
        unknown: Option<&str>,
        rules: &CellRules,
    ) -> Result<Vec<Option<Variable>>> {
        let read = |input: &Input| {
            let is_known = unknown != Some(&input.name);
            is_known.then(|| input.read(table.require(&input.name)?, rules)).transpose()
        };
        self.inputs.iter().map(read).collect()
    }

    /// NaN where a cell is missing or the value is not finite.
    pub(crate) fn values(&self, cells: Vec<Variable>, job: &Job) -> Result<Numbers> {
        let rows = cells[0].len();
        let mut source = Source::new(cells, rows);
        source.derive(&Factor::Numeric(self.expression.clone()), &self.inputs, job)?;
        Ok(source.variables[source.variables.len() - 1].numbers().clone())
    }

    /// The values for a table, and the rows that have every cell but no finite value.
    pub(crate) fn replay(
        &self,
        table: &Table,
        rules: &CellRules,
        job: &Job,
    ) -> Result<(Numbers, Vec<u32>)> {
        let cells: Vec<_> = self.read(table, None, rules)?.into_iter().flatten().collect();
        let gaps: Vec<_> = cells.iter().map(Variable::missing).collect();
        let values = self.values(cells, job)?;
        let mut undefined = Variable::Numbers(values.clone()).missing();
        undefined.retain(|row| gaps.iter().all(|gaps| gaps.binary_search(row).is_err()));
        Ok((values, undefined))
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_plain = |input: &Input| matches!(input.kind, InputKind::Numeric { fill: None, .. });
        self.inputs.len() <= formula::MOST_STEPS
            && self.inputs.iter().all(is_plain)
            && self.expression.fits(&self.inputs)
            && self.expression.as_column().is_none_or(|_| self.inputs.len() == 1)
    }
}
