//! The `NaN` and `Infinity` that Python writes into JSON, as tritonclient does.

/// Each bare word, and standard JSON that is read as its binary form is.
const STANDARD: [(&[u8], &[u8]); 3] =
    [(b"NaN", b"null"), (b"Infinity", b"\"Infinity\""), (b"-Infinity", b"\"-Infinity\"")];

/// The text with those words replaced outside strings, which is at most a third longer.
pub(super) fn standardised(mut json: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(json.len() + json.len() / 3);
    let (mut is_in_string, mut is_escaped) = (false, false);
    while let Some(&byte) = json.first() {
        let bare = STANDARD.iter().find(|(word, _)| !is_in_string && json.starts_with(word));
        let (read, written) = bare.copied().unwrap_or((&json[..1], &json[..1]));
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        out.extend_from_slice(written);
        json = &json[read.len()..];
    }
    out
}
