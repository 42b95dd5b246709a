//! The path under which a proxy serves us, for the addresses that we hand out.

use axum::http::HeaderMap;

/// The path in `X-Forwarded-Prefix`, without a final slash. It is empty unless that is a plain
/// path, which cannot lead to another host.
pub fn of(headers: &HeaderMap) -> &str {
    const LONGEST: usize = 256;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%@:+".contains(&byte);
    let is_path = |path: &&str| {
        path.starts_with('/')
            && !path.contains("//")
            && path.len() <= LONGEST
            && path.bytes().all(is_plain)
    };
    let given = headers.get("x-forwarded-prefix").and_then(|value| value.to_str().ok());
    given.filter(is_path).unwrap_or_default().trim_end_matches('/')
}
