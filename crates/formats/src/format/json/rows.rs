//! A list of rows: `[[1, 2], [3, 4]]`.

use super::cursor::{Cursor, commas_from_end};
use super::{Context, Grid};
use crate::error::{Code, Result};
use crate::format::Incoming;
use crate::format::text::pipeline::{self, Parsed, Run};
use crate::format::text::{Block, Fault, Template};
use crate::table::{Column, Piece};

/// Reads from the first row to the bracket that closes the list. The columns have no names yet.
pub fn read(input: &mut Incoming, context: Context) -> Result<Grid> {
    let mut grid = Grid::default();
    pipeline::read(&RowLists(context), input, context.job, |(rows, pieces)| {
        if grid.rows == 0 {
            grid.columns = pieces.iter().map(|_| Column::new(String::new())).collect();
        } else if rows > 0 && pieces.len() != grid.columns.len() {
            return Err(ragged(pieces.len(), grid.columns.len()).into_error(0, Some(grid.rows)));
        }
        grid.columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.append(piece));
        grid.rows += rows;
        Ok(grid.rows)
    })?;
    Ok(grid)
}

struct RowLists<'a>(Context<'a>);

impl Run for RowLists<'_> {
    type Batch = (usize, Vec<Piece>);

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        commas_from_end(bytes).find(|comma| comma.1 == Some(b']')).map(|comma| comma.0)
    }

    fn parse(&self, bytes: &[u8], _last: bool) -> Result<Parsed<Self::Batch>> {
        let mut cursor = self.0.cursor(bytes);
        let (mut block, mut template) = (Block::for_text(bytes.len()), Template::new(b'.'));
        let (mut rows, mut width, mut consumed) = (0, 0, 0);
        let end = loop {
            template.start_row(cursor.at);
            let goes_on = self.row(&mut cursor, &mut block, &mut template).and_then(|count| {
                if rows > 0 && count != width {
                    return Err(ragged(count, width));
                }
                width = count;
                cursor.goes_on(b']')
            });
            if let Ok(true) = goes_on {
                cursor.repeat(&mut template, width, &mut block);
            }
            if goes_on.is_ok() {
                rows = block.cells.len().checked_div(width).unwrap_or(rows + 1);
                consumed = cursor.at;
            }
            if !matches!(goes_on, Ok(true)) {
                break goes_on.map(drop);
            }
        };
        block.cells.truncate(rows * width);
        let pieces = block.drain(width, width, self.0.job)?.collect();
        Ok(Parsed { rows: (rows, pieces), width, consumed, end })
    }
}

impl RowLists<'_> {
    /// Adds a row's cells and counts them.
    fn row(
        &self,
        cursor: &mut Cursor,
        block: &mut Block,
        template: &mut Template,
    ) -> Result<usize, Fault> {
        if !cursor.take(b'[')? {
            cursor.skip_value()?;
            let complaint =
                "is not a list, as the first row is. Write every row as a list of values.";
            return Err(Fault::Row(Code::InvalidTable, complaint.into()));
        }
        let (mut count, mut goes_on) = (0, !cursor.take(b']')?);
        while goes_on {
            self.0.limits.check_columns(count + 1)?;
            let cell = cursor.noted_cell(block, count, template)?;
            block.cells.push(cell);
            (count, goes_on) = (count + 1, cursor.goes_on(b']')?);
        }
        Ok(count)
    }
}

fn ragged(count: usize, width: usize) -> Fault {
    let complaint = format!(
        "has {count} values, but the rows before it have {width}. Give every row the same \
         number, with null for a missing one."
    );
    Fault::Row(Code::InvalidTable, complaint.into())
}
