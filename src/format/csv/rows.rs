//! Parses a block of CSV rows into column pieces.

use memchr::{memchr_iter, memrchr2};

use super::field::Splitter;
use crate::error::{Code, Result};
use crate::format::text::pipeline::{Parsed, Run};
use crate::format::text::{Block, Fault, number};
use crate::pool::Job;
use crate::table::{Piece, WordKind};

pub struct Rows<'a> {
    pub delimiter: u8,
    /// The decimal mark of the cells that are read as numbers at once.
    pub mark: u8,
    /// For each column, whether even its numbers are kept as written.
    pub verbatim: Vec<bool>,
    /// The cells that a row must have: up to the last column that has a name.
    pub required: usize,
    pub job: &'a Job,
}

impl Run for Rows<'_> {
    type Rows = Vec<Piece>;

    /// The last line end with an even number of quotes before it, if there is one nearby.
    fn cut(&self, bytes: &[u8]) -> Option<usize> {
        const MOST_LINES_A_CELL: usize = 64;
        let quotes = |part: &[u8]| memchr_iter(b'"', part).count();
        let last = memrchr2(b'\n', b'\r', bytes)?;
        let (mut end, mut before) = (last, quotes(&bytes[..last]));
        for _ in 0..MOST_LINES_A_CELL {
            if before % 2 == 0 {
                return Some(end + 1);
            }
            let Some(earlier) = memrchr2(b'\n', b'\r', &bytes[..end]) else { break };
            (end, before) = (earlier, before - quotes(&bytes[earlier..end]));
        }
        Some(last + 1)
    }

    fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed<Vec<Piece>>> {
        let width = self.verbatim.len();
        let splitter = Splitter { bytes, delimiter: self.delimiter, last };
        let mut block = Block::for_text(bytes.len());
        let mut consumed = 0;
        let end = loop {
            while matches!(bytes.get(consumed), Some(b'\n' | b'\r')) {
                consumed += 1;
            }
            if consumed == bytes.len() {
                break if last { Ok(()) } else { Err(Fault::Short) };
            }
            let start = block.cells.len();
            match self.row(splitter, consumed, &mut block) {
                Ok(end) => consumed = end,
                Err(fault) => {
                    block.cells.truncate(start);
                    break Err(fault);
                }
            }
        };
        Ok(Parsed { rows: block.drain(width, width, self.job)?.collect(), width, consumed, end })
    }
}

impl Rows<'_> {
    /// Adds the row at `at` unless it is blank, and gives the place of its line end.
    #[inline]
    fn row(&self, splitter: Splitter, mut at: usize, block: &mut Block) -> Result<usize, Fault> {
        let (start, width) = (block.cells.len(), self.verbatim.len());
        // In a file that commas delimit, only a quoted number can have a decimal comma.
        let mark = if self.mark == self.delimiter { number::NO_MARK } else { self.mark };
        let mut blanks = 0;
        for (column, &verbatim) in self.verbatim.iter().enumerate() {
            let plain = if verbatim { None } else { number::parse(splitter.bytes, at, mark) };
            let (cell, end) = match plain {
                Some((value, end)) if splitter.ends_cell(end) => (value, end),
                _ => self.other_cell(&splitter, at, column, block, &mut blanks)?,
            };
            block.cells.push(cell);
            if !splitter.is_delimiter(end) {
                if column + 1 < width || blanks == width {
                    self.settle_short_row(block, start, blanks)?;
                }
                return Ok(end);
            }
            at = end + 1;
        }
        let end = self.skip_blank_cells(&splitter, at)?;
        self.settle_short_row(block, start, blanks)?;
        Ok(end)
    }

    #[inline(never)]
    fn other_cell(
        &self,
        splitter: &Splitter,
        at: usize,
        column: usize,
        block: &mut Block,
        blanks: &mut usize,
    ) -> Result<(f64, usize), Fault> {
        let (bytes, verbatim) = (splitter.bytes, self.verbatim[column]);
        if !verbatim
            && bytes.get(at) == Some(&b'"')
            && let Some((value, end)) = number::parse(bytes, at + 1, self.mark)
            && bytes.get(end) == Some(&b'"')
            && splitter.ends_cell(end + 1)
        {
            return Ok((value, end + 1));
        }
        let field = splitter.field(at)?;
        let text = field.text.trim_ascii();
        let cell = if text.is_empty() {
            // A lone `""` is how a table of one column writes a missing cell.
            *blanks += usize::from(!field.quoted || self.verbatim.len() > 1);
            f64::NAN
        } else if !verbatim && let Some(value) = self.loose_number(text) {
            value
        } else {
            block.word(column, &field.text, WordKind::Text)
        };
        Ok((cell, field.end))
    }

    /// A number that had spaces around it or a plus sign, or that ends the body.
    fn loose_number(&self, text: &[u8]) -> Option<f64> {
        let start = usize::from(matches!(text, [b'+', b'0'..=b'9', ..]));
        text.last().filter(|byte| byte.is_ascii_digit())?;
        let (value, end) = number::parse(text, start, self.mark)?;
        (end == text.len()).then_some(value)
    }

    /// Drops a blank row, and fills a row that lacks only unnamed cells.
    #[cold]
    fn settle_short_row(
        &self,
        block: &mut Block,
        start: usize,
        blanks: usize,
    ) -> Result<(), Fault> {
        let count = block.cells.len() - start;
        if blanks == count {
            block.cells.truncate(start);
        } else if count >= self.required {
            block.cells.resize(start + self.verbatim.len(), f64::NAN);
        } else {
            let complaint = format!(
                "has {count} of the table's {} cells. The file may have been cut short; if the \
                 row is a note, delete it.",
                self.required
            );
            return Err(Fault::Row(Code::MalformedBody, complaint.into()));
        }
        Ok(())
    }

    fn skip_blank_cells(&self, splitter: &Splitter, mut at: usize) -> Result<usize, Fault> {
        loop {
            let field = splitter.field(at)?;
            if !field.text.trim_ascii().is_empty() {
                let complaint = format!(
                    "has more cells than the table's {}. Quote any cell that holds {:?}, or name \
                     the right delimiter with the option delimiter.",
                    self.verbatim.len(),
                    char::from(self.delimiter)
                );
                return Err(Fault::Row(Code::MalformedBody, complaint.into()));
            }
            if !splitter.is_delimiter(field.end) {
                return Ok(field.end);
            }
            at = field.end + 1;
        }
    }
}
