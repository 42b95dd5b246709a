//! A sheet of typed cells as a table.

use super::header::{self, SAMPLED_ROWS, TextRow};
use super::wanted::Wanted;
use super::{ReadOptions, Source};
use crate::error::Result;
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, ColumnBuilder, Table};

/// Finds the header below any titles, skips blank rows and builds the columns.
pub fn read<'c>(
    rows: impl Iterator<Item = Vec<Cell<'c>>>,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Table> {
    let is_blank = |row: &Vec<Cell>| {
        let blank = |cell: &Cell| matches!(cell, Cell::Text(text) if text.trim().is_empty());
        row.iter().all(|cell| *cell == Cell::Missing || blank(cell))
    };
    let mut rows = rows.skip_while(is_blank);
    let top: Vec<_> = rows.by_ref().take(SAMPLED_ROWS).collect();
    let wanted = Wanted::new(source, options);
    let as_text =
        |row: &Vec<Cell>| TextRow::new(row.iter().map(Cell::to_string).collect(), &wanted);
    let sample: Vec<_> = top.iter().map(as_text).collect();
    let has_header = options.peek::<ReadOptions>()?.header.unwrap_or(true);
    let Some(first) = header::locate(&sample, has_header, &wanted) else {
        return Ok(Table::default());
    };
    let names = |width| header::names(has_header.then(|| &sample[first]), width);

    let mut builders: Vec<ColumnBuilder> = Vec::new();
    let widen = |builders: &mut Vec<_>, width: usize, rows: usize| -> Result<()> {
        source.limits.check_columns(width)?;
        for name in names(width).into_iter().skip(builders.len()) {
            let mut builder = ColumnBuilder::new(name, job);
            (0..rows).try_for_each(|_| builder.push(Cell::Missing))?;
            builders.push(builder);
        }
        Ok(())
    };
    widen(&mut builders, top[first].len(), 0)?;
    let data = top.into_iter().skip(first + usize::from(has_header)).chain(rows);
    for (index, row) in data.filter(|row| !is_blank(row)).enumerate() {
        if row.len() > builders.len() {
            widen(&mut builders, row.len(), index)?;
        }
        let cells = row.into_iter().chain(std::iter::repeat(Cell::Missing));
        builders.iter_mut().zip(cells).try_for_each(|(builder, cell)| builder.push(cell))?;
    }
    header::table(builders.into_iter().map(ColumnBuilder::finish).collect::<Result<_>>()?)
}
