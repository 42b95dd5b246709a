//! A fitted model, with the service's operations on it.

use std::collections::BTreeSet;

use pyo3::prelude::*;
use regressd_report::report::plots::{FeatureOptions, Scene, SizeOptions};
use regressd_report::{export, report};
use regressd_stats::model::{Described, FitOptions, Fitted, SampleOptions, ViewOptions};
use regressd_stats::{CellRules, Result, Table, document};
use regressd_table::table::Column;

use crate::cluster::Engine;
use crate::crossing::{self, Results, json, options, raised, request};
use crate::running::{interruptibly, lightly};

/// What stands where the service shows an id.
const NAME: &str = "(not published)";

/// The positions of the columns that a fit with these options needs.
#[pyfunction]
pub fn needed_columns(py: Python, names: Vec<String>, given: &str) -> PyResult<Vec<usize>> {
    interruptibly(py, None, |_| {
        let (options, rules) = options::<FitOptions>(given)?;
        options.needed_columns(&names, &rules)
    })
}

/// The positions of the columns that `keep` names.
#[pyfunction]
pub fn kept_columns(py: Python, names: Vec<String>, keep: Vec<String>) -> PyResult<Vec<usize>> {
    heading(names).and_then(|table| table.kept_positions(&keep)).map_err(|error| raised(py, error))
}

fn heading(names: Vec<String>) -> Result<Table> {
    Table::new(names.into_iter().map(Column::new).collect())
}

#[pyclass(frozen, module = "regressd._native")]
pub struct Model(Fitted);

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(rows: &Bound<PyAny>, given: &str, progress: &Bound<PyAny>) -> PyResult<Self> {
        let table = crossing::table(rows)?;
        interruptibly(rows.py(), Some(progress), |job| {
            let (table, options, rules) = request(table, given, job)?;
            Fitted::train(&table, options, rules, job).map(Self)
        })
    }

    #[staticmethod]
    fn fit_on(object: Py<PyAny>, given: &str, progress: &Bound<PyAny>) -> PyResult<Self> {
        let engine = Engine { object, failure: Default::default() };
        let fitted = interruptibly(progress.py(), Some(progress), |job| {
            let (options, rules) = options(given)?;
            Fitted::train_on(&engine, options, rules, job).map(Self)
        });
        engine.failure.into_inner().map_or(fitted, Err)
    }

    #[staticmethod]
    fn load(py: Python, export: &str) -> PyResult<Self> {
        py.detach(|| document::read(export.as_bytes())).map(Self).map_err(|error| raised(py, error))
    }

    fn dump(&self, py: Python) -> PyResult<String> {
        py.detach(|| document::write(&self.0)).map_err(|error| raised(py, error))
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        interruptibly(py, None, |job| json(&self.0.describe(&ViewOptions::default(), job)?))
    }

    fn warnings(&self, py: Python) -> PyResult<String> {
        json(&self.0.warnings()).map_err(|error| raised(py, error))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        interruptibly(py, None, |job| {
            Ok(match self.0.describe(&ViewOptions::default(), job)? {
                Described::One(summary) => report::text::summary(NAME, &summary),
                Described::Groups(summary) => report::text::groups(NAME, &summary),
            })
        })
    }

    fn report(&self, py: Python) -> PyResult<String> {
        let features = FeatureOptions::default();
        interruptibly(py, None, |job| match &self.0 {
            Fitted::One(model) => {
                let (no_rows, sample) = (Table::default(), SampleOptions::default());
                let scene = Scene::new(model, &no_rows, &sample, CellRules::default(), job)?;
                report::html::report(NAME, None, &scene, &features)
            }
            Fitted::Groups(groups) => {
                let size = SizeOptions::default();
                report::html::report_of_groups(NAME, groups.summary(), None, &features, &size)
            }
        })
    }

    /// A row for each group and term.
    fn groups(&self, py: Python) -> PyResult<Results> {
        interruptibly(py, None, |job| {
            Results::new(self.0.require_groups()?.table(job)?, "Utf8", job)
        })
    }

    /// The positions of the columns that it may read. If a feature is not among them, that is all,
    /// so that the error can suggest another.
    fn needed_columns(&self, py: Python, names: Vec<String>) -> PyResult<Vec<usize>> {
        let (width, features) = (names.len(), self.0.features());
        let needed = heading(names).and_then(|table| {
            if features.is_empty() || features.iter().any(|name| table.locate(name).is_err()) {
                return Ok((0..width).collect());
            }
            let found = self.0.columns().iter().filter_map(|name| table.position(name).transpose());
            found.collect::<Result<BTreeSet<_>>>()
        });
        needed.map(Vec::from_iter).map_err(|error| raised(py, error))
    }

    /// With the warnings. `text` is as for [`Results::new`].
    fn predict(&self, rows: &Bound<PyAny>, given: &str, text: &str) -> PyResult<(Results, String)> {
        let table = crossing::table(rows)?;
        lightly(rows.py(), |job| {
            job.spend(table.rows() * table.columns().len())?;
            let (table, options, rules) = request(table.clone(), given, job)?;
            let results = self.0.predict(&table, options, rules, job)?;
            let warnings = json(&results.warnings)?;
            Ok((Results::new(results, text, job)?, warnings))
        })
    }

    fn evaluate(&self, rows: &Bound<PyAny>, given: &str) -> PyResult<String> {
        let table = crossing::table(rows)?;
        interruptibly(rows.py(), None, |job| {
            let (table, options, rules) = request(table, given, job)?;
            json(&self.0.evaluate(&table, options, rules, job)?)
        })
    }

    fn sql(&self, py: Python, given: &str) -> PyResult<String> {
        interruptibly(py, None, |job| export::sql(&self.0, &options(given)?.0, job))
    }

    fn onnx(&self, py: Python) -> PyResult<Vec<u8>> {
        interruptibly(py, None, |job| export::onnx(&self.0, job))
    }
}
