//! For `#[serde(with)]`: a long list of numbers as base64 of little-endian doubles.

use std::fmt;
use std::sync::LazyLock;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::{self, general_purpose};
use serde::de::{Error, Visitor};
use serde::{Deserializer, Serializer};

/// Entries that are converted at a time, so that no second copy of a long list is made. As a
/// multiple of three, their base64 needs no padding.
const RUN: usize = 3 * 1024;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<engine::Simd> =
    LazyLock::new(|| engine::Simd::standard(general_purpose::PAD));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<engine::GeneralPurpose> = LazyLock::new(|| general_purpose::STANDARD);

pub fn base64(bytes: &[u8]) -> impl fmt::Display {
    Base64Display::new(bytes, &*BASE64)
}

pub fn from_base64(text: &[u8]) -> Result<Vec<u8>, base64::DecodeError> {
    BASE64.decode(text)
}

pub fn serialize<S: Serializer>(entries: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&fmt::from_fn(|formatter| {
        entries.chunks(RUN).try_for_each(|run| {
            let bytes: Vec<[u8; 8]> = run.iter().map(|entry| entry.to_le_bytes()).collect();
            write!(formatter, "{}", base64(bytes.as_flattened()))
        })
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    deserializer.deserialize_str(Base64Entries)
}

struct Base64Entries;

impl Visitor<'_> for Base64Entries {
    type Value = Vec<f64>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("doubles in base64")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<f64>, E> {
        let mut packed = Vec::with_capacity(text.len() / 4 * 3 / size_of::<f64>());
        for run in text.as_bytes().chunks(RUN / 3 * 4 * size_of::<f64>()) {
            let bytes = from_base64(run).map_err(E::custom)?;
            let (entries, []) = bytes.as_chunks() else {
                return Err(E::custom("the last entry is cut short"));
            };
            packed.extend(entries.iter().copied().map(f64::from_le_bytes));
        }
        Ok(packed)
    }
}
