//! The row names of keyed columns, which line the columns up whatever their order.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::table::{Cell, Column, ColumnBuilder};

/// Ends each key. UTF-8 never holds it.
const END: u8 = 0xFF;
/// What lining up a row takes: its place in a hash table and in a list.
const BYTES_A_ROW: usize = 64;

/// The first `length` bytes of a text that columns share for as long as their keys agree.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    text: Rc<Vec<u8>>,
    length: usize,
}

impl Keys {
    #[inline]
    pub fn write(text: &mut Vec<u8>, key: &str) {
        text.extend_from_slice(key.as_bytes());
        text.push(END);
    }

    /// No keys yet, but expecting the same ones.
    pub fn expecting(&self) -> Self {
        Self { text: self.text.clone(), length: 0 }
    }

    /// Adds keys that `write` wrote.
    pub fn extend(&mut self, written: &[u8], job: &Job) -> Result<()> {
        if !self.text[self.length..].starts_with(written) {
            if Rc::strong_count(&self.text) > 1 {
                job.charge(self.length)?;
                self.text = Rc::new(self.bytes().to_vec());
            }
            job.charge(written.len())?;
            let text = Rc::make_mut(&mut self.text);
            text.truncate(self.length);
            text.extend_from_slice(written);
        }
        self.length += written.len();
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes().split_inclusive(|&byte| byte == END).map(|key| &key[..key.len() - 1])
    }

    fn bytes(&self) -> &[u8] {
        &self.text[..self.length]
    }

    fn is(&self, other: &Self) -> bool {
        self.length == other.length
            && (Rc::ptr_eq(&self.text, &other.text) || self.bytes() == other.bytes())
    }
}

/// Puts the columns' cells in the order in which their keys first appear.
pub fn line_up(columns: &mut [(&mut Column, &Keys)], job: &Job) -> Result<()> {
    if columns.iter().all(|(_, keys)| keys.is(columns[0].1)) {
        return Ok(());
    }
    let longest = columns.iter().map(|(column, _)| column.rows()).max().unwrap_or_default();
    let mut rows: IndexSet<&[u8], RandomState> = IndexSet::default();
    for (_, keys) in columns.iter() {
        let _growth = job.reserve(longest * BYTES_A_ROW)?;
        let before = rows.len();
        rows.extend(keys.iter());
        job.charge((rows.len() - before) * BYTES_A_ROW)?;
        job.check()?;
    }
    for (column, keys) in columns {
        let mut sources = vec![None; rows.len()];
        for (source, key) in keys.iter().enumerate() {
            let row = rows.get_index_of(key).unwrap_or_default();
            if sources[row].replace(source).is_some() {
                let (name, key) = (quoted(column.name()), quoted(&String::from_utf8_lossy(key)));
                let detail =
                    format!("The column {name} has the key {key} twice. Send records instead.");
                return Err(Error::new(Code::InvalidTable, detail).in_column(column.name()));
            }
        }
        let mut builder = ColumnBuilder::new(column.name(), job);
        for source in sources {
            builder.push(source.map_or(Cell::Missing, |source| column.cell(source)))?;
        }
        **column = builder.finish()?;
    }
    Ok(())
}
