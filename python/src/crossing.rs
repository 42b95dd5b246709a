//! Tables, options and errors on their way between Python and Rust.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use regressd_formats::format;
use regressd_formats::options::Options;
use regressd_stats::{CellRules, Error, Job, Result, Table};
use regressd_table::error::name_of;
use regressd_table::table::RowResults;
use serde::de::DeserializeOwned;

const STREAM: &CStr = c"arrow_array_stream";

/// Anything with Arrow's stream interface. Doubles without nulls are not copied.
pub fn table(rows: &Bound<PyAny>) -> PyResult<Table> {
    let capsule = rows.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(STREAM))?;
    // SAFETY: a capsule of this name holds a valid stream, which its consumer may move out of it.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
    let read =
        reader.and_then(|reader| Ok((reader.schema(), reader.collect::<Result<Vec<_>, _>>()?)));
    let (schema, batches) = read.map_err(|error| PyValueError::new_err(error.to_string()))?;
    let py = rows.py();
    py.detach(|| format::from_arrow(&schema, &batches, &Job::default()))
        .map_err(|error| raised(py, error))
}

/// Results that Python takes through the same interface, without a copy.
#[pyclass(frozen, module = "regressd._native")]
pub struct Results(Vec<RecordBatch>);

impl Results {
    /// `text` is Arrow's name for the type of their strings.
    pub fn new(results: RowResults, text: &str, job: &Job) -> Result<Self> {
        let text = text.parse().map_err(|_| Error::internal())?;
        format::encode::to_arrow(results, &text, job).map(Self)
    }
}

#[pymethods]
impl Results {
    /// The interface lets a producer ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        #[expect(unused_variables)] requested_schema: Option<&Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let batches =
            RecordBatchIterator::new(self.0.clone().into_iter().map(Ok), self.0[0].schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), STREAM)
    }
}

/// Reads a JSON object as the service reads a request's options.
pub fn options<T: DeserializeOwned>(json: &str) -> Result<(T, CellRules)> {
    taken(given(json)?)
}

/// The same beside a table in memory, to which `skip_rows` and `decimal` apply.
pub fn request<T: DeserializeOwned>(
    table: Table,
    json: &str,
    job: &Job,
) -> Result<(Table, T, CellRules)> {
    let mut options = given(json)?;
    let table = format::finish(table, &mut options, job)?;
    taken(options).map(|(own, rules)| (table, own, rules))
}

fn given(json: &str) -> Result<Options> {
    let given: serde_json::Map<_, _> =
        serde_json::from_str(json).map_err(|error| Error::invalid_option(error.to_string()))?;
    let mut options = Options::default();
    given.into_iter().for_each(|(name, value)| options.insert_json(&name, value));
    Ok(options)
}

fn taken<T: DeserializeOwned>(mut options: Options) -> Result<(T, CellRules)> {
    let (own, rules): (T, CellRules) = (options.take()?, options.take()?);
    options.finish()?;
    rules.check()?;
    Ok((own, rules))
}

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|_| Error::internal())
}

/// The exception that `regressd.errors` has for this code.
pub fn raised(py: Python, error: Error) -> PyErr {
    let parts = (name_of(error.code), error.detail, error.row, error.column);
    let made =
        py.import("regressd.errors").and_then(|errors| errors.call_method1("of_code", parts));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
