//! The table that every format decodes to and every model reads, with the errors, warnings and
//! memory accounts that all of regressd shares.

pub mod error;
pub mod job;
pub mod table;
pub mod warning;
