//! Finds cells among the levels that a model already knows.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize, Serializer};

use super::date::{Instant, is_written_date, order_among};
use super::distinct::{Distinct, Exact, is_value};
use super::spelling::has_leading_zero;
use super::text::{composed, loosely, trimmed};
use super::{Cell, CellRules, Column, DateOrder, Decimal, Label, Levels};
use crate::error::{Code, Result};

/// For so few cells, looking through the labels is quicker than indexing them.
const FEW_CELLS: usize = 8;
/// What an index takes for a text label, with its other spellings.
const BYTES_PER_LABEL: usize = 160;
/// A binary search for a cell takes as long as indexing this many labels.
const LABELS_PER_SEARCH: usize = 16;

/// A cell to find, with what the rest of its column says about its value.
#[derive(Clone, Copy)]
struct Sought<'a> {
    cell: Cell<'a>,
    decimal: Decimal,
    instant: Option<Instant>,
}

impl<'a> Sought<'a> {
    /// A label, or a text that an option gives for one. `order` is that of the labels.
    fn among_labels(cell: Cell<'a>, order: Option<DateOrder>) -> Self {
        Self { cell, decimal: Decimal::LikelyPoint, instant: Instant::of(cell, order, false) }
    }
}

fn order_of(labels: &[Label]) -> Option<DateOrder> {
    order_among(labels.iter().map(Label::cell))
}

impl Column {
    /// Each cell's place in `known`, or `Levels::MISSING`, or `Levels::UNSEEN`.
    pub fn codes(&self, known: &[Label], rules: &CellRules) -> Result<Vec<u32>> {
        let mut index = None;
        let find = |sought @ Sought { cell, .. }, distinct: usize| {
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
            Ok(same.or_else(|| index.as_ref()?.0.find(sought)))
        };
        self.coded(known, || order_of(known), rules, find)
    }

    /// `find` is given each distinct cell, and their number.
    fn coded<'a>(
        &'a self,
        known: &[Label],
        known_order: impl FnOnce() -> Option<DateOrder>,
        rules: &CellRules,
        mut find: impl FnMut(Sought<'a>, usize) -> Result<Option<usize>>,
    ) -> Result<Vec<u32>> {
        let distinct = Distinct::of(self, rules)?;
        let has_dates =
            rules.guesses_dates() && distinct.cells.iter().copied().any(is_written_date);
        let order = if has_dates { self.date_order(&distinct, known_order())? } else { None };
        let mut place = |&cell: &Cell<'a>| {
            let is_gap = || {
                matches!(cell, Cell::Text(text) if rules.is_placeholder(text))
                    && known.iter().all(|label| is_value(label.cell(), rules))
            };
            let instant = Instant::of(cell, order, self.zoned);
            let sought = Sought { cell, decimal: distinct.decimal, instant };
            Ok(match find(sought, distinct.cells.len())? {
                Some(place) => place as u32,
                None if is_gap() => Levels::MISSING,
                None => Levels::UNSEEN,
            })
        };
        let places: Vec<u32> = distinct.cells.iter().map(&mut place).collect::<Result<_>>()?;
        Ok(distinct.into_codes(&places))
    }

    /// In the other order than the levels', 01/02/2024 would find another day's by its spelling.
    fn date_order(
        &self,
        distinct: &Distinct,
        known: Option<DateOrder>,
    ) -> Result<Option<DateOrder>> {
        let Some(known) = known else { return Ok(order_among(distinct.cells.iter().copied())) };
        let differs = |&cell: &Cell| order_among([cell]).is_some_and(|order| order != known);
        let Some(place) = distinct.cells.iter().position(differs) else { return Ok(Some(known)) };
        let complaint = "whose day and month are in the other order than in the model's levels. \
                         Write the dates as those are, or as 2024-03-25.";
        Err(self.refuse(Code::AmbiguousData, distinct.first_row(place), complaint))
    }
}

/// Labels that may number millions, among which a cell is found without reading them all.
///
/// A cell can only match a label with its value, its date or its loose spelling. Hashes of those give
/// the few candidates, and the usual rules choose among them.
#[derive(Debug, Deserialize)]
#[serde(from = "Vec<Label>")]
pub struct LevelIndex {
    labels: Vec<Label>,
    /// Ascending hashes, each above the place of its label.
    entries: Vec<u64>,
    are_padded: bool,
    order: Option<DateOrder>,
}

impl From<Vec<Label>> for LevelIndex {
    fn from(labels: Vec<Label>) -> Self {
        let order = order_of(&labels);
        let entries = labels.iter().zip(0..).flat_map(|(label, place)| {
            hashes(Sought::among_labels(label.cell(), order)).map(move |hash| hash << 32 | place)
        });
        let mut entries: Vec<u64> = entries.collect();
        entries.sort_unstable();
        Self { are_padded: are_padded(&labels), labels, entries, order }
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
        column.coded(&self.labels, || self.order, rules, |sought, _| Ok(self.place(sought, rules)))
    }

    /// As `Label::find`.
    pub fn find(&self, text: &str, rules: &CellRules) -> Option<usize> {
        self.place(Sought::among_labels(Cell::Text(trimmed(text)), self.order), rules)
    }

    fn place(&self, sought: Sought, rules: &CellRules) -> Option<usize> {
        let candidates = || {
            hashes(sought).flat_map(|hash| {
                let rest =
                    &self.entries[self.entries.partition_point(|entry| entry >> 32 < hash)..];
                let places = rest.iter().take_while(move |&entry| entry >> 32 == hash);
                places.map(|&entry| entry as u32 as usize)
            })
        };
        candidates().find(|&place| self.labels[place].is(sought.cell)).or_else(|| {
            let places: BTreeSet<usize> = candidates().collect();
            let labels = places.into_iter().map(|place| (place, &self.labels[place]));
            Index::of(labels, self.are_padded, self.order, rules).find(sought)
        })
    }
}

/// Of a cell's loose spelling and of any value or date that it has, in 32 bits each.
fn hashes(Sought { cell, decimal, instant }: Sought) -> impl Iterator<Item = u64> {
    let hasher = FixedState::default();
    let value = Exact::of(cell, decimal).map(|value| hasher.hash_one(value));
    let instant = instant.map(|instant| hasher.hash_one(instant));
    let spelling = std::iter::once_with(move || match cell {
        Cell::Text(text) => hasher.hash_one(loosely(text)),
        _ => hasher.hash_one(loosely(&cell.to_string())),
    });
    value.into_iter().chain(instant).chain(spelling).map(|hash| hash >> 32)
}

/// pandas and spreadsheets make 20 of 020, which among codes of one width can be no other.
fn are_padded(labels: &[Label]) -> bool {
    let width = |label: &Label| match label {
        Label::Text(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => Some(text.len()),
        _ => None,
    };
    labels.iter().all(|label| width(label).is_some() && width(label) == width(&labels[0]))
}

impl Label {
    /// The place in `labels` of the one that `text` spells, as a cell would be matched.
    pub fn find(labels: &[Label], text: &str, rules: &CellRules) -> Option<usize> {
        Index::new(labels, rules)
            .find(Sought::among_labels(Cell::Text(trimmed(text)), order_of(labels)))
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
    /// Likewise.
    instants: HashMap<Instant, Option<usize>>,
}

impl<'a> Index<'a> {
    fn new(labels: &'a [Label], rules: &CellRules) -> Self {
        Self::of(labels.iter().enumerate(), are_padded(labels), order_of(labels), rules)
    }

    fn of(
        labels: impl Iterator<Item = (usize, &'a Label)>,
        are_padded: bool,
        order: Option<DateOrder>,
        rules: &CellRules,
    ) -> Self {
        let mut index = Self::default();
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
                let entry = index.loose.entry(loosely(text));
                entry.and_modify(|found| *found = None).or_insert(Some(place));
            }
            let instant = Instant::of(label.cell(), order, false);
            if let Some(instant) = instant.filter(|_| rules.guesses_dates()) {
                let entry = index.instants.entry(instant);
                entry.and_modify(|found| *found = None).or_insert(Some(place));
            }
            if let Some(value) = value.filter(|_| !has_leading_zero(text)) {
                let entry = index.spelled_values.entry(value);
                entry.and_modify(|found| *found = None).or_insert(Some(place));
            }
        }
        index
    }

    fn find(&self, Sought { cell, decimal, instant }: Sought) -> Option<usize> {
        let value = || Exact::of(cell, decimal);
        let by_value = || self.values.get(&value()?).copied();
        let by_date = || *self.instants.get(&instant?)?;
        match cell {
            Cell::Text(text) => (self.texts.get(&*composed(text)).copied())
                .or_else(by_value)
                .or_else(by_date)
                .or_else(|| self.lowercase.get(&composed(text).to_lowercase()).copied())
                .or_else(|| *self.loose.get(&loosely(text))?),
            _ => by_value()
                .or_else(|| self.texts.get(cell.to_string().as_str()).copied())
                .or_else(|| *self.spelled_values.get(&value()?)?)
                .or_else(by_date),
        }
    }
}
