//! An Arrow IPC stream with one record batch for each block of rows.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt64Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, Float64Array, GenericStringArray,
    Int64Array, LargeStringArray, OffsetSizeTrait, PrimitiveArray, RecordBatch, StringArray,
    StringViewArray, UInt64Array, new_null_array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use super::Layout;
use super::flat::{Flat, Series, warning_texts};
use super::value::Value;
use crate::table::{LARGEST_EXACT, Levels};

/// Enough for few batches, and too few for their text to overflow Arrow's offsets.
pub(super) const VALUES_PER_BATCH: usize = 1 << 18;

pub(super) struct Arrow {
    table: Flat,
    schema: SchemaRef,
    /// Shared by all the batches in which no row has a warning.
    no_warnings: ArrayRef,
}

impl Arrow {
    /// `text` is one of Arrow's three types for strings.
    pub fn new(table: Flat, text: &DataType) -> Self {
        let fields = table.columns.iter().map(|(name, series)| {
            let data_type = match series {
                Series::Numbers(_) => Some(DataType::Float64),
                Series::Labels(levels) => common_type(levels.labels.iter().map(Value::label)),
                Series::Kept(_) => common_type(series.values(0..table.rows)),
                Series::Warnings(_) => None,
            };
            Field::new(name, data_type.unwrap_or_else(|| text.clone()), true)
        });
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let no_warnings = new_null_array(text, table.rows.min(VALUES_PER_BATCH));
        Self { table, schema, no_warnings }
    }

    pub fn batch(&self, rows: Range<usize>) -> RecordBatch {
        let arrays = (self.table.columns.iter().zip(self.schema.fields()))
            .map(|((_, series), field)| self.array(series, rows.clone(), field.data_type()));
        RecordBatch::try_new(self.schema.clone(), arrays.collect())
            .expect("the arrays are built from the schema")
    }

    fn array(&self, series: &Series, rows: Range<usize>, data_type: &DataType) -> ArrayRef {
        match series {
            Series::Numbers(numbers) => {
                let numbers = numbers.slice(rows.start, rows.len());
                let is_valid = |row: usize| numbers[row].is_finite();
                let nulls = has_gaps(&numbers).then(|| validity(numbers.len(), is_valid));
                Arc::new(Float64Array::new(numbers, nulls))
            }
            Series::Kept(_) => of_values(series.values(rows), data_type),
            Series::Labels(Levels { labels, codes }) => {
                picked(&of_values(labels.iter().map(Value::label), data_type), &codes[rows])
            }
            Series::Warnings(flagged) => match warning_texts(flagged, rows) {
                (texts, codes) if texts.is_empty() && codes.len() <= self.no_warnings.len() => {
                    self.no_warnings.slice(0, codes.len())
                }
                (texts, codes) => {
                    let texts = texts.into_iter().map(|text| Value::Text(text.into()));
                    picked(&of_values(texts, data_type), &codes)
                }
            },
        }
    }

    fn write_batch(&self, rows: Range<usize>, out: &mut Vec<u8>) -> Result<(), ArrowError> {
        let start = out.len();
        let mut writer = StreamWriter::try_new(out, &self.schema)?;
        if rows.start > 0 {
            // Only the first block opens with the schema.
            writer.get_mut().truncate(start);
        }
        writer.write(&self.batch(rows.clone()))?;
        if rows.end == self.table.rows { writer.finish() } else { Ok(()) }
    }
}

impl Layout for Arrow {
    fn write(&self, _pass: usize, rows: Range<usize>, out: &mut Vec<u8>) {
        self.write_batch(rows, out).expect("memory takes any batch");
    }
}

/// The narrowest type that holds all the values exactly, unless only text does.
fn common_type<'a>(values: impl Iterator<Item = Value<'a>>) -> Option<DataType> {
    use DataType::{Boolean, Float64, Int64, UInt64};
    let mut fitting: Option<Vec<DataType>> = None;
    for value in values.filter(|value| !matches!(value, Value::Null)) {
        let types = fitting.get_or_insert_with(|| vec![Boolean, Int64, UInt64, Float64]);
        types.retain(|data_type| match (&value, data_type) {
            (Value::Boolean(_), Boolean) | (Value::Number(_), Float64) => true,
            (Value::Integer(integer), Int64) => i64::try_from(*integer).is_ok(),
            (Value::Integer(integer), UInt64) => u64::try_from(*integer).is_ok(),
            (Value::Integer(integer), Float64) => integer.unsigned_abs() <= LARGEST_EXACT as u128,
            _ => false,
        });
        if types.is_empty() {
            break;
        }
    }
    fitting.and_then(|types| types.into_iter().next())
}

/// Most batches have none, and then need no bitmap. Only a finite number times zero is ±0.
fn has_gaps(numbers: &[f64]) -> bool {
    f64::from_bits(numbers.iter().fold(0, |any, number| any | (number * 0.0).to_bits())) != 0.0
}

fn validity(rows: usize, is_valid: impl FnMut(usize) -> bool) -> NullBuffer {
    NullBuffer::new(BooleanBuffer::collect_bool(rows, is_valid))
}

fn of_values<'a>(values: impl Iterator<Item = Value<'a>>, data_type: &DataType) -> ArrayRef {
    match data_type {
        DataType::Boolean => Arc::new(BooleanArray::from_iter(values.map(boolean))),
        DataType::Int64 => Arc::new(Int64Array::from_iter(values.map(integer::<i64>))),
        DataType::UInt64 => Arc::new(UInt64Array::from_iter(values.map(integer::<u64>))),
        DataType::Float64 => Arc::new(Float64Array::from_iter(values.map(double))),
        DataType::Utf8View => Arc::new(StringViewArray::from_iter(values.map(text))),
        DataType::LargeUtf8 => Arc::new(LargeStringArray::from_iter(values.map(text))),
        _ => Arc::new(StringArray::from_iter(values.map(text))),
    }
}

/// Each row's label, or null where its code has none. No label is null. Arrow's own `take` would
/// make the release build optimise all of its crate.
fn picked(labels: &ArrayRef, codes: &[u32]) -> ArrayRef {
    fn each<T: Copy + Default, All: FromIterator<T>>(labels: &[T], codes: &[u32]) -> All {
        codes.iter().map(|&code| labels.get(code as usize).copied().unwrap_or_default()).collect()
    }
    fn numbers<T: ArrowPrimitiveType>(labels: &ArrayRef, codes: &[u32], nulls: Nulls) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(each(labels.as_primitive::<T>().values(), codes), nulls))
    }
    fn strings<T: OffsetSizeTrait>(labels: &ArrayRef, codes: &[u32], nulls: Nulls) -> ArrayRef {
        let labels: Vec<_> = labels.as_string::<T>().iter().flatten().collect();
        let of = |code: &u32| labels.get(*code as usize).copied();
        let ends =
            OffsetBuffer::from_lengths(codes.iter().map(|code| of(code).map_or(0, str::len)));
        let text: String = codes.iter().filter_map(of).collect();
        Arc::new(GenericStringArray::<T>::new(ends, text.into_bytes().into(), nulls))
    }
    type Nulls = Option<NullBuffer>;

    let count = labels.len() as u32;
    let nulls = Some(validity(codes.len(), |row| codes[row] < count));
    match labels.data_type() {
        DataType::Boolean => {
            let labels: Vec<_> = labels.as_boolean().values().iter().collect();
            Arc::new(BooleanArray::new(each(&labels, codes), nulls))
        }
        DataType::Int64 => numbers::<Int64Type>(labels, codes, nulls),
        DataType::UInt64 => numbers::<UInt64Type>(labels, codes, nulls),
        DataType::Float64 => numbers::<Float64Type>(labels, codes, nulls),
        DataType::Utf8View => {
            let labels = labels.as_string_view();
            let views = each(labels.views(), codes);
            Arc::new(StringViewArray::new(views, labels.data_buffers().to_vec(), nulls))
        }
        DataType::LargeUtf8 => strings::<i64>(labels, codes, nulls),
        _ => strings::<i32>(labels, codes, nulls),
    }
}

fn boolean(value: Value) -> Option<bool> {
    if let Value::Boolean(value) = value { Some(value) } else { None }
}

fn integer<T: TryFrom<i128>>(value: Value) -> Option<T> {
    if let Value::Integer(value) = value { value.try_into().ok() } else { None }
}

fn double(value: Value) -> Option<f64> {
    match value {
        Value::Number(value) => Some(value),
        Value::Integer(value) => Some(value as f64),
        _ => None,
    }
}

fn text(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::Text(text) => Some(text),
        plain => {
            let mut out = Vec::new();
            plain.write_json(&mut out);
            String::from_utf8(out).ok().map(Cow::Owned)
        }
    }
}
