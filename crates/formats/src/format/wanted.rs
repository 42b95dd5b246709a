//! The columns that a request names. They help to find a header and to tell data from options.

use serde::Deserialize;

use super::Source;
use crate::options::Options;
use crate::table::{CellRules, EVERY_COLUMN, NameIndex, same_name};

#[derive(Default, Deserialize)]
struct Naming {
    target: Option<String>,
    formula: Option<String>,
    features: Option<Vec<String>>,
    exclude: Option<Vec<String>>,
    categorical: Option<Vec<String>>,
    absorb: Option<Vec<String>>,
    keep: Option<Vec<String>>,
    by: Option<Vec<String>>,
}

impl Naming {
    /// The lists of the columns that are kept as they were written.
    fn spelled(&self) -> [&[String]; 3] {
        [&self.keep, &self.categorical, &self.by].map(|list| list.as_deref().unwrap_or_default())
    }
}

pub struct Wanted<'a> {
    naming: Naming,
    /// Of each list of `Naming::spelled`, which may name thousands of columns.
    spelled: [NameIndex; 3],
    keeps_all: bool,
    source: &'a Source<'a>,
    pub rules: CellRules,
}

impl<'a> Wanted<'a> {
    /// A faulty option is passed over here, and reported by whatever takes it.
    pub fn new(source: &'a Source, options: &Options) -> Self {
        let (naming, rules): (Naming, _) =
            (options.peek().unwrap_or_default(), options.peek().unwrap_or_default());
        let spelled = naming.spelled().map(|list| NameIndex::new(list.iter().map(String::as_str)));
        let keeps_all = naming.keep.iter().flatten().any(|name| name == EVERY_COLUMN);
        Self { naming, spelled, keeps_all, source, rules }
    }

    /// A few names that the table must have.
    pub fn landmarks(&self) -> impl Iterator<Item = &str> + Clone {
        const FEW: usize = 3;
        let response = self.naming.formula.as_deref().and_then(|formula| formula.split_once('~'));
        let response = response.and_then(|sides| first_column(sides.0));
        let features = self.source.model.map(|model| model.features);
        let features = features.or(self.naming.features.as_deref()).unwrap_or_default();
        let features = features.iter().take(FEW).map(String::as_str);
        self.naming.target.as_deref().into_iter().chain(response).chain(features)
    }

    /// Whether even the numbers of this column must be kept as they were written.
    pub fn needs_spelling(&self, name: &str) -> bool {
        let mut lists = self.naming.spelled().into_iter().zip(&self.spelled);
        lists.any(|(list, index)| {
            !list.is_empty() && index.candidates(name).any(|at| same_name(&list[at], name))
        }) || self.source.model.is_some_and(|model| model.levels.has_text_levels(name))
            || self.keeps_all
    }

    pub fn may_have_decimal_comma(&self) -> bool {
        self.source.model.is_some_and(|model| model.levels.may_have_decimal_comma())
    }

    /// Whether the model or an option refers to this name as a column.
    pub fn is_named(&self, name: &str) -> bool {
        self.spellings(name).next().is_some()
    }

    /// Whether this name in another letter case is the same column. `T` and `t` may well be two,
    /// unless a model has just one of them.
    pub fn has_one_meaning(&self, name: &str) -> bool {
        let mut spellings = self.spellings(name);
        let first = spellings.next();
        spellings.all(|spelling| Some(spelling) == first)
            && (self.source.model.is_some() || self.rules.folds_case(name.trim()))
    }

    fn spellings(&self, name: &str) -> impl Iterator<Item = &str> {
        let Naming { target, formula, features, exclude, categorical, absorb, keep, by } =
            &self.naming;
        let in_lists =
            [features, exclude, categorical, absorb, keep, by].into_iter().flatten().flatten();
        let model = self.source.model;
        let in_model =
            model.into_iter().flat_map(|model| model.columns.iter().chain(model.features));
        let names = in_lists.chain(target).chain(in_model).map(String::as_str);
        let in_formula = formula.iter().flat_map(|text| text.split(|c: char| !is_name_part(c)));
        names
            .chain(model.map(|model| model.target))
            .chain(in_formula)
            .filter(move |named| same_name(named, name))
    }
}

/// The column in a formula's left side, such as `log(y)`.
fn first_column(side: &str) -> Option<&str> {
    let operands = side.rsplit('(').next()?.split(|c: char| !is_name_part(c));
    let mut names = operands.filter(|name| name.starts_with(char::is_alphabetic));
    side.split('`').nth(1).or_else(|| names.next())
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}
