//! A column's cells as they were sent. `reading` and `categories` give them their meaning.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::parts::Settled;
use super::text::trimmed;
use super::{Cell, CellRules, ColumnKind, Consensus, Decimal, Piece, Plain};
use crate::error::{Code, Error, Result, quoted};
use crate::job::{Job, Memory, in_parallel};

/// What a typed format says of a whole column, beyond what its cells show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declared {
    Nothing,
    /// A factor, whose values are levels even if they are numbers.
    Levels,
    /// Of a type that is not read. Its cells only name that type.
    Unread,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub(super) name: String,
    pub(super) pieces: SmallVec<[Piece; 1]>,
    pub(super) rows: usize,
    pub(super) index: bool,
    /// From a format without types, where `1` and `true` are a number and a boolean, not text.
    pub(super) untyped: bool,
    pub(super) decimal: Decimal,
    pub(super) zoned: bool,
    pub(super) declared: Declared,
    /// What the whole column is, if this is one partition of it.
    pub(super) consensus: Option<Arc<Consensus>>,
    /// Pays for reading the cells as numbers or levels.
    pub(super) memory: Memory,
    /// What the whole column holds and, if they could all be read, these rows' numbers.
    pub(super) whole: Option<Arc<ColumnKind>>,
    pub(super) settled: Option<Settled>,
}

impl Column {
    #[inline]
    pub fn new(name: impl Into<String>) -> Self {
        let (name, pieces, decimal) = (name.into(), SmallVec::new(), Decimal::LikelyPoint);
        Self {
            name,
            pieces,
            rows: 0,
            index: false,
            untyped: false,
            decimal,
            zoned: false,
            declared: Declared::Nothing,
            consensus: None,
            memory: Memory::default(),
            whole: None,
            settled: None,
        }
    }

    /// The same column with no rows. Whoever fills it counts its memory.
    pub(super) fn emptied(&self) -> Self {
        let Self { index, untyped, decimal, zoned, declared, .. } = *self;
        Self { index, untyped, decimal, zoned, declared, ..Self::new(&self.name) }
    }

    /// A column of a format that writes every cell as text.
    pub fn untyped(name: String, decimal: Decimal) -> Self {
        Self { untyped: true, decimal, ..Self::new(name) }
    }

    #[inline]
    pub fn append(&mut self, piece: Piece) {
        let first_row = self.rows;
        self.rows += piece.rows();
        if self.rows > first_row {
            self.pieces.push(Piece { first_row, ..piece });
        }
    }

    /// Adds missing cells until there are this many rows.
    pub fn pad(&mut self, rows: usize, job: &Job) -> Result<()> {
        // The cells take no memory themselves, but whatever reads a column allocates by its rows.
        job.charge(rows.saturating_sub(self.rows) * size_of::<f64>())?;
        while rows > self.rows {
            self.append(Piece::missing(rows - self.rows));
        }
        Ok(())
    }

    pub fn rename(&mut self, name: impl Into<String>) {
        self.name = name.into();
    }

    pub fn mark_as_index(&mut self) {
        self.index = true;
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Row names rather than data: an unnamed first column, or the index that pandas stores.
    pub fn is_index(&self) -> bool {
        self.index
    }

    /// Whether its format gave the times a zone, and stores them in UTC.
    pub fn is_zoned(&self) -> bool {
        self.zoned
    }

    /// Whether every cell is a plain number or missing.
    pub(super) fn is_plain(&self) -> bool {
        self.pieces.iter().all(|piece| piece.words.is_none() && piece.plain == Plain::Numbers)
    }

    /// No cell holds anything, not even a spelling of "missing".
    pub fn is_blank(&self) -> bool {
        let blank = |piece: &Piece| piece.words().all(|word| trimmed(word.text).is_empty());
        self.pieces.iter().all(|piece| piece.plain_count == 0 && blank(piece))
    }

    /// One cell as it was sent.
    pub fn cell(&self, row: usize) -> Cell<'_> {
        let (piece, cell) = self.stored(row);
        piece.cell(cell)
    }

    /// Whether a record had this column's key, if only with `null`.
    pub fn is_given(&self, row: usize) -> bool {
        self.stored(row).1.to_bits() != f64::NAN.to_bits()
    }

    pub(super) fn piece_of(&self, row: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.first_row <= row) - 1]
    }

    fn stored(&self, row: usize) -> (&Piece, f64) {
        let piece = self.piece_of(row);
        (piece, piece.cells[row - piece.first_row])
    }

    /// The cells of these rows as they were sent.
    pub fn cells(&self, rows: Range<usize>) -> impl Iterator<Item = Cell<'_>> {
        let before = |piece: &Piece| piece.first_row + piece.rows() <= rows.start;
        let pieces = &self.pieces[self.pieces.partition_point(before)..];
        let cells = pieces.iter().flat_map(move |piece| {
            let wanted = &piece.cells[rows.start.saturating_sub(piece.first_row)..];
            wanted.iter().map(|&cell| piece.cell(cell))
        });
        cells.take(rows.len())
    }

    /// One cell as text, for a message.
    pub fn cell_text(&self, row: usize) -> String {
        trimmed(&self.cell(row).to_string()).to_owned()
    }

    /// The pieces, without the plain numbers that `na_values` calls missing.
    pub(super) fn filled_pieces(&self, rules: &CellRules) -> Cow<'_, [Piece]> {
        let codes = rules.missing_numbers();
        if codes.is_empty() {
            return Cow::Borrowed(&self.pieces);
        }
        self.pieces.iter().map(|piece| piece.without(&codes)).collect()
    }

    /// Runs `task` on each piece, on all cores if there are many words to work through.
    pub(super) fn each_piece<'p, T: Send>(
        &self,
        pieces: &'p [Piece],
        task: impl Fn(&'p Piece) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        // More than a body that is answered on an async thread can hold.
        const MANY_WORDS: usize = 20_000;
        let checked = |piece| self.memory.check().and_then(|()| task(piece));
        if pieces.iter().map(Piece::word_count).sum::<usize>() < MANY_WORDS {
            return pieces.iter().map(checked).collect();
        }
        in_parallel(pieces.len(), &|place| checked(&pieces[place]))
    }

    /// An error that quotes a cell and goes on with `complaint`.
    pub(super) fn refuse(&self, code: Code, row: usize, complaint: &str) -> Error {
        let (name, text) = (quoted(&self.name), quoted(&self.cell_text(row)));
        let detail = format!("Row {} of the column {name} holds {text}, {complaint}", row + 1);
        Error::new(code, detail).at_row(row).in_column(&self.name)
    }
}
