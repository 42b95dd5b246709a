//! What is said of a part of a table, in the row numbers of the whole.

use crate::error::Error;

/// A message with each `row 3` renumbered, except within the quotes of users' text.
pub fn renumbered(message: &str, in_whole: impl Fn(usize) -> usize) -> String {
    let (mut done, mut rest, mut is_quoted) = (String::new(), message, false);
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let names_a_row = !is_quoted && (done.ends_with(" row ") || done.ends_with("Row "));
        let length = match (first, rest[..digits].parse()) {
            (_, Ok(number)) if names_a_row => {
                done += &in_whole(number).to_string();
                rest = &rest[digits..];
                continue;
            }
            ('\\', _) => rest.chars().take(2).map(char::len_utf8).sum(),
            _ => first.len_utf8(),
        };
        is_quoted ^= first == '"';
        done += &rest[..length];
        rest = &rest[length..];
    }
    done
}

pub fn renumbered_error(error: Error, in_whole: impl Fn(usize) -> usize) -> Error {
    Error { detail: renumbered(&error.detail, &in_whole), row: error.row.map(in_whole), ..error }
}
