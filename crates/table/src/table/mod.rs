//! Named columns of cells: what every wire format decodes to and encodes from.
//!
//! Decoders store cells as they were sent. A column gets its meaning, and can fail, only when it
//! is read as numbers or as levels, so a column that nothing uses costs little and fails nothing.

mod bounds;
mod builder;
mod categories;
mod cell;
mod census;
mod century;
mod column;
mod convert;
mod date;
mod distinct;
mod duration;
mod fault;
mod floats;
mod headings;
mod ignored;
mod inexact;
mod inspect;
mod levels;
mod matching;
mod meaning;
mod names;
mod numbers;
mod parts;
mod piece;
mod reading;
mod results;
mod rules;
mod skipping;
mod spelling;
mod style;
mod survey;
mod text;
mod totals;
mod typing;
mod unit;
mod words;

use bounds::Bounds;
pub use builder::ColumnBuilder;
pub use cell::{Cell, LARGEST_EXACT, Shown, whole_number};
pub use column::{Column, Declared};
pub use date::{DateOrder, MILLISECONDS_A_DAY, days_of_ticks};
pub use floats::Floats;
pub use ignored::Ignored;
pub use inspect::{ColumnContent, Inspection, inspect};
pub use levels::{Label, Levels, TextLevels};
pub use matching::LevelIndex;
pub use meaning::{Look, MarkVotes};
pub use names::{EVERY_COLUMN, NameIndex, same_name};
pub use numbers::Numbers;
pub use piece::{Piece, Plain};
pub use reading::Reading;
pub use results::{Field, RowResults, Values};
pub use rules::CellRules;
pub use skipping::row_index;
pub use spelling::{Decimal, Mark};
pub use style::{ColumnType, DateStyle, NumberStyle};
pub use survey::{Consensus, Survey, Tally};
pub use text::trimmed;
pub use typing::ColumnKind;
pub use words::{NULL, WordKind, WordsBuilder};

use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;

/// What pandas and R call row names that were written to a file and read back as a column.
const INDEX_PREFIXES: [&str; 2] = ["Unnamed: 0", "__index_level_"];
const FIRST_COLUMN_INDEXES: [&str; 5] = ["", "rownames", "row.names", "...1", "Row.names"];
/// Reading fewer takes too little memory to be worth counting in a small prediction.
const FEWEST_CHARGED_ROWS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: usize,
    columns: Vec<Column>,
    names: NameIndex,
    positional: bool,
    /// The rows that `skip_rows` left out, by their places in what was sent.
    skipped: Vec<usize>,
    /// The rows that a workbook hides.
    hidden: Vec<u32>,
    /// How many rows lie above the first blank one, which the reader skipped.
    first_blank: Option<usize>,
    /// The columns that `by` names.
    keys: Vec<usize>,
    /// It is some rows of another table.
    is_part: bool,
}

impl Table {
    /// Columns of different lengths are an error.
    pub fn new(mut columns: Vec<Column>) -> Result<Self> {
        let rows = columns.first().map_or(0, Column::rows);
        if let Some(other) = columns.iter().find(|column| column.rows() != rows) {
            let detail = format!(
                "The column {} has {} values, but {} has {rows}. Give each one value a row.",
                quoted(other.name()),
                other.rows(),
                quoted(columns[0].name())
            );
            return Err(Error::new(Code::InvalidTable, detail).in_column(other.name()));
        }
        for (position, column) in columns.iter_mut().enumerate() {
            if is_index_name(column.name(), position) {
                column.mark_as_index();
            }
        }
        let names = NameIndex::new(columns.iter().map(Column::name));
        Ok(Self { rows, columns, names, ..Self::default() })
    }

    /// Notes that the features came as `x`, and any target as `y`.
    pub fn into_positional(self) -> Self {
        Self { positional: true, ..self }
    }

    /// Overrules every guess at the decimal mark of numbers written as text.
    pub fn set_decimal(&mut self, mark: Mark) {
        for column in &mut self.columns {
            column.decimal = Decimal::Given(mark);
        }
    }

    /// Counts what reading the columns allocates against this job's memory.
    pub fn charge_to(&mut self, job: &Job) {
        if self.rows >= FEWEST_CHARGED_ROWS {
            self.columns.iter_mut().for_each(|column| column.memory = job.memory().clone());
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// In the order sent, with the per-row lists of a JSON request last.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The features came as `x`, and any target as `y`.
    pub fn is_positional(&self) -> bool {
        self.positional
    }
}

fn is_index_name(name: &str, position: usize) -> bool {
    // R's jsonlite puts row names last, as `_row`.
    name == "_row"
        || INDEX_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || (position == 0 && FIRST_COLUMN_INDEXES.contains(&name.trim()))
}
