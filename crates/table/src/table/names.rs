//! Finds columns by name.

use super::text::folded;
use super::{Column, Declared, Table};
use crate::error::{Code, Error, Result, listed, nearest, quoted};

/// In `keep`, this stands for all of a table's columns, named or not.
pub const EVERY_COLUMN: &str = "*";
const HEADERLESS: &str = "If the header is on another line, give that as header_row. If the first row is data, add \
     header=false: the columns are then x1, x2 and so on.";

/// Whether two names are equal but for letter case and outer spaces.
pub fn same_name(a: &str, b: &str) -> bool {
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_graphic());
    a.eq_ignore_ascii_case(b) || (!(is_plain(a) && is_plain(b)) && folded(a).eq(folded(b)))
}

/// FNV-1a of the folded name.
fn key(name: &str) -> u32 {
    let mix = |hash: u32, unit: u32| (hash ^ unit).wrapping_mul(16_777_619);
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        name.bytes().map(|byte| u32::from(byte.to_ascii_lowercase())).fold(2_166_136_261, mix)
    } else {
        folded(name).map(u32::from).fold(2_166_136_261, mix)
    }
}

/// Positions sorted by the key of their name, each in the low half of a word below its key.
#[derive(Clone, Debug, Default)]
pub struct NameIndex {
    entries: Vec<u64>,
    /// Some names may be the same.
    has_ties: bool,
}

impl NameIndex {
    pub fn has_ties(&self) -> bool {
        self.has_ties
    }

    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let entry = |(position, name)| u64::from(key(name)) << 32 | position as u64;
        let mut entries: Vec<u64> = names.enumerate().map(entry).collect();
        entries.sort_unstable();
        Self { has_ties: entries.windows(2).any(|pair| pair[0] >> 32 == pair[1] >> 32), entries }
    }

    /// The positions whose name may be this one, in any case.
    pub fn candidates(&self, name: &str) -> impl ExactSizeIterator<Item = usize> + Clone {
        let key = u64::from(key(name));
        let rest = &self.entries[self.entries.partition_point(|entry| entry >> 32 < key)..];
        let count = rest.iter().take_while(|&entry| entry >> 32 == key).count();
        rest[..count].iter().map(|&entry| entry as u32 as usize)
    }
}

impl Table {
    /// The position of the column with this name: exact, or else ignoring case and outer spaces.
    /// A name that several columns share is an error.
    pub fn position(&self, name: &str) -> Result<Option<usize>> {
        let candidates = self.names.candidates(name);
        let only = |matches: fn(&str, &str) -> bool| {
            let mut found = candidates.clone().filter(|&at| matches(self.columns[at].name(), name));
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => Err(self.repeated(name, first, second)),
                (first, _) => Ok(first),
            }
        };
        match only(|a, b| a == b)? {
            None => only(same_name),
            exact => Ok(exact),
        }
    }

    /// Like `position`, but an absent column is an error that suggests the nearest name.
    pub fn locate(&self, name: &str) -> Result<usize> {
        self.position(name)?.ok_or_else(|| self.absent(name))
    }

    /// The column that `locate` finds.
    pub fn require(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.locate(name)?])
    }

    /// The positions of the columns that the option `keep` names, each once.
    pub fn kept_positions(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.iter().any(|name| name == EVERY_COLUMN) {
            return Ok((0..self.columns.len()).collect());
        }
        let mut seen = std::collections::HashSet::new();
        names.iter().filter(|name| seen.insert(*name)).map(|name| self.locate(name)).collect()
    }

    /// Those columns, for an answer to give back.
    pub fn kept(&self, names: &[String]) -> Result<Vec<Column>> {
        let positions = self.kept_positions(names)?.into_iter();
        let kept: Vec<_> = positions.map(|position| self.columns[position].clone()).collect();
        match kept.iter().find(|column| column.declared == Declared::Unread && column.rows() > 0) {
            None => Ok(kept),
            Some(column) => {
                let complaint = "which keep cannot give back. Send it as text, or do not keep it.";
                Err(column.refuse(Code::InvalidValue, 0, complaint))
            }
        }
    }

    /// Like `require`, with no search if the column is at the position where it is expected.
    #[inline]
    pub fn require_near(&self, name: &str, expected: usize) -> Result<&Column> {
        match self.columns.get(expected) {
            Some(column) if column.name() == name && !self.names.has_ties => Ok(column),
            _ => self.require(name),
        }
    }

    /// The error for a table that lacks several of these columns, which names them all.
    pub fn lacks(&self, needed: &[String]) -> Option<Error> {
        let absent: Vec<_> =
            needed.iter().filter(|name| matches!(self.position(name), Ok(None))).collect();
        let [first, others @ ..] = &absent[..] else { return None };

        let others = listed(others.iter().map(|name| quoted(name)));
        (absent.len() > 1).then(|| self.absent(first).advised(&format!("It also lacks {others}.")))
    }

    fn absent(&self, name: &str) -> Error {
        let names = || self.columns.iter().map(Column::name);
        let all = listed(names().map(quoted));
        let advice = match nearest(name, names()) {
            _ if self.columns.is_empty() => "It has no columns at all.".to_owned(),
            _ if self.is_headed_by_data() && name.parse::<f64>().is_err() => {
                format!("Its columns are {all}. {HEADERLESS}")
            }
            Some(near) => {
                format!("The nearest name is {}. Its columns are {all}.", quoted(near))
            }
            None => format!("Its columns are {all}."),
        };
        let detail = format!("The table has no column {}. {advice}", quoted(name));
        Error::new(Code::UnknownColumn, detail).in_column(name)
    }

    fn repeated(&self, name: &str, first: usize, second: usize) -> Error {
        let advice =
            if self.is_headed_by_data() { HEADERLESS } else { "Rename or remove one of them." };
        let detail = format!(
            "Columns {} and {} are both named {}. {advice}",
            first + 1,
            second + 1,
            quoted(name)
        );
        Error::new(Code::DuplicateColumn, detail).in_column(name)
    }

    fn is_headed_by_data(&self) -> bool {
        let numeric = self.columns.iter().filter(|column| column.name().parse::<f64>().is_ok());
        4 * numeric.count() > self.columns.len()
    }
}
