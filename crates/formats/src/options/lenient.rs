//! Reads an option as the type that its field asks for, whether it came as JSON or as text.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

use super::Given;
use crate::error::quoted;

pub(super) struct Lenient<'a> {
    name: &'a str,
    value: Cow<'a, Value>,
    typed_as_text: bool,
}

impl<'a> Lenient<'a> {
    pub(super) fn new(given: &'a Given) -> Self {
        let Given { name, value, typed_as_text } = given;
        Self { name, value: Cow::Borrowed(value), typed_as_text: *typed_as_text }
    }

    fn text(&self) -> Cow<'_, str> {
        spelled(&self.value)
    }

    fn mismatch(&self, expected: &str) -> Error {
        let (name, text) = (self.name, quoted(&self.text()));
        Error::custom(format!("The option {name} must be {expected}, not {text}."))
    }

    fn scalar_text(&self, expected: &str) -> Result<Cow<'_, str>, Error> {
        match *self.value {
            Value::Array(_) | Value::Object(_) | Value::Null => Err(self.mismatch(expected)),
            _ => Ok(self.text()),
        }
    }

    fn number(&self, expected: &str, accept: fn(f64) -> bool) -> Result<f64, Error> {
        let parsed = self.scalar_text(expected)?.trim().parse().ok();
        parsed.filter(|&number| accept(number)).ok_or_else(|| self.mismatch(expected))
    }

    fn items(self) -> Vec<Lenient<'a>> {
        let values = match self.value.into_owned() {
            Value::Array(values) => values,
            Value::String(text) if self.typed_as_text && text.is_empty() => Vec::new(),
            Value::String(text) if self.typed_as_text => {
                text.split(',').map(|item| item.trim().into()).collect()
            }
            // `{"region": "south"}` is the natural JSON for `region:south`.
            Value::Object(pairs) => pairs
                .iter()
                .map(|(key, value)| format!("{key}:{}", spelled(value)).into())
                .collect(),
            single => vec![single],
        };
        let item =
            |value| Lenient { name: self.name, value: Cow::Owned(value), typed_as_text: false };
        values.into_iter().map(item).collect()
    }
}

/// A value as a query string would spell it.
fn spelled(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(spelled).collect::<Vec<_>>().join(",").into(),
        other => other.to_string().into(),
    }
}

pub(super) fn same_value(a: &Value, b: &Value) -> bool {
    let (a, b) = (spelled(a), spelled(b));
    a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number))
}

impl<'de> IntoDeserializer<'de, Error> for Lenient<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Lenient<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(&self.scalar_text("one value")?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.scalar_text("true or false")?.to_ascii_lowercase().as_str() {
            "true" => visitor.visit_bool(true),
            "false" => visitor.visit_bool(false),
            _ => Err(self.mismatch("true or false")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.number("a finite number", f64::is_finite)?)
    }

    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let fits = |number: f64| f64::from(number as i32) == number;
        visitor.visit_i32(self.number("a whole number between -2^31 and 2^31", fits)? as i32)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let fits = |number: f64| f64::from(number as u32) == number;
        visitor.visit_u32(self.number("a whole number, not negative, below 2^32", fits)? as u32)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_u32(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.items().into_iter()))
    }

    /// `{"git": "3f2a"}`, or the list `git:3f2a`.
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let name = self.name;
        let split = |item: Lenient| {
            let text = item.text();
            let (key, value) =
                text.split_once(':').ok_or_else(|| item.mismatch("name:value pairs"))?;
            Ok((key.to_owned(), value.into()))
        };
        let pairs: Vec<(String, Value)> = match self.value.as_object() {
            Some(members) => members.clone().into_iter().collect(),
            None => self.items().into_iter().map(split).collect::<Result<_, Error>>()?,
        };
        let mut seen = HashSet::new();
        if let Some((key, _)) = pairs.iter().find(|(key, _)| !seen.insert(key)) {
            let key = quoted(key);
            return Err(Error::custom(format!("The option {name} has {key} twice. Give it once.")));
        }
        let member = |value| Lenient { name, value: Cow::Owned(value), typed_as_text: false };
        visitor.visit_map(MapDeserializer::new(
            pairs.into_iter().map(|(key, value)| (key, member(value))),
        ))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let text = self.text();
        match variants.iter().find(|variant| variant.eq_ignore_ascii_case(text.trim())) {
            Some(variant) => visitor.visit_enum((*variant).into_deserializer()),
            None => Err(self.mismatch(&format!("one of {}", variants.join(", ")))),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i64 u8 u16 f32 char str string bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct struct identifier ignored_any
    }
}
