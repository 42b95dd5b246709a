//! The column that is predicted: numbers on the fitted scale, or classes.

use serde::{Deserialize, Serialize};

use super::Response;
use crate::design::{Expression, Function, Roles, Rows, Variable};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::metrics::regression::SumErrors;
use crate::metrics::{Metrics, Scored, classification, deviance};
use crate::pass::Partitions;
use crate::table::{CellRules, Column, ColumnType, Numbers};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub column_type: ColumnType,
    /// What is fitted, with the target as column 0.
    pub transform: Expression,
    pub response: Response,
    /// The quantile of the target that is predicted, if it is not the mean.
    pub quantile: Option<f64>,
}

impl Target {
    /// What is fitted, as the formula wrote it.
    pub fn scale_name(&self) -> String {
        self.transform.name(|_| &self.name)
    }

    /// The function that predictions undo: a logarithm, the square root or none.
    pub fn back_transform(&self) -> Option<Function> {
        self.transform.as_call().filter(|function| function.inverse().is_some())
    }

    /// From the fitted scale to that of predictions.
    pub fn restore(&self, values: &mut [f64]) {
        if let Some(inverse) = self.back_transform().and_then(Function::inverse) {
            values.iter_mut().for_each(|value| *value = inverse(*value));
        }
    }

    /// A new table's targets, untransformed. A label that is no class is an error.
    pub(super) fn read(&self, column: &Column, rules: &CellRules) -> Result<Variable> {
        let labels = self.response.labels();
        if labels.is_empty() {
            return column.numbers(&self.column_type, rules).map(Variable::Numbers);
        }
        let cells = Variable::Codes(column.codes(labels, rules)?.into());
        let Some(row) = cells.unseen().first().map(|&row| row as usize) else { return Ok(cells) };
        let known = listed(labels.iter().map(|label| quoted(&label.to_string())));
        let detail = format!(
            "The label {} in row {} is none of the model's classes: {known}.",
            quoted(&column.cell_text(row)),
            row + 1
        );
        Err(Error::new(Code::InvalidTarget, detail).at_row(row).in_column(column.name()))
    }

    /// These rows' responses as a family takes them. NaN where the cell is missing.
    pub(super) fn responses(
        &self,
        cells: &Variable,
        roles: &Roles,
        rows: &Rows,
    ) -> Result<Vec<f64>> {
        if let Response::Mean { distribution, .. } = self.response {
            return self.supported(cells.numbers(), distribution.support(), roles, rows);
        }
        let Variable::Codes(codes) = cells else { return self.transformed(cells.numbers(), rows) };
        let classes: Vec<f64> = (0..self.response.labels().len())
            .map(|code| self.response.label_of(code) as f64)
            .collect();
        let response = |code: u32| classes.get(code as usize).copied().unwrap_or(f64::NAN);
        Ok(rows.iter().map(|row| response(codes[row])).collect())
    }

    /// How good some predictions are. `intercept` says whether the model has one.
    pub(super) fn metrics(&self, scored: &Partitions<Scored>, intercept: bool) -> Result<Metrics> {
        let family = self.response.family();
        match self.response {
            Response::Numbers => {
                let (residuals, spread) = scored.summarise(&SumErrors)?;
                let mut metrics = residuals.metrics(&spread, self.quantile);
                metrics.set("scale", self.scale_name());
                Ok(metrics)
            }
            Response::Mean { distribution, link } => {
                deviance::metrics(scored, distribution, link, intercept)
            }
            Response::Binary { threshold, .. } => {
                classification::metrics(scored, family, threshold, intercept)
            }
            Response::Classes { .. } => {
                classification::metrics(scored, family, f64::NAN, intercept)
            }
        }
    }

    pub(super) fn transformed(&self, numbers: &Numbers, rows: &Rows) -> Result<Vec<f64>> {
        let values = rows.values(numbers);
        if self.transform.as_column().is_some() {
            return Ok(values);
        }
        let cells = Variable::Numbers(numbers.clone());
        let fitted = self.transform.evaluate(&[], |_| &cells, 0..numbers.len());
        let response = |(row, value): (usize, f64)| {
            if fitted[row].high.is_nan() && !value.is_nan() {
                let detail = format!(
                    "{} has no value in row {}, where {} is {value}.",
                    self.scale_name(),
                    row + 1,
                    quoted(&self.name)
                );
                return Err(Error::new(Code::InvalidValue, detail)
                    .at_row(row)
                    .in_column(&self.name));
            }
            Ok(fitted[row].high)
        };
        rows.iter().zip(values).map(response).collect()
    }
}
