//! What a model remembers of one input column, and how it reads that column from any table.

use serde::{Deserialize, Serialize};

use super::{Rows, Variable};
use crate::error::Result;
use crate::numeric::weighted_median;
use crate::table::{Cell, CellRules, Column, ColumnType, Label, Levels, Numbers};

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
    Numeric { column_type: ColumnType, fill: Option<f64> },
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
                column.codes(levels, rules).map(Variable::Codes)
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

    /// Narrows an input that describes a whole column to what these rows show of it.
    ///
    /// Each row counts `counts` times. Also gives the whole column as the narrowed input reads it.
    pub(super) fn learn(
        &self,
        cells: &Variable,
        rows: &Rows,
        counts: Option<&Numbers>,
        impute: bool,
    ) -> (Self, Variable) {
        let (kind, cells) = match &self.kind {
            InputKind::Numeric { column_type, .. } => {
                let fill = impute.then(|| median(cells.numbers(), rows, counts)).flatten();
                (InputKind::Numeric { column_type: column_type.clone(), fill }, cells.clone())
            }
            InputKind::Categorical { levels, .. } => levels_seen(levels, cells.codes(), rows),
        };
        let input = Self { name: self.name.clone(), kind };
        let cells = input.filled(cells);
        (input, cells)
    }

    pub(super) fn filled(&self, cells: Variable) -> Variable {
        match (&self.kind, cells) {
            (InputKind::Numeric { fill: Some(fill), .. }, Variable::Numbers(numbers))
                if numbers.has_missing() =>
            {
                let values = numbers.iter().map(|value| if value.is_nan() { *fill } else { value });
                Variable::Numbers(values.collect::<Vec<_>>().into())
            }
            (
                InputKind::Categorical { levels, missing_level: true },
                Variable::Codes(mut codes),
            ) => {
                let missing = codes.iter_mut().filter(|code| **code == Levels::MISSING);
                missing.for_each(|code| *code = levels.len() as u32);
                Variable::Codes(codes)
            }
            (_, cells) => cells,
        }
    }
}

fn levels_seen(labels: &[Label], codes: &[u32], rows: &Rows) -> (InputKind, Variable) {
    let (mut renumbered, mut missing_level) = (vec![Levels::UNSEEN; labels.len()], false);
    for row in rows.iter() {
        match renumbered.get_mut(codes[row] as usize) {
            Some(code) => *code = 0,
            None => missing_level = true,
        }
    }
    let mut levels = Vec::new();
    for (code, label) in renumbered.iter_mut().zip(labels).filter(|(code, _)| **code == 0) {
        *code = levels.len() as u32;
        levels.push(label.clone());
    }
    let codes = codes.iter().map(|&code| *renumbered.get(code as usize).unwrap_or(&code)).collect();
    (InputKind::Categorical { levels, missing_level }, Variable::Codes(codes))
}

/// R's median of the filled cells: the mean of the two middle ones when their number is even.
fn median(numbers: &Numbers, rows: &Rows, counts: Option<&Numbers>) -> Option<f64> {
    let counts = counts.map_or_else(|| vec![1.0; rows.len()], |counts| rows.values(counts));
    let mut cells: Vec<(f64, f64)> = rows.values(numbers).into_iter().zip(counts).collect();
    cells.retain(|(value, _)| !value.is_nan());
    let half = cells.iter().map(|(_, count)| count).sum::<f64>() / 2.0;
    let middle = weighted_median(&mut cells, half, |cell| cell.0, |cell| cell.1)?;
    let (below, above) = cells.split_at(middle + 1);
    let next = above.iter().map(|cell| cell.0).reduce(f64::min);
    Some(match next {
        Some(next) if below.iter().map(|cell| cell.1).sum::<f64>() == half => {
            below[middle].0.midpoint(next)
        }
        _ => below[middle].0,
    })
}
