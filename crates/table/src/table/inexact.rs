//! Cells that hold a number without being one: `<0.05`, `3+`, `18-34`, `31.6 p`.

use super::spelling::{Mark, Spelled};

const BOUND_SIGNS: [char; 4] = ['<', '>', '≤', '≥'];
const BOUND_PREFIXES: [&str; 5] = ["under ", "over ", "less than ", "more than ", "up to "];
const BOUND_SUFFIXES: [&str; 6] = ["+", "or ", "and ", "& ", "more", "plus"];
const FLAG_SIGNS: [char; 3] = ['~', '≈', '*'];
const FLAG_PREFIXES: [&str; 4] = ["about ", "approx. ", "ca. ", "c. "];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inexact {
    Bound,
    Range,
    /// This number, with a footnote, a flag or a word beside it.
    Flagged(f64),
}

impl Inexact {
    pub fn of(text: &str) -> Option<Self> {
        let value = |text: &str| {
            let number = Spelled::parse(text.trim_start())?;
            number.value(Mark::Point).or(number.value(Mark::Comma))
        };
        let after = |signs: &[char], prefixes: &[&str]| {
            let signed = text.strip_prefix(signs).map(|rest| rest.trim_start_matches('='));
            signed.or_else(|| prefixes.iter().find_map(|prefix| after_word(text, prefix)))
        };
        if !text.starts_with(|c: char| c.is_ascii_digit() || "-−.$€£".contains(c)) {
            return match after(&BOUND_SIGNS, &BOUND_PREFIXES) {
                Some(rest) => value(rest).map(|_| Self::Bound),
                None => value(after(&FLAG_SIGNS, &FLAG_PREFIXES)?).map(Self::Flagged),
            };
        }
        let start = text.find(|c: char| c.is_ascii_digit())?;
        let length = text[start..].find(|c| !matches!(c, '0'..='9' | '.' | ',' | '%'))?;
        let (head, tail) = text.split_at(start + length);
        let note = tail.trim_start();
        let is_spaced = note.len() < tail.len();
        if note.starts_with(['*', '†', '‡', '?', '(', '[', '±']) || note.starts_with("+/-") {
            value(head).map(Self::Flagged)
        } else if BOUND_SUFFIXES.iter().any(|suffix| note.starts_with(suffix)) {
            value(head).map(|_| Self::Bound)
        } else if let Some(end) = note.strip_prefix(['-', '–']).or(note.strip_prefix("to ")) {
            value(end).and(value(head)).map(|_| Self::Range)
        } else if (is_spaced || head.contains(['.', ','])) && is_flag(note) {
            value(head).map(Self::Flagged)
        } else {
            None
        }
    }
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
