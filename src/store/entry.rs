//! What the list says of a model. It is stored beside the model, so that listing opens none.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tags;
use crate::model::{Brief, Described, Fitted, GroupCounts};

/// A model's headline metric is the first of these that it has.
const HEADLINES: [&str; 6] = ["r_squared", "auc", "accuracy", "deviance_explained", "rmse", "mae"];

/// Entries of release 0.1.0 are a bare `Brief`.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Entry {
    // First, because `sql::UNCATALOGUED` knows a complete entry by how it begins.
    pub tags: Tags,
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(value_type = Brief))]
    pub brief: Option<Brief>,
    /// As it was given. Null for a model that was fitted without one.
    pub formula: Option<String>,
    /// One of the model's `metrics`: `r_squared`, `auc`, `accuracy` or `deviance_explained`.
    pub metrics: BTreeMap<String, f64>,
    /// Of a model that was fitted with `by`, whose `metrics` are then empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<GroupCounts>,
}

impl Entry {
    pub fn new(model: &Fitted, summary: &Described, tags: Tags) -> Self {
        let (options, metrics, groups) = match summary {
            Described::One(one) => (&one.options, headline(|name| one.metrics.get(name)), None),
            Described::Groups(all) => (&all.options, BTreeMap::new(), Some(all.groups)),
        };
        Self { tags, brief: Some(model.brief()), formula: options.formula.clone(), metrics, groups }
    }

    /// A damaged one says nothing.
    pub(super) fn read(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub(super) fn write(&self) -> String {
        serde_json::to_string(self).expect("its keys are text")
    }

    /// Adds what release 0.1.0 kept only in the model's document, whose version is then 1.
    /// The rest of the document is skipped, which is far quicker than opening the model.
    pub(super) fn completed(self, document: &str) -> Self {
        #[derive(Deserialize)]
        struct Document {
            model: Parts,
        }
        #[derive(Deserialize)]
        struct Parts {
            options: Value,
            metrics: Value,
        }

        let Ok(Document { model }) = serde_json::from_str(document) else { return self };
        let formula = model.options["formula"].as_str().map(str::to_owned);
        Self { formula, metrics: headline(|name| model.metrics.get(name)), ..self }
    }
}

fn headline<'a>(metric: impl Fn(&str) -> Option<&'a Value>) -> BTreeMap<String, f64> {
    let first = HEADLINES.iter().find_map(|&name| Some((name.to_owned(), metric(name)?.as_f64()?)));
    first.into_iter().collect()
}
