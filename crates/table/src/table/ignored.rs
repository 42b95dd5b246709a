//! The columns that are no features by default: row names, empty columns and ids.

use rayon::slice::ParallelSliceMut;

use super::typing::ID_LIKE_FROM;
use super::{Column, ColumnType, Numbers, Reading};
use crate::error::Result;

/// What tables number. `userid` and `order_no` are ids, where `lipid` and `atomic_number` are not.
const NUMBERED_THINGS: [&str; 24] = [
    "account",
    "case",
    "client",
    "customer",
    "emp",
    "employee",
    "invoice",
    "item",
    "member",
    "order",
    "participant",
    "passenger",
    "patient",
    "person",
    "product",
    "record",
    "respondent",
    "row",
    "sample",
    "serial",
    "student",
    "subject",
    "transaction",
    "user",
];
const NUMBER_WORDS: [&str; 6] = ["id", "no", "nr", "num", "number", "key"];

/// Why a column is left out of the default features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    Index,
    Empty,
    TextId,
    NumberId,
}

impl Ignored {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Index => "an index",
            Self::Empty => "empty",
            Self::TextId => "text that looks like an id",
            Self::NumberId => "named like an id, and never repeated",
        }
    }
}

impl Column {
    /// Whether what `read` found makes this column no feature unless it is named as one.
    pub fn reason_to_ignore(&self, reading: &Reading) -> Result<Option<Ignored>> {
        Ok(match *reading {
            Reading::Empty => Some(Ignored::Empty),
            Reading::Text { distinct, filled } => {
                let is_id =
                    distinct == filled || (distinct > ID_LIKE_FROM && 2 * distinct > filled);
                is_id.then_some(Ignored::TextId)
            }
            Reading::Numbers(..) if let Some(consensus) = &self.consensus => consensus.number_id(),
            Reading::Numbers(ref kind @ ColumnType::Quantity(_), ref numbers) => {
                let may_be_id = kind.unit().is_none() && is_id_name(self.name());
                (may_be_id && self.never_repeats(numbers)?).then_some(Ignored::NumberId)
            }
            Reading::Numbers(..) => None,
        })
    }

    /// Whole numbers, all different.
    fn never_repeats(&self, numbers: &Numbers) -> Result<bool> {
        let filled = || numbers.iter().filter(|value| !value.is_nan());
        if filled().any(|value| value.fract() != 0.0) {
            return Ok(false);
        }
        if filled().is_sorted_by(|a, b| a < b) {
            return Ok(true);
        }
        let _sorted = self.memory.reserve(numbers.len() * size_of::<f64>())?;
        let mut sorted: Vec<f64> = filled().collect();
        sorted.par_sort_unstable_by(f64::total_cmp);
        Ok(sorted.is_sorted_by(|a, b| a < b))
    }
}

fn is_id_name(name: &str) -> bool {
    let is_mark = |letter: char| !letter.is_alphabetic();
    let is_id = |word: Option<&str>| word.is_some_and(|word| word.eq_ignore_ascii_case("id"));
    let words = || name.split(is_mark).filter(|word| !word.is_empty());
    // `PassengerId` and `PID`, but not `PAID`.
    let ends_with_id = name.ends_with("Id")
        || (name.strip_suffix("ID"))
            .is_some_and(|start| start.len() == 1 || start.ends_with(char::is_lowercase));
    let numbers_a_thing = || {
        let joined = name.replace(is_mark, "").to_lowercase();
        let mut things = NUMBER_WORDS.iter().filter_map(|word| joined.strip_suffix(word));
        things.any(|thing| NUMBERED_THINGS.contains(&thing))
    };
    ends_with_id || is_id(words().next()) || is_id(words().next_back()) || numbers_a_thing()
}
