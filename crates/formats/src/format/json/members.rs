//! Reads an object's members, each by the parser that suits its first bytes.

use super::cursor::closer_of;
use super::keys::Keys;
use super::object::{Object, Shape, may_hold_rows};
use super::records::{self, Enclosure};
use super::{Context, lists, rows, step};
use crate::error::Result;
use crate::format::Incoming;
use crate::format::text::{Block, Fault};

/// A member whose value is a list or an object, up to its first item.
struct Opened {
    name: String,
    opener: u8,
    first: u8,
}

impl Object {
    /// Reads from after the opening brace to after the closing one.
    pub fn read(input: &mut Incoming, is_outermost: bool, context: Context) -> Result<Self> {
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
        input: &mut Incoming,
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
        input: &mut Incoming,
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
                Shape::Records(Box::new(records::read(input, Enclosure::List, context)?))
            }
            (b'[', b'[') if is_outermost && may_hold_rows(&name) => {
                Shape::Rows(Box::new(rows::read(input, context)?))
            }
            _ => return lists::read(input, name, opener, self, context),
        };
        self.add(name, shape, context)
    }
}

/// Whether an object starts as `{"0": 5`, like a pandas column that happens to be named `data`.
fn starts_with_row_number(input: &mut Incoming, context: Context) -> Result<bool> {
    step(input, context, |cursor, _| -> Result<bool, Fault> {
        let mut ahead = *cursor;
        let is_zero = ahead.peek()? == b'"' && *ahead.key()? == *b"0";
        let is_feature = context.model.is_some_and(|model| model.features.iter().any(|f| f == "0"));
        Ok(is_zero && !is_feature && !matches!(ahead.peek()?, b'[' | b'{'))
    })
}
