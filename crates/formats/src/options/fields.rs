//! The field names of a struct, as its derived `Deserialize` declares them.

use serde::de::{self, DeserializeOwned, Deserializer, Visitor};

/// The option names that the struct `T` reads.
pub fn names<T: DeserializeOwned>() -> &'static [&'static str] {
    match T::deserialize(Probe) {
        Err(Fields(names)) => names,
        Ok(_) => &[],
    }
}

struct Probe;

/// Carries the names out as an error, which ends the probe without allocating.
#[derive(Debug, thiserror::Error)]
#[error("a struct with the fields {0:?}")]
struct Fields(&'static [&'static str]);

impl de::Error for Fields {
    fn custom<T: std::fmt::Display>(_: T) -> Self {
        Self(&[])
    }
}

impl<'de> Deserializer<'de> for Probe {
    type Error = Fields;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fields> {
        Err(Fields(&[]))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Fields> {
        Err(Fields(fields))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
