//! The values of Arrow arrays as the cells of a column.

use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, GenericStringArray, OffsetSizeTrait, PrimitiveArray,
};
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, Field, TimeUnit};

use crate::error::Result;
use crate::format::binary::DecodedSize;
use crate::job::Job;
use crate::table::{
    Cell, Column, ColumnBuilder, Declared, LARGEST_EXACT, MILLISECONDS_A_DAY, Plain, days_of_ticks,
};

/// After the first, shorter arrays are copied together, since a column pays for each piece that it is held in.
const SHORTEST_PIECE: usize = 256;
/// Every power of ten up to this one is exact as an `f64`.
const LARGEST_EXACT_POWER: i8 = 22;

type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// The name of a column's type, if no model can use it.
pub(in crate::format) fn unreadable_type(field: &Field) -> Option<String> {
    fn is_readable(data_type: &DataType) -> bool {
        use DataType::{Boolean, Date32, Date64, Dictionary, Null, Timestamp};
        match data_type {
            Dictionary(_, values) => !matches!(**values, Dictionary(..)) && is_readable(values),
            Null | Boolean | Date32 | Date64 | Timestamp(..) => true,
            other => other.is_numeric() || other.is_string(),
        }
    }
    // Its integers count periods of a length that only pandas knows.
    if field.extension_type_name() == Some("pandas.period") {
        return Some("Period".into());
    }
    let name = || field.data_type().to_string().split('(').next().unwrap_or_default().to_owned();
    (!is_readable(field.data_type())).then(name)
}

fn is_zoned(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_zoned(values),
        other => matches!(other, DataType::Timestamp(_, Some(_))),
    }
}

/// One column, filled from arrays of a readable type.
pub(in crate::format) struct Sink<'a> {
    builder: ColumnBuilder<'a>,
    /// Views and dictionaries can repeat a long text any number of times at no cost in the file.
    text: &'a DecodedSize,
    job: &'a Job,
    has_begun: bool,
}

impl<'a> Sink<'a> {
    pub fn new(field: &Field, text: &'a DecodedSize, job: &'a Job) -> Self {
        let mut builder = ColumnBuilder::new(field.name(), job);
        // R, pandas and polars write their factors as dictionaries.
        if let DataType::Dictionary(..) = field.data_type() {
            builder.declare(Declared::Levels);
        }
        Self { builder, text, job, has_begun: false }
    }

    /// Doubles without nulls are shared, not copied: the caller has claimed the array's memory.
    pub fn append(&mut self, array: &ArrayRef) -> Result<()> {
        self.job.check()?;
        if is_zoned(array.data_type()) {
            self.builder.mark_as_zoned();
        }
        if let Some(dictionary) = array.as_any_dictionary_opt() {
            let values = self.widened(dictionary.values())?;
            if values.is_empty() {
                return self.push_all(std::iter::repeat_n(Cell::Missing, array.len()));
            }
            let keys = dictionary.normalized_keys();
            let codes = (0..keys.len()).map(|row| array.is_valid(row).then_some(keys[row]));
            let cell = cells(&values);
            if values.len() > keys.len() {
                return self.push_all(codes.map(|code| code.map_or(Cell::Missing, &cell)));
            }
            self.count_text((0..values.len()).map(&cell))?;
            return self.builder.extend_coded((0..values.len()).map(&cell), codes);
        }
        if let Some(text) = array.as_string_view_opt() {
            return self.append(&(Arc::new(text.clone().to_binary_view()) as _));
        } else if let Some(text) = array.as_binary_view_opt() {
            self.text.add(text.total_bytes_len() as u64)?;
            return self.builder.extend_text(text.iter());
        } else if let Some(text) = array.as_string_opt::<i32>() {
            return self.push_strings(text);
        } else if let Some(text) = array.as_string_opt::<i64>() {
            return self.push_strings(text);
        }
        let array = self.widened(array)?;
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if (is_first || array.len() >= SHORTEST_PIECE || array.data_type().is_temporal())
            && let Some((values, plain)) = self.plain(&array)?
        {
            return self.builder.extend(values, plain);
        }
        self.push_all((0..array.len()).map(cells(&array)))
    }

    /// A column that is an error if it is used, and harmless if not.
    pub fn unusable(mut self, type_name: &str, rows: usize) -> Result<Column> {
        let placeholder = format!("({type_name} value)");
        self.builder.declare(Declared::Unread);
        (0..rows).try_for_each(|_| self.builder.push(Cell::Unusable(&placeholder)))?;
        self.finish()
    }

    pub fn finish(self) -> Result<Column> {
        self.builder.finish()
    }

    fn push_strings(&mut self, text: &GenericStringArray<impl OffsetSizeTrait>) -> Result<()> {
        self.text.add(text.offsets().lengths().sum::<usize>() as u64)?;
        self.builder.extend_text(text.iter().map(|cell| cell.map(str::as_bytes)))
    }

    fn push_all<'c>(&mut self, mut cells: impl Iterator<Item = Cell<'c>> + Clone) -> Result<()> {
        self.count_text(cells.clone())?;
        cells.try_for_each(|cell| self.builder.push(cell))
    }

    fn count_text<'c>(&self, cells: impl Iterator<Item = Cell<'c>>) -> Result<()> {
        let length = |cell| if let Cell::Text(text) = cell { text.len() as u64 } else { 0 };
        self.text.add(cells.map(length).sum())
    }

    /// The same values in the widest type of their family, which leaves `cells` few to know.
    fn widened(&self, array: &ArrayRef) -> Result<ArrayRef> {
        use DataType::*;
        fn each<T: ArrowPrimitiveType, Wide: ArrowPrimitiveType>(
            array: &ArrayRef,
            to: DataType,
            widen: impl Fn(T::Native) -> Wide::Native,
        ) -> ArrayRef {
            Arc::new(array.as_primitive::<T>().unary::<_, Wide>(widen).with_data_type(to))
        }
        fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &ArrayRef) -> ArrayRef {
            each::<T, Float64Type>(array, Float64, Into::into)
        }
        fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(
            array: &ArrayRef,
            scale: i8,
        ) -> ArrayRef {
            each::<T, Decimal128Type>(
                array,
                Decimal128(DECIMAL128_MAX_PRECISION, scale),
                Into::into,
            )
        }
        let wide = match *array.data_type() {
            Int8 => floats::<Int8Type>(array),
            Int16 => floats::<Int16Type>(array),
            Int32 => floats::<Int32Type>(array),
            UInt8 => floats::<UInt8Type>(array),
            UInt16 => floats::<UInt16Type>(array),
            UInt32 => floats::<UInt32Type>(array),
            Float16 => floats::<Float16Type>(array),
            Float32 => floats::<Float32Type>(array),
            Decimal32(_, scale) => decimals::<Decimal32Type>(array, scale),
            Decimal64(_, scale) => decimals::<Decimal64Type>(array, scale),
            Decimal256(_, scale) => each::<Decimal256Type, Float64Type>(array, Float64, |digits| {
                shifted(digits, scale).unwrap_or(f64::NAN)
            }),
            Date32 => each::<Date32Type, Date64Type>(array, Date64, |days| {
                i64::from(days) * MILLISECONDS_A_DAY
            }),
            _ => return Ok(array.clone()),
        };
        self.job.charge(wide.get_buffer_memory_size())?;
        Ok(wide)
    }

    /// The array as one buffer with NaN for null, unless it holds text or very large integers.
    fn plain(&self, array: &ArrayRef) -> Result<Option<(ScalarBuffer<f64>, Plain)>> {
        let is_exact = |size: u64| size <= LARGEST_EXACT as u64;
        let (mut values, plain): (Vec<f64>, _) = match array.data_type() {
            DataType::Float64 if array.null_count() == 0 => {
                let values = array.as_primitive::<Float64Type>().values();
                return Ok(Some((values.clone(), Plain::Numbers)));
            }
            DataType::Float64 => {
                let values = array.as_primitive::<Float64Type>().values();
                (self.doubles(values.iter().copied())?, Plain::Numbers)
            }
            DataType::Int64 => {
                let values = array.as_primitive::<Int64Type>().values();
                if !is_exact(values.iter().fold(0, |bits, value| bits | value.unsigned_abs())) {
                    return Ok(None);
                }
                (self.doubles(values.iter().map(|&value| value as f64))?, Plain::Numbers)
            }
            DataType::Boolean => {
                let bits = array.as_boolean().values();
                let values = (0..bits.len()).map(|row| f64::from(bits.value(row)));
                (self.doubles(values)?, Plain::Booleans)
            }
            DataType::Date64 | DataType::Timestamp(..) => {
                let days = |cell| if let Cell::Date(days) = cell { days } else { f64::NAN };
                (self.doubles((0..array.len()).map(cells(array)).map(days))?, Plain::Dates)
            }
            _ => return Ok(None),
        };
        if let Some(nulls) = array.nulls() {
            (!nulls.inner()).set_indices().for_each(|row| values[row] = f64::NAN);
        }
        Ok(Some((values.into(), plain)))
    }

    fn doubles(&self, values: impl ExactSizeIterator<Item = f64>) -> Result<Vec<f64>> {
        self.job.charge(values.len() * size_of::<f64>())?;
        Ok(values.collect())
    }
}

/// Looks up a row's cell in a widened array.
fn cells<'a>(array: &'a ArrayRef) -> impl Fn(usize) -> Cell<'a> + Clone {
    let filled = Rc::new(filled_cells(array));
    let nulls = array.nulls();
    move |row| {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) { Cell::Missing } else { filled(row) }
    }
}

fn filled_cells(array: &ArrayRef) -> Cells<'_> {
    fn each<'a, A>(array: &'a A, cell: impl Fn(&'a A, usize) -> Cell<'a> + 'a) -> Cells<'a> {
        Box::new(move |row| cell(array, row))
    }
    fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &PrimitiveArray<T>) -> Cells<'_> {
        each(array, |array, row| Cell::Integer(array.value(row).into()))
    }
    match *array.data_type() {
        DataType::Float64 => {
            each(array.as_primitive::<Float64Type>(), |array, row| Cell::Number(array.value(row)))
        }
        DataType::Int64 => integers(array.as_primitive::<Int64Type>()),
        DataType::UInt64 => integers(array.as_primitive::<UInt64Type>()),
        DataType::Decimal128(_, scale) => {
            each(array.as_primitive::<Decimal128Type>(), move |array, row| {
                decimal(array.value(row), scale)
            })
        }
        DataType::Boolean => each(array.as_boolean(), |array, row| Cell::Boolean(array.value(row))),
        DataType::Date64 => dates(array, TimeUnit::Millisecond),
        DataType::Timestamp(unit, _) => dates(array, unit),
        DataType::Utf8 => each(array.as_string::<i32>(), |array, row| Cell::Text(array.value(row))),
        DataType::LargeUtf8 => {
            each(array.as_string::<i64>(), |array, row| Cell::Text(array.value(row)))
        }
        DataType::Utf8View => {
            each(array.as_string_view(), |array, row| Cell::Text(array.value(row)))
        }
        _ => Box::new(|_| Cell::Missing),
    }
}

/// Instants with a time zone are stored in UTC, and stay so.
fn dates(array: &ArrayRef, unit: TimeUnit) -> Cells<'_> {
    let per_second: i64 = match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    };
    let data = array.to_data();
    let ticks = ScalarBuffer::<i64>::new(data.buffers()[0].clone(), data.offset(), data.len());
    Box::new(move |row| Cell::Date(days_of_ticks(ticks[row], per_second)))
}

/// Rounded once, so that it is the double that the same digits give in a CSV file. A whole number
/// may be an id, and is exact.
fn decimal(digits: i128, scale: i8) -> Cell<'static> {
    let unit = u32::try_from(scale).ok().and_then(|power| 10_i128.checked_pow(power));
    if digits.unsigned_abs() <= LARGEST_EXACT as u128 && (1..=LARGEST_EXACT_POWER).contains(&scale)
    {
        Cell::Number(digits as i64 as f64 / 10_u128.pow(scale as u32) as f64)
    } else if let Some(unit) = unit.filter(|unit| digits % unit == 0) {
        Cell::Integer(digits / unit)
    } else {
        shifted(digits, scale).map_or(Cell::Missing, Cell::Number)
    }
}

fn shifted(digits: impl Display, scale: i8) -> Option<f64> {
    format!("{digits}e{}", -i32::from(scale)).parse().ok()
}
