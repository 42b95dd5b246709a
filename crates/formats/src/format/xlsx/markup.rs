//! What a sheet says about its cells that the library does not hand on with their values.

use calamine::Dimensions;
use foldhash::HashSet;
use memchr::memmem;
use quick_xml::events::Event;

use super::XLSX;
use super::package::{self, attribute, is_set};
use super::slices::Parts;
use crate::error::Result;
use crate::job::Job;

/// A row and a column, each from 0.
type Position = (u32, u32);

/// Each list is in order.
#[derive(Default)]
pub struct Markup {
    pub merged: Vec<Dimensions>,
    pub hidden: Vec<u32>,
    /// The formulas that have no result, because no spreadsheet has opened the workbook.
    pub uncalculated: Vec<Position>,
}

/// A cell, as far as it has been read.
#[derive(Default)]
struct Saved {
    is_text: bool,
    is_formula: bool,
    has_result: bool,
    is_zero: bool,
}

impl Markup {
    /// Of the workbook's sheet with this index.
    pub fn read(parts: &Parts, sheet: usize, job: &Job) -> Result<Self> {
        let package::Sheet { xml, awaits_calculation } = package::sheet(parts, sheet)?;
        // Merged ranges are listed after the rows, most of which have nothing to tell.
        let after_rows = memmem::rfind(xml.as_bytes(), b"sheetData>").unwrap_or(0);
        let before_rows = memmem::find(xml.as_bytes(), b"sheetData").unwrap_or(0).min(after_rows);
        let rows = &xml.as_bytes()[before_rows..after_rows];
        let needs_rows = may_hide_rows(rows) || may_lack_results(rows, awaits_calculation);
        Self::scan(if needs_rows { &xml } else { &xml[after_rows..] }, awaits_calculation, job)
    }

    fn scan(xml: &str, awaits_calculation: bool, job: &Job) -> Result<Self> {
        let (mut markup, mut reader) = (Self::default(), package::reader(xml));
        let (mut at, mut cell, mut array) = ((0, 0), Saved::default(), None::<Dimensions>);
        let (mut zeros, mut calculated_columns) = (Vec::new(), HashSet::default());
        loop {
            match reader.read_event().map_err(|error| XLSX.damaged(error))? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "row" => {
                        job.check()?;
                        at = (attribute(&tag, "r").and_then(|r| row(&r)).unwrap_or(at.0), 0);
                        markup.hidden.extend(is_set(&tag, "hidden").then_some(at.0));
                    }
                    "c" => {
                        at = attribute(&tag, "r").and_then(|r| position(&r)).unwrap_or(at);
                        cell = Saved {
                            is_text: attribute(&tag, "t").is_some_and(|kind| kind == "str"),
                            is_formula: array.is_some_and(|array| array.contains(at.0, at.1)),
                            ..Saved::default()
                        };
                    }
                    "f" => {
                        cell.is_formula = true;
                        // Of an array formula's cells, only the first says that it is one.
                        if attribute(&tag, "t").is_some_and(|kind| kind == "array") {
                            array = attribute(&tag, "ref").and_then(|text| range(&text));
                        }
                    }
                    "v" | "is" if cell.is_formula => {
                        let text =
                            reader.read_text(tag.name()).map_err(|error| XLSX.damaged(error))?;
                        cell.has_result = cell.is_text || !text.is_empty();
                        cell.is_zero = &*text == "0";
                    }
                    "mergeCell" => {
                        markup.merged.extend(attribute(&tag, "ref").and_then(|text| range(&text)))
                    }
                    _ => {}
                },
                Event::End(tag) if tag.local_name().as_ref() == "row" => {
                    at.0 = at.0.saturating_add(1)
                }
                Event::End(tag) if tag.local_name().as_ref() == "c" => {
                    match cell {
                        Saved { is_formula: false, .. } => {}
                        Saved { has_result: false, .. } => markup.uncalculated.push(at),
                        Saved { is_zero: true, .. } if awaits_calculation => zeros.push(at),
                        _ => drop(calculated_columns.insert(at.1)),
                    }
                    at.1 = at.1.saturating_add(1);
                }
                Event::Eof => break,
                _ => {}
            }
        }
        // XlsxWriter saves 0 for every formula, unless its caller gave it the results.
        markup.uncalculated.extend(zeros.iter().filter(|at| !calculated_columns.contains(&at.1)));
        markup.uncalculated.sort_unstable();
        markup.merged.sort_unstable_by_key(|range| range.start);
        markup.hidden.sort_unstable();
        Ok(markup)
    }
}

/// LibreOffice writes `hidden="false"` on every row that is shown.
fn may_hide_rows(rows: &[u8]) -> bool {
    const NAME: &[u8] = b"hidden=";
    memmem::find_iter(rows, NAME).any(|at| matches!(rows[at + NAME.len()..], [_, b'1' | b't', ..]))
}

/// Whether any formula is followed by something other than a result that can be trusted.
fn may_lack_results(rows: &[u8], awaits_calculation: bool) -> bool {
    memmem::find_iter(rows, b"f>").any(|at| match rows[at + 2..].strip_prefix(b"<v>") {
        Some([b'0', b'<', ..]) => awaits_calculation,
        Some([b'<', ..]) => true,
        Some(_) => false,
        // The tag that opens a formula ends in the same way.
        None => rows[..at].last() != Some(&b'<'),
    })
}

fn row(number: &str) -> Option<u32> {
    number.parse::<u32>().ok()?.checked_sub(1)
}

/// Of a reference such as `AB12`.
fn position(reference: &str) -> Option<Position> {
    let (letters, number) = reference.split_at(reference.find(|c: char| !c.is_ascii_alphabetic())?);
    let column = letters.bytes().try_fold(0_u32, |column, letter| {
        column.checked_mul(26)?.checked_add((letter.to_ascii_uppercase() - b'A' + 1).into())
    })?;
    Some((row(number)?, column.checked_sub(1)?))
}

fn range(reference: &str) -> Option<Dimensions> {
    let (start, end) = reference.split_once(':')?;
    Some(Dimensions { start: position(start)?, end: position(end)? })
}
