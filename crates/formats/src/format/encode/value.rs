//! One value of an answer, and its JSON.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use crate::table::{Cell, Column, Label, Levels, whole_number};

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    Null,
    Boolean(bool),
    Integer(i128),
    /// Finite.
    Number(f64),
    Text(Cow<'a, str>),
}

impl<'a> Value<'a> {
    pub(super) fn number(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Null }
    }

    pub(super) fn label(label: &'a Label) -> Self {
        Self::cell(label.cell())
    }

    pub(super) fn level(levels: &'a Levels, row: usize) -> Self {
        levels.labels.get(levels.codes[row] as usize).map_or(Self::Null, Self::label)
    }

    /// The cells of an input column, as they were sent.
    pub(super) fn kept(column: &'a Column, rows: Range<usize>) -> impl Iterator<Item = Self> {
        column.cells(rows).map(|cell| match cell {
            Cell::Date(days) if column.is_zoned() => {
                let time = if days.fract() == 0.0 { "T00:00:00" } else { "" };
                Self::Text(format!("{cell}{time}Z").into())
            }
            _ => Self::cell(cell),
        })
    }

    #[inline]
    fn cell(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Missing => Self::Null,
            Cell::Boolean(value) => Self::Boolean(value),
            Cell::Integer(value) => Self::Integer(value),
            Cell::Number(value) if let Some(whole) = whole_number(value) => {
                Self::Integer(whole.into())
            }
            Cell::Number(value) if value.is_finite() => Self::Number(value),
            Cell::Shown(value, _) => Self::cell(Cell::Number(value)),
            Cell::Number(_) | Cell::Date(_) => Self::Text(cell.to_string().into()),
            Cell::Text(text) | Cell::Unusable(text) => Self::Text(text.into()),
        }
    }

    #[inline]
    pub(super) fn write_json(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Boolean(true) => out.extend_from_slice(b"true"),
            Self::Boolean(false) => out.extend_from_slice(b"false"),
            Self::Integer(value) => match i64::try_from(*value) {
                // 128-bit division is slow, and hardly ever needed.
                Ok(small) => out.extend_from_slice(itoa::Buffer::new().format(small).as_bytes()),
                Err(_) => out.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes()),
            },
            Self::Number(value) => {
                out.extend_from_slice(zmij::Buffer::new().format_finite(*value).as_bytes());
            }
            Self::Text(text) => write_json(text, out),
        }
    }
}

pub(super) fn write_json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("text, JSON values and warnings always serialise");
}

/// `"name":`
pub(super) fn write_key(name: &str, out: &mut Vec<u8>) {
    write_json(name, out);
    out.push(b':');
}

/// Writes the items with commas between them.
pub(super) fn separated<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(item, out);
    }
}
