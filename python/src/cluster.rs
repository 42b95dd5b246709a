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
pub fn checksum(bytes: PyBuffer<u8>) -> Option<u32> {
    bytes.is_c_contiguous().then(|| {
        // SAFETY: the buffer is one run of so many bytes, which lives as long as `bytes` does. The
        // package passes only streams that it has finished writing.
        let run = unsafe { std::slice::from_raw_parts(bytes.buf_ptr().cast(), bytes.len_bytes()) };
        crc32fast::hash(run)
    })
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
