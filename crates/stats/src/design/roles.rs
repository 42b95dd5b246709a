//! Columns that describe a row instead of predicting from it: weights, offsets, clusters.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::{Computed, Rows, Variable, numbers_of};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::numeric::elementary::ln;
use crate::numeric::{kernels, order_key};
use crate::table::{CellRules, ColumnType, Numbers, Table};
use crate::warning::Warnings;

/// The options that name such a column, or give its values as a list.
pub const ROW_OPTIONS: &[&str] = &[
    "weights",
    "frequency",
    "sigma",
    "sigma_x",
    "offset",
    "cluster",
    "fold_column",
    "exposure",
    "trials",
];

/// Products and squares of weights of these sizes stay within a double's range.
const SIZES: std::ops::RangeInclusive<f64> = 1e-50..=1e50;

/// In the order of `ROW_OPTIONS`, and then those that take no list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Weights,
    Frequency,
    Sigma,
    SigmaX,
    Offset,
    Cluster,
    Fold,
    Exposure,
    Trials,
    SecondCluster,
    Time,
}

impl Role {
    pub fn option(self) -> &'static str {
        match self {
            Self::SecondCluster => Self::Cluster.option(),
            Self::Time => "time",
            _ => ROW_OPTIONS[self as usize],
        }
    }

    fn takes_expression(self) -> bool {
        !matches!(
            self,
            Self::Frequency | Self::Cluster | Self::SecondCluster | Self::Fold | Self::Time
        )
    }

    /// The arithmetic that `text` is, unless it is a column's name.
    pub(crate) fn expression(
        self,
        text: &str,
        table: &Table,
        rules: &CellRules,
    ) -> Result<Option<Computed>> {
        let explain = |error: Error| {
            let (option, text) = (self.option(), quoted(text));
            let detail = format!(
                "For {option}, {text} is no column, so it was read as a formula. {}",
                error.detail
            );
            Error { detail, ..error }
        };
        match self.takes_expression() && table.position(text)?.is_none() {
            true => Computed::parse(text, table, rules).map_err(explain),
            false => Ok(None),
        }
    }

    /// What a value must be, if it is not.
    fn complaint(self, value: f64) -> Option<&'static str> {
        match self {
            Self::Weights | Self::SigmaX | Self::Exposure if value < 0.0 => Some("zero or more"),
            Self::Frequency | Self::Trials if value < 0.0 || value.fract() > 0.0 => {
                Some("a whole number, zero or more (weights may be fractions)")
            }
            Self::Sigma if value <= 0.0 => Some("above zero"),
            Self::Weights
            | Self::Frequency
            | Self::Sigma
            | Self::SigmaX
            | Self::Exposure
            | Self::Trials
                if value > 0.0 && !SIZES.contains(&value) =>
            {
                Some("from 1e-50 to 1e50")
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Roles(Vec<(Role, String, Variable)>);

impl Roles {
    pub fn add(
        &mut self,
        role: Role,
        name: &str,
        table: &Table,
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let column = table.require(name).map_err(|error| {
            let takes = match role {
                Role::Cluster | Role::SecondCluster => {
                    "the names of one or two columns, or a list with a value for each row"
                }
                Role::Time => "one column's name",
                _ => "one column's name, or a list with a value for each row",
            };
            error.advised(&format!("{} takes {takes}.", role.option()))
        })?;
        if matches!(role, Role::Cluster | Role::SecondCluster | Role::Fold) {
            let cells = Variable::Codes(column.levels(rules, warnings)?.codes.into());
            self.0.push((role, column.name().to_owned(), cells));
            return Ok(());
        }
        let numbers = match role {
            Role::Time => numbers_of(column, column.read(rules)?, rules)?.1,
            _ => column.numbers(&ColumnType::Number, rules)?,
        };
        self.add_numbers(role, column.name(), numbers)
    }

    /// For training, where every row that has its cells must have a value.
    pub fn compute(
        &mut self,
        (role, text): (Role, &str),
        computed: &Computed,
        table: &Table,
        rules: &CellRules,
        job: &Job,
    ) -> Result<()> {
        let (values, undefined) = computed.replay(table, rules, job)?;
        let Some(row) = undefined.first().map(|&row| row as usize) else {
            return self.add_numbers(role, text, values);
        };
        let name = &computed.inputs[0].name;
        let detail = format!(
            "For {}, {} has no finite value in row {}, where {} is {}. Change it or remove the row.",
            role.option(),
            quoted(text),
            row + 1,
            quoted(name),
            table.require(name)?.cell_text(row)
        );
        Err(Error::new(Code::InvalidValue, detail).at_row(row).in_column(name))
    }

    pub fn add_numbers(&mut self, role: Role, name: &str, numbers: Numbers) -> Result<()> {
        let complaint = |(row, value)| Some((row, value, role.complaint(value)?));
        if let Some((row, value, wanted)) = numbers.iter().enumerate().find_map(complaint) {
            let detail = format!(
                "For {}, each value of {} must be {wanted}, and row {} has {value}.",
                role.option(),
                quoted(name),
                row + 1
            );
            return Err(Error::new(Code::InvalidValue, detail).at_row(row).in_column(name));
        }
        self.0.push((role, name.to_owned(), Variable::Numbers(numbers)));
        Ok(())
    }

    /// These roles and one more, whose values are taken as they are.
    pub fn with(&self, role: Role, cells: Variable) -> Self {
        Self(self.0.iter().cloned().chain([(role, String::new(), cells)]).collect())
    }

    pub fn columns(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.0.iter().map(|(_, name, cells)| (name.as_str(), cells))
    }

    pub fn get(&self, wanted: Role) -> Option<&Variable> {
        self.0.iter().find(|(role, ..)| *role == wanted).map(|(.., cells)| cells)
    }

    /// Empty if no column has the role.
    pub fn codes(&self, role: Role) -> &[u32] {
        self.get(role).map_or(&[], Variable::codes)
    }

    /// The codes of each column of clusters.
    pub fn clusters(&self) -> impl Iterator<Item = &[u32]> {
        let roles = [Role::Cluster, Role::SecondCluster].into_iter();
        roles.filter_map(|role| self.get(role)).map(Variable::codes)
    }

    /// The places of these rows by their time, and otherwise as they were sent.
    pub fn in_time_order(&self, rows: &Rows) -> Vec<u32> {
        let mut places: Vec<u32> = (0..rows.len() as u32).collect();
        if let Some(times) = self.values(Role::Time, rows) {
            places.par_sort_by_key(|&place| order_key(times[place as usize]));
        }
        places
    }

    pub fn numbers(&self, role: Role) -> Option<&Numbers> {
        self.get(role).map(Variable::numbers)
    }

    pub fn values(&self, role: Role, rows: &Rows) -> Option<Vec<f64>> {
        self.numbers(role).map(|numbers| rows.values(numbers))
    }

    /// What is added to each row's score: its offset, and the log of its exposure.
    pub fn offsets(&self, rows: &Rows) -> Option<Vec<f64>> {
        let offsets = self.values(Role::Offset, rows);
        let Some(exposures) = self.values(Role::Exposure, rows) else { return offsets };
        let mut offsets = offsets.unwrap_or_else(|| vec![0.0; exposures.len()]);
        kernels::update(
            &mut offsets,
            &exposures,
            #[inline(always)]
            |offset, exposure| offset + ln(exposure),
        );
        Some(offsets)
    }

    /// The rows that are not deleted by having no weight, frequency, exposure or trials.
    pub fn counted(&self, rows: usize) -> Rows {
        self.without_zeros(&[Role::Weights, Role::Frequency, Role::Exposure, Role::Trials], rows)
    }

    pub fn without_zeros(&self, roles: &[Role], rows: usize) -> Rows {
        let factors = roles.iter().filter_map(|&role| self.values(role, &Rows::All(rows)));
        factors.fold(Rows::All(rows), |counted, factors| counted.filter(|row| factors[row] != 0.0))
    }

    /// The weight of one occurrence of each row.
    pub fn precisions(&self, rows: &Rows) -> Option<Vec<f64>> {
        let from_sigma =
            || Some(self.values(Role::Sigma, rows)?.iter().map(|sigma| sigma.powi(-2)).collect());
        product(
            self.values(Role::Weights, rows).or_else(from_sigma),
            self.values(Role::Trials, rows),
        )
    }

    /// The weight of all the occurrences of each row.
    pub fn weights(&self, rows: &Rows) -> Option<Vec<f64>> {
        product(self.precisions(rows), self.values(Role::Frequency, rows))
    }
}

/// Row by row, where a factor that is absent is one.
fn product(first: Option<Vec<f64>>, second: Option<Vec<f64>>) -> Option<Vec<f64>> {
    first.into_iter().chain(second).reduce(|mut product, factors| {
        kernels::multiply(&mut product, &factors);
        product
    })
}
