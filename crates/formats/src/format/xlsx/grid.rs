//! A sheet's rows as a table: finds the header below any titles, and builds the columns.

use super::merges::Merges;
use super::sheet::Sheet;
use crate::error::Result;
use crate::format::Source;
use crate::format::binary::DecodedSize;
use crate::format::header::{self, Header, LONGEST_PREAMBLE, SAMPLED_ROWS, TextRow};
use crate::format::wanted::Wanted;
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, ColumnBuilder, Table};

/// `rows` are in order and equally wide, each with its number from 0. Their first cells are in
/// the sheet's `first_column`.
pub fn read<'c>(
    rows: impl Iterator<Item = (u32, Vec<Cell<'c>>)> + Clone,
    first_column: u32,
    sheet: &Sheet,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Table> {
    let rows = rows.filter(|(_, cells)| !cells.iter().all(is_blank));
    let (header, wanted) = (Header::of(&options.peek()?)?, Wanted::new(source, options));
    let merges = Merges::new(&sheet.merged, first_column);
    let mut downwards = merges.clone();
    // A name may be merged down into the header, but a title is not spread across it.
    let shown = rows.clone().map(move |(number, mut cells)| {
        downwards.fill(number, &mut cells, &[]);
        (number, cells)
    });
    let Some((number, first)) = first_row(shown, header, &wanted)? else {
        return Ok(Table::default());
    };
    let has_header = header != Header::Absent;
    let names = header::names(has_header.then_some(&first), first.cells.len());
    let has_name: Vec<_> = names.iter().map(|name| has_header && !name.is_empty()).collect();
    let mut builders: Vec<_> =
        names.into_iter().map(|name| ColumnBuilder::new(name, job)).collect();

    let (mut merges, repeated, mut hidden) = (merges, DecodedSize::new(source.limits), Vec::new());
    let data = rows.skip_while(|row| row.0 < number || (has_header && row.0 == number));
    let (top, mut first_blank) = (number + u32::from(has_header), None);
    for (index, (number, mut cells)) in (0..).zip(data) {
        first_blank = first_blank.or((number > top + index).then_some(index as usize));
        repeated.add(merges.fill(number, &mut cells, &has_name))?;
        hidden.extend(sheet.hidden.binary_search(&number).is_ok().then_some(index));
        builders.iter_mut().zip(cells).try_for_each(|(builder, cell)| builder.push(cell))?;
    }
    let columns = builders.into_iter().map(ColumnBuilder::finish).collect::<Result<_>>()?;
    Ok(header::table(columns)?.with_hidden_rows(hidden).with_first_blank(first_blank))
}

/// The header or, without one, the first row of data.
fn first_row<'c>(
    mut rows: impl Iterator<Item = (u32, Vec<Cell<'c>>)>,
    header: Header,
    wanted: &Wanted,
) -> Result<Option<(u32, TextRow)>> {
    let as_text = |(number, cells): (u32, Vec<Cell>)| {
        (number, TextRow::new(cells.iter().map(Cell::to_string).collect(), wanted))
    };
    if let Header::After(lines) = header {
        let row = rows.find(|row| row.0 >= lines).filter(|row| row.0 == lines);
        return row.map(as_text).ok_or_else(|| header::empty_line(lines)).map(Some);
    }
    let mut rows = rows.map(as_text);
    let (mut numbers, mut top) = (Vec::<u32>::new(), Vec::new());
    for (number, row) in rows.by_ref().take(SAMPLED_ROWS) {
        if numbers.last().is_some_and(|&above| number - above > 1) {
            numbers.push(number - 1);
            top.push(TextRow::new(vec![String::new()], wanted));
        }
        numbers.push(number);
        top.push(row);
    }
    let Some(place) = header.locate(&top, wanted) else { return Ok(None) };
    let found = (numbers[place], top[place].clone());
    if header == Header::Sought && !found.1.will_do(wanted) {
        let mut all =
            numbers.into_iter().zip(top).chain(rows).take(LONGEST_PREAMBLE + 2).peekable();
        while let (Some(row), Some((_, below))) = (all.next(), all.peek()) {
            if row.1.heads(below, wanted) {
                return Ok(Some(row));
            }
        }
    }
    Ok(Some(found))
}

fn is_blank(cell: &Cell) -> bool {
    *cell == Cell::Missing || matches!(cell, Cell::Text(text) if text.trim().is_empty())
}
