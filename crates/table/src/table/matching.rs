//! Finds cells among the levels that a model already knows.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize, Serializer};

use super::distinct::{Distinct, Exact, is_value};
use super::likeness::Likeness;
use super::spelling::has_leading_zero;
use super::text::{composed, trimmed};
use super::{Cell, CellRules, Column, Decimal, Label, Levels};
use crate::error::Result;

/// For so few cells, looking through the labels is quicker than indexing them.
const FEW_CELLS: usize = 8;
/// What an index takes for a text label, with its other spellings.
const BYTES_PER_LABEL: usize = 160;
/// A binary search for a cell takes as long as indexing this many labels.
const LABELS_PER_SEARCH: usize = 16;

/// What the other cells of a column say about how one is written.
#[derive(Clone, Copy)]
struct Convention {
    decimal: Decimal,
    likeness: Likeness,
}

impl Convention {
    /// Of a text on its own.
    fn of(text: &str) -> Self {
        let likeness = Likeness::among([Cell::Text(text)].into_iter());
        Self { decimal: Decimal::LikelyPoint, likeness }
    }

    fn recalling(self, labels: Likeness) -> Self {
        Self { likeness: self.likeness.or(labels), ..self }
    }

    fn key(self, cell: Cell) -> String {
        match cell {
            Cell::Text(text) => self.likeness.key(text),
            _ => self.likeness.key(&cell.to_string()),
        }
    }
}

/// What a column's labels have in common.
#[derive(Clone, Copy, Debug)]
struct Habits {
    /// pandas and spreadsheets make 20 of 020, which among codes of one width can be no other.
    are_padded: bool,
    likeness: Likeness,
}

impl Habits {
    fn of(labels: &[Label]) -> Self {
        let width = |label: &Label| match label {
            Label::Text(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => Some(text.len()),
            _ => None,
        };
        let is_padded = |label| width(label).is_some() && width(label) == width(&labels[0]);
        let likeness = Likeness::among(labels.iter().map(Label::cell));
        Self { are_padded: labels.iter().all(is_padded), likeness }
    }
}

impl Column {
    /// Each cell's place in `known`, or `Levels::MISSING`, or `Levels::UNSEEN`.
    pub fn codes(&self, known: &[Label], rules: &CellRules) -> Result<Vec<u32>> {
        let mut index = None;
        self.coded(known, rules, |cell, distinct, convention| {
            let few = distinct <= FEW_CELLS;
            let is_searched = known.len() > LABELS_PER_SEARCH * distinct;
            let same = is_searched
                .then(|| Label::search(known, cell))
                .flatten()
                .or_else(|| few.then(|| known.iter().position(|label| label.is(cell))).flatten());
            if same.is_none() && index.is_none() {
                let claim = self.memory.reserve(known.len() * BYTES_PER_LABEL)?;
                index = Some((Index::new(known, rules), claim));
            }
            Ok(same.or_else(|| index.as_ref()?.0.find(cell, convention)))
        })
    }

    /// `find` is given each distinct cell, and their number.
    fn coded(
        &self,
        known: &[Label],
        rules: &CellRules,
        mut find: impl FnMut(Cell, usize, Convention) -> Result<Option<usize>>,
    ) -> Result<Vec<u32>> {
        let distinct = Distinct::of(self, rules)?;
        let likeness = Likeness::among(distinct.cells.iter().copied());
        let convention = Convention { decimal: distinct.decimal, likeness };
        let mut place = |&cell: &Cell| {
            let is_gap = || {
                matches!(cell, Cell::Text(text) if rules.is_placeholder(text))
                    && known.iter().all(|label| is_value(label.cell(), rules))
            };
            Ok(match find(cell, distinct.cells.len(), convention)? {
                Some(place) => place as u32,
                None if is_gap() => Levels::MISSING,
                None => Levels::UNSEEN,
            })
        };
        let places: Vec<u32> = distinct.cells.iter().map(&mut place).collect::<Result<_>>()?;
        Ok(distinct.into_codes(&places))
    }
}

/// Labels that may number millions, among which a cell is found without reading them all.
///
/// A cell can only match a label with its value or its loose spelling. Hashes of those two give
/// the few candidates, and the usual rules choose among them.
#[derive(Debug, Deserialize)]
#[serde(from = "Vec<Label>")]
pub struct LevelIndex {
    labels: Vec<Label>,
    /// Ascending hashes, each above the place of its label.
    entries: Vec<u64>,
    habits: Habits,
}

impl From<Vec<Label>> for LevelIndex {
    fn from(labels: Vec<Label>) -> Self {
        let habits = Habits::of(&labels);
        let convention = Convention { decimal: Decimal::LikelyPoint, likeness: habits.likeness };
        let entries = labels.iter().zip(0..).flat_map(|(label, place)| {
            hashes(label.cell(), convention).map(move |hash| hash << 32 | place)
        });
        let mut entries: Vec<u64> = entries.collect();
        entries.sort_unstable();
        Self { labels, entries, habits }
    }
}

impl Serialize for LevelIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.labels.serialize(serializer)
    }
}

impl LevelIndex {
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// As `Column::codes`.
    pub fn codes(&self, column: &Column, rules: &CellRules) -> Result<Vec<u32>> {
        column.coded(&self.labels, rules, |cell, _, written| Ok(self.place(cell, written, rules)))
    }

    /// As `Label::find`.
    pub fn find(&self, text: &str, rules: &CellRules) -> Option<usize> {
        self.place(Cell::Text(trimmed(text)), Convention::of(text), rules)
    }

    fn place(&self, cell: Cell, convention: Convention, rules: &CellRules) -> Option<usize> {
        let candidates = || {
            hashes(cell, convention.recalling(self.habits.likeness)).flat_map(|hash| {
                let rest =
                    &self.entries[self.entries.partition_point(|entry| entry >> 32 < hash)..];
                let places = rest.iter().take_while(move |&entry| entry >> 32 == hash);
                places.map(|&entry| entry as u32 as usize)
            })
        };
        candidates().find(|&place| self.labels[place].is(cell)).or_else(|| {
            let places: BTreeSet<usize> = candidates().collect();
            let labels = places.into_iter().map(|place| (place, &self.labels[place]));
            Index::of(labels, self.habits, rules).find(cell, convention)
        })
    }
}

/// Of a cell's loose spelling and of any value that it has, in 32 bits each.
fn hashes(cell: Cell, convention: Convention) -> impl Iterator<Item = u64> {
    let hasher = FixedState::default();
    let value = Exact::of(cell, convention.decimal).map(|value| hasher.hash_one(value));
    let spelling = std::iter::once_with(move || hasher.hash_one(convention.key(cell)));
    value.into_iter().chain(spelling).map(|hash| hash >> 32)
}

impl Label {
    /// The place in `labels` of the one that `text` spells, as a cell would be matched.
    pub fn find(labels: &[Label], text: &str, rules: &CellRules) -> Option<usize> {
        Index::new(labels, rules).find(Cell::Text(trimmed(text)), Convention::of(text))
    }

    /// Levels are in order, but for a chosen reference. So a miss here proves nothing.
    fn search(labels: &[Label], cell: Cell) -> Option<usize> {
        let number =
            |cell: Cell| Exact::of(cell, Decimal::Unknown).map_or(f64::NAN, Exact::rounded);
        let place = labels.partition_point(|label| match (label, cell) {
            (Label::Text(label), Cell::Text(text)) => label.as_str() < text,
            _ => number(label.cell()) < number(cell),
        });
        labels.get(place)?.is(cell).then_some(place)
    }

    fn is(&self, cell: Cell) -> bool {
        match (self.cell(), cell) {
            (Cell::Integer(label), Cell::Number(value)) => {
                Exact::of(Cell::Number(value), Decimal::Unknown) == Some(Exact::Integer(label))
            }
            (label, cell) => label == cell,
        }
    }
}

#[derive(Default)]
struct Index<'a> {
    texts: HashMap<&'a str, usize>,
    lowercase: HashMap<String, usize>,
    /// `None` marks a spelling that is like several labels.
    loose: HashMap<String, Option<usize>>,
    values: HashMap<Exact, usize>,
    /// Text labels such as `1.50`, for cells that a reader has already made numbers of.
    /// `None` marks a value that several labels spell.
    spelled_values: HashMap<Exact, Option<usize>>,
    likeness: Likeness,
}

impl<'a> Index<'a> {
    fn new(labels: &'a [Label], rules: &CellRules) -> Self {
        Self::of(labels.iter().enumerate(), Habits::of(labels), rules)
    }

    fn of(
        labels: impl Iterator<Item = (usize, &'a Label)>,
        Habits { are_padded, likeness }: Habits,
        rules: &CellRules,
    ) -> Self {
        let mut index = Self { likeness, ..Self::default() };
        for (place, label) in labels {
            let value = Exact::of(label.cell(), Decimal::LikelyPoint);
            let Label::Text(text) = label else {
                index.values.extend(value.map(|value| (value, place)));
                continue;
            };
            index.texts.insert(text, place);
            index.values.extend(value.filter(|_| are_padded).map(|value| (value, place)));
            if rules.folds_case(text) {
                index.lowercase.insert(text.to_lowercase(), place);
                let entry = index.loose.entry(likeness.key(text));
                entry.and_modify(|found| *found = None).or_insert(Some(place));
            }
            if let Some(value) = value.filter(|_| !has_leading_zero(text)) {
                let entry = index.spelled_values.entry(value);
                entry.and_modify(|found| *found = None).or_insert(Some(place));
            }
        }
        index
    }

    fn find(&self, cell: Cell, convention: Convention) -> Option<usize> {
        let by_likeness = || *self.loose.get(&convention.recalling(self.likeness).key(cell))?;
        let value = || Exact::of(cell, convention.decimal);
        let by_value = || self.values.get(&value()?).copied();
        match cell {
            Cell::Text(text) => (self.texts.get(&*composed(text)).copied())
                .or_else(by_value)
                .or_else(|| self.lowercase.get(&composed(text).to_lowercase()).copied())
                .or_else(by_likeness),
            Cell::Date(_) => self.texts.get(&*cell.to_string()).copied().or_else(by_likeness),
            _ => by_value()
                .or_else(|| self.texts.get(cell.to_string().as_str()).copied())
                .or_else(|| *self.spelled_values.get(&value()?)?),
        }
    }
}
