//! The list's filters, as one statement over the catalogue.

use serde::Deserialize;

use super::catalogue::{exact, exact_tag, folded};
use super::database::{Dialect, Statement, Value};
use super::{sql, tags};
use crate::error::{Error, Result, name_of};
use crate::model::ModelType;

/// Room for any tag. With its wildcards escaped, it is within what SQLite takes as a pattern.
const LONGEST_PATTERN: usize = 10_000;

/// A model is listed if it passes all that are given.
#[derive(Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct Filter {
    /// Models with this tag, or with all of several: `git:3f2a,env:prod`.
    #[cfg_attr(feature = "openapi", param(pattern = ":"))]
    tag: Option<String>,
    #[serde(rename = "type")]
    kind: Option<ModelType>,
    /// The target column's name, exactly.
    target: Option<String>,
    /// Part of an alias, the target, a feature or a tag, in any letter case.
    search: Option<String>,
    /// Whether an alias points to the model.
    aliased: Option<bool>,
}

impl Filter {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn statement(
        &self,
        dialect: &Dialect,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Statement> {
        let mut values = Vec::new();
        let mut parameter = |text: String| {
            values.push(Value::Text(text));
            format!("${}", values.len())
        };
        let Dialect { matches, containing, .. } = dialect;
        let pattern = |text: String| {
            if text.len() > LONGEST_PATTERN {
                return Err(Error::invalid_option(format!(
                    "The text to find, in search or in a tag, may have {LONGEST_PATTERN} bytes."
                )));
            }
            Ok(containing(&text))
        };
        let mut conditions = vec!["TRUE".to_owned()];
        conditions.extend(cursor.map(|id| format!("id < {}", parameter(id.to_owned()))));
        conditions.extend(self.kind.map(|kind| format!("type = {}", parameter(name_of(kind)))));
        if let Some(target) = &self.target {
            conditions.push(format!("target = {}", parameter(exact(target))));
        }
        for pair in self.tag.as_deref().map(tags::wanted).transpose()?.unwrap_or_default() {
            conditions.push(format!("tags {matches} {}", parameter(pattern(exact_tag(pair))?)));
        }
        let search = self.search.as_deref().map(|text| pattern(folded(text)));
        let search = search.transpose()?.map(parameter);
        let conditions = conditions.join(" AND ");
        let page = |source: String, order: &str| {
            format!("SELECT id FROM ({source} ORDER BY {order} DESC LIMIT {limit}) AS page")
        };

        // The dearest condition comes last, and is asked only of the rows that pass the others.
        let table = if self.is_given() { "regressd_catalogue" } else { "regressd_models" };
        let mut models = format!("SELECT id FROM {table} WHERE {conditions}");
        if let Some(text) = &search {
            models += &format!(
                " AND (words {matches} {text} OR features IN \
                 (SELECT digest FROM regressd_features WHERE names {matches} {text}))"
            );
        }
        if let Some(aliased) = self.aliased {
            let not = if aliased { "" } else { "NOT" };
            models +=
                &format!(" AND {not} EXISTS (SELECT 1 FROM regressd_aliases WHERE model = id)");
        }
        let mut ids = page(models, "id");
        // A page of its own, from the aliases' side, so that a search reads each of them once.
        if let Some(text) = search.filter(|_| self.aliased != Some(false)) {
            let by_alias = format!(
                "SELECT DISTINCT model AS id FROM regressd_aliases CROSS JOIN regressd_catalogue \
                 WHERE lower(name) {matches} {text} AND id = model AND {conditions}"
            );
            ids += &format!(" UNION {}", page(by_alias, "model"));
        }
        Ok(sql::entries(&ids, values))
    }
}
