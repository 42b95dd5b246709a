//! Each group's fit: a page of them, or all as one table.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;

use super::{Groups, Key, in_runs};
use crate::error::{Code, Error, Result, name_of};
use crate::job::Job;
use crate::metrics::Metrics;
use crate::model::{Coefficient, Method, Model, RowCounts};
use crate::table::{Cell, Column, ColumnBuilder, Field, Levels, RowResults, Values};
use crate::warning::Warning;

/// A coefficient's row in a page, and again as JSON.
const BYTES_PER_COEFFICIENT: usize = 600;

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupPage {
    pub groups: Vec<GroupEntry>,
    /// The `cursor` for the next page; null on the last.
    #[cfg_attr(feature = "openapi", schema(required))]
    pub next: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum GroupEntry {
    Fitted {
        key: Key,
        method: Method,
        rows: RowCounts,
        /// The penalty's strength, as given or as this group's cross-validation chose it.
        #[serde(skip_serializing_if = "Option::is_none")]
        alpha: Option<f64>,
        coefficients: Vec<Coefficient>,
        metrics: Metrics,
        warnings: Vec<Warning>,
    },
    Failed {
        key: Key,
        error: GroupError,
    },
}

/// What a request with the group's rows alone would have been refused with.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupError {
    pub code: Code,
    pub detail: String,
}

impl Groups {
    /// Up to `limit` groups, from the one that a `cursor` names.
    pub fn page(&self, cursor: Option<&str>, limit: usize, job: &Job) -> Result<GroupPage> {
        let start = cursor.map_or(Some(0), |cursor| cursor.parse().ok());
        let start = start.filter(|&start| start < self.count()).ok_or_else(|| {
            Error::invalid_option("The option cursor must be the next of an earlier page.")
        })?;
        let end = self.count().min(start + limit);
        let entry = |place: usize| {
            let key = self.keys.key(start + place);
            Ok(match self.open(start + place, job)? {
                Ok(model) => {
                    job.charge(model.width() * BYTES_PER_COEFFICIENT)?;
                    GroupEntry::Fitted {
                        key,
                        method: model.method,
                        rows: model.rows,
                        alpha: model.alpha,
                        coefficients: model.coefficients(),
                        metrics: model.metrics.clone(),
                        warnings: model.warnings.clone(),
                    }
                }
                Err(Error { code, detail, .. }) => {
                    GroupEntry::Failed { key, error: GroupError { code, detail } }
                }
            })
        };
        let next = (end < self.count()).then(|| end.to_string());
        Ok(GroupPage { groups: job.map(end - start, entry)?, next })
    }

    /// A row for each group and term, and one for each group that failed.
    pub fn table(&self, job: &Job) -> Result<RowResults> {
        let runs = in_runs(0..self.count(), job, |run| self.sheet(run, job))?;
        let mut sheet = Sheet::default();
        // The columns do not depend on whether the first group failed.
        sheet.add_fit(self.first, &*self.first(job)?)?;
        sheet.clear();
        let rows: usize = runs.iter().map(|run| run.groups.len()).sum();
        job.charge(rows * sheet.row_bytes())?;
        runs.into_iter().for_each(|run| sheet.append(run));
        sheet.texts.entry("error".to_owned()).or_default();
        sheet.pad();

        let mut kept = Vec::new();
        for (place, (name, labels)) in self.by().enumerate() {
            let codes = sheet.groups.iter().map(|&group| self.codes(group as usize)[place]);
            kept.push(coded(name, labels.iter().map(|label| label.cell()), codes, job)?);
        }
        let mut fields = Vec::new();
        for (name, Texts { known, codes }) in sheet.texts {
            if name == "error" {
                let labels = known.into_iter().map(crate::table::Label::Text).collect();
                let values = Values::Labels(Levels { labels, codes });
                fields.push(Field { key: "errors", column: "error", values });
                continue;
            }
            let cells = known.iter().map(|text| Cell::Text(text));
            kept.push(coded(&name, cells, codes.into_iter(), job)?);
        }
        let values = Values::Objects(sheet.numbers.into_iter().collect());
        fields.insert(0, Field { key: "figures", column: "", values });
        Ok(RowResults { rows, kept, fields, flagged: sheet.flagged, ..RowResults::default() })
    }

    fn sheet(&self, groups: Range<usize>, job: &Job) -> Result<Sheet> {
        let (mut sheet, task) = (Sheet::default(), job.task());
        for group in groups {
            match self.open(group, &task)? {
                Ok(model) => sheet.add_fit(group, &model)?,
                Err(error) => sheet.add_failure(group, &error),
            }
        }
        sheet.pad();
        job.charge(sheet.groups.len() * sheet.row_bytes())?;
        Ok(sheet)
    }
}

fn coded<'a>(
    name: &str,
    values: impl Iterator<Item = Cell<'a>>,
    codes: impl Iterator<Item = u32>,
    job: &Job,
) -> Result<Column> {
    let mut column = ColumnBuilder::new(name, job);
    column.extend_coded(values, codes.map(|code| Some(code as usize)))?;
    column.finish()
}

/// Rows of the table. The columns are whatever the coefficients and metrics have in JSON, and one
/// may be short until it is padded.
#[derive(Default)]
struct Sheet {
    /// Of each row.
    groups: Vec<u32>,
    texts: IndexMap<String, Texts, RandomState>,
    numbers: IndexMap<String, Vec<f64>, RandomState>,
    flagged: Vec<(Code, Vec<u32>)>,
}

#[derive(Default)]
struct Texts {
    known: IndexSet<String, RandomState>,
    codes: Vec<u32>,
}

fn column<'a, T: Default>(all: &'a mut IndexMap<String, T, RandomState>, name: &str) -> &'a mut T {
    let place = all.get_index_of(name);
    let place = place.unwrap_or_else(|| all.insert_full(name.to_owned(), T::default()).0);
    &mut all[place]
}

impl Sheet {
    fn add_fit(&mut self, group: usize, model: &Model) -> Result<()> {
        let start = self.groups.len();
        for coefficient in model.coefficients() {
            let row = self.groups.len();
            self.groups.push(group as u32);
            let cells = serde_json::to_value(&coefficient).map_err(|_| Error::internal())?;
            for (name, value) in cells.as_object().into_iter().flatten() {
                match (name.as_str(), &coefficient.class, value) {
                    ("class", Some(class), _) => self.set_text(name, row, &class.to_string()),
                    // Any other null is a missing number.
                    ("interval", _, Value::Null) => _ = column(&mut self.texts, name),
                    (.., Value::String(text)) => self.set_text(name, row, text),
                    _ => self.set(name, row..row + 1, value),
                }
            }
        }
        let rows = start..self.groups.len();
        self.set("rows", rows.clone(), &model.rows.used.into());
        model.alpha.into_iter().for_each(|alpha| self.set("alpha", rows.clone(), &alpha.into()));
        model.metrics.iter().for_each(|(name, value)| self.set(name, rows.clone(), value));
        let validated = model.cross_validation.iter().flat_map(|found| found.metrics.iter());
        for (name, value) in validated.filter(|(_, value)| !value.is_object()) {
            self.set(&format!("cross_validation_{name}"), rows.clone(), value);
        }
        model.warnings.iter().for_each(|warning| self.flag(warning.code, rows.clone()));
        Ok(())
    }

    fn add_failure(&mut self, group: usize, error: &Error) {
        let row = self.groups.len();
        self.groups.push(group as u32);
        self.set_text("error", row, &format!("{}: {error}", name_of(error.code)));
        self.flag(Code::GroupFailed, row..row + 1);
    }

    fn set(&mut self, name: &str, rows: Range<usize>, value: &Value) {
        match value {
            Value::Null | Value::Number(_) => {
                let numbers = column(&mut self.numbers, name);
                numbers.resize(rows.start, f64::NAN);
                numbers.resize(rows.end, value.as_f64().unwrap_or(f64::NAN));
            }
            Value::Object(parts) => {
                parts.iter().for_each(|(name, value)| self.set(name, rows.clone(), value))
            }
            Value::Bool(_) | Value::String(_) | Value::Array(_) => {}
        }
    }

    fn set_text(&mut self, name: &str, row: usize, text: &str) {
        let Texts { known, codes } = column(&mut self.texts, name);
        let code = known.get_index_of(text).unwrap_or_else(|| known.insert_full(text.to_owned()).0);
        codes.resize(row, Levels::MISSING);
        codes.push(code as u32);
    }

    fn flag(&mut self, code: Code, rows: impl Iterator<Item = usize>) {
        let rows = rows.map(|row| row as u32);
        match self.flagged.iter_mut().find(|known| known.0 == code) {
            Some((_, known)) => known.extend(rows),
            None => self.flagged.push((code, rows.collect())),
        }
    }

    fn append(&mut self, later: Self) {
        let start = self.groups.len();
        self.groups.extend(later.groups);
        for (name, own) in later.numbers {
            let numbers = column(&mut self.numbers, &name);
            numbers.resize(start, f64::NAN);
            numbers.extend(own);
        }
        for (name, own) in later.texts {
            let Texts { known, codes } = column(&mut self.texts, &name);
            let places = own.known.into_iter().map(|text| known.insert_full(text).0 as u32);
            let places: Vec<u32> = places.collect();
            codes.resize(start, Levels::MISSING);
            codes.extend(
                own.codes.iter().map(|&code| places.get(code as usize).unwrap_or(&Levels::MISSING)),
            );
        }
        for (code, rows) in later.flagged {
            self.flag(code, rows.into_iter().map(|row| start + row as usize));
        }
    }

    /// Gives every column a value for each row, and no more.
    fn pad(&mut self) {
        let rows = self.groups.len();
        self.numbers.values_mut().for_each(|numbers| numbers.resize(rows, f64::NAN));
        self.texts.values_mut().for_each(|texts| texts.codes.resize(rows, Levels::MISSING));
    }

    /// Leaves the columns, without rows.
    fn clear(&mut self) {
        (self.groups, self.flagged) = Default::default();
        self.pad();
    }

    fn row_bytes(&self) -> usize {
        (1 + self.texts.len() + self.numbers.len()) * size_of::<f64>()
    }
}
