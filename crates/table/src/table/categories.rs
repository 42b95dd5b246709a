//! A column's cells as levels: labelled, merged across letter case, and put in order.

use std::cmp::{Ordering, Reverse};

use foldhash::HashMap;

use super::date::{Instant, order_among};
use super::distinct::{Distinct, Exact, is_boolean};
use super::spelling::has_leading_zero;
use super::text::{composed, loosely};
use super::{Cell, CellRules, Column, Decimal, Label, Levels, Mark};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::warning::{Warning, Warnings};

impl Column {
    /// The distinct values in order: numbers by value, text by code point.
    pub fn levels(&self, rules: &CellRules, warnings: &mut Warnings) -> Result<Levels> {
        match &self.consensus {
            Some(consensus) => consensus.levels(self, rules, warnings),
            None => self.levels_counted(None, rules, warnings),
        }
    }

    /// The same, where each row may stand for so many `rows`.
    pub(super) fn levels_counted(
        &self,
        rows: Option<&[usize]>,
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<Levels> {
        let mut distinct = Distinct::of(self, rules)?;
        distinct.drop_placeholders(rules);
        let decimal =
            if distinct.may_hold_lists { Decimal::Seen(Mark::Point) } else { distinct.decimal };
        let value = |&cell: &Cell| Exact::of(cell, decimal);
        let values: Option<Vec<Exact>> = distinct.cells.iter().map(value).collect();
        if self.untyped && values.is_none() {
            self.refuse_lost_spelling(&distinct, rules)?;
        }
        let typed = values.as_ref().and_then(|values| self.typed_labels(&distinct.cells, values));
        let labels = match typed {
            Some(labels) if !self.keeps_spellings(&distinct, &labels, rules)? => labels,
            _ => self.text_labels(&distinct, rows, rules, warnings)?,
        };

        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by(|&a, &b| {
            let by_value = values.as_ref().map_or(Ordering::Equal, |v| compare(v[a], v[b]));
            by_value.then_with(|| match (&labels[a], &labels[b]) {
                (Label::Text(a), Label::Text(b)) => a.cmp(b),
                _ => Ordering::Equal,
            })
        });
        let mut sorted: Vec<Label> = Vec::new();
        let mut places = vec![0; labels.len()];
        for index in order {
            if sorted.last() != Some(&labels[index]) {
                sorted.push(labels[index].clone());
            }
            places[index] = sorted.len() as u32 - 1;
        }
        Ok(Levels { labels: sorted, codes: distinct.into_codes(&places) })
    }

    /// A column that starts with numbers alone is parsed as numbers. If it then turns out to be
    /// text, `1.10` and `1.1` can no longer be told apart.
    fn refuse_lost_spelling(&self, distinct: &Distinct, rules: &CellRules) -> Result<()> {
        if distinct.are_values(rules) {
            return Ok(());
        }
        let is_fraction = |cell: &Cell| matches!(cell, Cell::Number(value) if value.fract() != 0.0);
        let Some(place) = distinct.cells.iter().position(is_fraction) else { return Ok(()) };
        let complaint = "which was read as a number before later rows showed that the column is text. Name \
             the column in categorical, so that every cell is kept as written.";
        Err(self.refuse(Code::AmbiguousData, distinct.first_row(place), complaint))
    }

    /// `1.1` and `1.10` are one dose but two versions, and only the caller can say which.
    fn keeps_spellings(
        &self,
        distinct: &Distinct,
        labels: &[Label],
        rules: &CellRules,
    ) -> Result<bool> {
        let mut spellings = HashMap::default();
        let repeat = distinct.cells.iter().zip(labels).enumerate().find_map(|(place, pair)| {
            let (Cell::Text(text), Cell::Number(value)) = (*pair.0, pair.1.cell()) else {
                return None;
            };
            spellings.insert(value.to_bits(), text).map(|earlier| (place, earlier))
        });
        let Some((place, earlier)) = repeat else { return Ok(false) };
        rules
            .case_sensitive
            .ok_or_else(|| self.ask_whether_alike(distinct.first_row(place), earlier))
    }

    fn ask_whether_alike(&self, row: usize, other: &str) -> Error {
        let complaint = format!(
            "and other rows hold {}. Add case_sensitive=true if they are different levels, or \
             case_sensitive=false if they are one.",
            quoted(other)
        );
        self.refuse(Code::AmbiguousData, row, &complaint)
    }

    /// Numbers or booleans, unless a cell was sent as text or would lose something as a number.
    fn typed_labels(&self, cells: &[Cell], values: &[Exact]) -> Option<Vec<Label>> {
        let stays_text = |cell: &Cell| match cell {
            Cell::Text(text) => !self.untyped || has_leading_zero(text),
            _ => false,
        };
        if cells.iter().any(stays_text) {
            return None;
        }
        let all_booleans = cells.iter().copied().all(is_boolean);
        let label = |&value: &Exact| match value {
            Exact::Integer(value) if all_booleans => Some(Label::Boolean(value == 1)),
            Exact::Integer(value) => serde_json::Number::from_i128(value).map(Label::Number),
            Exact::Float(_) => serde_json::Number::from_f64(value.rounded()).map(Label::Number),
        };
        values.iter().map(label).collect()
    }

    /// Spellings that are `loosely` equal, or the same date, all get the most frequent of them.
    fn text_labels(
        &self,
        distinct: &Distinct,
        rows: Option<&[usize]>,
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<Vec<Label>> {
        let mut texts: Vec<String> =
            distinct.cells.iter().map(|cell| composed(&cell.to_string()).into_owned()).collect();
        let groups = if rules.case_sensitive == Some(true) {
            Vec::new()
        } else {
            spelling_groups(&texts, rules)
        };
        let counts = if groups.is_empty() { Vec::new() } else { distinct.counts(rows) };
        let mut merged = Vec::new();
        for mut group in groups {
            // A model stores only the labels, which must go on showing which number is the day.
            let hides_order = |index: usize| order_among([Cell::Text(&texts[index])]).is_none();
            group.sort_by_key(|&at| (hides_order(at), Reverse(counts[at]), &texts[at]));
            let kept = texts[group[0]].clone();
            for index in group {
                if texts[index] == kept {
                    continue;
                }
                if !rules.folds_case(&kept) {
                    return Err(self.ask_whether_alike(distinct.first_row(index), &kept));
                }
                merged.push(format!("{} as {}", quoted(&texts[index]), quoted(&kept)));
                texts[index].clone_from(&kept);
            }
        }
        if !merged.is_empty() && rules.case_sensitive.is_none() {
            let message = format!(
                "In the column {}, spellings that differ only in case, width, spacing, a closing \
                 mark or the form of a date were read as one level: {}. Add case_sensitive=true to \
                 keep them apart.",
                quoted(self.name()),
                listed(merged)
            );
            warnings.fall_back(Warning::new(
                Code::LevelsMerged,
                message,
                vec![self.name().into()],
            ))?;
        }
        Ok(texts.into_iter().map(Label::Text).collect())
    }
}

/// The places of texts that are one level, in groups of two or more.
fn spelling_groups(texts: &[String], rules: &CellRules) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, smallvec::SmallVec<[usize; 2]>> = HashMap::default();
    let order = order_among(texts.iter().map(|text| Cell::Text(text)));
    for (index, text) in texts.iter().enumerate() {
        let instant = Instant::of(Cell::Text(text), order, false).filter(|_| rules.guesses_dates());
        groups.entry(instant.ok_or_else(|| loosely(text))).or_default().push(index);
    }
    let several = groups.into_values().filter(|group| group.len() > 1);
    let mut several: Vec<_> = several.map(|group| group.into_vec()).collect();
    several.sort();
    several
}

fn compare(a: Exact, b: Exact) -> Ordering {
    match (a, b) {
        (Exact::Integer(a), Exact::Integer(b)) => a.cmp(&b),
        _ => a.rounded().total_cmp(&b.rounded()),
    }
}
