//! A column's cells as numbers, once its type is known or has been decided.

use super::census::Census;
use super::convert::Converter;
use super::meaning::{INFINITE, Meaning};
use super::typing::{Evidence, Verdict};
use super::words::Word;
use super::{CellRules, Column, ColumnKind, ColumnType, Declared, Numbers};
use crate::error::{Code, Result};

/// What all of a column's cells say that it is.
pub enum Reading {
    /// No cell is filled.
    Empty,
    Numbers(ColumnType, Numbers),
    /// Text, which `Column::levels` reads.
    Text {
        distinct: usize,
        filled: usize,
    },
}

impl Column {
    /// Decides the column's type from all its cells.
    pub fn read(&self, rules: &CellRules) -> Result<Reading> {
        if let Some((kind, numbers)) = self.settled.as_deref()
            && numbers.iter().any(|value| !value.is_nan())
        {
            return Ok(Reading::Numbers(kind.clone(), numbers.clone()));
        }
        if let Some(consensus) = &self.consensus {
            return consensus.read(self, rules);
        }
        let pieces = self.filled_pieces(rules);
        let census = Census::of(self, &pieces, rules)?;
        if census.has_unusable {
            self.refuse_unusable(rules)?;
        }
        if census.filled == 0 {
            return Ok(Reading::Empty);
        }
        let evidence = Evidence { column: self, pieces: &pieces, census: &census, rules };
        let mut kind = match evidence.verdict()? {
            Verdict::Numeric(kind) => kind,
            Verdict::Text { distinct } => {
                return Ok(Reading::Text { distinct, filled: census.filled + census.placeholders });
            }
        };
        let numbers = Converter::new(evidence, &kind, true).convert()?;
        if let ColumnType::Quantity(style) = &mut kind
            && style.unit.as_deref() == Some("%")
        {
            style.fractions_below = fraction_bound(&numbers, census.shown > 0);
        }
        Ok(Reading::Numbers(kind, numbers))
    }

    /// For a use that needs numbers: what the cells of a factor say by themselves.
    pub fn read_undeclared(&self, rules: &CellRules) -> Result<Option<Reading>> {
        let undeclared = || Self { declared: Declared::Nothing, ..self.clone() }.read(rules);
        (self.declared == Declared::Levels).then(undeclared).transpose()
    }

    /// What `read` takes the column for, even if some of its cells are then refused.
    pub(super) fn kind(&self, rules: &CellRules) -> Result<ColumnKind> {
        let pieces = self.filled_pieces(rules);
        let census = Census::of(self, &pieces, rules)?;
        let evidence = Evidence { column: self, pieces: &pieces, census: &census, rules };
        Ok(match evidence.verdict()? {
            Verdict::Numeric(kind) => ColumnKind::Numbers(kind),
            Verdict::Text { .. } => ColumnKind::Text,
        })
    }

    /// Reads the cells as a type that is already known. Any other cell is an error that quotes it.
    pub fn numbers(&self, kind: &ColumnType, rules: &CellRules) -> Result<Numbers> {
        if matches!(kind, ColumnType::Number | ColumnType::Quantity(_))
            && kind.number_style().fractions_below == 0.0
            && rules.na_values.is_none()
            && self.is_plain()
        {
            let mut numbers = Numbers::default();
            for piece in &self.pieces {
                numbers.push_within(
                    piece.bounds,
                    piece.cells.clone(),
                    piece.plain_count < piece.rows(),
                );
            }
            return Ok(numbers);
        }
        if let Some((_, numbers)) = self.settled.as_deref().filter(|settled| settled.0 == *kind) {
            return Ok(numbers.clone());
        }
        let pieces = self.filled_pieces(rules);
        let census = Census::of(self, &pieces, rules)?;
        let evidence = Evidence { column: self, pieces: &pieces, census: &census, rules };
        Converter::new(evidence, kind, false).convert()
    }

    /// Fails at the first cell that is neither a number nor a possible level.
    pub(super) fn refuse_unusable(&self, rules: &CellRules) -> Result<()> {
        let complaint = |word: Word| match (Meaning::of(word, rules), word.kind) {
            (Meaning::Unusable(complaint), _) => Some(complaint),
            (Meaning::Infinite, _) => Some(INFINITE),
            _ => None,
        };
        let suspect = |word: &Word| word.kind != super::WordKind::Text;
        for piece in &self.pieces {
            if !piece.words().filter(suspect).any(|word| complaint(word).is_some()) {
                continue;
            }
            for (row, &cell) in (piece.first_row..).zip(piece.cells.iter()) {
                if let Some(complaint) = piece.word(cell).filter(suspect).and_then(complaint) {
                    return Err(self.refuse(Code::InvalidValue, row, complaint));
                }
            }
        }
        Ok(())
    }
}

/// The size below which a bare number may be one of these percentages as a fraction.
///
/// That is the greatest as a fraction, doubled for a margin. Whatever else reads a workbook gives
/// fractions, but percentages that came as text lose only their sign, so there a size like theirs is
/// trusted.
fn fraction_bound(percentages: &Numbers, from_workbook: bool) -> f64 {
    let sizes = || percentages.iter().map(f64::abs).filter(|&size| size > 0.0);
    let bound = 2.0 * sizes().fold(0.0, f64::max) / 100.0;
    if from_workbook { bound } else { sizes().fold(bound, f64::min) }
}
