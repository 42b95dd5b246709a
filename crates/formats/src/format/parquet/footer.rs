//! A Parquet file's footer, with its writer's known slips mended and the types to read it as.

use ::parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use ::parquet::basic::Type as PhysicalType;
use ::parquet::errors::{ParquetError, Result};
use ::parquet::file::metadata::{
    FileMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
    ParquetStatisticsPolicy,
};
use ::parquet::schema::types::Type;
use arrow_schema::{DataType, Schema, SchemaRef, TimeUnit};

use super::thrift::{self, Met};

// Paths of field numbers, from the format's parquet.thrift.
const CHUNK: &[i16] = &[4, 0, 1, 0, 3];
const BLOOM_FILTER_LENGTH: &[i16] = &[4, 0, 1, 0, 3, 15];

/// The bytes of a file's footer.
pub(super) fn of(file: &[u8]) -> Option<&[u8]> {
    let (rest, &length) = file.strip_suffix(b"PAR1")?.split_last_chunk()?;
    rest.get(rest.len().checked_sub(u32::from_le_bytes(length) as usize)?..)
}

/// Its count of rows is not negative, and is the sum of its row groups' counts. With it comes the
/// schema as it was written.
pub(super) fn load(footer: &[u8]) -> Result<(ArrowReaderMetadata, SchemaRef)> {
    let options =
        ParquetMetaDataOptions::new().with_column_stats_policy(ParquetStatisticsPolicy::SkipAll);
    let footer = without_foreign_fields(footer);
    let footer =
        mended(ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))?)?;
    let written = ArrowReaderMetadata::try_new(footer.into(), ArrowReaderOptions::new())?;
    let stored = written.parquet_schema().root_schema().get_fields();
    let fields = written.schema().fields().iter().zip(stored).map(|(field, stored)| {
        field.as_ref().clone().with_data_type(type_to_read(field.data_type(), stored))
    });
    let options =
        ArrowReaderOptions::new().with_schema(Schema::new(fields.collect::<Vec<_>>()).into());
    Ok((
        ArrowReaderMetadata::try_new(written.metadata().clone(), options)?,
        written.schema().clone(),
    ))
}

/// Dremio put a list of its own under a number that the format has since given to an integer, and
/// the library goes by the number alone. Such a chunk's description is ended before that field,
/// after which there are only statistics.
fn without_foreign_fields(footer: &[u8]) -> Vec<u8> {
    let (mut kept, mut copied, mut foreign) = (Vec::with_capacity(footer.len()), 0, None);
    thrift::walk(footer, |path, met| match (path, met) {
        (BLOOM_FILTER_LENGTH, Met::List(start)) => foreign = foreign.or(Some(start)),
        (CHUNK, Met::End(end)) if let Some(start) = foreign.take() => {
            kept.extend_from_slice(&footer[copied..start]);
            copied = end;
        }
        _ => {}
    });
    kept.extend_from_slice(&footer[copied..]);
    kept
}

/// Some writers leave 0 as the file's count of rows, or as the place of an absent dictionary.
fn mended(footer: ParquetMetaData) -> Result<ParquetMetaData> {
    let file = footer.file_metadata().clone();
    let mut groups = footer.into_builder().take_row_groups();
    for chunk in groups.iter_mut().flat_map(|group| group.columns_mut()) {
        if chunk.dictionary_page_offset() == Some(0) {
            *chunk = chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
        }
    }
    let rows = groups.iter().try_fold(0_i64, |rows, group| rows.checked_add(group.num_rows()));
    let rows = rows.filter(|&rows| rows >= 0 && [0, rows].contains(&file.num_rows()));
    let file = FileMetaData::new(
        file.version(),
        rows.ok_or_else(|| ParquetError::General("its row counts differ".into()))?,
        file.created_by().map(str::to_owned),
        file.key_value_metadata().cloned(),
        file.schema_descr_ptr(),
        file.column_orders().cloned(),
    );
    Ok(ParquetMetaData::new(file, groups))
}

fn type_to_read(written: &DataType, stored: &Type) -> DataType {
    match written {
        DataType::Dictionary(_, values) => type_to_read(values, stored),
        // In nanoseconds, Spark's INT96 instants would wrap around outside the years 1677 to 2262.
        DataType::Timestamp(_, zone) if stored.get_physical_type() == PhysicalType::INT96 => {
            DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
        }
        // A view costs 16 bytes however long its dictionary entry is, and row groups need not
        // share a dictionary.
        text if text.is_string() => DataType::Utf8View,
        other => other.clone(),
    }
}
