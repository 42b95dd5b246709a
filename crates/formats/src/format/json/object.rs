//! An object's members, each parsed as a column before it is known which are data.

use serde_json::{Map, Number, Value};

use super::cursor::closer_of;
use super::keys::Keys;
use super::records::{self, Framing};
use super::{Context, Grid, lists, rows, step};
use crate::error::{Code, Error, Result, quoted};
use crate::format::Input;
use crate::format::text::{Block, Fault};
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

/// A member whose value is a list or an object, up to its first item.
struct Opened {
    name: String,
    opener: u8,
    first: u8,
}

impl Object {
    /// Reads from after the opening brace to after the closing one.
    pub fn read(input: &mut Input, is_outermost: bool, context: Context) -> Result<Self> {
        const USUAL_MEMBERS: usize = 24;
        let (columns, shapes) =
            (Vec::with_capacity(USUAL_MEMBERS), Vec::with_capacity(USUAL_MEMBERS));
        let mut object = Self { columns, shapes };
        let mut scalars = Block::default();
        while let Some(opened) = object.read_scalars(input, &mut scalars, context)? {
            object.read_nested(input, opened, is_outermost, context)?;
        }
        let count = scalars.cells.len();
        if count > 0 {
            let members = object.columns.iter_mut().zip(&object.shapes);
            let columns = members.filter(|member| matches!(member.1, Shape::Scalar));
            let pieces = scalars.drain(count, count, context.job)?;
            columns.zip(pieces).for_each(|((column, _), piece)| column.append(piece));
        }
        Ok(object)
    }

    /// Reads members up to one that is a list or an object, or to the closing brace.
    fn read_scalars(
        &mut self,
        input: &mut Input,
        scalars: &mut Block,
        context: Context,
    ) -> Result<Option<Opened>> {
        step(input, context, |cursor, consumed| {
            loop {
                let is_first = self.columns.is_empty();
                if !(if is_first { !cursor.take(b'}')? } else { cursor.goes_on(b'}')? }) {
                    return Ok(None);
                }
                let name = cursor.name()?.into_owned();
                if let opener @ (b'[' | b'{') = cursor.peek()? {
                    cursor.at += 1;
                    return Ok(Some(Opened { name, opener, first: cursor.peek()? }));
                }
                let cell = cursor.cell(scalars, scalars.cells.len())?;
                // Only what follows a number shows that it is whole.
                cursor.peek()?;
                scalars.cells.push(cell);
                self.add(name, Shape::Scalar, context)?;
                *consumed = cursor.at;
            }
        })
    }

    fn read_nested(
        &mut self,
        input: &mut Input,
        Opened { name, opener, first }: Opened,
        is_outermost: bool,
        context: Context,
    ) -> Result<()> {
        let is_data = is_outermost && name == "data";
        let shape = match (opener, first) {
            (b'{', _) if is_data && !starts_with_row_number(input, context)? => {
                Shape::Object(Box::new(Self::read(input, false, context)?))
            }
            _ if first == closer_of(opener) => {
                input.advance(1);
                if opener == b'[' { Shape::List } else { Shape::Keyed(Keys::default()) }
            }
            (b'[', b'{') if is_data => {
                Shape::Records(Box::new(records::read(input, Framing::List, context)?))
            }
            (b'[', b'[') if is_outermost && may_hold_rows(&name) => {
                Shape::Rows(Box::new(rows::read(input, context)?))
            }
            _ => return lists::read(input, name, opener, self, context),
        };
        self.add(name, shape, context)
    }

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

/// Whether an object starts as `{"0": 5`, like a pandas column that happens to be named `data`.
fn starts_with_row_number(input: &mut Input, context: Context) -> Result<bool> {
    step(input, context, |cursor, _| -> Result<bool, Fault> {
        let mut ahead = *cursor;
        let is_zero = ahead.peek()? == b'"' && *ahead.key()? == *b"0";
        let is_feature = context.model.is_some_and(|model| model.features.iter().any(|f| f == "0"));
        Ok(is_zero && !is_feature && !matches!(ahead.peek()?, b'[' | b'{'))
    })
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
        Cell::Number(value) | Cell::Date(value) => value.into(),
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
