//! A new table as the model reads it, with the rows that it cannot score set apart.

use super::flags::{Finding, Flags};
use super::replay::Pending;
use crate::design::{Computed, Design, Role, Roles, Rows, Source, Variable};
use crate::error::{Code, Error, Result, quoted};
use crate::family::Link;
use crate::job::Job;
use crate::model::{Model, Response};
use crate::numeric::kernels;
use crate::table::{CellRules, Field, RowResults, Table};
use crate::warning::{Warning, Warnings};

/// Numbers held for each row and score while an answer is made.
const NUMBERS_PER_SCORE: usize = 7;

pub(in crate::model) struct Batch<'a> {
    pub model: &'a Model,
    pub table: &'a Table,
    pub rules: CellRules,
    pub job: &'a Job,
    pub rows: Rows,
    pub roles: Roles,
    pub flags: Flags,
    /// A column that is being solved for or predicted, and the roles that must wait for it.
    pub unknown: Option<&'a str>,
    pub(super) pending: Vec<Pending>,
}

/// Whether a column that the model was fitted with must come with new rows.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::model) enum Need {
    Required(&'static str),
    Optional,
}

impl<'a> Batch<'a> {
    pub fn new(
        model: &'a Model,
        table: &'a Table,
        rules: CellRules,
        strict: Option<bool>,
        job: &'a Job,
    ) -> Result<Self> {
        job.charge(table.rows() * model.family().scores() * NUMBERS_PER_SCORE * size_of::<f64>())?;
        let (rules, rows) = (rules.or(&model.rules), Rows::All(table.rows()));
        let mut flags = Flags::new(strict);
        table.warn_of_hidden_rows(&mut flags.warnings)?;
        let (roles, pending) = (Roles::default(), Vec::new());
        Ok(Self { model, table, rules, job, rows, roles, flags, unknown: None, pending })
    }

    /// Reads the column that the request names for a role, or else the one that the model had.
    pub fn role(&mut self, role: Role, given: Option<&str>, need: Need) -> Result<()> {
        let fitted = self.model.role(role);
        let option = role.option();
        if let (None, Some(text), Some(computed)) = (given, fitted, self.model.computed(role)) {
            return self.replay(role, text, computed, need);
        }
        let name = match (given, fitted, need) {
            (Some(_), None, Need::Required(_)) => {
                return Err(Error::invalid_option(format!(
                    "The model was fitted without {option}, so {option} does not apply."
                )));
            }
            (Some(text), ..) => match role.expression(text, self.table, &self.rules)? {
                Some(computed) => return self.replay(role, text, &computed, need),
                None => text,
            },
            (None, Some(name), _) if self.unknown == Some(name) => {
                return self.replay(role, name, &Computed::of_column(name), need);
            }
            (None, Some(name), _) if self.table.position(name)?.is_some() => name,
            (None, Some(name), Need::Required(purpose)) => {
                return Err(needed(option, name, purpose));
            }
            (None, ..) => return Ok(()),
        };
        self.roles.add(role, name, self.table, &self.rules, &mut self.flags.warnings)
    }

    pub fn offset(&mut self, offset: Option<&str>, exposure: Option<&str>) -> Result<()> {
        self.role(Role::Offset, offset, Need::Required("every score"))?;
        self.role(Role::Exposure, exposure, Need::Required("every mean"))
    }

    pub fn trials(&mut self, given: Option<&str>) -> Result<()> {
        self.role(Role::Trials, given, Need::Required("a count of successes"))
    }

    /// The outcomes of labelled rows.
    pub fn targets(&self) -> Result<Variable> {
        let column = self.table.require(self.model.target()).map_err(|error| {
            error.advised("This route needs each row's outcome beside its features.")
        })?;
        self.model.target.read(column, &self.rules)
    }

    pub fn design<'b>(&'b self, source: &'b Source) -> Design<'b> {
        self.model.predictor.design(source, &self.rows, self.job)
    }

    /// As [`Predictor::with_gradient`](crate::model::Predictor::with_gradient).
    pub fn with_gradient<T>(
        &self,
        source: &Source,
        visit: impl FnOnce(Design) -> Result<T>,
    ) -> Result<T> {
        self.model.predictor.with_gradient(source, &self.rows, self.job, visit)
    }

    /// A column for each score, with NaN in the rows that can have none.
    pub fn scores(&mut self, source: &Source) -> Result<Vec<Vec<f64>>> {
        let mut offset = self.roles.offsets(&self.rows);
        // Without exposure the score is minus infinity and the mean is zero, which is no overflow.
        let unexposed =
            self.rows.outside(&self.roles.without_zeros(&[Role::Exposure], self.rows.len()));
        let set =
            |run: &mut [f64], to: f64| unexposed.iter().for_each(|&row| run[row as usize] = to);
        offset.iter_mut().for_each(|offset| set(offset, 0.0));
        let mut scores =
            self.model.predictor.scores(source, &self.rows, offset.as_deref(), self.job)?;
        scores.iter().try_for_each(|run| self.reject_overflow(run))?;
        set(&mut scores[0], f64::NEG_INFINITY);
        if let Response::Mean { link, .. } = self.model.response() {
            self.reject_meanless(*link, &scores[0])?;
        }
        scores.iter_mut().for_each(|run| self.flags.blank(run));
        Ok(scores)
    }

    /// Rejects the rows whose score the link gives no mean for.
    fn reject_meanless(&mut self, link: Link, scores: &[f64]) -> Result<()> {
        if link != Link::Inverse {
            // The largest mean belongs to the least score or to the greatest.
            let ends: [f64; 2] = kernels::extent(scores).into();
            if link.means(&ends).iter().all(|mean| mean.is_finite()) {
                return Ok(());
            }
            return self.reject_overflow(&link.means(scores));
        }
        let rows = (0..).zip(scores).filter(|row| *row.1 <= 0.0).map(|row| row.0).collect();
        let finding = Finding::new(self.model.target(), rows);
        self.flags.reject(
            Code::NoSolution,
            "No result where the inverse link gives no positive mean",
            vec![finding],
        )
    }

    /// Rejects the rows that had all they needed, and still got a value that is not finite.
    pub fn reject_overflow(&mut self, values: &[f64]) -> Result<()> {
        if kernels::sum(values).is_finite() {
            return Ok(());
        }
        let overflows =
            |row: &u32| !values[*row as usize].is_finite() && self.flags.is_usable(*row);
        let rows = (0..values.len() as u32).filter(overflows).collect();
        let finding = Finding::new(self.model.target(), rows);
        self.flags.reject(
            Code::InvalidValue,
            match self.model.predictor.curve() {
                Some(_) => "No result where the curve has no finite value",
                None => "No result where the features are so large that it overflows",
            },
            vec![finding],
        )
    }

    /// The rows that count and can have a result. There is at least one.
    pub fn usable(&mut self, purpose: &str) -> Result<Rows> {
        let rows = self.roles.counted(self.table.rows()).without(&self.flags.unusable);
        if rows.is_empty() {
            let warnings = std::mem::replace(&mut self.flags.warnings, Warnings::new(false));
            return Err(no_usable_row(purpose, &warnings.into_vec()));
        }
        Ok(rows)
    }

    pub fn results(mut self, fields: Vec<Field>, keep: Option<&[String]>) -> Result<RowResults> {
        self.table.warn_of_blank_rows(&mut self.flags.warnings)?;
        Ok(RowResults {
            rows: self.table.rows(),
            heading: Vec::new(),
            kept: self.table.kept(keep.unwrap_or_default())?,
            fields,
            warnings: self.flags.warnings.into_vec(),
            flagged: self.flags.flagged,
        })
    }
}

pub(in crate::model) fn no_usable_row(purpose: &str, warnings: &[Warning]) -> Error {
    let causes: String = warnings.iter().map(|warning| format!(" {}", warning.message)).collect();
    Error::new(Code::NotEnoughData, format!("There is no row to {purpose}.{causes}"))
}

pub(super) fn needed(option: &str, column: &str, purpose: &str) -> Error {
    let detail = format!(
        "For this model, {purpose} needs each new row's {option}. Send the column {}, or give \
         {option} as another column's name or as a list.",
        quoted(column)
    );
    Error::new(Code::UnknownColumn, detail).in_column(column)
}
