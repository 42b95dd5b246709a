//! Excel workbooks: picks the sheet, and hands its cells on as a grid.

mod grid;
mod markup;
mod merges;
mod package;
mod slices;

use std::io::Cursor;

use calamine::{CellErrorType, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use rayon::prelude::*;
use serde::Deserialize;

use markup::Markup;
use slices::Parts;

use super::binary::{FileKind, Tally, whole};
use super::header::LONGEST_PREAMBLE;
use super::{Incoming, ReadOptions, Source};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, Table, days_since_epoch, same_name};

const XLSX: FileKind = FileKind("xlsx");
/// Memory for each byte of XML: the shortest filled cell takes 15 bytes there and 40 here.
const MEMORY_PER_XML_BYTE: usize = 3;
/// A header usually lies within this many rows of the first filled one.
const PREVIEW_ROWS: u32 = 50;
const UNCALCULATED: &str = "(a formula never calculated: recalculate the workbook and save it)";

type Workbook = Xlsx<Cursor<Vec<u8>>>;
type Filled<'a> = calamine::Cell<DataRef<'a>>;

pub(super) fn read(
    input: Incoming,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Table> {
    let (file, _claims) = whole(input, source, job)?;
    let parts = Parts::inflate(&file, source.limits, job)?;
    let sliced_bytes = parts.bytes() + (parts.slice_count() - 1) * parts.common_bytes();
    let _slices_claim = job.reserve(sliced_bytes)?;
    let slices = job.map(parts.slice_count(), |index| {
        parts.slice(index).map_err(|error| XLSX.damaged(error))
    })?;

    // The last share is claimed once the parts have given theirs back.
    let mut cells_claim = job.reserve((MEMORY_PER_XML_BYTE - 1) * sliced_bytes)?;
    XLSX.guarded(|| {
        let opened = slices.into_par_iter().map(|slice| Xlsx::new(Cursor::new(slice)));
        let mut workbooks =
            opened.collect::<Result<Vec<_>, _>>().map_err(|error| XLSX.damaged(error))?;
        let sheet = match options.peek::<ReadOptions>()?.sheet {
            Some(wanted) => named_sheet(&workbooks[0], &wanted)?,
            None => data_sheet(&mut workbooks, PREVIEW_ROWS, source, options, job)?,
        };
        let index = workbooks[0].sheet_names().iter().take_while(|&name| *name != sheet).count();
        let markup = Markup::read(&parts, index, job)?;
        drop(parts);
        cells_claim.grow_to(MEMORY_PER_XML_BYTE * sliced_bytes)?;
        let runs = workbooks.par_iter_mut().map(|workbook| {
            let mut cells = Vec::new();
            add_filled_cells(&mut cells, workbook, &sheet, u32::MAX, job)?;
            Ok::<_, Error>(cells)
        });
        let mut cells = runs
            .try_reduce_with(|mut cells, next| {
                cells.extend(next);
                Ok(cells)
            })
            .transpose()?
            .unwrap_or_default();
        // The sort is stable, so these come after, and replace, whatever was saved for them.
        let pending = |&at| Filled::new(at, DataRef::Error(CellErrorType::GettingData));
        cells.extend(markup.uncalculated.iter().map(pending));
        cells.sort_by_key(Filled::get_position);
        read_grid(&cells, &markup, source, options, job)
    })
}

fn named_sheet(workbook: &Workbook, wanted: &str) -> Result<String> {
    let names = workbook.sheet_names();
    let by_name = names.iter().find(|name| same_name(name, wanted));
    let by_number = || names.get(wanted.trim().parse::<usize>().ok()?.checked_sub(1)?);
    by_name.or_else(by_number).cloned().ok_or_else(|| {
        let names = listed(names.iter().map(|name| quoted(name)));
        Error::invalid_option(format!(
            "There is no sheet {}. The sheets are {names}.",
            quoted(wanted)
        ))
    })
}

#[derive(Deserialize)]
struct Target {
    target: Option<String>,
}

/// The one visible sheet that stands out as the data, from among covers, notes and summaries.
fn data_sheet(
    workbooks: &mut [Workbook],
    preview_rows: u32,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<String> {
    let target = options.peek::<Target>()?.target;
    let wanted = source.model.map_or(target.as_slice(), |model| model.features);
    let mut ranked = Vec::new();
    for sheet in workbooks[0].sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let mut cells = Vec::new();
            for workbook in &mut *workbooks {
                add_filled_cells(&mut cells, workbook, &sheet.name, preview_rows, job)?;
            }
            let values = || cells.iter().map(|cell| as_cell(cell.get_value()));
            let names = |name: &str| {
                values().any(|cell| matches!(cell, Cell::Text(text) if same_name(text, name)))
            };
            let has_columns = wanted.iter().take(PREVIEW_ROWS as usize).all(|name| names(name));
            let has_numbers = values().any(|cell| matches!(cell, Cell::Number(_)));
            ranked.push(((!cells.is_empty(), has_columns, has_numbers), sheet.name));
        }
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max().filter(|(is_filled, ..)| *is_filled);
    let deepest = LONGEST_PREAMBLE as u32 + 1;
    if ranked.len() > 1 && preview_rows < deepest && matches!(best, Some((_, false, _))) {
        return data_sheet(workbooks, deepest, source, options, job);
    }
    ranked.retain(|(rank, _)| Some(*rank) == best);
    match ranked.as_slice() {
        [] => Err(Error::new(Code::InvalidTable, "No visible sheet of the workbook holds a cell.")),
        [(_, name)] => Ok(name.clone()),
        several => {
            let names = listed(several.iter().map(|(_, name)| quoted(name)));
            let detail =
                format!("Several sheets could be the table: {names}. Choose one with sheet=.");
            Err(Error::new(Code::AmbiguousData, detail))
        }
    }
}

/// Only the filled cells are held, so that a stray one in a far corner costs nothing.
fn add_filled_cells<'a>(
    cells: &mut Vec<Filled<'a>>,
    workbook: &'a mut Workbook,
    sheet: &str,
    most_rows: u32,
    job: &Job,
) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(|error| XLSX.damaged(error))?;

    while let Some(cell) = reader.next_cell().map_err(|error| XLSX.damaged(error))? {
        job.check()?;
        let first_row = cells.first().unwrap_or(&cell).get_position().0;
        if cell.get_position().0.saturating_sub(first_row) >= most_rows {
            break;
        }
        if *cell.get_value() != DataRef::Empty {
            cells.push(cell);
        }
    }
    Ok(())
}

fn read_grid(
    cells: &[Filled],
    markup: &Markup,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Table> {
    let columns = || cells.iter().map(|cell| cell.get_position().1 as usize);
    let first = columns().min().unwrap_or(0);
    let width = columns().max().map_or(0, |last| last - first + 1);
    source.limits.check_columns(width)?;
    let rows = || cells.chunk_by(|left, right| left.get_position().0 == right.get_position().0);
    let decoded = Tally::new(source.limits);
    decoded.add_cells(rows().count() as u64, width)?;
    // A shared string is stored once, however many cells repeat it.
    let shared = |cell: &Filled| match cell.get_value() {
        DataRef::SharedString(text) => text.len() as u64,
        _ => 0,
    };
    decoded.add(cells.iter().map(shared).sum())?;

    let dense = rows().map(|filled| {
        let mut row = vec![Cell::Missing; width];
        for cell in filled {
            row[cell.get_position().1 as usize - first] = as_cell(cell.get_value());
        }
        (filled[0].get_position().0, row)
    });
    grid::read(dense, first as u32, markup, source, options, job)
}

fn as_cell<'a>(value: &'a DataRef) -> Cell<'a> {
    match value {
        DataRef::Empty => Cell::Missing,
        DataRef::Int(value) => Cell::Integer((*value).into()),
        DataRef::Float(value) => Cell::Number(*value),
        DataRef::Bool(value) => Cell::Boolean(*value),
        DataRef::SharedString(text) => Cell::Text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) => Cell::Text(text),
        // Excel counts a duration, and a time without a date, in days.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            Cell::Number(time.as_f64())
        }
        DataRef::DateTime(date) => {
            date.as_datetime().map_or(Cell::Unusable("(a date out of range)"), |date| {
                let moment = date.and_utc();
                Cell::Date(days_since_epoch((moment.timestamp(), moment.timestamp_subsec_nanos())))
            })
        }
        DataRef::DurationIso(text) => Cell::Unusable(text),
        DataRef::Error(CellErrorType::NA) => Cell::Text("#N/A"),
        // SPSS writes this for a missing value.
        DataRef::Error(CellErrorType::Null) => Cell::Text("#NULL!"),
        DataRef::Error(CellErrorType::GettingData) => Cell::Unusable(UNCALCULATED),
        DataRef::Error(CellErrorType::Div0) => Cell::Unusable("#DIV/0!"),
        DataRef::Error(_) => Cell::Unusable("(a formula's error, such as #VALUE! or #REF!)"),
    }
}
