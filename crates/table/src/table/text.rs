//! When two texts are the same to a reader, though their bytes differ.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// What may follow a level without making it another.
pub const CLOSING_MARKS: [char; 5] = ['.', ',', ';', '。', ' '];

/// Without outer white space, or the invisible characters that exports and web pages leave there.
#[inline]
pub fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || "\0\u{200B}\u{FEFF}".contains(c)),
    }
}

/// With each accented letter as one character. macOS and some exports write it as two.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

/// What `North`, `north`, `North.` and `Ｎｏｒｔｈ` have in common. `C+` and `C#` stay apart.
pub fn loosely(level: &str) -> String {
    let mut key = if level.is_ascii() {
        level.to_ascii_lowercase()
    } else {
        level.nfkc().collect::<String>().to_lowercase()
    };
    if key.contains("  ") {
        key = key.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    match key.trim_end_matches(CLOSING_MARKS).len() {
        0 => {}
        length => key.truncate(length),
    }
    key
}

/// The characters by which names are compared when they are not exactly equal.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    trimmed(name).nfc().flat_map(char::to_lowercase)
}
