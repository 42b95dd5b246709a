//! Both ends of a pass over partitions. Python's engines carry the bytes between them.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use regressd_stats::{Cluster, Error, Result};

use crate::crossing;
use crate::running::interruptibly;

#[pyclass(frozen, module = "regressd._native")]
pub struct Worker(Mutex<regressd_stats::Worker>);

#[pymethods]
impl Worker {
    #[new]
    fn new(place: usize, rows: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(regressd_stats::Worker::new(place, crossing::table(rows)?).into()))
    }

    fn answer(&self, py: Python, question: &[u8]) -> PyResult<Vec<u8>> {
        interruptibly(py, None, |job| Ok(self.locked().answer(question, job)))
    }

    /// Each row's new partition, as 32 bits.
    fn route(&self, py: Python, question: &[u8]) -> PyResult<Vec<u8>> {
        let places = interruptibly(py, None, |job| self.locked().route(question, job))?;
        Ok(places.into_iter().flat_map(u32::to_ne_bytes).collect())
    }
}

impl Worker {
    fn locked(&self) -> MutexGuard<'_, regressd_stats::Worker> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// CRC-32, several times as fast as that of Python's own zlib.
#[pyfunction]
pub fn checksum(py: Python, bytes: PyBuffer<u8>) -> Option<u32> {
    let cells = bytes.as_slice(py)?;
    let mut hasher = crc32fast::Hasher::new();
    let mut run = Vec::new();
    for cells in cells.chunks(1 << 14) {
        run.clear();
        run.extend(cells.iter().map(|cell| cell.get()));
        hasher.update(&run);
    }
    Some(hasher.finalize())
}

/// A `regressd.engines.Engine`.
pub struct Engine {
    pub object: Py<PyAny>,
    /// What it raised, which the caller should see in place of the fit's own error.
    pub failure: OnceLock<PyErr>,
}

impl Engine {
    fn call<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        Python::attach(|py| call(self.object.bind(py))).map_err(|failure| {
            self.failure.get_or_init(|| failure);
            Error::internal()
        })
    }
}

impl Cluster for Engine {
    fn ask(&self, question: &[u8], take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let answers = self.call(|engine| {
            let question = PyBytes::new(engine.py(), question);
            Ok(engine.call_method1("ask", (question,))?.try_iter()?.unbind())
        })?;
        let next = |engine: &Bound<PyAny>| {
            let answer = answers.bind(engine.py()).clone().next().transpose()?;
            answer.map(|answer| Ok(answer.extract::<PyBackedBytes>()?)).transpose()
        };
        while let Some(answer) = self.call(next)? {
            take(&answer)?;
        }
        Ok(())
    }

    fn regroup(&self, question: &[u8], first_rows: &[usize], count: usize) -> Result<()> {
        self.call(|engine| {
            let question = PyBytes::new(engine.py(), question);
            engine.call_method1("regroup", (question, first_rows, count)).map(drop)
        })
    }
}
