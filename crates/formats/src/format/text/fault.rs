//! Why a block's parser stopped, in terms of the block. Its place in the body is added later.

use crate::error::{Code, Error};

#[derive(Debug)]
pub enum Fault {
    /// The bytes ran out. This is an error only at the end of the body.
    Short,
    /// At this byte of the block, JSON calls for something else.
    Syntax(usize, &'static str),
    /// The end of a sentence that starts with the row's number.
    Row(Code, Box<str>),
    Other(Box<Error>),
}

impl Fault {
    /// For a block that starts at the byte `offset`, and a fault in the row with this index.
    pub fn into_error(self, offset: u64, row: Option<usize>) -> Error {
        let malformed = |detail: String| Error::new(Code::MalformedBody, detail);
        let error = match self {
            Self::Other(error) => return *error,
            Self::Short => malformed(
                "The body ends in the middle of a value. It may have been cut short, or a quote \
                 or bracket may never close."
                    .into(),
            ),
            Self::Syntax(at, expected) => malformed(format!(
                "The body is not valid JSON: expected {expected} at byte {}.",
                offset + at as u64 + 1
            )),
            Self::Row(code, complaint) => {
                Error::new(code, format!("Row {} {complaint}", row.unwrap_or_default() + 1))
            }
        };
        match row {
            Some(row) => error.at_row(row),
            None => error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(Box::new(error))
    }
}
