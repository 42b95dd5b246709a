//! Which format a body is in: from its headers where they say, or else from its first bytes.

use super::Source;
use crate::error::{Code, Error, Result, quoted};

/// Enough of a body to see past leading blank lines.
pub(super) const SNIFFED_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Json,
    Ndjson,
    Csv,
    Arrow,
    Parquet,
    Xlsx,
    Gzip,
    Zstd,
    Multipart,
}

impl Kind {
    pub(super) fn of(source: &Source, start: &[u8]) -> Result<Self> {
        if let Some(kind) = source.content_encoding.map(from_encoding).transpose()?.flatten() {
            return Ok(kind);
        }
        // Browsers and `curl -F` label files by their names, so a signature outranks any label.
        if let Some(kind) = from_signature(start)? {
            return Ok(kind);
        }
        let declared = source.content_type.map(from_media_type).transpose()?.flatten();
        Ok(declared.unwrap_or_else(|| if looks_like_json(start) { Self::Json } else { Self::Csv }))
    }
}

fn from_encoding(encoding: &str) -> Result<Option<Kind>> {
    match encoding.trim().to_ascii_lowercase().as_str() {
        "" | "identity" => Ok(None),
        "gzip" | "x-gzip" => Ok(Some(Kind::Gzip)),
        "zstd" => Ok(Some(Kind::Zstd)),
        _ => Err(unsupported(format!(
            "The Content-Encoding {} is not supported. Use gzip, zstd or none.",
            quoted(encoding)
        ))),
    }
}

/// `None` stands for the types that clients send when they do not know.
const MEDIA_TYPES: &[(&str, Option<Kind>)] = &[
    ("application/json", Some(Kind::Json)),
    ("application/x-www-form-urlencoded", None),
    ("text/csv", Some(Kind::Csv)),
    ("", None),
    ("text/plain", None),
    ("application/octet-stream", None),
    ("binary/octet-stream", None),
    ("application/vnd.ms-excel", None),
    ("text/json", Some(Kind::Json)),
    ("application/x-ndjson", Some(Kind::Ndjson)),
    ("application/ndjson", Some(Kind::Ndjson)),
    ("application/jsonl", Some(Kind::Ndjson)),
    ("application/jsonlines", Some(Kind::Ndjson)),
    ("application/x-jsonlines", Some(Kind::Ndjson)),
    ("application/csv", Some(Kind::Csv)),
    ("text/x-csv", Some(Kind::Csv)),
    ("text/comma-separated-values", Some(Kind::Csv)),
    ("text/tab-separated-values", Some(Kind::Csv)),
    ("text/tsv", Some(Kind::Csv)),
    ("application/vnd.apache.arrow.stream", Some(Kind::Arrow)),
    ("application/vnd.apache.arrow.file", Some(Kind::Arrow)),
    ("application/vnd.apache.parquet", Some(Kind::Parquet)),
    ("application/x-parquet", Some(Kind::Parquet)),
    ("application/parquet", Some(Kind::Parquet)),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", Some(Kind::Xlsx)),
    ("application/vnd.ms-excel.sheet.macroEnabled.12", Some(Kind::Xlsx)),
    ("application/gzip", Some(Kind::Gzip)),
    ("application/x-gzip", Some(Kind::Gzip)),
    ("application/zstd", Some(Kind::Zstd)),
    ("multipart/form-data", Some(Kind::Multipart)),
];

pub(super) fn from_media_type(content_type: &str) -> Result<Option<Kind>> {
    let essence = content_type.split(';').next().unwrap_or_default().trim();
    match MEDIA_TYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(essence)) {
        Some(&(_, kind)) => Ok(kind),
        None if essence.ends_with("+json") => Ok(Some(Kind::Json)),
        None => Err(unsupported(format!(
            "The Content-Type {} is not supported. Send JSON, NDJSON, CSV, Arrow, Parquet or \
             xlsx, or leave the header out.",
            quoted(essence)
        ))),
    }
}

fn from_signature(start: &[u8]) -> Result<Option<Kind>> {
    Ok(match start {
        [0x1F, 0x8B, ..] => Some(Kind::Gzip),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => Some(Kind::Zstd),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xFF, 0xFF, 0xFF, 0xFF, ..] => {
            Some(Kind::Arrow)
        }
        // A CSV header may start with PAR1 too, but not go on with a control character.
        [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..] => Some(Kind::Parquet),
        [b'P', b'K', 3, 4, ..] => Some(Kind::Xlsx),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return Err(unsupported(
                "This is an old .xls workbook or one with a password. Save it as xlsx or CSV."
                    .into(),
            ));
        }
        _ => None,
    })
}

/// A CSV header may start with a bracket too, as in `[mm],[kg]`.
fn looks_like_json(start: &[u8]) -> bool {
    // Passing over zeros and byte order marks serves UTF-16 as well.
    let filler = |byte: &u8| byte.is_ascii_whitespace() || b"\0\xEF\xBB\xBF\xFE\xFF".contains(byte);
    let mut marks = start.iter().filter(|byte| !filler(byte));
    match marks.next() {
        Some(b'{') => true,
        Some(b'[') => marks.next().is_none_or(|byte| !byte.is_ascii_alphabetic()),
        _ => false,
    }
}

fn unsupported(detail: String) -> Error {
    Error::new(Code::UnsupportedMediaType, detail)
}
