//! Records, `{"a": 1, "b": 2}`: in a list, one a line, or keyed by row name.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::cursor::{Cursor, commas_from_end};
use super::{Context, Grid};
use crate::error::{Code, Result};
use crate::format::Incoming;
use crate::format::text::pipeline::{self, Parsed, Run};
use crate::format::text::{Block, Fault, Template};
use crate::job::Reservation;
use crate::table::{Column, Piece, WordKind};

/// A sheet has a cell for every key in every record, so records with keys of their own would cost
/// the square of their number. It ends when it has this many cells for each byte of its text.
const MOST_CELLS_A_BYTE: usize = 8;
/// A sheet with fewer cells is too cheap to end.
const FEWEST_CELLS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Enclosure {
    List,
    Lines,
    Keyed,
}

/// Reads from the first record to the end of their list, object or body.
pub fn read(input: &mut Incoming, enclosure: Enclosure, context: Context) -> Result<Grid> {
    let mut grid = Grid::default();
    let mut places: IndexSet<String, RandomState> = IndexSet::default();
    pipeline::read(&Records { enclosure, context }, input, context.job, |parts| {
        parts.into_iter().try_for_each(|part| part.append_to(&mut grid, &mut places, context))?;
        Ok(grid.rows)
    })?;
    grid.columns.iter_mut().try_for_each(|column| column.pad(grid.rows, context.job))?;
    Ok(grid)
}

/// A run of records, with a piece for each key that occurs in it.
struct Part {
    rows: usize,
    names: Vec<String>,
    pieces: Vec<Piece>,
}

impl Part {
    /// `places` has the grid's names, once a second part needs to look them up.
    fn append_to(
        self,
        grid: &mut Grid,
        places: &mut IndexSet<String, RandomState>,
        context: Context,
    ) -> Result<()> {
        let Self { rows, names, pieces } = self;
        let before = grid.rows;
        grid.rows += rows;
        if before == 0 {
            grid.columns = names.into_iter().map(Column::new).collect();
            grid.columns.iter_mut().zip(pieces).for_each(|(column, piece)| column.append(piece));
            return Ok(());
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
        Ok(())
    }
}

struct Records<'a> {
    enclosure: Enclosure,
    context: Context<'a>,
}

impl Run for Records<'_> {
    type Batch = SmallVec<[Part; 1]>;

    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        if self.enclosure == Enclosure::Lines {
            let mut ends = memchr::memrchr_iter(b'\n', bytes).map(|end| end + 1);
            return ends.find(|&end| bytes.get(end) == Some(&b'{'));
        }
        let opener = if self.enclosure == Enclosure::List { b"{" } else { b"\"" };
        let parts_records = |&(after, before): &(usize, Option<u8>)| {
            before == Some(b'}') && bytes[after..].trim_ascii_start().starts_with(opener)
        };
        commas_from_end(bytes).find(parts_records).map(|comma| comma.0)
    }

    fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed<Self::Batch>> {
        let mut cursor = self.context.cursor(bytes);
        let mut sheet = Sheet::new(bytes.len(), self.context);
        let (mut parts, mut sheet_start, mut consumed) = (SmallVec::new(), 0, 0);
        let end = loop {
            if sheet.block.cells.len() > FEWEST_CELLS + MOST_CELLS_A_BYTE * (consumed - sheet_start)
            {
                parts.push(std::mem::replace(&mut sheet, Sheet::new(0, self.context)).finish()?);
                sheet_start = consumed;
            }
            sheet.template.start_row(cursor.at);
            if self.enclosure == Enclosure::Lines && cursor.peek().is_err() {
                consumed = cursor.at;
                break if last { Ok(()) } else { Err(Fault::Short) };
            }
            let goes_on = self.item(&mut cursor, &mut sheet);
            if goes_on.is_ok() {
                consumed = cursor.at;
            }
            if !matches!(goes_on, Ok(true)) {
                break goes_on.map(drop);
            }
        };
        let width = sheet.names.len();
        parts.push(sheet.finish()?);
        Ok(Parsed { rows: parts, width, consumed, end })
    }
}

impl Records<'_> {
    /// Adds a record and any like it after it, and says whether another follows.
    fn item(&self, cursor: &mut Cursor, sheet: &mut Sheet) -> Result<bool, Fault> {
        if self.enclosure == Enclosure::Keyed {
            cursor.key()?;
        }
        if !cursor.take(b'{')? {
            cursor.skip_value()?;
            let complaint = "is not an object. Write every record as {\"name\": value, …}.";
            return Err(Fault::Row(Code::InvalidTable, complaint.into()));
        }
        let is_complete = sheet.record(cursor)?;
        let goes_on = match self.enclosure {
            Enclosure::List => cursor.goes_on(b']')?,
            Enclosure::Keyed => cursor.goes_on(b'}')?,
            Enclosure::Lines => true,
        };
        sheet.rows += 1;
        if goes_on && is_complete && self.enclosure != Enclosure::Keyed {
            cursor.repeat(&mut sheet.template, sheet.stride, &mut sheet.block);
            sheet.rows = sheet.block.cells.len() / sheet.stride;
        }
        Ok(goes_on)
    }
}

/// Records as they are parsed, row by row.
struct Sheet<'a> {
    block: Block,
    template: Template,
    names: IndexSet<String, RandomState>,
    /// For each column, one more than the last row that `record` found it in.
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
        const USUAL_KEYS: usize = 28;
        Self {
            block: Block::for_text(bytes),
            template: Template::new(b'.'),
            names: IndexSet::with_capacity_and_hasher(USUAL_KEYS, RandomState::default()),
            seen: Vec::with_capacity(USUAL_KEYS),
            rows: 0,
            stride: 0,
            room: bytes,
            _claim: None,
            context,
        }
    }

    fn finish(self) -> Result<Part> {
        let Self { mut block, names, rows, stride, context, .. } = self;
        block.cells.truncate(rows * stride);
        let pieces = block.drain(names.len(), stride, context.job)?.collect();
        Ok(Part { rows, names: names.into_iter().collect(), pieces })
    }

    /// Reads from after the opening brace to after the closing one, and says whether the record
    /// is one to repeat: it has most of the keys, and none twice.
    fn record(&mut self, cursor: &mut Cursor) -> Result<bool, Fault> {
        self.make_room(self.stride)?;
        self.block.cells.resize((self.rows + 1) * self.stride, f64::NAN);
        let (mut count, mut column, mut has_twins) = (0, 0, false);
        let mut goes_on = !cursor.take(b'}')?;
        while goes_on {
            column = self.column(cursor, if count == 0 { 0 } else { column + 1 })?;
            let mut cell = cursor.noted_cell(&mut self.block, column, &mut self.template)?;
            if std::mem::replace(&mut self.seen[column], self.rows + 1) > self.rows {
                cell = self.block.word(column, b"two values under one key", WordKind::Unusable);
                has_twins = true;
            }
            self.block.cells[self.rows * self.stride + column] = cell;
            (count, goes_on) = (count + 1, cursor.goes_on(b'}')?);
        }
        Ok(2 * count > self.names.len() && !has_twins)
    }

    /// Reads a key, which is most often that of the column `likely`.
    fn column(&mut self, cursor: &mut Cursor, likely: usize) -> Result<usize, Fault> {
        let (start, key) = (cursor.at, cursor.key()?);
        if self.names.get_index(likely).is_some_and(|name| name.as_bytes() == &*key) {
            return Ok(likely);
        }
        let name = str::from_utf8(&key).map_err(|_| Fault::Syntax(start, "UTF-8 text"))?;
        self.names.get_index_of(name).map_or_else(|| self.add_column(name), Ok)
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
