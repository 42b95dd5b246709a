//! Parses a block of CSV rows into column pieces.

use std::ops::Range;

use memchr::{memchr_iter, memrchr2};

use super::field::Splitter;
use super::first_lines::look;
use crate::error::{Code, Result};
use crate::format::text::pipeline::{Parsed, Run};
use crate::format::text::{Block, Fault, Template, number};
use crate::job::Job;
use crate::table::{Look, Piece, WordKind};

const COMMENT: &[u8] = b"# ";

pub struct RowParser<'a> {
    pub delimiter: u8,
    /// The decimal mark of the cells that are read as numbers at once.
    pub mark: u8,
    /// For each column, whether even its numbers are kept as written.
    pub verbatim: Vec<bool>,
    /// The cells that a row must have: up to the last column that has a name.
    pub required: usize,
    /// How many rows with another number of cells a block may hand on, for `skip_rows` to drop.
    pub most_ragged: usize,
    pub job: &'a Job,
}

/// The rows of one block, which are counted from its start.
pub struct Rows {
    /// One for each column.
    pub pieces: Vec<Piece>,
    pub ragged: Vec<(usize, Fault)>,
    pub first_blank: Option<usize>,
}

impl Run for RowParser<'_> {
    type Batch = Rows;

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

    fn parse(&self, bytes: &[u8], last: bool) -> Result<Parsed<Self::Batch>> {
        let width = self.verbatim.len();
        let splitter = Splitter { bytes, delimiter: self.delimiter, last };
        // In a file that commas delimit, only a quoted number can have a decimal comma.
        let mark = if self.mark == self.delimiter { number::NO_MARK } else { self.mark };
        let (mut block, mut template) = (Block::for_text(bytes.len()), Template::new(mark));
        let (mut consumed, mut set_off, mut ragged) = (0, false, Vec::new());
        let mut first_blank = None;
        let end = loop {
            consumed = after_line_ends(bytes, consumed);
            if consumed == bytes.len() {
                break if last { Ok(()) } else { Err(Fault::Short) };
            }
            let (line, start) = (consumed, block.cells.len());
            template.start_row(line);
            set_off |= follows_empty_line(bytes, line);
            match self.row(&splitter, consumed, &mut block, &mut template, set_off) {
                Ok(end) => consumed = after_line_ends(bytes, end),
                Err(fault) => {
                    block.cells.truncate(start);
                    if !matches!(fault, Fault::Row(..)) || ragged.len() == self.most_ragged {
                        break Err(fault);
                    }
                    match splitter.end_of_line(consumed) {
                        Ok(end) => consumed = after_line_ends(bytes, end),
                        Err(fault) => break Err(fault),
                    }
                    ragged.push((start / width, fault));
                    block.cells.resize(start + width, f64::NAN);
                    set_off = false;
                    continue;
                }
            }
            set_off = block.cells.len() == start;
            // With one column, an empty line is how a row of missing cells is written.
            let is_blank = set_off && !bytes[line..].starts_with(COMMENT);
            if is_blank || (width == 1 && follows_empty_line(bytes, line)) {
                first_blank.get_or_insert(start / width);
            }
            if !set_off {
                let other = |block: &mut Block, column, at: usize| {
                    let quotes = usize::from(bytes[at - 1] == b'"');
                    let cell = self.cell(&splitter, at - quotes, column, block).ok()?;
                    Some((cell.value, cell.end - quotes))
                };
                consumed = template.repeat(bytes, consumed, width, &mut block, other);
            }
        };
        let pieces = block.drain(width, width, self.job)?.collect();
        Ok(Parsed { rows: Rows { pieces, ragged, first_blank }, width, consumed, end })
    }
}

fn after_line_ends(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count()
}

/// Whether a line with too few cells is a remark: it starts with `# ` and has no number, or is only
/// words `set_off` from the table by a blank row. A row that was cut short is neither.
fn is_note(splitter: &Splitter, line: Range<usize>, cells: &[f64], set_off: bool) -> bool {
    let text = &splitter.bytes[line.clone()];
    let is_words = || {
        let fields = splitter.line(line.start, cells.len());
        fields.is_ok_and(|(fields, _)| fields.iter().all(|field| look(field) != Look::Value))
    };
    cells.iter().all(|cell| cell.is_nan())
        && (text.starts_with(COMMENT)
            || (set_off && text.trim_ascii().contains(&b' ') && is_words()))
}

/// Whether the line that starts at `at` has an empty one above it.
fn follows_empty_line(bytes: &[u8], at: usize) -> bool {
    [&b"\n\n"[..], b"\n\r\n", b"\r\r"].into_iter().any(|ends| bytes[..at].ends_with(ends))
}

fn is_quoted(cell: &[u8]) -> bool {
    matches!(cell, [b'"', .., b'"'])
}

struct ParsedCell {
    value: f64,
    end: usize,
    is_blank: bool,
}

impl RowParser<'_> {
    /// Adds the row at `at` unless it is blank, and gives the place of its line end.
    fn row(
        &self,
        splitter: &Splitter,
        mut at: usize,
        block: &mut Block,
        template: &mut Template,
        set_off: bool,
    ) -> Result<usize, Fault> {
        let (line, start, mut is_blank) = (at, block.cells.len(), true);
        let mut columns = self.verbatim.iter().enumerate();
        let end = loop {
            let Some((column, &verbatim)) = columns.next() else {
                break self.skip_blank_cells(splitter, at)?;
            };
            let cell = self.cell(splitter, at, column, block)?;
            // Where numbers are quoted, the quotes count as part of what lies between the cells.
            let quotes = usize::from(!verbatim && is_quoted(&splitter.bytes[at..cell.end]));
            template.note(column, at + quotes..cell.end - quotes, verbatim);
            block.cells.push(cell.value);
            is_blank &= cell.is_blank;
            if !splitter.is_delimiter(cell.end) {
                break cell.end;
            }
            at = cell.end + 1;
        };
        let count = block.cells.len() - start;
        is_blank |=
            count < self.required && is_note(splitter, line..end, &block.cells[start..], set_off);
        if !is_blank && count < self.required {
            let complaint = format!(
                "has {count} of the table's {} cells. The file may have been cut short; if the \
                 row is a note, leave it out with skip_rows.",
                self.required
            );
            return Err(Fault::Row(Code::MalformedBody, complaint.into()));
        }
        block.cells.resize(if is_blank { start } else { start + self.verbatim.len() }, f64::NAN);
        Ok(end)
    }

    #[inline]
    fn cell(
        &self,
        splitter: &Splitter,
        at: usize,
        column: usize,
        block: &mut Block,
    ) -> Result<ParsedCell, Fault> {
        let (bytes, verbatim) = (splitter.bytes, self.verbatim[column]);
        let quotes = usize::from(bytes.get(at) == Some(&b'"'));
        if !verbatim
            && (quotes == 1 || self.mark != self.delimiter)
            && let Some((value, end)) = number::parse(bytes, at + quotes, self.mark)
            && (quotes == 0 || bytes.get(end) == Some(&b'"'))
            && splitter.ends_cell(end + quotes)
        {
            return Ok(ParsedCell { value, end: end + quotes, is_blank: false });
        }
        let field = splitter.field(at)?;
        let text = field.text.trim_ascii();
        let value = if text.is_empty() {
            f64::NAN
        } else if !verbatim && let Some(value) = self.loose_number(text) {
            value
        } else {
            block.word(column, &field.text, WordKind::Text)
        };
        // A lone `""` is how a table of one column writes a missing cell.
        let is_blank = text.is_empty() && (!field.quoted || self.verbatim.len() > 1);
        Ok(ParsedCell { value, end: field.end, is_blank })
    }

    /// A number that had spaces around it or a plus sign, or that ends the body.
    fn loose_number(&self, text: &[u8]) -> Option<f64> {
        // Stata writes no zero before the point.
        if self.mark == b'.' && matches!(text, [b'.', ..] | [b'-', b'.', ..]) {
            return fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite());
        }
        let start = usize::from(matches!(text, [b'+', b'0'..=b'9', ..]));
        text.last().filter(|byte| byte.is_ascii_digit())?;
        let (value, end) = number::parse(text, start, self.mark)?;
        (end == text.len()).then_some(value)
    }

    fn skip_blank_cells(&self, splitter: &Splitter, mut at: usize) -> Result<usize, Fault> {
        loop {
            let field = splitter.field(at)?;
            if !field.text.trim_ascii().is_empty() {
                let complaint = format!(
                    "has more cells than the table's {}. Give every column a name, quote any cell \
                     that holds {:?}, name the right delimiter with the option delimiter, or give \
                     the header's line as header_row.",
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
