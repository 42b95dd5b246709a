//! The one error type: a stable code, a sentence that says what to do, and where it happened.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as a stable name that programs can match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    // The body cannot be parsed.
    MalformedBody,
    UnsupportedMediaType,

    // The options cannot be used.
    UnknownOption,
    InvalidOption,
    InvalidFormula,

    // The table cannot be used.
    InvalidTable,
    AmbiguousData,
    InvalidValue,
    UnknownColumn,
    DuplicateColumn,
    NotEnoughData,
    InvalidTarget,
    NoSolution,
    TooManyTerms,
    InvalidModel,

    // Warnings, which are errors under `strict`.
    RowsDropped,
    Collinear,
    Separation,
    InfiniteTheta,
    NotConverged,
    LevelsMerged,
    HiddenRows,
    IndefiniteCovariance,
    ColumnIgnored,
    PositiveClassAssumed,
    MissingValue,
    UnseenLevel,
    GroupFailed,

    // Warnings only.
    Extrapolation,
    UnboundedInterval,
    Imputed,
    SuspectColumn,
    AtBound,
    Overdispersion,

    // The service.
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    SlowClient,
    DeadlineExceeded,
    Cancelled,
    AliasExists,
    AliasMoved,
    IdempotencyKeyReused,
    ModelInUse,
    TooLarge,
    Overloaded,
    ShuttingDown,
    StoreUnavailable,
    StoreFull,
    DamagedModel,
    Internal,
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    /// What is wrong and what to do about it.
    pub detail: String,
    /// Counted from 1, without the header.
    pub row: Option<usize>,
    pub column: Option<String>,
}

impl Error {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), row: None, column: None }
    }

    pub fn invalid_option(detail: impl Into<String>) -> Self {
        Self::new(Code::InvalidOption, detail)
    }

    /// A fault of ours, such as a panic.
    pub fn internal() -> Self {
        let detail = "The server failed unexpectedly. Its log says where; please report it.";
        Self::new(Code::Internal, detail)
    }

    /// Adds a sentence to the detail.
    pub fn advised(self, advice: &str) -> Self {
        Self { detail: format!("{} {advice}", self.detail), ..self }
    }

    /// Places the error at the row with this zero-based index.
    pub fn at_row(self, index: usize) -> Self {
        Self { row: Some(index + 1), ..self }
    }

    /// Whether it ends the whole job, and is no fault of the column, fold or group that met it.
    pub fn ends_job(&self) -> bool {
        matches!(self.code, Code::Cancelled | Code::Overloaded | Code::TooLarge | Code::Internal)
    }

    pub fn in_column(self, name: &str) -> Self {
        Self { column: Some(name.to_owned()), ..self }
    }
}

/// A code, or any other choice from a list, as the API spells it.
pub fn name_of(choice: impl Serialize) -> String {
    serde_json::json!(choice).as_str().unwrap_or_default().to_owned()
}

/// Users' text as a message quotes it: escaped, and short whatever was sent.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first items joined by commas, then a count of the rest.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// The candidate that `name` is a slip or an abbreviation for, if there is one.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic in the length, and the start of a name is enough to go by.
    const COMPARED: usize = 64;
    // A name may have one slip for so many letters, and a shorter one abbreviates nothing.
    const LETTERS_A_SLIP: usize = 4;
    const MOST_SLIPS: usize = 2;
    let letters = |text: &str| -> Vec<char> {
        let letters = text.chars().filter(|letter| letter.is_alphanumeric());
        letters.flat_map(char::to_lowercase).take(COMPARED).collect()
    };
    let name = letters(name);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let other = letters(candidate);
        let slips = strsim::generic_damerau_levenshtein(&name, &other);
        let is_slip = slips <= MOST_SLIPS.min(name.len().max(other.len()) / LETTERS_A_SLIP);
        let is_start = name.len() >= LETTERS_A_SLIP && other.starts_with(&name);
        (!name.is_empty() && (is_slip || is_start)).then_some((slips, candidate))
    });
    scored.min_by_key(|(slips, _)| *slips).map(|(_, candidate)| candidate)
}
