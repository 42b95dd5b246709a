//! Excel workbooks: picks the sheet, and hands its cells on as a grid.

mod filled;
mod grid;
mod markup;
mod merges;
mod package;
mod slices;

use std::io::Cursor;

use calamine::{CellErrorType, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use rayon::prelude::*;
use serde::Deserialize;

use filled::{Filled, shows_percent};
use markup::Markup;
use slices::Parts;

use super::binary::{FileKind, Tally, whole};
use super::header::LONGEST_PREAMBLE;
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

type Workbook = Xlsx<Cursor<Vec<u8>>>;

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
        let pending = |&at| Filled {
            stored: calamine::Cell::new(at, DataRef::Error(CellErrorType::GettingData)),
            is_percent: false,
        };
        cells.extend(markup.uncalculated.iter().map(pending));
        cells.sort_by_key(Filled::position);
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
            let values = || cells.iter().map(Filled::cell);
            let names = |name: &str| {
                values().any(|cell| matches!(cell, Cell::Text(text) if same_name(text, name)))
            };
            let has_columns = wanted.iter().take(PREVIEW_ROWS as usize).all(|name| names(name));
            let has_numbers =
                values().any(|cell| matches!(cell, Cell::Number(_) | Cell::Shown(..)));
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
    let percents: Vec<bool> = reader.styles().iter().map(shows_percent).collect();
    while let Some((cell, style)) =
        reader.next_cell_with_style_id().map_err(|error| XLSX.damaged(error))?
    {
        job.check()?;
        let position = cell.get_position();
        let first_row = cells.first().map_or(position, Filled::position).0;
        if position.0.saturating_sub(first_row) >= most_rows {
            break;
        }
        if *cell.get_value() != DataRef::Empty {
            let is_percent = percents.get(style) == Some(&true);
            cells.push(Filled { stored: cell, is_percent });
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
    let columns = || cells.iter().map(|cell| cell.position().1 as usize);
    let first = columns().min().unwrap_or(0);
    let width = columns().max().map_or(0, |last| last - first + 1);
    source.limits.check_columns(width)?;
    let rows = || cells.chunk_by(|left, right| left.position().0 == right.position().0);
    let decoded = Tally::new(source.limits);
    decoded.add_cells(rows().count() as u64, width)?;
    // A shared string is stored once, however many cells repeat it.
    let shared = |cell: &Filled| match cell.stored.get_value() {
        DataRef::SharedString(text) => text.len() as u64,
        _ => 0,
    };
    decoded.add(cells.iter().map(shared).sum())?;

    let dense = rows().map(|filled| {
        let mut row = vec![Cell::Missing; width];
        for cell in filled {
            row[cell.position().1 as usize - first] = cell.cell();
        }
        (filled[0].position().0, row)
    });
    grid::read(dense, first as u32, markup, source, options, job)
}
