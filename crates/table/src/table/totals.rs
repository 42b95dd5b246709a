//! Finds a row that sums up the others, which must not be fitted as if it were one of them.

use std::cell::OnceCell;
use std::ops::Range;

use super::spelling::Spelled;
use super::text::trimmed;
use super::{CellRules, Column, ColumnType, Numbers, Piece, Reading, Table};
use crate::error::{Code, Error, Result, quoted};

const TOTALS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sub-total"];
const SUMS: [&str; 13] = [
    "sum",
    "all",
    "overall",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totaal",
    "totale",
    "totalt",
    "suma",
    "somme",
    "合計",
    "合计",
];
const MEANS: [&str; 5] = ["average", "avg", "mean", "mittelwert", "moyenne"];
const LONGEST_LABEL: usize = 40;

/// Each labelled row costs a pass over the numbers, and one proof is enough.
const MOST_CHECKED_ROWS: usize = 4;
/// Sums are often of cells that were rounded afterwards, and means are rounded themselves.
const SUM_ROUNDING: f64 = 1e-4;
const MEAN_ROUNDING: f64 = 2e-3;
/// With fewer rows above it, a row such as the 6 after 1, 2, 3 is a sum by chance.
const FEWEST_SUMMED_ROWS: usize = 5;
/// A total may be out of date, or include rows that are not listed, but is not much below the sum.
const LEAST_SHARE_OF_SUM: f64 = 0.8;
/// An average with weights lies within about this many standard errors of the plain one.
const AVERAGE_ERRORS: f64 = 3.0;
/// How far from 2 the ratio of neighbours may be in a series that doubles.
const DOUBLING_NOISE: f64 = 0.2;

/// What a cell's text says of its row.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Total,
    /// Like `Total`, in words that a level might have too.
    Sum,
    Mean,
}

impl Claim {
    fn of(text: &str) -> Option<Self> {
        let text = trimmed(text).trim_end_matches(':');
        // Ids and dates leave here: a label with a digit also has "total", and so an l.
        let (has_digit, has_l) =
            text.bytes().take(LONGEST_LABEL).fold((false, false), |(digit, l), byte| {
                (digit | byte.is_ascii_digit(), l | byte.eq_ignore_ascii_case(&b'l'))
            });
        if text.len() > LONGEST_LABEL || (has_digit && !has_l) {
            return None;
        }
        let among =
            |labels: &[&str], text: &str| labels.iter().any(|l| l.eq_ignore_ascii_case(text));
        let has_total = || text.contains(' ') && text.split(' ').any(|word| among(&TOTALS, word));
        if among(&TOTALS, text) {
            Some(Self::Total)
        } else if among(&MEANS, text) {
            Some(Self::Mean)
        } else {
            (among(&SUMS, text) || has_total()).then_some(Self::Sum)
        }
    }
}

impl Table {
    /// Fails on a row that is no observation, but a heading or a total.
    pub fn refuse_other_rows(&self, rules: &CellRules) -> Result<()> {
        if self.rows < 3 || self.positional || self.is_part {
            return Ok(());
        }
        self.refuse_headings(rules)?;
        let numbers = vec![OnceCell::new(); self.columns.len()];
        Search { table: self, rules, numbers }.refuse_totals()
    }
}

struct Search<'a> {
    table: &'a Table,
    rules: &'a CellRules,
    /// Of each column that holds amounts, once they have been needed.
    numbers: Vec<OnceCell<Option<Numbers>>>,
}

impl Search<'_> {
    /// Fails on a row that is labelled as a total, or a last row that is the sum of all the others.
    fn refuse_totals(&self) -> Result<()> {
        let refusal = |row: usize, sign: String| {
            let detail = format!(
                "Row {} looks like a totals row: {sign}. Leave it out with {}. If it is an \
                 observation, move it between two others.",
                row + 1,
                self.table.option_to_skip(row..row + 1)
            );
            Error::new(Code::InvalidTable, detail).at_row(row)
        };
        for column in &self.table.columns {
            if let Some(row) = self.labelled_total(column)? {
                let sign = format!("it is labelled {}", quoted(&column.cell_text(row)));
                return Err(refusal(row, sign).in_column(column.name()));
            }
        }
        if self.ends_with_sums() {
            return Err(refusal(
                self.table.rows - 1,
                "its numbers are the sums of those above".into(),
            ));
        }
        Ok(())
    }

    /// A level may be called `All` or `Average` too, so the numbers must bear the label out.
    /// Where the last row is the only one to say `Total`, they must speak against it.
    fn labelled_total(&self, column: &Column) -> Result<Option<usize>> {
        let first = |piece| Ok(claims(piece).take(MOST_CHECKED_ROWS).collect::<Vec<_>>());
        let mut claims = column.each_piece(&column.pieces, first)?.concat();
        claims.truncate(MOST_CHECKED_ROWS);
        if claims == [(self.table.rows - 1, Claim::Total)] && !self.ends_with_observation(column) {
            return Ok(Some(self.table.rows - 1));
        }
        let is_rare = claims.len() < MOST_CHECKED_ROWS;
        let mut start = 0;
        let holds = |&(row, claim): &(usize, Claim)| {
            let above = std::mem::replace(&mut start, row + 1)..row;
            let at_bottom = is_rare && row + claims.len() >= self.table.rows;
            let summarised = if is_rare && row == 0 { 1..self.table.rows } else { above };
            if claim == Claim::Mean && !at_bottom {
                return false;
            }
            let (agree, differ) = self.votes(row, summarised, claim);
            match claim {
                Claim::Mean => agree > differ,
                _ if at_bottom => agree > 0,
                Claim::Total => agree > differ,
                Claim::Sum => agree > differ.max(1) && (is_rare || row >= FEWEST_SUMMED_ROWS),
            }
        };
        Ok(claims.iter().copied().find(holds).map(|found| found.0))
    }

    /// How many columns have in `row` what `claim` says of the `summarised` rows, and how many not.
    fn votes(&self, row: usize, summarised: Range<usize>, claim: Claim) -> (usize, usize) {
        let verdicts = self.amounts(row).map(|(all, value)| agrees(all, &summarised, claim, value));
        verdicts.fold((0, 0), |(yes, no), agrees| {
            (yes + usize::from(agrees), no + usize::from(!agrees))
        })
    }

    /// Whether the last row is a company or a brand that is called Total: it is as full as the
    /// first, no number of it is near a sum, and they are not an average of the others.
    fn ends_with_observation(&self, labels: &Column) -> bool {
        let last = self.table.rows - 1;
        let is_gap =
            |column: &Column| column.cell_text(last).is_empty() && !column.cell_text(0).is_empty();
        let (mut is_summed, mut is_outside, mut distances) = (false, false, Vec::new());
        for (all, value) in self.amounts(last) {
            let above = || filled(all, 0..last);
            let (sum, count) = (above().sum::<f64>(), above().count() as f64);
            let is_largest = above().all(|other| other.abs() < value.abs());
            is_summed |= is_largest && value / sum >= LEAST_SHARE_OF_SUM;
            is_outside |= above().all(|other| other < value) || above().all(|other| other > value);
            let squares: f64 = above().map(|other| (other - sum / count).powi(2)).sum();
            let squared_error = squares / (count * (count - 1.0));
            distances
                .extend((squares > 0.0).then(|| (value - sum / count).powi(2) / squared_error));
        }
        let is_central = !is_outside
            && distances.iter().sum::<f64>() <= AVERAGE_ERRORS.powi(2) * distances.len() as f64;
        labels.cell_text(last).eq_ignore_ascii_case("total")
            && last >= FEWEST_SUMMED_ROWS
            && !(is_summed || is_central || self.table.columns.iter().any(is_gap))
    }

    fn ends_with_sums(&self) -> bool {
        let (last, mut summed, mut doubles) = (self.table.rows - 1, 0, true);
        let all_agree = self.amounts(last).all(|(all, value)| {
            summed += 1;
            doubles &= ends_by_doubling(all, self.table.rows);
            agrees(all, &(0..last), Claim::Sum, value)
        });
        let has_gap = || self.table.columns.iter().any(|column| column.cell_text(last).is_empty());
        all_agree && summed > 1 && !doubles && (last >= FEWEST_SUMMED_ROWS || has_gap())
    }

    /// The columns of numbers that have something other than zero in `row`, each with that value.
    fn amounts(&self, row: usize) -> impl Iterator<Item = (&Numbers, f64)> {
        let read = |column: &Column| match column.read(self.rules) {
            Ok(Reading::Numbers(ColumnType::Number | ColumnType::Quantity(_), all)) => Some(all),
            _ => None,
        };
        let columns = self.table.columns.iter().zip(&self.numbers);
        columns.filter(|(column, _)| !column.is_index()).filter_map(move |(column, numbers)| {
            Spelled::parse(&column.cell_text(row))?;
            let all = numbers.get_or_init(|| read(column)).as_ref()?;
            let value = *all.slices(row..row + 1).flatten().next()?;
            (value.abs() > 0.0).then_some((all, value))
        })
    }
}

/// The rows of a piece that are labelled as summaries.
fn claims(piece: &Piece) -> impl Iterator<Item = (usize, Claim)> {
    let has_any = piece.words().any(|word| Claim::of(word.text).is_some());
    let cells = (piece.first_row..).zip(if has_any { &piece.cells[..] } else { &[] });
    cells.filter_map(|(row, &cell)| Some((row, Claim::of(piece.word(cell)?.text)?)))
}

fn filled(all: &Numbers, rows: Range<usize>) -> impl Iterator<Item = f64> {
    all.slices(rows).flatten().copied().filter(|value| !value.is_nan())
}

/// In a series such as 1, 2, 4, 8, every number is about the sum of those before it.
fn ends_by_doubling(all: &Numbers, rows: usize) -> bool {
    let end: Vec<f64> = filled(all, rows.saturating_sub(FEWEST_SUMMED_ROWS)..rows).collect();
    end.len() == FEWEST_SUMMED_ROWS
        && end.windows(2).all(|pair| (pair[1] / pair[0] - 2.0).abs() <= DOUBLING_NOISE)
}

/// Of the filled cells. Every fit asks this of one whole column, so it sums several at once.
fn sum_and_count(all: &Numbers, rows: Range<usize>) -> (f64, usize) {
    const LANES: usize = 8;
    let (mut sums, mut count) = ([0.0; LANES], 0);
    let mut add = |run: &[f64]| {
        for (sum, &value) in sums.iter_mut().zip(run) {
            *sum += if value.is_nan() { 0.0 } else { value };
            count += usize::from(!value.is_nan());
        }
    };
    for (runs, rest) in all.slices(rows).map(<[f64]>::as_chunks::<LANES>) {
        runs.iter().for_each(|run| add(run));
        add(rest);
    }
    (sums.iter().sum(), count)
}

fn agrees(all: &Numbers, rows: &Range<usize>, claim: Claim, value: f64) -> bool {
    let (sum, count) = sum_and_count(all, rows.clone());
    let is_close = |expected: f64, rounding| (expected - value).abs() <= rounding * value.abs();
    match claim {
        Claim::Mean => count > 2 && is_close(sum / count as f64, MEAN_ROUNDING),
        Claim::Total | Claim::Sum => count > 1 && is_close(sum, SUM_ROUNDING),
    }
}
