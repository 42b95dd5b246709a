//! The options that decide what a cell's text means.

use serde::{Deserialize, Serialize};

use super::date::is_usable_format;
use super::spelling::{Mark, Spelled};
use super::whole_number;
use crate::error::{Error, Result, quoted};

const MISSING_SPELLINGS: [&str; 6] = ["NA", "N/A", "NaN", "null", "#N/A", "?"];
const LONGEST_MISSING_SPELLING: usize = 4;
/// What Stata, SAS, the World Bank and SPSS write for a missing number.
const PLACEHOLDERS: [&str; 3] = [".", "..", "#NULL!"];

/// How cells are read. A model remembers these and applies them at predict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct CellRules {
    /// Replaces the default spellings of a missing cell. Numbers match by value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub na_values: Option<Vec<String>>,
    /// How dates are written, such as `%d/%m/%Y`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_format: Option<String>,
    /// Whether levels that differ only in letter case are different levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_sensitive: Option<bool>,
}

impl CellRules {
    /// These rules, with any that are unset taken from `remembered`.
    pub fn or(self, remembered: &Self) -> Self {
        Self {
            na_values: self.na_values.or_else(|| remembered.na_values.clone()),
            date_format: self.date_format.or_else(|| remembered.date_format.clone()),
            case_sensitive: self.case_sensitive.or(remembered.case_sensitive),
        }
    }

    /// Every cell is compared with every one of `na_values`, so there may be only so many.
    pub fn check(&self) -> Result<()> {
        const MOST: usize = 100;
        if self.na_values.as_ref().is_some_and(|values| values.len() > MOST) {
            return Err(Error::invalid_option(format!("Give at most {MOST} na_values.")));
        }
        let is_faulty = |format: &&String| format.len() > MOST || !is_usable_format(format);
        match self.date_format.as_ref().filter(is_faulty) {
            Some(format) => Err(Error::invalid_option(format!(
                "The option date_format must be the format of a date or a time, such as %d/%m/%Y \
                 or %H:%M:%S, not {}. In a URL, write % as %25.",
                quoted(format)
            ))),
            None => Ok(()),
        }
    }

    /// Whether this trimmed text stands for a missing cell.
    #[inline]
    pub fn means_missing(&self, text: &str) -> bool {
        let may_be_known = text.len() <= LONGEST_MISSING_SPELLING || self.na_values.is_some();
        let is_known = || self.missing_spellings().any(|known| known.eq_ignore_ascii_case(text));
        text.is_empty() || (may_be_known && is_known())
    }

    /// Whether this trimmed text is missing if its column holds numbers or dates.
    pub(super) fn is_placeholder(&self, text: &str) -> bool {
        self.na_values.is_none() && PLACEHOLDERS.contains(&text)
    }

    /// What stands for a missing cell, in any letter case, beside an empty one.
    pub fn missing_spellings(&self) -> impl Iterator<Item = &str> {
        let defaults = MISSING_SPELLINGS.into_iter().filter(|_| self.na_values.is_none());
        defaults.chain(self.na_values.iter().flatten().map(|spelling| spelling.trim()))
    }

    /// The `na_values` that are numbers, each also as a column of single precision holds it.
    pub fn missing_numbers(&self) -> Vec<f64> {
        let value = |text: &String| Spelled::parse(text.trim())?.bare(Mark::Point);
        // 99999999 rounds to 100000000, which may well be data.
        let single = |value: f64| {
            let rounded = f64::from(value as f32);
            (rounded != value && rounded.is_finite() && whole_number(rounded).is_none())
                .then_some(rounded)
        };
        let numbers = self.na_values.iter().flatten().filter_map(value);
        numbers.flat_map(|value| [Some(value), single(value)]).flatten().collect()
    }

    /// Whether other spellings of this level, in other letter case, are the same level.
    /// Short codes such as `Aa` and `aa` may well differ, so for them only the caller can say.
    pub fn folds_case(&self, text: &str) -> bool {
        const SHORTEST_WORD: usize = 3;
        let is_word = || text.chars().count() >= SHORTEST_WORD || text.eq_ignore_ascii_case("no");
        self.case_sensitive.map_or_else(is_word, |sensitive| !sensitive)
    }

    /// Whether levels are compared as dates. A guess at their form could contradict `date_format`.
    pub(super) fn guesses_dates(&self) -> bool {
        self.date_format.is_none() && self.case_sensitive != Some(true)
    }
}
