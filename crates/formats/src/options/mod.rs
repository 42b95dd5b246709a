//! A request's options, gathered from its query, body and form, then handed out as typed structs.

mod advice;
mod fields;
mod lenient;
mod query;

use serde::de::{DeserializeOwned, value::MapDeserializer};
use serde_json::Value;

pub use fields::names;
use lenient::Lenient;

use crate::error::{Code, Error, Result, quoted};

/// An option as one source gave it.
#[derive(Clone, Debug)]
struct Given {
    name: String,
    value: Value,
    /// From a query or a form, where everything is text and a list is comma-separated.
    typed_as_text: bool,
}

/// Options that nothing has taken yet.
#[derive(Clone, Debug, Default)]
pub struct Options {
    given: Vec<Given>,
    /// The names of each struct taken so far, for suggestions.
    known: smallvec::SmallVec<[&'static [&'static str]; 4]>,
}

impl Options {
    pub fn from_query(query: &str) -> Self {
        let mut options = Self::default();
        for (name, text) in query::pairs(query) {
            options.insert_text(&name, &text);
        }
        options
    }

    /// Adds an option from a query or a form.
    pub fn insert_text(&mut self, name: &str, text: &str) {
        self.given.push(Given { name: name.to_owned(), value: text.into(), typed_as_text: true });
    }

    /// Adds an option from a JSON body, where `null` means that it is not given.
    pub fn insert_json(&mut self, name: &str, value: Value) {
        self.given.push(Given { name: name.to_owned(), value, typed_as_text: false });
    }

    pub fn contains(&self, name: &str) -> bool {
        self.given.iter().any(|given| given.name == name && !given.value.is_null())
    }

    /// At least as many as the names and values in all the options. Each may be compared with
    /// every column or cell of a table.
    pub fn words(&self) -> usize {
        fn count(value: &Value) -> usize {
            match value {
                Value::String(text) => text.split(|c: char| !c.is_alphanumeric()).count(),
                Value::Array(items) => items.iter().map(count).sum(),
                Value::Object(members) => members.values().map(count).sum(),
                _ => 1,
            }
        }
        self.given.iter().map(|given| count(&given.value)).sum()
    }

    /// Reads the fields of `T`, and leaves them in place for a later `take`.
    pub fn peek<T: DeserializeOwned>(&self) -> Result<T> {
        let names = names::<T>();
        let wanted =
            |given: &&Given| names.contains(&given.name.as_str()) && !given.value.is_null();
        let mut distinct: Vec<&Given> = Vec::new();
        for given in self.given.iter().filter(wanted) {
            match distinct.iter().find(|first| first.name == given.name) {
                None => distinct.push(given),
                Some(first) if lenient::same_value(&first.value, &given.value) => {}
                Some(_) => {
                    return Err(Error::invalid_option(format!(
                        "The option {} is given twice with different values. Give it once.",
                        given.name
                    )));
                }
            }
        }
        let fields = distinct.into_iter().map(|given| (given.name.as_str(), Lenient::new(given)));
        T::deserialize(MapDeserializer::new(fields))
            .map_err(|error: serde_json::Error| Error::invalid_option(error.to_string()))
    }

    /// Removes the fields of `T`, a struct whose fields are all optional.
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        let taken = self.peek()?;
        let names = names::<T>();
        self.given.retain(|given| !names.contains(&given.name.as_str()));
        self.known.push(names);
        Ok(taken)
    }

    /// Refuses any option that nothing took.
    pub fn finish(self) -> Result<()> {
        let Some(given) = self.given.first() else { return Ok(()) };
        let advice = advice::about(&given.name, &self.known.concat());
        let detail = format!("This route has no option {}. {advice}", quoted(&given.name));
        Err(Error::new(Code::UnknownOption, detail))
    }
}
