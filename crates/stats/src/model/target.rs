//! The column that is predicted: numbers on the fitted scale, or classes.

use serde::{Deserialize, Serialize};

use super::{FitOptions, ModelType};
use crate::design::{Expression, Function, Rows, Variable};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::table::{CellRules, Column, ColumnType, Label, Levels, Numbers};
use crate::warning::{Warning, Warnings};

/// The work of a row grows with the square of this.
pub(super) const MOST_CLASSES: usize = 100;
/// Negative and positive labels that need no saying, in lower case.
const PLAIN_PAIRS: [(&str, &str); 4] = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes")];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    pub column_type: ColumnType,
    /// What is fitted, with the target as column 0.
    pub response: Expression,
    pub classes: Option<Classes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classes {
    pub labels: Vec<Label>,
    /// The place of a logistic model's positive label.
    pub positive: Option<usize>,
}

impl Target {
    /// Empty for a linear model.
    pub fn labels(&self) -> &[Label] {
        self.classes.as_ref().map_or(&[], |classes| &classes.labels)
    }

    /// What is fitted, as the formula wrote it.
    pub fn scale_name(&self) -> String {
        self.response.name(|_| &self.name)
    }

    /// The function that predictions undo: `Log`, `Sqrt` or none.
    pub fn undone(&self) -> Option<Function> {
        self.response
            .as_call()
            .filter(|function| matches!(function, Function::Log | Function::Sqrt))
    }

    /// From the fitted scale to that of predictions.
    pub fn restore(&self, values: &mut [f64]) {
        match self.undone() {
            Some(Function::Log) => values.iter_mut().for_each(|value| *value = value.exp()),
            // A root below zero is no root. Squaring it would turn the order of the rows around.
            Some(_) => {
                values.iter_mut().for_each(|value| *value = value.clamp(0.0, f64::INFINITY).powi(2))
            }
            None => {}
        }
    }

    /// A new table's targets, untransformed. A label that is no class is an error.
    pub(super) fn read(&self, column: &Column, rules: &CellRules) -> Result<Variable> {
        let Some(classes) = &self.classes else {
            return column.numbers(&self.column_type, rules).map(Variable::Numbers);
        };
        let cells = Variable::Codes(column.codes(&classes.labels, rules)?);
        let Some(row) = cells.unseen().first().map(|&row| row as usize) else { return Ok(cells) };
        let known = listed(classes.labels.iter().map(|label| quoted(&label.to_string())));
        let detail = format!(
            "The label {} in row {} is none of the model's classes: {known}.",
            quoted(&column.cell_text(row)),
            row + 1
        );
        Err(Error::new(Code::InvalidTarget, detail).at_row(row).in_column(column.name()))
    }

    /// These rows' responses as a family takes them. NaN where the cell is missing.
    pub(super) fn responses(&self, cells: &Variable, rows: &Rows) -> Result<Vec<f64>> {
        let Some(classes) = &self.classes else { return self.transformed(cells.numbers(), rows) };
        let response = |code: u32| match classes.positive {
            _ if code == Levels::MISSING => f64::NAN,
            Some(positive) => f64::from(code as usize == positive),
            None => f64::from(code),
        };
        let codes = cells.codes();
        Ok(rows.iter().map(|row| response(codes[row])).collect())
    }

    pub(super) fn transformed(&self, numbers: &Numbers, rows: &Rows) -> Result<Vec<f64>> {
        let values = rows.values(numbers);
        if self.response.as_column().is_some() {
            return Ok(values);
        }
        let fitted = self.response.evaluate(|_| numbers, 0..numbers.len());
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

impl Classes {
    /// The labels that these rows have. Renumbers `codes` to match.
    pub(super) fn learn(
        name: &str,
        labels: Vec<Label>,
        codes: &mut [u32],
        rows: &Rows,
        options: &FitOptions,
    ) -> Result<Self> {
        let mut counts = vec![0_usize; labels.len()];
        rows.iter().for_each(|row| counts[codes[row] as usize] += 1);
        let seen: Vec<usize> = (0..labels.len()).filter(|&code| counts[code] > 0).collect();
        let advice = match (options.kind(), seen.len()) {
            (_, 1) => "A classifier needs rows of at least two.".to_owned(),
            (ModelType::Logistic, 3..) => {
                "A logistic model needs exactly two: mend any misspelling, or use \
                 type=multinomial for more classes or type=linear for a quantity."
                    .to_owned()
            }
            (_, count) if count > MOST_CLASSES => {
                format!("A multinomial model takes at most {MOST_CLASSES}.")
            }
            _ => {
                if seen.len() < labels.len() {
                    codes.iter_mut().for_each(|code| {
                        *code = seen
                            .binary_search(&(*code as usize))
                            .map_or(Levels::MISSING, |place| place as u32)
                    });
                }
                return Ok(Self {
                    labels: seen.iter().map(|&code| labels[code].clone()).collect(),
                    positive: None,
                });
            }
        };
        let shown = listed(
            seen.iter()
                .map(|&code| format!("{} ({})", quoted(&labels[code].to_string()), counts[code])),
        );
        let detail = format!(
            "The target {} has these labels, with their numbers of rows: {shown}. {advice}",
            quoted(name)
        );
        Err(Error::new(Code::InvalidTarget, detail).in_column(name))
    }

    /// Decides which of two labels is the positive one.
    pub(super) fn choose_positive(
        &mut self,
        name: &str,
        given: Option<&str>,
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let [first, last] = [0, 1].map(|place| self.labels[place].to_string());
        let is_pair = |negative: &str, positive: &str| {
            PLAIN_PAIRS.contains(&(&negative.to_lowercase(), &positive.to_lowercase()))
        };
        self.positive = Some(if let Some(given) = given {
            Label::find(&self.labels, given, rules).ok_or_else(|| {
                let detail = format!(
                    "positive_class is {}, but the labels are {} and {}.",
                    quoted(given),
                    quoted(&first),
                    quoted(&last)
                );
                Error::invalid_option(detail).in_column(name)
            })?
        } else if is_pair(&last, &first) {
            0
        } else {
            if !is_pair(&first, &last) {
                let message = format!(
                    "The probabilities are those of {}, not {}. Give positive_class to choose.",
                    quoted(&last),
                    quoted(&first)
                );
                warnings.fall_back(Warning::new(
                    Code::PositiveClassAssumed,
                    message,
                    vec![name.to_owned()],
                ))?;
            }
            1
        });
        Ok(())
    }

    /// The place among the labels of a family's class.
    pub fn label_of(&self, class: usize) -> usize {
        if self.positive == Some(0) { 1 - class } else { class }
    }
}
