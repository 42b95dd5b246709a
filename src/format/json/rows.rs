//! A list of rows: `[[1, 2], [3, 4]]`.

use super::cursor::{Cursor, commas_from_end};
use super::{Context, Grid};
use crate::error::{Code, Result};
use crate::format::Input;
use crate::format::text::pipeline::{self, Parsed, Run};
use crate::format::text::{Block, Fault};
use crate::table::{Column, Piece};

/// Reads from the first row to the bracket that closes the list. The columns have no names yet.
pub fn read(input: &mut Input, context: Context) -> Result<Grid> {
    let mut grid = Grid::default();
    pipeline::read(&Rows(context), input, context.job, |(rows, pieces)| {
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

struct Rows<'a>(Context<'a>);

impl Run for Rows<'_> {
    type Rows = (usize, Vec<Piece>);

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        commas_from_end(bytes).find(|comma| comma.1 == Some(b']')).map(|comma| comma.0)
    }

    fn parse(&self, bytes: &[u8], _last: bool) -> Result<Parsed<Self::Rows>> {
        let mut cursor = self.0.cursor(bytes);
        let mut block = Block::for_text(bytes.len());
        let (mut rows, mut width, mut consumed) = (0, 0, 0);
        let end = loop {
            let most = if rows == 0 { self.0.limits.columns } else { width };
            let goes_on = row(&mut cursor, &mut block, most).and_then(|count| {
                if rows == 0 {
                    self.0.limits.check_columns(count)?;
                    width = count;
                } else if count != width {
                    return Err(ragged(count, width));
                }
                cursor.goes_on(b']')
            });
            if goes_on.is_ok() {
                (rows, consumed) = (rows + 1, cursor.at);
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

/// Adds a row's cells and counts them. Those after the first `most` are only counted.
#[inline(always)]
fn row(cursor: &mut Cursor, block: &mut Block, most: usize) -> Result<usize, Fault> {
    if !cursor.take(b'[')? {
        let mut probe = *cursor;
        probe.skip_value()?;
        let complaint = "is not a list, as the first row is. Write every row as a list of values.";
        return Err(Fault::Row(Code::InvalidTable, complaint.into()));
    }
    if cursor.take(b']')? {
        return Ok(0);
    }
    for column in 0..most {
        let cell = cursor.cell(block, column)?;
        block.cells.push(cell);
        if !cursor.goes_on(b']')? {
            return Ok(column + 1);
        }
    }
    count_rest(*cursor, most)
}

#[cold]
fn count_rest(mut cursor: Cursor, mut count: usize) -> Result<usize, Fault> {
    loop {
        cursor.skip_value()?;
        count += 1;
        match cursor.goes_on(b']') {
            Ok(true) => {}
            Ok(false) => return Ok(count),
            Err(fault) => return Err(fault),
        }
    }
}

fn ragged(count: usize, width: usize) -> Fault {
    let complaint = format!(
        "has {count} values, but the rows before it have {width}. Give every row the same \
         number, with null for a missing one."
    );
    Fault::Row(Code::InvalidTable, complaint.into())
}
