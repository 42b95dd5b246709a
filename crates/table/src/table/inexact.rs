//! Cells that hold a number without being one: `<0.05`, `3+`, `18-34`, `31.6 p`.

use super::spelling::Spelled;

const BOUND_SIGNS: [char; 4] = ['<', '>', '≤', '≥'];
const BOUND_PREFIXES: [&str; 5] = ["under ", "over ", "less than ", "more than ", "up to "];
const BOUND_SUFFIXES: [&str; 5] = ["+", "or ", "and ", "& ", "plus"];
const FLAG_SIGNS: [char; 3] = ['~', '≈', '*'];
const FLAG_PREFIXES: [&str; 4] = ["about ", "approx. ", "ca. ", "c. "];
/// The first letters of all the prefixes.
const PREFIX_STARTS: [u8; 6] = *b"uolmac";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inexact {
    Bound,
    Range,
    /// This number, with a footnote, a flag or a word beside it.
    Flagged(f64),
}

impl Inexact {
    pub fn of(text: &str) -> Option<Self> {
        // Columns of ids come through here, so most text is turned away by one or two bytes.
        match text.as_bytes().first()? {
            b'0'..=b'9' | b'-' | b'.' | b'$' => Self::of_suffix(text),
            b'<' | b'>' | b'~' | b'*' => Self::of_prefix(text),
            0x80.. => Self::of_prefix(text).or_else(|| Self::of_suffix(text)),
            first
                if PREFIX_STARTS.contains(&first.to_ascii_lowercase())
                    && text.as_bytes().contains(&b' ') =>
            {
                Self::of_prefix(text)
            }
            _ => None,
        }
    }

    fn of_prefix(text: &str) -> Option<Self> {
        let after = |signs: &[char], prefixes: &[&str]| {
            let signed = text.strip_prefix(signs).map(|rest| rest.trim_start_matches('='));
            signed.or_else(|| prefixes.iter().find_map(|prefix| after_word(text, prefix)))
        };
        match after(&BOUND_SIGNS, &BOUND_PREFIXES) {
            Some(rest) => value(rest).map(|_| Self::Bound),
            None => value(after(&FLAG_SIGNS, &FLAG_PREFIXES)?).map(Self::Flagged),
        }
    }

    fn of_suffix(text: &str) -> Option<Self> {
        let start = text.bytes().position(|byte| byte.is_ascii_digit())?;
        let in_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'%');
        let (head, tail) =
            text.split_at(start + text[start..].bytes().take_while(in_number).count());
        if tail.as_bytes().first()?.is_ascii_alphabetic() {
            let is_flagged = is_flag(tail) && head.contains(['.', ',']);
            return match tail {
                "more" | "plus" => value(head).map(|_| Self::Bound),
                _ => is_flagged.then(|| value(head))?.map(Self::Flagged),
            };
        }
        let note = tail.trim_start();
        if note.starts_with(['*', '†', '‡', '?', '(', '[', '±']) || note.starts_with("+/-") {
            value(head).map(Self::Flagged)
        } else if BOUND_SUFFIXES.iter().any(|suffix| note.starts_with(suffix)) {
            value(head).map(|_| Self::Bound)
        } else if let Some(end) = note.strip_prefix(['-', '–']).or(note.strip_prefix("to ")) {
            value(end).and_then(|_| value(head)).map(|_| Self::Range)
        } else {
            is_flag(note).then(|| value(head))?.map(Self::Flagged)
        }
    }
}

fn value(text: &str) -> Option<f64> {
    Spelled::parse(text.trim_start())?.any_value()
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// A letter or two, or one word in lower case. `1 Low` and `1.5Fin` are names.
fn is_flag(note: &str) -> bool {
    let word = note.trim_end_matches('.');
    word.chars().all(char::is_alphabetic)
        && (word.len() <= 2 || word.starts_with(char::is_lowercase))
}
