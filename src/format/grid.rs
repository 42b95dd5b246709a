//! A sheet of typed cells as a table.

use super::Source;
use crate::error::Result;
use crate::options::Options;
use crate::pool::Job;
use crate::table::{Cell, Table};

/// Finds the header below any titles, skips blank rows and builds the columns.
pub fn read<'c>(
    _rows: impl Iterator<Item = Vec<Cell<'c>>>,
    _source: &Source,
    _options: &Options,
    _job: &Job,
) -> Result<Table> {
    unimplemented!()
}
