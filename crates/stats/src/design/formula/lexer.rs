//! Splits a formula into names, numbers and symbols.

use super::error_at;
use crate::error::Result;

const SYMBOLS: &str = "~+-*/:^(),=<>!&|";
/// Pairs of characters, each with the one symbol that it stands for.
const PAIRS: [(&str, char); 7] =
    [("**", '^'), ("<=", '≤'), (">=", '≥'), ("==", '≡'), ("!=", '≠'), ("&&", '&'), ("||", '|')];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// In back-ticks, so never a function.
    QuotedName(&'a str),
    /// In quotes: a level.
    Text(&'a str),
    Number(f64),
    Symbol(char),
    Dot,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme<'a> {
    pub token: Token<'a>,
    pub offset: usize,
}

/// The lexemes, ending with `Token::End`.
pub(super) fn split(text: &str) -> Result<Vec<Lexeme<'_>>> {
    let mut lexemes = Vec::new();
    let mut previous_end = 0;
    loop {
        let rest = text[previous_end..].trim_start();
        let offset = text.len() - rest.len();
        let (token, length) = next(rest).map_err(|problem| error_at(text, offset, problem))?;
        lexemes.push(Lexeme { token, offset });
        if token == Token::End {
            return Ok(lexemes);
        }
        previous_end = offset + length;
    }
}

/// The token that `text` starts with, and its length.
fn next(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let Some(first) = text.chars().next() else { return Ok((Token::End, 0)) };
    if let Some(&(_, symbol)) = PAIRS.iter().find(|(pair, _)| text.starts_with(pair)) {
        return Ok((Token::Symbol(symbol), 2));
    }
    if first == '"' || first == '\'' {
        let (level, _) = text[1..]
            .split_once(first)
            .ok_or("this quote is never closed. Put a name that contains it in back-ticks.")?;
        return Ok((Token::Text(level), level.len() + 2));
    }
    if SYMBOLS.contains(first) {
        return Ok((Token::Symbol(first), 1));
    }
    if first == '`' {
        let (name, _) = text[1..].split_once('`').ok_or("this back-tick is never closed.")?;
        return Ok((Token::QuotedName(name), name.len() + 2));
    }
    let in_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '.';
    let word = &text[..text.find(|letter| !in_name(letter)).unwrap_or(text.len())];
    if (first.is_ascii_digit() || first == '.')
        && let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(text)
        && length >= word.len()
    {
        return value
            .is_finite()
            .then_some((Token::Number(value), length))
            .ok_or("too large a number.");
    }
    match word {
        "" => Err("this character has no meaning. Put a name that contains it in back-ticks."),
        "." => Ok((Token::Dot, 1)),
        _ => Ok((Token::Name(word), word.len())),
    }
}
