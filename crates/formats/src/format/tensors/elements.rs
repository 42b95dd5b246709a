//! A tensor's elements, dealt out row by row to the columns that it fills.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Datatype, malformed};
use crate::error::{Error, Result};
use crate::format::text::Block;
use crate::job::Job;
use crate::table::{Cell, Column};

/// A block of this many cells is still in cache when it is turned into columns.
const BLOCK_CELLS: usize = 1 << 16;
/// A block of a wide tensor is larger, since a column pays for each piece that it is held in.
const FEWEST_BLOCK_ROWS: usize = 64;

struct Dealer<'a> {
    columns: &'a mut [Column],
    block: Block,
    next: usize,
    /// The elements that have left the block.
    count: usize,
    /// The job's own refusal, which serde would turn into text.
    refusal: Option<Error>,
    job: &'a Job,
}

impl<'a> Dealer<'a> {
    fn new(columns: &'a mut [Column], job: &'a Job) -> Self {
        let mut block = Block::default();
        block.cells.reserve(columns.len());
        Self { columns, block, next: 0, count: 0, refusal: None, job }
    }

    #[inline]
    fn push(&mut self, cell: Cell) -> Result<()> {
        self.block.push(self.next, cell);
        self.next += 1;
        if self.next == self.columns.len() {
            self.next = 0;
            if self.block.cells.len() >= BLOCK_CELLS.max(FEWEST_BLOCK_ROWS * self.columns.len()) {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Moves the block's rows to the columns, and gives the number of elements so far.
    fn flush(&mut self) -> Result<usize> {
        self.job.check()?;
        self.count += self.block.cells.len();
        let pieces = self.block.drain(self.columns.len(), self.columns.len(), self.job)?;
        self.columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.append(piece));
        Ok(self.count)
    }

    fn accept<E: de::Error>(&mut self, cell: Cell) -> Result<(), E> {
        self.push(cell).map_err(|refusal| E::custom(self.refusal.insert(refusal)))
    }

    fn fixed<const SIZE: usize>(
        &mut self,
        bytes: &[u8],
        cell: impl Fn([u8; SIZE]) -> Cell<'static>,
    ) -> Result<()> {
        match bytes.as_chunks() {
            (elements, []) => elements.iter().try_for_each(|&element| self.push(cell(element))),
            _ => Err(malformed("a tensor's size does not suit its datatype")),
        }
    }

    /// Each follows its length.
    fn texts(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let split = bytes.split_first_chunk().and_then(|(&length, rest)| {
                rest.split_at_checked(u32::from_le_bytes(length) as usize)
            });
            let (text, rest) = split.ok_or_else(|| malformed("a BYTES element is cut short"))?;
            self.push(Cell::Text(str::from_utf8(text).map_err(malformed)?))?;
            bytes = rest;
        }
        Ok(())
    }
}

/// Gives the number of elements.
pub(super) fn from_binary(
    bytes: &[u8],
    datatype: Datatype,
    columns: &mut [Column],
    job: &Job,
) -> Result<usize> {
    let mut dealer = Dealer::new(columns, job);
    macro_rules! deal {
        ($variant:ident, $element:ty) => {
            dealer.fixed(bytes, |element| Cell::$variant(<$element>::from_le_bytes(element).into()))
        };
    }
    match datatype {
        Datatype::Bool => dealer.fixed(bytes, |[byte]| Cell::Boolean(byte != 0)),
        Datatype::Uint8 => deal!(Number, u8),
        Datatype::Uint16 => deal!(Number, u16),
        Datatype::Uint32 => deal!(Number, u32),
        Datatype::Uint64 => deal!(Integer, u64),
        Datatype::Int8 => deal!(Number, i8),
        Datatype::Int16 => deal!(Number, i16),
        Datatype::Int32 => deal!(Number, i32),
        Datatype::Int64 => deal!(Integer, i64),
        Datatype::Fp32 => deal!(Number, f32),
        Datatype::Fp64 => deal!(Number, f64),
        Datatype::Bytes => dealer.texts(bytes),
    }?;
    dealer.flush()
}

/// Gives the number of elements. Each is read as what its JSON says that it is.
pub(super) fn from_json(data: &RawValue, columns: &mut [Column], job: &Job) -> Result<usize> {
    let mut dealer = Dealer::new(columns, job);
    match serde_json::Deserializer::from_str(data.get()).deserialize_seq(&mut dealer) {
        Ok(()) => dealer.flush(),
        Err(cause) => Err(dealer.refusal.unwrap_or_else(|| malformed(format!("in data, {cause}")))),
    }
}

impl<'de> DeserializeSeed<'de> for &mut Dealer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Dealer<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of numbers, texts, booleans or nulls")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(&mut *self)?.is_some() {}
        // A short row would shift every later cell into another column.
        if self.next != 0 {
            return Err(de::Error::custom("a row's length is not the one in the shape"));
        }
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.accept(Cell::Number(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.accept(Cell::Integer(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.accept(Cell::Integer(value.into()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.accept(Cell::Boolean(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.accept(Cell::Text(value))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.accept(Cell::Missing)
    }
}
