//! Columns: `"a": [1, 2]`, or keyed by row name as pandas writes them, `"a": {"0": 1, "1": 2}`.
//!
//! One run goes on through neighbouring columns, so that many short ones are parsed in parallel
//! too.

use super::Context;
use super::cursor::{Cursor, closer_of, commas_from_end};
use super::keys::Keys;
use super::object::{Object, Shape, may_hold_rows};
use crate::error::Result;
use crate::format::Incoming;
use crate::format::text::pipeline::{self, Parsed, Run};
use crate::format::text::{Block, Fault, Template};
use crate::table::Piece;

/// Reads from the first value of the member `name`, and adds it and any that follow to `object`.
pub fn read(
    input: &mut Incoming,
    name: String,
    opener: u8,
    object: &mut Object,
    context: Context,
) -> Result<()> {
    let shape = || if opener == b'[' { Shape::List } else { Shape::Keyed(Keys::default()) };
    object.add(name, shape(), context)?;
    pipeline::read(&ColumnLists { opener, context }, input, context.job, |segments| {
        for Segment { name, keys, piece } in segments {
            if let Some(name) = name {
                object.add(name, shape(), context)?;
            }
            object.extend_last(piece, &keys, context.job)?;
        }
        Ok(object.columns.last().map_or(0, |column| column.rows()))
    })
}

/// Part of one column.
struct Segment {
    /// Absent if the column began in an earlier block.
    name: Option<String>,
    keys: Vec<u8>,
    piece: Piece,
}

struct ColumnLists<'a> {
    opener: u8,
    context: Context<'a>,
}

impl Run for ColumnLists<'_> {
    type Batch = Vec<Segment>;

    /// Text has commas of its own, but seldom straight after a quote.
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        const NEARBY: usize = 16;
        let after_text = commas_from_end(bytes).take(NEARBY).find(|comma| comma.1 == Some(b'"'));
        let inside =
            || commas_from_end(bytes).find(|comma| comma.1 != Some(closer_of(self.opener)));
        after_text.or_else(inside).map(|comma| comma.0)
    }

    fn parse(&self, bytes: &[u8], _last: bool) -> Result<Parsed<Self::Batch>> {
        let mut block = Block::for_text(bytes.len());
        let (mut segments, mut name, mut consumed) = (Vec::new(), None, 0);
        let end = loop {
            let mut keys = Vec::new();
            let end = self.values(bytes, &mut consumed, &mut block, &mut keys);
            if let Some(piece) = block.drain(1, 1, self.context.job)?.next() {
                segments.push(Segment { name: name.take(), keys, piece });
            }
            let next = end.is_ok().then(|| self.next_column(bytes, consumed)).flatten();
            match next.filter(|_| segments.len() <= self.context.limits.columns) {
                Some((next_name, start)) => (name, consumed) = (Some(next_name), start),
                None => break end,
            }
        };
        Ok(Parsed { rows: segments, width: 1, consumed, end })
    }
}

impl ColumnLists<'_> {
    /// Reads to the end of the column, moving `consumed` past each whole value.
    fn values(
        &self,
        bytes: &[u8],
        consumed: &mut usize,
        block: &mut Block,
        keys: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        let mut cursor = self.context.cursor(bytes);
        cursor.at = *consumed;
        let closer = closer_of(self.opener);
        let mut template = Template::new(b'.');
        loop {
            template.start_row(cursor.at);
            let key = if closer == b'}' { Some(cursor.name()?) } else { None };
            let cell = cursor.noted_cell(block, 0, &mut template)?;
            let goes_on = cursor.goes_on(closer)?;
            block.cells.push(cell);
            match key {
                Some(key) => Keys::write(keys, &key),
                None if goes_on => cursor.repeat(&mut template, 1, block),
                None => {}
            }
            *consumed = cursor.at;
            if !goes_on {
                return Ok(());
            }
        }
    }

    /// The next member's name and the place of its first value, if it is plainly a column too.
    fn next_column(&self, bytes: &[u8], at: usize) -> Option<(String, usize)> {
        let mut cursor: Cursor = self.context.cursor(bytes);
        cursor.at = at;
        cursor.expect(b',', "").ok()?;
        let name = cursor.name().ok()?.into_owned();
        cursor.expect(self.opener, "").ok()?;
        let is_filled = cursor.peek().ok()? != closer_of(self.opener);
        (is_filled && !may_hold_rows(&name)).then_some((name, cursor.at))
    }
}
