//! A column's distinct cells with a code for each row: the first step to levels.

use foldhash::HashMap;

use super::census::Census;
use super::meaning::boolean;
use super::spelling::Spelled;
use super::text::trimmed;
use super::words::word_index;
use super::{
    Cell, CellRules, Column, Decimal, LARGEST_EXACT, Levels, Look, Piece, Plain, WordKind,
    whole_number,
};
use crate::error::Result;
use crate::job::Reservation;

/// Measured: what a distinct cell takes here and on its way to a sorted, case-folded label.
const BYTES_PER_DISTINCT: usize = 240;
/// So many new cells take little memory before they are claimed.
const CELLS_PER_CLAIM: usize = 1 << 16;

/// A cell's numeric value, exact for integers of any size that a label can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Exact {
    Integer(i128),
    /// The bits of an `f64`.
    Float(u64),
}

impl Exact {
    pub fn of(cell: Cell, decimal: Decimal) -> Option<Self> {
        match cell {
            Cell::Number(value) if let Some(whole) = whole_number(value) => {
                Some(Self::Integer(whole.into()))
            }
            Cell::Number(value) => value.is_finite().then(|| Self::Float(value.to_bits())),
            Cell::Integer(value) => Some(Self::Integer(value)),
            Cell::Boolean(value) => Some(Self::Integer(value.into())),
            Cell::Text(text) => Self::of_text(text, decimal),
            _ => None,
        }
    }

    fn of_text(text: &str, decimal: Decimal) -> Option<Self> {
        if let Some(value) = boolean(text).map(i128::from).or_else(|| text.parse().ok()) {
            return Some(Self::Integer(value));
        }
        let number =
            Spelled::parse(text).filter(|number| number.unit.is_none() && !number.is_open_ended)?;
        // Rounding would merge long ids.
        let value = number.settled(decimal).filter(|value| value.abs() <= LARGEST_EXACT)?;
        Self::of(Cell::Number(value), decimal)
    }

    pub fn rounded(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(bits) => f64::from_bits(bits),
        }
    }
}

pub(super) struct Distinct<'a> {
    /// Trimmed, and never missing.
    pub cells: Vec<Cell<'a>>,
    /// For each row, a place in `cells` or `Levels::MISSING`.
    codes: Vec<u32>,
    pub decimal: Decimal,
    /// Cells such as `1,2` may be lists rather than decimals.
    pub may_hold_lists: bool,
    _claim: Reservation,
}

impl<'a> Distinct<'a> {
    pub fn of(column: &'a Column, rules: &CellRules) -> Result<Self> {
        column.refuse_unusable(rules)?;
        let mut coder = Coder {
            cells: Vec::new(),
            words: HashMap::default(),
            numbers: HashMap::default(),
            small: Vec::new(),
            rows: column.rows(),
            missing_numbers: rules.missing_numbers(),
            decimal: column.decimal,
            rules,
        };
        let has_comma = |piece: &Piece| piece.words().any(|word| word.text.contains(','));
        let mut may_hold_lists = false;
        if column.pieces.iter().any(has_comma) {
            let census = Census::of(column, &column.pieces, rules)?;
            (coder.decimal, may_hold_lists) =
                (census.decimal(column), census.may_hold_lists(column));
        }
        let code_bytes = column.rows() * size_of::<u32>();
        let mut claim = column.memory.reserve(code_bytes)?;
        let mut codes = Vec::with_capacity(column.rows());
        for piece in &column.pieces {
            column.memory.check()?;
            let words = coder.words_of(piece);
            for cells in piece.cells.chunks(CELLS_PER_CLAIM) {
                codes.extend(cells.iter().map(|&cell| match word_index(cell) {
                    Some(index) => words.get(index).copied().unwrap_or(Levels::MISSING),
                    None => coder.number(cell, piece.plain),
                }));
                let small = size_of_val(&coder.small[..]);
                claim.grow_to(code_bytes + small + coder.cells.len() * BYTES_PER_DISTINCT)?;
            }
        }
        Ok(Self {
            cells: coder.cells,
            codes,
            decimal: coder.decimal,
            may_hold_lists,
            _claim: claim,
        })
    }

    /// Whether no cell is a word: all are numbers, dates, booleans or placeholders.
    pub fn are_values(&self, rules: &CellRules) -> bool {
        self.cells.iter().all(|&cell| is_value(cell, rules))
    }

    /// Makes cells such as `.` missing, if all the others are numbers or dates.
    pub fn drop_placeholders(&mut self, rules: &CellRules) {
        let is_kept = |cell: &Cell| !matches!(cell, Cell::Text(text) if rules.is_placeholder(text));
        if self.cells.iter().all(is_kept) || !self.are_values(rules) {
            return;
        }
        let mut kept = 0..;
        let place = |cell| is_kept(cell).then(|| kept.next()).flatten().unwrap_or(Levels::MISSING);
        let places: Vec<u32> = self.cells.iter().map(place).collect();
        self.cells.retain(is_kept);
        self.renumber(&places);
    }

    /// How many rows hold each cell, where each may stand for so many `rows`.
    pub fn counts(&self, rows: Option<&[usize]>) -> Vec<usize> {
        let mut counts = vec![0; self.cells.len()];
        for (row, &code) in self.codes.iter().enumerate().filter(|cell| *cell.1 != Levels::MISSING)
        {
            counts[code as usize] += rows.map_or(1, |rows| rows[row]);
        }
        counts
    }

    pub fn first_row(&self, place: usize) -> usize {
        self.codes.iter().position(|&code| code as usize == place).unwrap_or_default()
    }

    /// The rows' codes, with each place in `cells` replaced by its entry in `places`.
    pub fn into_codes(mut self, places: &[u32]) -> Vec<u32> {
        self.renumber(places);
        self.codes
    }

    fn renumber(&mut self, places: &[u32]) {
        for code in &mut self.codes {
            *code = places.get(*code as usize).copied().unwrap_or(Levels::MISSING);
        }
    }
}

struct Coder<'a, 'r> {
    cells: Vec<Cell<'a>>,
    words: HashMap<(&'a str, bool), u32>,
    numbers: HashMap<(u64, bool), u32>,
    /// Whole numbers below the number of rows, which most classes and ids are, skip the hash table.
    small: Vec<u32>,
    rows: usize,
    missing_numbers: Vec<f64>,
    decimal: Decimal,
    rules: &'r CellRules,
}

impl<'a> Coder<'a, '_> {
    fn words_of(&mut self, piece: &'a Piece) -> Vec<u32> {
        let code = |mut word: super::words::Word<'a>| {
            word.text = trimmed(word.text);
            if word.count == 0
                || self.rules.means_missing(word.text)
                || self.is_missing(word.cell())
            {
                return Levels::MISSING;
            }
            let place = self.words.entry((word.text, word.kind == WordKind::Text));
            *place.or_insert_with(|| push(&mut self.cells, word.cell()))
        };
        piece.words().map(code).collect()
    }

    #[inline]
    fn number(&mut self, value: f64, plain: Plain) -> u32 {
        let index = value as u32;
        let is_small = f64::from(index) == value && plain != Plain::Dates;
        let index = Some(index as usize).filter(|&index| is_small && index < self.rows);
        match index.and_then(|index| self.small.get(index)) {
            Some(&code) if code != Levels::MISSING => code,
            _ => self.look_up(value, plain, index),
        }
    }

    fn look_up(&mut self, value: f64, plain: Plain, index: Option<usize>) -> u32 {
        let cell = plain.cell(value);
        if value.is_nan() || self.is_missing(cell) {
            return Levels::MISSING;
        }
        let place = self.numbers.entry((value.to_bits(), plain == Plain::Dates));
        let code = *place.or_insert_with(|| push(&mut self.cells, cell));
        if let Some(index) = index {
            self.small.resize(self.small.len().max(index + 1), Levels::MISSING);
            self.small[index] = code;
        }
        code
    }

    fn is_missing(&self, cell: Cell) -> bool {
        let value = || Exact::of(cell, self.decimal).map(Exact::rounded);
        !self.missing_numbers.is_empty()
            && !is_boolean(cell)
            && value().is_some_and(|value| self.missing_numbers.contains(&value))
    }
}

fn push<'a>(cells: &mut Vec<Cell<'a>>, cell: Cell<'a>) -> u32 {
    cells.push(cell);
    cells.len() as u32 - 1
}

/// A number, a date, a boolean or a placeholder, and no word.
pub(super) fn is_value(cell: Cell, rules: &CellRules) -> bool {
    !matches!(cell, Cell::Text(text) if Look::of(text, rules) != Look::Value)
}

pub(super) fn is_boolean(cell: Cell) -> bool {
    match cell {
        Cell::Text(text) => boolean(text).is_some(),
        other => matches!(other, Cell::Boolean(_)),
    }
}
