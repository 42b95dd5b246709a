//! Arrow arrays as a table: what Arrow IPC and Parquet both decode to.

mod cells;
pub(super) mod ipc;

use arrow_schema::{DataType, Schema};
use serde_json::Value;

pub(super) use cells::{Sink, is_readable};

use crate::error::Result;
use crate::table::{Column, Table};

/// What stands in each cell of a column whose type no model can use.
pub(super) fn placeholder(data_type: &DataType) -> String {
    let name = data_type.to_string();
    format!("({} value)", name.split('(').next().unwrap_or_default())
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
