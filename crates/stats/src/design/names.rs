//! The names of a design's columns. Every level repeats its column's name, so together they can be
//! far larger than the table.

use super::{Encoding, Factor, INTERCEPT, Part, Term};
use crate::error::{Code, Error, Result, quoted};
use crate::table::Label;

/// For the names in one answer. That leaves over 3,000 bytes a name in the widest model.
const MOST_NAME_BYTES: usize = 16 << 20;

impl Encoding {
    /// In the order of `columns`.
    pub fn column_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.intercept.then(|| INTERCEPT.to_owned()).into_iter().collect();
        for term in &self.terms {
            let products = term.0.iter().map(|part| self.part_names(part).collect()).reduce(
                |products: Vec<String>, choices| {
                    let times =
                        |choice| products.iter().map(move |name| format!("{name}:{choice}"));
                    choices.iter().flat_map(times).collect()
                },
            );
            names.extend(products.into_iter().flatten());
        }
        names
    }

    fn part_names(&self, part: &Part) -> impl Iterator<Item = String> {
        let name = self.factors[part.factor].name(&self.inputs);
        self.suffixes(part).map(move |suffix| name.clone() + &suffix)
    }

    fn suffixes(&self, part: &Part) -> impl Iterator<Item = String> {
        self.choices(part).map(|choice| match &self.factors[part.factor] {
            Factor::Numeric(_) | Factor::Scaled { .. } => String::new(),
            Factor::Powers { .. } | Factor::Orthogonal { .. } | Factor::Spline { .. } => {
                format!("[{}]", choice + 1)
            }
            Factor::Categorical { input, .. } => {
                format!("[{}]", self.inputs[*input].level_name(choice as u32))
            }
        })
    }

    /// The term with the longest name of a column, and that length.
    fn longest_name(&self) -> Option<(&Term, usize)> {
        // Once for each factor, however many terms have it.
        let of_factor = |factor| {
            let suffixes =
                self.suffixes(&Part { factor, every_level: true }).map(|end| end.len()).max();
            self.factors[factor].name(&self.inputs).len() + suffixes.unwrap_or(0)
        };
        let lengths: Vec<usize> = (0..self.factors.len()).map(of_factor).collect();
        let length = |term: &Term| term.0.iter().map(|part| lengths[part.factor]).sum();
        self.terms.iter().map(|term| (term, length(term))).max_by_key(|(_, length)| *length)
    }

    /// The most that the names take in a summary with these classes. A text table pads every
    /// name to the longest, and has a cell for every pair of classes.
    pub fn name_bytes(&self, classes: &[Label]) -> usize {
        let label = classes.iter().map(|label| label.to_string().len()).max().unwrap_or(0);
        let name = self.longest_name().map_or(0, |(_, length)| length);
        let coefficients = self.width() * classes.len().saturating_sub(1).max(1);
        coefficients.saturating_mul(name + label).max(classes.len().pow(2).saturating_mul(label))
    }

    pub fn check_names(&self, classes: &[Label]) -> Result<()> {
        if self.name_bytes(classes) <= MOST_NAME_BYTES {
            return Ok(());
        }
        let cause = match self.longest_name() {
            Some((term, length))
                if classes.iter().all(|label| label.to_string().len() < length) =>
            {
                format!("The term {} has a name of {length} bytes.", quoted(&self.term_name(term)))
            }
            _ => "A class of the target has a very long label.".to_owned(),
        };
        let detail = format!(
            "The names of the coefficients would pass the limit of {} MiB. {cause} \
             Shorten the column's name or its levels.",
            MOST_NAME_BYTES >> 20
        );
        Err(Error::new(Code::TooLarge, detail))
    }
}
