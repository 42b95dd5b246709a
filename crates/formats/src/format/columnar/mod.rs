//! Arrow arrays as a table: what Arrow IPC and Parquet both decode to.

mod cells;
pub(super) mod ipc;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use serde_json::Value;

pub(super) use cells::{Sink, unreadable_type};

use super::Limits;
use super::binary::DecodedSize;
use crate::error::Result;
use crate::job::Job;
use crate::table::{Column, Table};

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
    let present = |index: &usize| is_whole || unreadable_type(&fields[*index]).is_none();
    let present: Vec<usize> = (0..fields.len()).filter(present).collect();
    let columns = job.map_cells(fields.len(), rows * fields.len(), |index| {
        let mut sink = Sink::new(&fields[index], text, job);
        if let Some(type_name) = unreadable_type(&fields[index]) {
            return sink.unusable(&type_name, rows);
        }
        let position = present.partition_point(|&other| other < index);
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
