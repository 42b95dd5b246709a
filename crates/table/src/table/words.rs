//! The dictionary of a piece: the cells that are not plain numbers, stored once if they repeat.
//!
//! A cell is always one `f64`. A word is a NaN whose payload is its place in the dictionary, so a
//! reader writes every cell the same way, and a column whose only words mean "missing" is already
//! a column of numbers.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Cell, LARGEST_EXACT, Shown};

/// A quiet NaN with a bit set that `f64::NAN`, the missing cell, leaves clear.
const WORD_TAG: u64 = 0x7FFC_0000_0000_0000;

/// A missing cell that was written out, where `f64::NAN` may be one that a record left out.
pub const NULL: f64 = -f64::NAN;

/// Words that have come this far without a repeat are ids or instants, and not worth looking up.
const UNREPEATED: usize = 1024;

/// The place in the dictionary that a cell points to, if it is a word.
#[inline]
pub(super) fn word_index(cell: f64) -> Option<usize> {
    let bits = cell.to_bits();
    (bits >> 32 == WORD_TAG >> 32).then_some(bits as u32 as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Text,
    /// A typed value that an `f64` cannot stand for: a boolean, a long integer or an infinity.
    Literal,
    /// The digits of a number that a workbook stores.
    Shown(Shown),
    Unusable,
    /// Bytes that are not UTF-8, with the bad ones replaced.
    Garbled,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: usize,
    length: u32,
    /// How many cells point here.
    count: u32,
    kind: WordKind,
}

impl Entry {
    fn range(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.length as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub kind: WordKind,
    pub count: usize,
}

impl<'a> Word<'a> {
    /// The stored number of a cell that a workbook shows as something else.
    pub fn shown(self) -> Option<f64> {
        matches!(self.kind, WordKind::Shown(_)).then(|| self.text.parse().ok())?
    }

    pub fn cell(self) -> Cell<'a> {
        match (self.kind, self.text) {
            (WordKind::Text | WordKind::Garbled, text) => Cell::Text(text),
            (WordKind::Unusable, text) => Cell::Unusable(text),
            (WordKind::Shown(_), text) => text.parse().map_or(Cell::Text(text), Cell::Number),
            (WordKind::Literal, "true") => Cell::Boolean(true),
            (WordKind::Literal, "false") => Cell::Boolean(false),
            (WordKind::Literal, text) => text.parse().map_or(Cell::Text(text), Cell::Integer),
        }
    }
}

#[derive(Debug)]
pub(super) struct Words {
    text: String,
    entries: Vec<Entry>,
}

impl Words {
    pub fn get(&self, index: usize) -> Word<'_> {
        let entry = &self.entries[index];
        Word { text: &self.text[entry.range()], kind: entry.kind, count: entry.count as usize }
    }

    /// In the order of their places. A word that no cell points to has a count of zero.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Word<'_>> {
        (0..self.entries.len()).map(|index| self.get(index))
    }
}

#[derive(Debug, Default)]
pub struct WordsBuilder {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    places: HashTable<(Sketch, u32)>,
    hasher: RandomState,
    has_repeats: bool,
}

impl WordsBuilder {
    /// The cell that stands for this word.
    #[inline(always)]
    pub fn intern(&mut self, word: &[u8], kind: WordKind) -> f64 {
        let place = if self.has_repeats || self.entries.len() < UNREPEATED {
            self.find_or_append(word, kind)
        } else {
            self.append(word, kind)
        };
        f64::from_bits(WORD_TAG | u64::from(place))
    }

    /// The cell that stands for this typed value: itself if it is a plain number, or else a word.
    #[inline]
    pub fn encode(&mut self, cell: Cell) -> f64 {
        let mut intern = |text: &str, kind| self.intern(text.as_bytes(), kind);
        match cell {
            Cell::Missing => f64::NAN,
            Cell::Number(value) | Cell::Date(value) if value.is_nan() => f64::NAN,
            Cell::Number(value) if value.is_finite() => value,
            Cell::Integer(value) if value.unsigned_abs() <= LARGEST_EXACT as u128 => {
                value as i64 as f64
            }
            Cell::Number(_) | Cell::Integer(_) => intern(&cell.to_string(), WordKind::Literal),
            Cell::Shown(value, _) if !value.is_finite() => self.encode(Cell::Number(value)),
            // Without an exponent, so that one can be added.
            Cell::Shown(value, shown) => intern(&value.to_string(), WordKind::Shown(shown)),
            Cell::Boolean(value) => intern(if value { "true" } else { "false" }, WordKind::Literal),
            Cell::Date(_) => intern(&cell.to_string(), WordKind::Text),
            Cell::Text(text) => intern(text, WordKind::Text),
            Cell::Unusable(text) => intern(text, WordKind::Unusable),
        }
    }

    #[inline(always)]
    fn find_or_append(&mut self, word: &[u8], kind: WordKind) -> u32 {
        let sketch = Sketch::of(word, kind);
        let hash = sketch.hash(&self.hasher, || word);
        let same = |&(other, place): &(Sketch, u32)| {
            other == sketch
                && (sketch.is_whole() || self.bytes[self.entries[place as usize].range()] == *word)
        };
        let Some(&(_, place)) = self.places.find(hash, same) else {
            return self.insert(word, kind, hash);
        };
        self.has_repeats = true;
        place
    }

    fn insert(&mut self, word: &[u8], kind: WordKind, hash: u64) -> u32 {
        let place = self.append(word, kind);
        let Self { bytes, entries, places, hasher, .. } = self;
        let rehash = |&(sketch, place): &(Sketch, u32)| {
            sketch.hash(hasher, || &bytes[entries[place as usize].range()])
        };
        places.insert_unique(hash, (Sketch::of(word, kind), place), rehash);
        place
    }

    fn append(&mut self, word: &[u8], kind: WordKind) -> u32 {
        let (start, length) = (self.bytes.len(), word.len() as u32);
        self.entries.push(Entry { start, length, count: 0, kind });
        self.bytes.extend_from_slice(word);
        self.entries.len() as u32 - 1
    }

    /// The memory that the finished dictionary holds.
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(self.entries.as_slice())
    }

    pub(super) fn finish(self, cells: &[f64]) -> Option<Words> {
        let Self { mut bytes, mut entries, .. } = self;
        if entries.is_empty() {
            return None;
        }
        // The spare last count takes the other cells, which saves a branch that cannot be foreseen.
        let mut counts = vec![0; entries.len() + 1];
        cells.iter().for_each(|&cell| counts[word_index(cell).unwrap_or(entries.len())] += 1);
        entries.iter_mut().zip(counts).for_each(|(entry, count)| entry.count = count);
        bytes.shrink_to_fit();
        entries.shrink_to_fit();
        let text = match String::from_utf8(bytes) {
            Ok(text) if entries.iter().all(|entry| text.is_char_boundary(entry.start)) => text,
            Ok(text) => mark_garbled(text.as_bytes(), &mut entries),
            Err(error) => mark_garbled(error.as_bytes(), &mut entries),
        };
        Some(Words { text, entries })
    }
}

/// A word's first and last bytes. Levels are short, so this is mostly all of one, which is then
/// hashed and compared as two integers.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sketch {
    ends: (u64, u64),
    length: u32,
    kind: WordKind,
}

impl Sketch {
    #[inline(always)]
    fn of(word: &[u8], kind: WordKind) -> Self {
        let ends = if let Some((&first, &last)) = word.first_chunk().zip(word.last_chunk()) {
            (u64::from_le_bytes(first), u64::from_le_bytes(last))
        } else if let Some((&first, &last)) = word.first_chunk().zip(word.last_chunk()) {
            (u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
        } else if let [first, .., last] | [first @ last] = *word {
            (u16::from_le_bytes([first, word[word.len() / 2]]).into(), last.into())
        } else {
            (0, 0)
        };
        Self { ends, length: word.len() as u32, kind }
    }

    #[inline(always)]
    fn is_whole(self) -> bool {
        self.length as usize <= size_of_val(&self.ends)
    }

    #[inline(always)]
    fn hash<'a>(self, hasher: &RandomState, word: impl FnOnce() -> &'a [u8]) -> u64 {
        if self.is_whole() { hasher.hash_one(self.ends) } else { hasher.hash_one(word()) }
    }
}

/// Bad bytes must not fail a request that never uses their column, so they are only marked.
fn mark_garbled(bytes: &[u8], entries: &mut [Entry]) -> String {
    let mut text = String::new();
    for entry in entries {
        let word = String::from_utf8_lossy(&bytes[entry.range()]);
        if matches!(word, std::borrow::Cow::Owned(_)) {
            entry.kind = WordKind::Garbled;
        }
        (entry.start, entry.length) = (text.len(), word.len() as u32);
        text.push_str(&word);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_differ_in_one_byte_or_in_length_are_kept_apart() {
        let changed = |length: usize, place: usize| {
            (0..length).map(|at| if at == place { b'b' } else { b'a' }).collect::<Vec<u8>>()
        };
        let all: Vec<_> =
            (0..24).flat_map(|length| (0..=length).map(move |at| changed(length, at))).collect();
        let mut words = WordsBuilder::default();
        for _ in 0..2 {
            let places = all.iter().map(|word| word_index(words.intern(word, WordKind::Text)));
            assert!(places.eq((0..all.len()).map(Some)));
        }
    }
}
