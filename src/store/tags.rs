//! Pairs of text that a caller attaches to a model, to find it by.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, quoted};

/// Every search reads every model's tags, so they are labels rather than documents.
const MOST_TAGS: usize = 64;
const LONGEST_NAME: usize = 128;
const LONGEST_VALUE: usize = 1024;

/// Names with their values, such as `{"git": "3f2a"}`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(transparent)]
pub struct Tags(BTreeMap<String, String>);

impl Tags {
    pub fn check(&self) -> Result<()> {
        if self.0.len() > MOST_TAGS {
            return Err(Error::invalid_option(format!("A model may have {MOST_TAGS} tags.")));
        }
        for (name, value) in self.pairs() {
            // These two separate the tags in a query.
            let is_plain = !name.contains([':', ',']) && name.trim() == name;
            let rule = if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
                format!(
                    "A name has 1 to {LONGEST_NAME} characters, with no colon or comma, \
                     and no space at either end."
                )
            } else if value.chars().count() > LONGEST_VALUE {
                format!("A value has at most {LONGEST_VALUE} characters.")
            } else {
                continue;
            };
            return Err(Error::invalid_option(format!(
                "{} cannot be in tags. {rule}",
                quoted(name)
            )));
        }
        Ok(())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// The pairs in the filter `git:3f2a,env:prod`. A comma that no pair follows is part of a value.
pub fn wanted(filter: &str) -> Result<Vec<(&str, &str)>> {
    let several: Option<Vec<_>> =
        filter.split(',').map(|pair| pair.trim().split_once(':')).collect();
    let pairs = several.or_else(|| Some(vec![filter.split_once(':')?]));
    pairs.filter(|pairs| pairs.len() <= MOST_TAGS).ok_or_else(|| {
        Error::invalid_option(format!(
            "The option tag must be name:value, or up to {MOST_TAGS} such pairs with commas. \
             To find a name with any value, use search."
        ))
    })
}
