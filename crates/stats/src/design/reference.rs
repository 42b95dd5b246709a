//! The option `reference`, which puts a chosen level first.

use crate::error::{Error, Result, listed, quoted};
use crate::table::{CellRules, Label, same_name};

/// Applies a `column:level` pair to the column with this name. False if it is about another.
pub fn put_first(
    pair: &str,
    name: &str,
    levels: &mut [Label],
    codes: &mut [u32],
    rules: &CellRules,
) -> Result<bool> {
    // Both the name and the level may hold colons.
    let mut splits = pair.match_indices(':').map(|(at, _)| (&pair[..at], &pair[at + 1..]));

    let Some((_, level)) = splits.find(|split| same_name(split.0, name)) else {
        return Ok(false);
    };
    let Some(reference) = Label::find(levels, level, rules) else {
        let known = listed(levels.iter().map(|label| quoted(&label.to_string())));
        let detail =
            format!("The reference {} names no level. The levels are {known}.", quoted(pair));
        return Err(Error::invalid_option(detail).in_column(name));
    };
    levels[..=reference].rotate_right(1);
    let moved = codes.iter_mut().filter(|code| **code as usize <= reference);
    moved.for_each(|code| *code = (*code + 1) % (reference as u32 + 1));
    Ok(true)
}

/// Another level would take its place, and every coefficient would mean something else.
pub fn without_rows(name: &str, level: &Label) -> Error {
    let detail = format!(
        "The reference level {} of {} has no row left to fit: each is incomplete or has a weight \
         of zero. Choose another reference.",
        quoted(&level.to_string()),
        quoted(name)
    );
    Error::invalid_option(detail).in_column(name)
}
