//! Arrow arrays as a table: what Arrow IPC and Parquet both decode to.

mod cells;
pub(super) mod ipc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Schema};
use serde_json::Value;

pub(super) use cells::{Sink, is_readable};

use super::Limits;
use super::binary::DecodedSize;
use crate::error::Result;
use crate::job::Job;
use crate::table::{Column, Table};

/// What stands in each cell of a column whose type no model can use.
pub(super) fn placeholder(data_type: &DataType) -> String {
    let name = data_type.to_string();
    format!("({} value)", name.split('(').next().unwrap_or_default())
}

/// Arrays that are in memory already, as a table that shares their doubles.
pub fn from_arrow(schema: &Schema, batches: &[RecordBatch], job: &Job) -> Result<Table> {
    from_batches(
        schema,
        batches,
        &DecodedSize::new(Limits { decoded_bytes: u64::MAX, ..Limits::default() }),
        job,
    )
}

/// The batches may lack all the columns that are not readable.
fn from_batches(
    schema: &Schema,
    batches: &[RecordBatch],
    text: &DecodedSize,
    job: &Job,
) -> Result<Table> {
    let (fields, rows) = (schema.fields(), batches.iter().map(RecordBatch::num_rows).sum());
    let is_whole = batches.iter().all(|batch| batch.num_columns() == fields.len());
    let present = |index: &usize| is_whole || is_readable(fields[*index].data_type());
    let present: Vec<usize> = (0..fields.len()).filter(present).collect();
    let columns = job.map_cells(fields.len(), rows * fields.len(), |index| {
        let (mut sink, data_type) =
            (Sink::new(fields[index].name(), text, job), fields[index].data_type());
        let Some(position) = present.binary_search(&index).ok().filter(|_| is_readable(data_type))
        else {
            return sink.unusable(&placeholder(data_type), rows);
        };
        batches.iter().try_for_each(|batch| sink.append(batch.column(position)))?;
        sink.finish()
    })?;
    table(schema, columns)
}

/// The table of these columns, with the ones that pandas stores its index in marked as such.
pub(super) fn table(schema: &Schema, mut columns: Vec<Column>) -> Result<Table> {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
    let pandas: Value = pandas.unwrap_or_default();
    let names = pandas["index_columns"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let names: foldhash::HashSet<_> = names.collect();
    columns
        .iter_mut()
        .filter(|column| names.contains(column.name()))
        .for_each(Column::mark_as_index);
    Table::new(columns)
}
