//! Some of a table's rows as a table of their own, at a cost that follows those rows alone.

use std::sync::Arc;

use super::WordsBuilder;
use super::{
    CellRules, Column, ColumnKind, ColumnType, Floats, Numbers, Piece, Plain, Reading, Table,
};

/// A column's numbers, read with the evidence of all the rows of the whole table.
pub(super) type Settled = Arc<(ColumnType, Numbers)>;

impl Table {
    /// Notes the columns whose values divide the rows into parts. They are no default features.
    pub fn divide_by(&mut self, keys: Vec<usize>) {
        self.keys = keys;
    }

    /// The positions of the columns that it is divided by.
    pub fn keys(&self) -> &[usize] {
        &self.keys
    }

    /// Reads a column that is not plain numbers once for all the parts, as `kind` if that is known.
    /// One part may have only dates such as 01/02/2024, whose order another's rows show.
    ///
    /// If some cell is refused, each part reads its own as the whole column's kind. So a bad cell
    /// fails only its own part, and no part has a unit or a type of its own.
    pub fn settle(&mut self, position: usize, kind: Option<ColumnKind>, rules: &CellRules) {
        let column = &mut self.columns[position];
        column.whole = kind.map(Arc::new);
        if column.is_plain() {
            return;
        }
        let read = match column.whole.as_deref() {
            Some(ColumnKind::Numbers(kind)) => {
                column.numbers(kind, rules).map(|all| Reading::Numbers(kind.clone(), all))
            }
            Some(ColumnKind::Text | ColumnKind::Empty) => return,
            None => column.read(rules),
        };
        match read {
            Ok(Reading::Numbers(kind, numbers)) => column.settled = Some(Arc::new((kind, numbers))),
            Ok(Reading::Text { .. }) => column.whole = Some(ColumnKind::Text.into()),
            Ok(Reading::Empty) => {}
            Err(_) => column.whole = column.kind(rules).ok().map(Arc::new),
        }
    }

    /// These ascending rows, which agree in the keys. Totals, headings and hidden rows are
    /// matters of the whole table.
    pub fn part(&self, rows: &[u32]) -> Self {
        // Scattered rows are slow to fetch, and a key is the same in all.
        let first = rows.first().map_or(Vec::new(), |&row| vec![row; rows.len()]);
        let part = |(position, column): (usize, &Column)| {
            column.part(if self.keys.contains(&position) { &first } else { rows })
        };
        Self {
            rows: rows.len(),
            columns: self.columns.iter().enumerate().map(part).collect(),
            names: self.names.clone(),
            positional: self.positional,
            keys: self.keys.clone(),
            is_part: true,
            ..Self::default()
        }
    }
}

impl Column {
    fn part(&self, rows: &[u32]) -> Self {
        let mut part = self.emptied();
        let mut gathered = Gathered::new(rows.len());
        let mut left = rows;
        while let Some(&first) = left.first() {
            let piece = self.piece_of(first as usize);
            let end = piece.first_row + piece.rows();
            let own;
            (own, left) = left.split_at(left.partition_point(|&row| (row as usize) < end));
            if piece.plain != gathered.plain && !gathered.cells.is_empty() {
                part.append(std::mem::replace(&mut gathered, Gathered::new(own.len())).finish());
            }
            gathered.add(piece, own);
        }
        part.append(gathered.finish());
        part.whole.clone_from(&self.whole);
        part.settled = self.settled.as_deref().map(|(kind, all)| {
            let values = rows.iter().map(|&row| row as usize);
            let values = values.flat_map(|row| all.slices(row..row + 1).flatten().copied());
            Arc::new((kind.clone(), values.collect::<Vec<_>>().into()))
        });
        part
    }
}

/// Cells on their way into one piece. The dictionary is made anew, so that no other part's words
/// have a say in this one's type, or cost it time.
struct Gathered {
    cells: Vec<f64>,
    words: Option<WordsBuilder>,
    plain: Plain,
}

impl Gathered {
    fn new(rows: usize) -> Self {
        Self { cells: Vec::with_capacity(rows), words: None, plain: Plain::Numbers }
    }

    fn add(&mut self, piece: &Piece, rows: &[u32]) {
        let (start, all) = (self.cells.len(), &*piece.cells);
        self.plain = piece.plain;
        self.cells.extend(rows.iter().map(|&row| all[row as usize - piece.first_row]));
        if piece.words.is_none() {
            return;
        }
        // A key repeats one word, which is then looked up once.
        let mut last = None;
        for cell in &mut self.cells[start..] {
            match last {
                Some((old, new)) if old == cell.to_bits() => *cell = new,
                _ if let Some(word) = piece.word(*cell) => {
                    let words = self.words.get_or_insert_default();
                    let new = words.intern(word.text.as_bytes(), word.kind);
                    last = Some((std::mem::replace(cell, new).to_bits(), new));
                }
                _ => {}
            }
        }
    }

    fn finish(self) -> Piece {
        let cells =
            if let [only] = self.cells[..] { Floats::One([only]) } else { self.cells.into() };
        Piece { plain: self.plain, ..Piece::new(cells, self.words) }
    }
}
