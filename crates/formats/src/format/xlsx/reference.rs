//! Places in a sheet, as `B2` and `B2:D9` name them.

/// A row and a column, each from 0.
pub type Position = (u32, u32);

/// It includes both corners.
#[derive(Clone, Copy)]
pub struct Area {
    pub start: Position,
    pub end: Position,
}

impl Area {
    pub fn parse(reference: &str) -> Option<Self> {
        let (start, end) = reference.split_once(':')?;
        Some(Self { start: position(start)?, end: position(end)? })
    }

    pub fn contains(self, (row, column): Position) -> bool {
        (self.start.0..=self.end.0).contains(&row) && (self.start.1..=self.end.1).contains(&column)
    }
}

pub fn row(number: &str) -> Option<u32> {
    number.parse::<u32>().ok()?.checked_sub(1)
}

#[inline]
pub fn position(reference: &str) -> Option<Position> {
    let digits = reference.bytes().position(|byte| !byte.is_ascii_alphabetic())?;
    let (letters, number) = reference.split_at(digits);
    let column = letters.bytes().try_fold(0_u32, |column, letter| {
        column.checked_mul(26)?.checked_add((letter.to_ascii_uppercase() - b'A' + 1).into())
    })?;
    Some((row(number)?, column.checked_sub(1)?))
}
