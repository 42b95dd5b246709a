//! Describes a table's columns as a fit would read them.

use serde::Serialize;

use super::{CellRules, Column, ColumnType, Ignored, Label, Levels, Numbers, Reading, Table};
use crate::error::Result;
use crate::job::Job;
use crate::warning::{Warning, Warnings};

/// Text with more distinct values than this has them counted but not listed.
const MOST_LISTED_LEVELS: usize = 1000;
/// Numbers with so few distinct values may well be classes or levels.
const MOST_NUMERIC_LEVELS: usize = 20;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Inspection {
    pub rows: usize,
    pub columns: Vec<ColumnSummary>,
    /// What a fit would be told about the table's rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ColumnContent {
    Number,
    Boolean,
    Date,
    Text,
    Empty,
    /// A fit that used the column would be refused, for the reason in `problem`.
    #[default]
    Invalid,
}

impl From<&ColumnType> for ColumnContent {
    fn from(kind: &ColumnType) -> Self {
        match kind {
            ColumnType::Number | ColumnType::Quantity(_) => Self::Number,
            ColumnType::Boolean => Self::Boolean,
            ColumnType::Date(_) => Self::Date,
        }
    }
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub content: ColumnContent,
    /// How many cells are missing.
    pub missing: usize,
    /// The distinct values in order: up to 1,000 for text and 20 for numbers, else null.
    pub levels: Option<Vec<Label>>,
    /// How many distinct values there are; null for numbers with more than 20.
    pub distinct: Option<usize>,
    /// Whether it holds row names, which are not a feature by default.
    pub index: bool,
    /// Why else it is not a feature by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored: Option<&'static str>,
    /// The least of its numbers. A date is in days since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The greatest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// The unit or currency that its numbers are written with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

pub fn inspect(table: &Table, rules: &CellRules, job: &Job) -> Result<Inspection> {
    let summarise = |position: usize| {
        let column = &table.columns()[position];
        let _working = job.reserve(column.rows() * size_of::<f64>())?;
        let summary = match describe(column, rules) {
            Err(error) if !error.ends_job() => {
                let cells = column.cells(0..column.rows());
                let missing =
                    cells.filter(|cell| rules.means_missing(cell.to_string().trim())).count();
                ColumnSummary { missing, problem: Some(error.detail), ..ColumnSummary::default() }
            }
            summary => summary?,
        };
        Ok(ColumnSummary { name: column.name().into(), index: column.is_index(), ..summary })
    };
    let mut warnings = Warnings::new(false);
    table.warn_of_hidden_rows(&mut warnings)?;
    let columns = job.map(table.columns().len(), summarise)?;
    Ok(Inspection { rows: table.rows(), columns, warnings: warnings.into_vec() })
}

fn describe(column: &Column, rules: &CellRules) -> Result<ColumnSummary> {
    let reading = column.read(rules)?;
    let ignored = column.reason_to_ignore(&reading)?.map(Ignored::reason);
    let mut summary = ColumnSummary { ignored, ..Default::default() };
    let has_levels = match reading {
        Reading::Empty => {
            (summary.content, summary.missing) = (ColumnContent::Empty, column.rows());
            true
        }
        Reading::Text { distinct, filled } => {
            (summary.content, summary.missing) = (ColumnContent::Text, column.rows() - filled);
            summary.distinct = Some(distinct);
            distinct <= MOST_LISTED_LEVELS
        }
        Reading::Numbers(kind, numbers) => {
            summary.missing = numbers.iter().filter(|value| value.is_nan()).count();
            summary.min = numbers.iter().reduce(f64::min);
            summary.max = numbers.iter().reduce(f64::max);
            summary.content = (&kind).into();
            summary.unit = kind.unit().map(str::to_owned);
            has_few_values(&numbers)
        }
    };
    if has_levels {
        // As numbers, 1.1 and 1.10 are no problem.
        let is_number = matches!(summary.content, ColumnContent::Number);
        let case_sensitive = rules.case_sensitive.or(is_number.then_some(false));
        let rules = CellRules { case_sensitive, ..rules.clone() };
        let Levels { labels, .. } = column.levels(&rules, &mut Warnings::new(false))?;
        summary.distinct = Some(labels.len());
        summary.levels = Some(labels);
    }
    Ok(summary)
}

fn has_few_values(numbers: &Numbers) -> bool {
    let mut seen = Vec::new();
    numbers.iter().filter(|value| !value.is_nan()).all(|value| {
        if !seen.contains(&value) {
            seen.push(value);
        }
        seen.len() <= MOST_NUMERIC_LEVELS
    })
}
