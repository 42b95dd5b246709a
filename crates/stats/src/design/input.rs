//! What a model remembers of one input column, and how it reads that column from any table.

use serde::{Deserialize, Serialize};

use super::Variable;
use crate::error::Result;
use crate::job::Job;
use crate::table::{Cell, CellRules, Column, ColumnBuilder, ColumnType, Label, Levels};

/// The level that imputation gives to a missing cell.
const MISSING_LEVEL: &str = "(missing)";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub kind: InputKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    /// `fill` stands in for a missing cell.
    Numeric {
        column_type: ColumnType,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fill: Option<f64>,
    },
    /// The reference level is first. With `missing_level`, a missing cell has the code after the
    /// last.
    Categorical { levels: Vec<Label>, missing_level: bool },
}

impl Input {
    pub fn level_count(&self) -> usize {
        match &self.kind {
            InputKind::Numeric { .. } => 0,
            InputKind::Categorical { levels, missing_level } => {
                levels.len() + usize::from(*missing_level)
            }
        }
    }

    pub fn level_name(&self, code: u32) -> String {
        match &self.kind {
            InputKind::Categorical { levels, .. } if (code as usize) < levels.len() => {
                levels[code as usize].to_string()
            }
            _ => MISSING_LEVEL.to_owned(),
        }
    }

    /// For each code, 1 if it is this level's and 0 if not.
    pub fn indicator(&self, level: &str) -> Vec<f64> {
        (0..self.level_count() as u32).map(|code| (self.level_name(code) == level).into()).collect()
    }

    /// `None` for a number.
    pub(crate) fn label(&self, code: usize) -> Option<Label> {
        let InputKind::Categorical { levels, .. } = &self.kind else { return None };
        Some(levels.get(code).cloned().unwrap_or_else(|| Label::Text(MISSING_LEVEL.to_owned())))
    }

    /// Made-up cells, where a level is given by its code.
    pub(crate) fn variable(&self, values: Vec<f64>) -> Variable {
        match self.kind {
            InputKind::Numeric { .. } => Variable::Numbers(values.into()),
            InputKind::Categorical { .. } => values.into_iter().map(|code| code as u32).collect(),
        }
    }

    /// What this numeric input reads in a row that has each level of `other`.
    pub(crate) fn numbers_of_levels(
        &self,
        other: &Self,
        rules: &CellRules,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let mut column = ColumnBuilder::new(&self.name, job);
        if let InputKind::Categorical { levels, missing_level } = &other.kind {
            let mut cells =
                levels.iter().map(Label::cell).chain(missing_level.then_some(Cell::Missing));
            cells.try_for_each(|cell| column.push(cell))?;
        }
        Ok(self.filled(self.read(&column.finish()?, rules)?).numbers().iter().collect())
    }

    /// What imputation puts in a missing cell, as a message shows it.
    pub fn filling(&self) -> Option<String> {
        match &self.kind {
            InputKind::Numeric { fill, .. } => fill.map(|fill| self.spell(fill)),
            InputKind::Categorical { missing_level, .. } => {
                missing_level.then(|| MISSING_LEVEL.to_owned())
            }
        }
    }

    /// One of its numbers, as a message shows it.
    pub fn spell(&self, value: f64) -> String {
        match self.kind {
            InputKind::Numeric { column_type: ColumnType::Date(_), .. } => Cell::Date(value),
            _ => Cell::Number(value),
        }
        .to_string()
    }

    /// Before any imputation.
    #[inline]
    pub(super) fn read(&self, column: &Column, rules: &CellRules) -> Result<Variable> {
        match &self.kind {
            InputKind::Numeric { column_type, .. } => {
                column.numbers(column_type, rules).map(Variable::Numbers)
            }
            InputKind::Categorical { levels, .. } => {
                Ok(Variable::Codes(column.codes(levels, rules)?.into()))
            }
        }
    }

    #[inline]
    pub(super) fn imputes(&self) -> bool {
        matches!(
            self.kind,
            InputKind::Numeric { fill: Some(_), .. }
                | InputKind::Categorical { missing_level: true, .. }
        )
    }

    pub(super) fn filled(&self, cells: Variable) -> Variable {
        match (&self.kind, cells) {
            (InputKind::Numeric { fill: Some(fill), .. }, Variable::Numbers(numbers))
                if numbers.has_missing() =>
            {
                let (mut values, fill) = (Vec::with_capacity(numbers.len()), *fill);
                for piece in numbers.pieces() {
                    values.extend(piece.iter().map(|&x| if x.is_nan() { fill } else { x }));
                }
                Variable::Numbers(values.into())
            }
            (InputKind::Categorical { levels, missing_level: true }, Variable::Codes(codes)) => {
                let last = levels.len() as u32;
                codes
                    .iter()
                    .map(|&code| if code == Levels::MISSING { last } else { code })
                    .collect()
            }
            (_, cells) => cells,
        }
    }
}
