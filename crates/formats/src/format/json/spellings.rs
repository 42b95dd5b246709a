//! Records that spell one key in several ways, as `Age` here and `age` there, fill one column.

use super::Grid;
use crate::error::Result;
use crate::format::Source;
use crate::format::wanted::Wanted;
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, Column, ColumnBuilder, NameIndex, same_name};

/// Spellings stay apart if some record has two of them, or the request tells them apart.
pub fn merge(grid: Grid, source: &Source, options: &Options, job: &Job) -> Result<Vec<Column>> {
    let Grid { columns, rows } = grid;
    let index = (rows > 1).then(|| NameIndex::new(columns.iter().map(Column::name)));
    let Some(index) = index.filter(NameIndex::has_ties) else { return Ok(columns) };
    job.spend(columns.len() * (options.words() + source.model_width()))?;
    let wanted = Wanted::new(source, options);
    let mut columns: Vec<_> = columns.into_iter().map(Some).collect();
    let mut merged = Vec::with_capacity(columns.len());
    for position in 0..columns.len() {
        let Some(first) = columns[position].take() else { continue };
        let is_alike = |name: &str| same_name(name, first.name());
        let alike = |at: usize| Some((at, columns[at].as_ref().filter(|c| is_alike(c.name()))?));
        let mut candidates = index.candidates(first.name());
        let is_first = candidates.next() == Some(position);
        let (places, mut group): (Vec<_>, Vec<_>) =
            candidates.take_while(|_| is_first).filter_map(alike).unzip();
        group.insert(0, &first);

        let is_one_name = !places.is_empty() && wanted.has_one_meaning(first.name());
        match is_one_name.then(|| joined(&group, job)).transpose()?.flatten() {
            Some(column) => {
                places.into_iter().for_each(|place| columns[place] = None);
                merged.push(column);
            }
            None => merged.push(first),
        }
    }
    Ok(merged)
}

fn joined(group: &[&Column], job: &Job) -> Result<Option<Column>> {
    let mut builder = ColumnBuilder::new(group[0].name(), job);
    for row in 0..group[0].rows() {
        let mut given = group.iter().filter(|column| column.is_given(row));
        match (given.next(), given.next()) {
            (only, None) => builder.push(only.map_or(Cell::Missing, |column| column.cell(row)))?,
            _ => return Ok(None),
        }
    }
    builder.finish().map(Some)
}
