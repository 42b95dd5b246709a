//! Both ends of a pass over partitions. Python's engines carry the bytes between them.

use std::sync::{Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use regressd_stats::{Cluster, Error, Job, Result};

use crate::crossing;

#[pyclass(frozen, module = "regressd._native")]
pub struct Worker(Mutex<regressd_stats::Worker>);

#[pymethods]
impl Worker {
    #[new]
    fn new(place: usize, rows: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(regressd_stats::Worker::new(place, crossing::table(rows)?).into()))
    }

    fn answer(&self, py: Python, question: &[u8]) -> Vec<u8> {
        let worker = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        py.detach(|| worker().answer(question, &Job::default()))
    }
}

/// A Python function from a question to every worker's answer.
pub struct Engine {
    pub ask: Py<PyAny>,
    /// What it raised, which the caller should see in place of the fit's own error.
    pub failure: OnceLock<PyErr>,
}

impl Cluster for Engine {
    fn ask(&self, question: &[u8]) -> Result<Vec<Vec<u8>>> {
        let answers = Python::attach(|py| {
            let answers = self.ask.call1(py, (PyBytes::new(py, question),))?;
            let answers: Vec<PyBackedBytes> = answers.extract(py)?;
            Ok(answers.iter().map(|answer| answer.to_vec()).collect())
        });
        answers.map_err(|failure| {
            self.failure.get_or_init(|| failure);
            Error::internal()
        })
    }
}
