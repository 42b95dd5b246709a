//! Parquet files, a column on each worker.

mod audit;
mod delta;
mod footer;
mod thrift;

use ::parquet::arrow::ProjectionMask;
use ::parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use arrow_schema::{DataType, Metadata, Schema, SchemaRef};
use bytes::Bytes;

use super::binary::{DecodedSize, FileKind, whole};
use super::columnar::{self, Sink, unreadable_type};
use super::{Incoming, Source};
use crate::error::Result;
use crate::job::Job;
use crate::table::{Column, Table};

const PARQUET: FileKind = FileKind("Parquet");
/// Half a megabyte of doubles, which is still in cache when the table scans it.
const BATCH_ROWS: usize = 1 << 16;

pub(super) fn read(input: Incoming, source: &Source, job: &Job) -> Result<Table> {
    let (bytes, _claims) = whole(input, source, job)?;
    let footer = footer::of(&bytes).ok_or_else(|| PARQUET.damaged("it has no footer"))?;
    let _footer_claim = job.reserve(audit::footer(footer, source.limits)?)?;
    let read = PARQUET.guarded(|| {
        let file = File::open(bytes.clone(), footer, source, job)?;
        let columns = job.map(file.metadata.schema().fields().len(), |index| file.column(index))?;
        let table = columnar::table(&Schema::empty().with_metadata(file.key_values()), columns)?;
        Ok((table, file.end_of_read_pages()))
    });
    PARQUET.unless_joined(&bytes, b"PAR1", read)
}

struct File<'a> {
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
    /// The types that its writer gave, of which some are read as others.
    written: SchemaRef,
    rows: usize,
    /// For each column, its place among the leaves of the schema.
    leaves: Vec<usize>,
    inflated: DecodedSize,
    text: DecodedSize,
    job: &'a Job,
}

impl<'a> File<'a> {
    fn open(bytes: Bytes, footer: &[u8], source: &Source, job: &'a Job) -> Result<Self> {
        let (metadata, written) = footer::load(footer).map_err(|error| PARQUET.damaged(error))?;
        let width = metadata.schema().fields().len();
        source.limits.check_columns(width)?;

        let rows = metadata.metadata().file_metadata().num_rows() as usize;
        DecodedSize::new(source.limits).add_cells(rows as u64, width)?;

        let schema = metadata.parquet_schema();
        if schema.root_schema().get_fields().len() != width {
            return Err(PARQUET.damaged("a column has no type"));
        }
        let mut leaves = vec![0; width];
        (0..schema.num_columns()).for_each(|leaf| leaves[schema.get_column_root_idx(leaf)] = leaf);
        let (inflated, text) = (DecodedSize::new(source.limits), DecodedSize::new(source.limits));
        Ok(Self { bytes, metadata, written, rows, leaves, inflated, text, job })
    }

    fn key_values(&self) -> Metadata {
        let pairs = self.metadata.metadata().file_metadata().key_value_metadata();
        let pairs = pairs.into_iter().flatten();
        pairs.filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?))).collect()
    }

    fn end_of_read_pages(&self) -> usize {
        let mut fields = self.metadata.schema().fields().iter();
        let column = fields.rposition(|field| unreadable_type(field).is_none());
        let last = self.metadata.metadata().row_groups().last().zip(column);
        last.map_or(0, |(group, column)| {
            let (start, length) = group.column(self.leaves[column]).byte_range();
            (start + length) as usize
        })
    }

    fn column(&self, index: usize) -> Result<Column> {
        let field = self.metadata.schema().field(index);
        let mut sink = Sink::new(self.written.field(index), &self.text, self.job);
        if let Some(type_name) = unreadable_type(field) {
            return sink.unusable(&type_name, self.rows);
        }
        let groups = self.metadata.metadata().row_groups().iter();
        let chunks = groups.map(|group| group.column(self.leaves[index]));
        let largest = audit::chunks(&self.bytes, self.rows, chunks, &self.inflated, self.job)?;
        let _pages = self.job.reserve(largest)?;
        if *field.data_type() == DataType::Float64 {
            self.job.charge(self.rows * size_of::<f64>())?;
        }

        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.bytes.clone(),
            self.metadata.clone(),
        );
        let only = ProjectionMask::roots(builder.parquet_schema(), [index]);
        let reader = builder.with_projection(only).with_batch_size(BATCH_ROWS).build();
        let miscounted = || PARQUET.damaged("a column's length is not the file's row count");
        let mut left = self.rows;
        for batch in reader.map_err(|error| PARQUET.damaged(error))? {
            let batch = batch.map_err(|error| PARQUET.damaged(error))?;
            left = left.checked_sub(batch.num_rows()).ok_or_else(miscounted)?;
            sink.append(batch.column(0))?;
        }
        if left == 0 { sink.finish() } else { Err(miscounted()) }
    }
}
