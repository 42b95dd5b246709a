//! JSON's tokens, read from a block of bytes that may end anywhere.

use std::borrow::Cow;

use crate::error::{Code, Error};
use crate::format::text::{Block, Fault, Template, number};
use crate::table::{NULL, WordKind};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    /// How deep lists and objects may lie inside a cell.
    nesting: usize,
}

enum Token<'a> {
    Number(f64),
    Word(Cow<'a, [u8]>, WordKind),
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], nesting: usize) -> Self {
        Self { bytes, at: 0, nesting }
    }

    /// Moves to the next byte that is not white space, and shows it.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Fault> {
        loop {
            match self.bytes.get(self.at) {
                Some(&byte) if byte > b' ' || !is_space(byte) => return Ok(byte),
                Some(_) => self.at += 1,
                None => return Err(Fault::Short),
            }
        }
    }

    /// Takes `byte` if it comes next.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Result<bool, Fault> {
        if self.peek()? != byte {
            return Ok(false);
        }
        self.at += 1;
        Ok(true)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8, name: &'static str) -> Result<(), Fault> {
        if self.take(byte)? { Ok(()) } else { Err(Fault::Syntax(self.at, name)) }
    }

    /// After an item of a list or an object: true for a comma, false for `closer`.
    #[inline(always)]
    pub fn goes_on(&mut self, closer: u8) -> Result<bool, Fault> {
        if self.take(b',')? {
            return Ok(true);
        }
        self.expect(closer, if closer == b']' { "a comma or ]" } else { "a comma or }" })?;
        Ok(false)
    }

    /// A key and its colon.
    #[inline]
    pub fn key(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        if self.peek()? != b'"' {
            return Err(Fault::Syntax(self.at, "a key in double quotes"));
        }
        let key = self.string()?;
        self.expect(b':', "a colon")?;
        Ok(key)
    }

    /// Like `key`, but it must be UTF-8.
    #[inline]
    pub fn name(&mut self) -> Result<Cow<'a, str>, Fault> {
        let at = self.at;
        let name = match self.key()? {
            Cow::Borrowed(key) => str::from_utf8(key).ok().map(Cow::from),
            Cow::Owned(key) => String::from_utf8(key).ok().map(Cow::from),
        };
        name.ok_or(Fault::Syntax(at, "UTF-8 text"))
    }

    /// Any value, as a cell of this column of `block`.
    #[inline]
    pub fn cell(&mut self, block: &mut Block, column: usize) -> Result<f64, Fault> {
        self.peek()?;
        if let Some((value, end)) = number::parse(self.bytes, self.at, b'.') {
            self.at = end;
            return Ok(value);
        }
        Ok(match self.token(0)? {
            Token::Number(value) => value,
            Token::Word(text, kind) => block.word(column, &text, kind),
        })
    }

    /// Like `cell`, and tells `template` where it lay.
    #[inline]
    pub fn noted_cell(
        &mut self,
        block: &mut Block,
        column: usize,
        template: &mut Template,
    ) -> Result<f64, Fault> {
        let (first, start) = (self.peek()?, self.at);
        let cell = self.cell(block, column)?;
        template.note(column, start..self.at, first == b'"');
        Ok(cell)
    }

    /// Adds the rows that are laid out like the one just read, `stride` cells apart.
    pub fn repeat(&mut self, template: &mut Template, stride: usize, block: &mut Block) {
        let cursor = *self;
        let other = |block: &mut Block, column, at| {
            let mut cursor = Self { at, ..cursor };
            cursor.cell(block, column).ok().map(|cell| (cell, cursor.at))
        };
        self.at = template.repeat(self.bytes, self.at, stride, block, other);
    }

    pub fn skip_value(&mut self) -> Result<(), Fault> {
        self.token(0).map(drop)
    }

    #[inline(always)]
    fn token(&mut self, depth: usize) -> Result<Token<'a>, Fault> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => Ok(Token::Word(self.string()?, WordKind::Text)),
            b'[' | b'{' => {
                self.skip_nested(first, depth + 1)?;
                Ok(Token::Word(self.bytes[start..self.at].into(), WordKind::Unusable))
            }
            _ => self.bare(),
        }
    }

    /// Beyond JSON, this takes the `NaN` and `Infinity` that Python writes.
    #[inline]
    fn bare(&mut self) -> Result<Token<'a>, Fault> {
        let (start, rest) = (self.at, &self.bytes[self.at..]);
        if rest.starts_with(b"null") {
            self.at += 4;
            return Ok(Token::Number(NULL));
        }
        let ends = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'-' | b'.');
        let text = &rest[..rest.iter().position(ends).ok_or(Fault::Short)?];
        self.at += text.len();
        let literal = Token::Word(text.into(), WordKind::Literal);
        match text {
            b"NaN" => Ok(Token::Number(NULL)),
            b"true" | b"false" | b"Infinity" | b"-Infinity" => Ok(literal),
            _ if number::extent(text, b'.').is_some_and(|found| found.0 == text.len()) => {
                Ok(literal)
            }
            _ => Err(Fault::Syntax(start, "a value")),
        }
    }

    fn skip_nested(&mut self, opener: u8, depth: usize) -> Result<(), Fault> {
        if depth > self.nesting {
            let detail = format!(
                "The JSON has lists or objects more than {} deep inside a cell. Flatten them.",
                self.nesting
            );
            return Err(Error::new(Code::MalformedBody, detail).into());
        }
        let closer = closer_of(opener);
        self.at += 1;
        let mut goes_on = !self.take(closer)?;
        while goes_on {
            if opener == b'{' {
                self.key()?;
            }
            self.token(depth)?;
            goes_on = self.goes_on(closer)?;
        }
        Ok(())
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        let start = self.at;
        let mut end = self.special_byte(start + 1)?;
        if self.bytes[end] == b'"' {
            self.at = end + 1;
            return Ok(self.bytes[start + 1..end].into());
        }
        while self.bytes[end] == b'\\' {
            end = self.special_byte(end + 2)?;
        }
        self.at = end + 1;
        match serde_json::from_slice::<String>(&self.bytes[start..self.at]) {
            Ok(text) => Ok(text.into_bytes().into()),
            Err(_) => Err(Fault::Syntax(start, "a string with valid escapes and no line break")),
        }
    }

    /// The next quote, backslash or control character, sought eight bytes at a time.
    #[inline]
    fn special_byte(&self, mut at: usize) -> Result<usize, Fault> {
        const ONES: u64 = 0x0101_0101_0101_0101;
        while let Some(bytes) = self.bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let word = u64::from_le_bytes(*bytes);
            let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let found = (equal(b'"') | equal(b'\\') | below(word, 0x20)) & (ONES * 0x80);
            if found != 0 {
                return Ok(at + found.trailing_zeros() as usize / 8);
            }
            at += 8;
        }
        let is_special = |&at: &usize| matches!(self.bytes[at], b'"' | b'\\' | ..0x20);
        (at..self.bytes.len()).find(is_special).ok_or(Fault::Short)
    }
}

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

pub fn closer_of(opener: u8) -> u8 {
    if opener == b'[' { b']' } else { b'}' }
}

/// The commas of `bytes` from last to first, each as the place after it and the byte before it.
pub fn commas_from_end(bytes: &[u8]) -> impl Iterator<Item = (usize, Option<u8>)> {
    let before = |comma: usize| bytes[..comma].trim_ascii_end().last().copied();
    memchr::memrchr_iter(b',', bytes).map(move |comma| (comma + 1, before(comma)))
}
