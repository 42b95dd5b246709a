//! What a model is called by: its generated id, or an alias.

use chrono::{DateTime, SecondsFormat};
use uuid::Uuid;

use crate::error::{Error, Result, quoted};

const LONGEST_ALIAS: usize = 128;

/// A version 7 UUID: ids sort by age, and tell when they were made.
pub fn new_id() -> String {
    Uuid::now_v7().to_string()
}

pub fn is_id(name: &str) -> bool {
    Uuid::try_parse(name).is_ok() && name.len() == uuid::fmt::Hyphenated::LENGTH
}

/// When the model with this id was made, as RFC 3339 spells it.
pub fn created_at(id: &str) -> String {
    let stamp = Uuid::try_parse(id).ok().and_then(|id| id.get_timestamp());
    let time = stamp.and_then(|stamp| DateTime::from_timestamp(stamp.to_unix().0 as i64, 0));
    time.unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// A name that an alias may have.
#[derive(Clone, Debug)]
pub struct Alias(String);

impl Alias {
    pub fn new(name: &str) -> Result<Self> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        let rule = if !(1..=LONGEST_ALIAS).contains(&name.len()) || !name.bytes().all(allowed) {
            format!("Use 1 to {LONGEST_ALIAS} ASCII letters, digits, dots, underscores or hyphens.")
        } else if is_id(name) {
            "It is shaped like a model's id; choose another name.".to_owned()
        } else if ["import", ".", ".."].contains(&name) {
            "It means something else in a URL; choose another name.".to_owned()
        } else {
            return Ok(Self(name.to_owned()));
        };
        Err(Error::invalid_option(format!("{} cannot be an alias. {rule}", quoted(name))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
