//! Excel workbooks: picks the sheet, and hands its cells on as a grid.

mod grid;
mod merges;
mod parts;
mod reference;
mod sheet;
mod styles;
mod value;
mod workbook;
mod xml;

use parts::Parts;
use sheet::Sheet;
use value::Value;
use workbook::{Tab, Workbook};

use super::binary::{DecodedSize, FileKind, whole};
use super::header::LONGEST_PREAMBLE;
use super::wanted::Wanted;
use super::{Incoming, ReadOptions, Source};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, Table, same_name};

const XLSX: FileKind = FileKind("xlsx");
/// Memory for each byte of XML: a short filled cell takes 16 bytes there and 48 here.
const MEMORY_PER_XML_BYTE: usize = 3;
/// A header usually lies within this many rows of the first filled one.
const PREVIEW_ROWS: u32 = 50;
/// Each is looked for among all the previewed cells.
const MOST_SOUGHT_FEATURES: usize = 50;

pub(super) fn read(
    input: Incoming,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Table> {
    let (file, _claims) = whole(input, source, job)?;
    let parts = Parts::inflate(&file, source.limits, job)?;
    let _cells_claim = job.reserve(MEMORY_PER_XML_BYTE * parts.bytes())?;
    let workbook = Workbook::open(&parts, job)?;
    let tab = match options.peek::<ReadOptions>()?.sheet {
        Some(wanted) => named_sheet(&workbook, &wanted)?,
        None => data_sheet((&workbook, &parts), PREVIEW_ROWS, source, options, job)?,
    };
    read_grid(&Sheet::read(&parts.text(&tab.path)?, &workbook, job)?, source, options, job)
}

fn named_sheet<'a>(workbook: &'a Workbook, wanted: &str) -> Result<&'a Tab> {
    let tabs = &workbook.sheets;
    let by_name = tabs.iter().find(|tab| same_name(&tab.name, wanted));
    let by_number = || tabs.get(wanted.trim().parse::<usize>().ok()?.checked_sub(1)?);
    let tab = by_name.or_else(by_number).ok_or_else(|| {
        let names = listed(tabs.iter().map(|tab| quoted(&tab.name)));
        Error::invalid_option(format!(
            "There is no sheet {}. The sheets are {names}.",
            quoted(wanted)
        ))
    })?;
    tab.has_cells.then_some(tab).ok_or_else(|| {
        let name = quoted(&tab.name);
        Error::invalid_option(format!("The sheet {name} is a chart or the like, and has no cells."))
    })
}

/// The one visible sheet that stands out as the data, from among covers, notes and summaries.
fn data_sheet<'a>(
    (workbook, parts): (&'a Workbook, &Parts),
    preview_rows: u32,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<&'a Tab> {
    let wanted = Wanted::new(source, options);
    let features = source.model.into_iter().flat_map(|model| model.features).map(String::as_str);
    let needed = wanted.landmarks().chain(features.take(MOST_SOUGHT_FEATURES));
    let mut ranked = Vec::new();
    for tab in workbook.sheets.iter().filter(|tab| tab.has_cells && !tab.is_hidden) {
        let xml = parts.text(&tab.path)?;
        let filled = Sheet::preview(&xml, workbook, preview_rows, job)?;
        let cells = || filled.iter().map(Value::cell);
        let names = |name: &str| {
            cells().any(|cell| matches!(cell, Cell::Text(text) if same_name(text, name)))
        };
        let has_columns = needed.clone().all(names);
        let has_numbers = cells().any(|cell| matches!(cell, Cell::Number(_) | Cell::Shown(..)));
        ranked.push(((!filled.is_empty(), has_columns, has_numbers), tab));
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max().filter(|(is_filled, ..)| *is_filled);
    let deepest = LONGEST_PREAMBLE as u32 + 1;
    if ranked.len() > 1 && preview_rows < deepest && matches!(best, Some((_, false, _))) {
        return data_sheet((workbook, parts), deepest, source, options, job);
    }
    ranked.retain(|(rank, _)| Some(*rank) == best);
    match ranked.as_slice() {
        [] => Err(Error::new(Code::InvalidTable, "No visible sheet of the workbook holds a cell.")),
        [(_, tab)] => Ok(tab),
        several => {
            let names = listed(several.iter().map(|(_, tab)| quoted(&tab.name)));
            let detail =
                format!("Several sheets could be the table: {names}. Choose one with sheet=.");
            Err(Error::new(Code::AmbiguousData, detail))
        }
    }
}

fn read_grid(sheet: &Sheet, source: &Source, options: &Options, job: &Job) -> Result<Table> {
    let (mut first, mut end, mut text) = (usize::MAX, 0, 0);
    for ((_, column), value) in sheet.cells() {
        (first, end) = (first.min(*column as usize), end.max(*column as usize + 1));
        // A shared string is stored once, however many cells repeat it.
        text += if let Cell::Text(text) = value.cell() { text.len() as u64 } else { 0 };
    }
    let width = end.saturating_sub(first);
    source.limits.check_columns(width)?;
    let decoded = DecodedSize::new(source.limits);
    decoded.add_cells(sheet.rows().count() as u64, width)?;
    decoded.add(text)?;

    let dense = sheet.rows().map(|filled| {
        let mut row = vec![Cell::Missing; width];
        filled.iter().for_each(|(at, value)| row[at.1 as usize - first] = value.cell());
        (filled[0].0.0, row)
    });
    grid::read(dense, first as u32, sheet, source, options, job)
}
