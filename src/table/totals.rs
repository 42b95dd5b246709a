//! Finds a row that sums up the others, which must not be fitted as if it were one of them.

use super::{CellRules, Column, ColumnType, Numbers, Reading, Table};
use crate::error::{Code, Error, Result, quoted};

const LABELS: &str = "total totals subtotal sub-total sum average avg mean overall summe gesamt \
    gesamtergebnis totaal totale totalt suma somme 合計 合计 итого";
/// Each labelled row costs a pass over the numbers, and one proof is enough.
const MOST_CHECKED_ROWS: usize = 4;
/// Totals are often rounded, or made from cells that were rounded afterwards.
const ROUNDING: f64 = 1e-4;
/// With fewer rows above it, a row such as the 6 after 1, 2, 3 is a sum by chance.
const FEWEST_SUMMED_ROWS: usize = 5;

impl Table {
    /// Fails on a row that is labelled as a total, or a last row that is the sum of all the others.
    pub fn refuse_totals(&self) -> Result<()> {
        if self.rows < 3 || self.positional {
            return Ok(());
        }
        let refusal = |row: usize, sign: String| {
            let detail = format!(
                "Row {} looks like a totals row: {sign}. Delete it and send the table again.",
                row + 1
            );
            Error::new(Code::InvalidTable, detail).at_row(row)
        };
        for column in &self.columns {
            if let Some(row) = self.labelled_total(column) {
                let sign = format!("it is labelled {}", quoted(&column.cell_text(row)));
                return Err(refusal(row, sign).in_column(column.name()));
            }
        }
        if self.ends_with_sums() {
            return Err(refusal(self.rows - 1, "its numbers are the sums of those above".into()));
        }
        Ok(())
    }

    /// A level may be called `Total` or `Average` too, so the numbers must bear the label out,
    /// unless the last row is the only one to say that it is a total.
    fn labelled_total(&self, column: &Column) -> Option<usize> {
        let labelled = column.pieces.iter().filter(|piece| piece.words().any(|w| is_label(w.text)));
        let rows = labelled.flat_map(|piece| {
            let cells = (piece.first_row..).zip(piece.cells.iter());
            cells.filter(|cell| piece.word(*cell.1).is_some_and(|word| is_label(word.text)))
        });
        let rows: Vec<usize> = rows.map(|cell| cell.0).take(MOST_CHECKED_ROWS).collect();
        if rows == [self.rows - 1] && column.cell_text(rows[0]).to_lowercase().contains("total") {
            return Some(rows[0]);
        }
        let alone = rows.len() == 1;
        let mut start = 0;
        rows.into_iter().find(|&row| {
            let above = std::mem::replace(&mut start, row + 1)..row;
            let is_last = row + 1 == self.rows;
            let (mut agree, mut differ) = (0, 0);
            for numbers in self.amounts().filter(|numbers| at(numbers, row).abs() > 0.0) {
                let value = at(&numbers, row);
                let (sum, count) = sum_of(&numbers, above.clone());
                let (below, count_below) = sum_of(&numbers, row + 1..self.rows);
                let sums_up = (count > 1 && is_close(sum, value))
                    || (alone && row == 0 && count_below > 1 && is_close(below, value))
                    || (alone && is_last && count > 2 && is_close(sum / count as f64, value));
                *(if sums_up { &mut agree } else { &mut differ }) += 1;
            }
            agree > 0 && (agree > differ || (alone && is_last))
        })
    }

    fn ends_with_sums(&self) -> bool {
        let last = self.rows - 1;
        let mut summed = 0;
        for numbers in self.amounts().filter(|numbers| at(numbers, last).abs() > 0.0) {
            if !is_close(sum_of(&numbers, 0..last).0, at(&numbers, last)) {
                return false;
            }
            summed += 1;
        }
        let has_gap = || self.columns.iter().any(|column| column.cell_text(last).is_empty());
        summed > 1 && (last >= FEWEST_SUMMED_ROWS || has_gap())
    }

    /// The columns that can be summed.
    fn amounts(&self) -> impl Iterator<Item = Numbers> {
        let starts_with_number = |column: &&Column| {
            let mut texts = (0..2).map(|row| column.cell_text(row));
            texts.any(|text| text.is_empty() || super::spelling::Spelled::parse(&text).is_some())
        };
        let candidates = self.columns.iter().filter(|column| !column.is_index());
        candidates.filter(starts_with_number).filter_map(|column| {
            match column.read(&CellRules::default()) {
                Ok(Reading::Numbers(ColumnType::Number | ColumnType::Quantity(_), all)) => {
                    Some(all)
                }
                _ => None,
            }
        })
    }
}

fn is_label(text: &str) -> bool {
    const LONGEST: usize = 40;
    let text = text.trim().trim_end_matches(':');
    let is_known = |word: &str| LABELS.split(' ').any(|label| label.eq_ignore_ascii_case(word));
    let is_total = |word: &str| word.eq_ignore_ascii_case("total");
    text.len() <= LONGEST
        && !text.ends_with(|c: char| c.is_ascii_digit() && !text.contains(' '))
        && (text.split(' ').any(is_total) || (!text.contains([' ', '_']) && is_known(text)))
}

fn at(numbers: &Numbers, row: usize) -> f64 {
    numbers.slices(row..row + 1).flatten().next().copied().unwrap_or(f64::NAN)
}

/// The sum and the count of the filled cells.
fn sum_of(numbers: &Numbers, rows: std::ops::Range<usize>) -> (f64, usize) {
    let filled = numbers.slices(rows).flatten().filter(|value| !value.is_nan());
    filled.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1))
}

fn is_close(sum: f64, value: f64) -> bool {
    (sum - value).abs() <= ROUNDING * value.abs()
}
