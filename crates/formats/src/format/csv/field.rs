//! Splits one cell off a line, by RFC 4180 and the ways that real files bend it.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};

use crate::error::Code;
use crate::format::text::Fault;

pub struct Field<'a> {
    /// Without its quotes, and not yet trimmed.
    pub text: Cow<'a, [u8]>,
    pub quoted: bool,
    /// The place of the delimiter or line end after it, or the end of the body.
    pub end: usize,
}

#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    pub bytes: &'a [u8],
    pub delimiter: u8,
    /// The body ends where `bytes` do.
    pub last: bool,
}

impl<'a> Splitter<'a> {
    #[inline]
    pub fn field(&self, at: usize) -> Result<Field<'a>, Fault> {
        let spaces = self.bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
        if self.bytes.get(at + spaces) == Some(&b'"') {
            return self.quoted(at + spaces);
        }
        let end = self.end_of_text(at + spaces)?;
        // Between columns that are aligned with spaces, the spaces belong to no cell.
        let start = if self.delimiter == b' ' { at + spaces } else { at };
        Ok(Field { text: self.bytes[start..end].into(), quoted: false, end })
    }

    #[inline(always)]
    pub fn ends_cell(&self, at: usize) -> bool {
        let ends = |&byte: &u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        self.bytes.get(at).is_some_and(ends)
    }

    #[inline(always)]
    pub fn is_delimiter(&self, at: usize) -> bool {
        self.bytes.get(at) == Some(&self.delimiter)
    }

    /// The cells of the line that starts at `at`, and where the next line starts.
    pub fn line(&self, mut at: usize, most: usize) -> Result<(Vec<Field<'a>>, usize), Fault> {
        let mut fields = Vec::new();
        loop {
            let field = self.field(at)?;
            at = field.end + 1;
            fields.push(field);
            if !self.is_delimiter(at - 1) || fields.len() > most {
                let is_pair = self.bytes.get(at - 1..=at) == Some(b"\r\n");
                return Ok((fields, self.bytes.len().min(at + usize::from(is_pair))));
            }
        }
    }

    /// Where the line that starts at `at` ends, however many cells it has.
    pub fn end_of_line(&self, at: usize) -> Result<usize, Fault> {
        let mut end = self.field(at)?.end;
        while self.is_delimiter(end) {
            end = self.field(end + 1)?.end;
        }
        Ok(end)
    }

    #[inline]
    fn end_of_text(&self, at: usize) -> Result<usize, Fault> {
        if self.ends_cell(at) {
            return Ok(at);
        }
        match memchr3(self.delimiter, b'\n', b'\r', &self.bytes[at..]) {
            Some(length) => Ok(at + length),
            None if self.last => Ok(self.bytes.len()),
            None => Err(Fault::Short),
        }
    }

    fn quoted(&self, open: usize) -> Result<Field<'a>, Fault> {
        let (mut close, mut has_doubled) = (open + 1, false);
        loop {
            close += memchr(b'"', &self.bytes[close..]).ok_or(Fault::Short)?;
            if self.bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, has_doubled) = (close + 2, true);
        }
        let (inner, end) = (&self.bytes[open + 1..close], self.end_of_text(close + 1)?);
        if self.bytes[close + 1..end].trim_ascii().is_empty() {
            let text = if has_doubled { undoubled(inner).into() } else { inner.into() };
            return Ok(Field { text, quoted: true, end });
        }
        // `"Big" Jim` is one cell. But a quote that spans lines and closes so has swallowed rows.
        if memchr2(b'\n', b'\r', inner).is_some() {
            let complaint = "has a quote that does not close at the end of its cell. Close it, \
                             and write a quote inside a cell as two.";
            return Err(Fault::Row(Code::MalformedBody, complaint.into()));
        }
        Ok(Field { text: self.bytes[open..end].into(), quoted: false, end })
    }
}

fn undoubled(text: &[u8]) -> Vec<u8> {
    let mut quotes = 0;
    let is_kept = |&byte: &u8| {
        quotes += usize::from(byte == b'"');
        byte != b'"' || quotes % 2 == 1
    };
    text.iter().copied().filter(is_kept).collect()
}
