//! An object's members, each parsed as a column before it is known which are data.

use serde_json::{Map, Number, Value};

use super::keys::Keys;
use super::{Context, Grid};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::table::{Cell, Column, Piece, whole_number};

/// A request has this many members beside its columns, at most.
const MOST_OPTIONS: usize = 64;

pub enum Shape {
    /// The column has one cell.
    Scalar,
    List,
    Keyed(Keys),
    /// With these three the column has only its name.
    Rows(Box<Grid>),
    Records(Box<Grid>),
    Object(Box<Object>),
}

#[derive(Default)]
pub struct Object {
    pub columns: Vec<Column>,
    pub shapes: Vec<Shape>,
}

/// Whether a member of this name may be a whole table, rather than one column.
pub fn may_hold_rows(name: &str) -> bool {
    matches!(name, "data" | "x" | "y" | "X" | "Y")
}

impl Object {
    #[inline]
    pub fn add(&mut self, name: String, mut shape: Shape, context: Context) -> Result<()> {
        context.limits.check_columns(self.columns.len().saturating_sub(MOST_OPTIONS))?;
        if let (Shape::Keyed(keys), Some(Shape::Keyed(earlier))) = (&mut shape, self.shapes.last())
        {
            *keys = earlier.expecting();
        }
        self.columns.push(Column::new(name));
        self.shapes.push(shape);
        Ok(())
    }

    pub fn extend_last(&mut self, piece: Piece, written_keys: &[u8], job: &Job) -> Result<()> {
        if let Some(column) = self.columns.last_mut() {
            column.append(piece);
        }
        match self.shapes.last_mut() {
            Some(Shape::Keyed(keys)) => keys.extend(written_keys, job),
            _ => Ok(()),
        }
    }
}

/// A member as the JSON value that it was sent as, for use as an option.
pub fn to_value(column: &Column, shape: &Shape, job: &Job) -> Result<Value> {
    let value = |cell| cell_value(cell, column.name(), job);
    let mut cells = column.cells(0..column.rows());
    job.charge(column.rows() * size_of::<Value>())?;
    Ok(match shape {
        Shape::Scalar => cells.next().map_or(Ok(Value::Null), value)?,
        Shape::List => Value::Array(cells.map(value).collect::<Result<_>>()?),
        Shape::Keyed(keys) => {
            let entry = |(key, cell)| Ok((String::from_utf8_lossy(key).into_owned(), value(cell)?));
            Value::Object(keys.iter().zip(cells).map(entry).collect::<Result<Map<_, _>>>()?)
        }
        Shape::Rows(_) | Shape::Records(_) | Shape::Object(_) => "a table".into(),
    })
}

fn cell_value(cell: Cell, name: &str, job: &Job) -> Result<Value> {
    Ok(match cell {
        Cell::Missing => Value::Null,
        Cell::Number(value) if let Some(whole) = whole_number(value) => whole.into(),
        Cell::Number(value) | Cell::Date(value) | Cell::Shown(value, _) => value.into(),
        Cell::Integer(value) => {
            Number::from_i128(value).map_or((value as f64).into(), Value::Number)
        }
        Cell::Boolean(value) => value.into(),
        Cell::Text(text) => text.into(),
        Cell::Unusable(json) => {
            let items = 1 + memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).count();
            job.charge(2 * items * size_of::<Value>())?;
            serde_json::from_str(json).map_err(|error| {
                Error::new(Code::InvalidValue, format!("{} cannot be read: {error}.", quoted(name)))
            })?
        }
    })
}
