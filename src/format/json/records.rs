//! Records, `{"a": 1, "b": 2}`: in a list, one a line, or keyed by row name.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::cursor::{Cursor, commas_from_end};
use super::{Context, Grid};
use crate::error::{Code, Result};
use crate::format::Input;
use crate::format::text::pipeline::{self, Parsed, Run};
use crate::format::text::{Block, Fault};
use crate::pool::Reservation;
use crate::table::{Column, Piece, WordKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    List,
    Lines,
    Keyed,
}

/// Reads from the first record to the end of their list, object or body.
pub fn read(input: &mut Input, framing: Framing, context: Context) -> Result<Grid> {
    let mut grid = Grid::default();
    let mut places: IndexSet<String, RandomState> = IndexSet::default();
    pipeline::read(&Records { framing, context }, input, context.job, |(rows, names, pieces)| {
        let before = grid.rows;
        grid.rows += rows;
        if before == 0 {
            grid.columns = names.into_iter().map(Column::new).collect();
            grid.columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.append(piece));
            return Ok(grid.rows);
        }
        places.extend(grid.columns[places.len()..].iter().map(|column| column.name().to_owned()));
        for (name, piece) in names.into_iter().zip(pieces) {
            let (place, is_new) = places.insert_full(name);
            if is_new {
                context.limits.check_columns(places.len())?;
                grid.columns.push(Column::new(&places[place]));
            }
            grid.columns[place].pad(before, context.job)?;
            grid.columns[place].append(piece);
        }
        Ok(grid.rows)
    })?;
    grid.columns.iter_mut().try_for_each(|column| column.pad(grid.rows, context.job))?;
    Ok(grid)
}

struct Records<'a> {
    framing: Framing,
    context: Context<'a>,
}

impl Run for Records<'_> {
    type Rows = (usize, Vec<String>, Vec<Piece>);

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        if self.framing == Framing::Lines {
            let mut ends = memchr::memrchr_iter(b'\n', bytes).map(|end| end + 1);
            return ends.find(|&end| bytes.get(end) == Some(&b'{'));
        }
        let opener = if self.framing == Framing::List { b"{" } else { b"\"" };
        let parts_records = |&(after, before): &(usize, Option<u8>)| {
            before == Some(b'}') && bytes[after..].trim_ascii_start().starts_with(opener)
        };
        commas_from_end(bytes).find(parts_records).map(|comma| comma.0)
    }

    fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed<Self::Rows>> {
        let mut cursor = self.context.cursor(bytes);
        let mut sheet = Sheet::new(bytes.len(), self.context);
        let mut consumed = 0;
        let end = loop {
            if self.framing == Framing::Lines && cursor.peek().is_err() {
                consumed = cursor.at;
                break if last { Ok(()) } else { Err(Fault::Short) };
            }
            let goes_on = self.item(&mut cursor, &mut sheet);
            if goes_on.is_ok() {
                (sheet.rows, consumed) = (sheet.rows + 1, cursor.at);
            }
            if !matches!(goes_on, Ok(true)) {
                break goes_on.map(drop);
            }
        };
        let Sheet { mut block, names, rows, stride, .. } = sheet;
        block.cells.truncate(rows * stride);
        let width = names.len();
        let pieces = block.drain(width, stride, self.context.job)?.collect();
        Ok(Parsed { rows: (rows, names.into_iter().collect(), pieces), width, consumed, end })
    }
}

impl Records<'_> {
    /// Adds a record, and says whether another follows.
    #[inline(always)]
    fn item(&self, cursor: &mut Cursor, sheet: &mut Sheet) -> Result<bool, Fault> {
        if self.framing == Framing::Keyed {
            let mut ahead = *cursor;
            ahead.key()?;
            cursor.at = ahead.at;
        }
        if !cursor.take(b'{')? {
            let mut probe = *cursor;
            probe.skip_value()?;
            let complaint = "is not an object. Write every record as {\"name\": value, …}.";
            return Err(Fault::Row(Code::InvalidTable, complaint.into()));
        }
        sheet.record(cursor)?;
        match self.framing {
            Framing::List => cursor.goes_on(b']'),
            Framing::Keyed => cursor.goes_on(b'}'),
            Framing::Lines => Ok(true),
        }
    }
}

/// The bytes that last led from one value to the next, such as `, "age": `. Records nearly always
/// repeat them, and then a key costs one comparison.
#[derive(Default)]
struct Lead {
    bytes: SmallVec<[u8; 24]>,
    /// Its first 16 bytes, and which of those bits count.
    start: u128,
    mask: u128,
    column: usize,
}

impl Lead {
    fn new(bytes: &[u8], column: usize) -> Self {
        let (mut start, mut mask, length) = ([0; 16], [0; 16], bytes.len().min(16));
        start[..length].copy_from_slice(&bytes[..length]);
        mask[..length].fill(0xFF);
        let (start, mask) = (u128::from_le_bytes(start), u128::from_le_bytes(mask));
        Self { bytes: SmallVec::from_slice(bytes), start, mask, column }
    }

    #[inline(always)]
    fn starts(&self, rest: &[u8]) -> bool {
        rest.first_chunk().is_some_and(|&next| u128::from_le_bytes(next) & self.mask == self.start)
            && (self.bytes.len() <= 16 || rest.starts_with(&self.bytes))
    }
}

/// The records of one block.
struct Sheet<'a> {
    block: Block,
    names: IndexSet<String, RandomState>,
    /// What follows the brace, then what follows each column's value.
    leads: Vec<Option<Lead>>,
    /// For each column, one more than the last row that had it.
    seen: Vec<usize>,
    rows: usize,
    /// The room in a row, which doubles when a new key needs more.
    stride: usize,
    /// Records with few of many keys take more memory than their text suggests.
    room: usize,
    _claim: Option<Reservation>,
    context: Context<'a>,
}

impl<'a> Sheet<'a> {
    fn new(bytes: usize, context: Context<'a>) -> Self {
        const USUAL_KEYS: usize = 32;
        let names = IndexSet::with_capacity_and_hasher(USUAL_KEYS, RandomState::default());
        let (block, leads, seen) =
            (Block::for_text(bytes), vec![None], Vec::with_capacity(USUAL_KEYS));
        Self { block, names, leads, seen, rows: 0, stride: 0, room: bytes, _claim: None, context }
    }

    /// Reads from after the opening brace to after the closing one.
    #[inline(always)]
    fn record(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        self.make_room(self.stride)?;
        self.block.cells.resize((self.rows + 1) * self.stride, f64::NAN);
        let mut place = 0;
        loop {
            let column = match self.leads.get(place) {
                Some(Some(lead)) if lead.starts(&cursor.bytes[cursor.at..]) => {
                    cursor.at += lead.bytes.len();
                    lead.column
                }
                _ => {
                    let start = cursor.at;
                    let goes_on =
                        if place == 0 { !cursor.take(b'}')? } else { cursor.goes_on(b'}')? };
                    if !goes_on {
                        return Ok(());
                    }
                    let (column, end) = self.learn(*cursor, start, place)?;
                    cursor.at = end;
                    column
                }
            };
            let mut cell = cursor.cell(&mut self.block, column)?;
            if std::mem::replace(&mut self.seen[column], self.rows + 1) > self.rows {
                cell = self.block.word(column, b"two values under one key", WordKind::Unusable);
            }
            self.block.cells[self.rows * self.stride + column] = cell;
            place = column + 1;
        }
    }

    /// Reads a key in full, and gives its column and where its value starts.
    #[inline(never)]
    fn learn(
        &mut self,
        mut cursor: Cursor,
        start: usize,
        place: usize,
    ) -> Result<(usize, usize), Fault> {
        let key = cursor.key()?;
        cursor.peek()?;
        let name = str::from_utf8(&key).map_err(|_| Fault::Syntax(start, "UTF-8 text"))?;
        let column = match self.names.get_index_of(name) {
            Some(column) => column,
            None => self.add_column(name)?,
        };
        // A lone record, as most predictions send, has no use for leads.
        if self.rows > 0 {
            self.leads.resize_with(self.names.len() + 1, || None);
            self.leads[place] = Some(Lead::new(&cursor.bytes[start..cursor.at], column));
        }
        Ok((column, cursor.at))
    }

    fn add_column(&mut self, name: &str) -> Result<usize, Fault> {
        let column = self.names.len();
        self.context.limits.check_columns(column + 1)?;
        if column == self.stride && self.rows == 0 {
            self.stride += 1;
            self.block.cells.push(f64::NAN);
        } else if column == self.stride {
            let stride = 2 * column + 1;
            self.make_room(stride)?;
            let mut cells = vec![f64::NAN; (self.rows + 1) * stride];
            let old_rows = self.block.cells.chunks_exact(column.max(1));
            for (new, old) in cells.chunks_exact_mut(stride).zip(old_rows) {
                new[..column].copy_from_slice(old);
            }
            (self.block.cells, self.stride) = (cells, stride);
        }
        self.seen.push(0);
        self.names.insert(name.to_owned());
        Ok(column)
    }

    #[inline(always)]
    fn make_room(&mut self, stride: usize) -> Result<(), Fault> {
        let needed = (self.rows + 1) * stride;
        if needed > self.room {
            self.room = 2 * needed;
            self.context.job.check()?;
            self._claim = Some(self.context.job.reserve(self.room * size_of::<f64>())?);
        }
        Ok(())
    }
}
