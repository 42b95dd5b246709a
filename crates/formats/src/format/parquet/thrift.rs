//! Walks a Thrift struct in the compact protocol, without allocating what it declares.

/// Far deeper than any struct of the Parquet format.
const DEEPEST: usize = 16;

/// What a walk comes upon. Places are counted from the walk's first byte.
#[derive(Clone, Copy)]
pub(super) enum Met {
    /// A list, and the place where it starts: that of its header, if it is a field.
    List(usize),
    Integer(i64),
    /// The end of a struct, and the place of the byte that marks it.
    End(usize),
}

/// Shows `visit` what it meets, with the field numbers that lead there. Returns the length of the
/// outermost struct, unless it is malformed.
pub(super) fn walk(bytes: &[u8], visit: impl FnMut(&[i16], Met)) -> Option<usize> {
    let mut walker = Walker { length: bytes.len(), rest: bytes, path: Vec::new(), visit };
    walker.fields()?;
    Some(walker.place())
}

struct Walker<'a, Visit> {
    length: usize,
    rest: &'a [u8],
    path: Vec<i16>,
    visit: Visit,
}

mod kind {
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const BYTE: u8 = 3;
    pub const I16: u8 = 4;
    pub const I64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    pub const BINARY: u8 = 8;
    pub const LIST: u8 = 9;
    pub const STRUCT: u8 = 12;
}

impl<Visit: FnMut(&[i16], Met)> Walker<'_, Visit> {
    fn place(&self) -> usize {
        self.length - self.rest.len()
    }

    fn fields(&mut self) -> Option<()> {
        let mut number: i16 = 0;
        while let header @ 1.. = self.byte()? {
            let start = self.place() - 1;
            number = match header >> 4 {
                0 => zigzag(&mut self.rest)?.try_into().ok()?,
                step => number.checked_add(step.into())?,
            };
            // A boolean field's value is its header.
            if !matches!(header & 0xF, kind::TRUE | kind::FALSE) {
                self.within(number, header & 0xF, start)?;
            }
        }
        let end = self.place() - 1;
        (self.visit)(&self.path, Met::End(end));
        Some(())
    }

    fn within(&mut self, number: i16, kind: u8, start: usize) -> Option<()> {
        if self.path.len() == DEEPEST {
            return None;
        }
        self.path.push(number);
        if kind == kind::LIST {
            (self.visit)(&self.path, Met::List(start));
        }
        self.value(kind)?;
        self.path.pop().map(drop)
    }

    fn value(&mut self, kind: u8) -> Option<()> {
        match kind {
            kind::TRUE | kind::FALSE | kind::BYTE => self.skip(1),
            kind::I16..=kind::I64 => {
                let value = zigzag(&mut self.rest)?;
                (self.visit)(&self.path, Met::Integer(value));
                Some(())
            }
            kind::DOUBLE => self.skip(8),
            kind::BINARY => varint(&mut self.rest).and_then(|length| self.skip(length)),
            kind::LIST => {
                let header = self.byte()?;
                let count =
                    if header >> 4 == 0xF { varint(&mut self.rest)? } else { (header >> 4).into() };
                // The items of a list all count as its field 0.
                (0..count).try_for_each(|_| self.within(0, header & 0xF, self.place()))
            }
            kind::STRUCT => self.fields(),
            _ => None,
        }
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, length: u64) -> Option<()> {
        self.rest.split_off(..usize::try_from(length).ok()?).map(drop)
    }
}

pub(super) fn varint(rest: &mut &[u8]) -> Option<u64> {
    prost::encoding::decode_varint(rest).ok()
}

pub(super) fn zigzag(rest: &mut &[u8]) -> Option<i64> {
    varint(rest).map(|folded| (folded >> 1) as i64 ^ -((folded & 1) as i64))
}
