//! Turns a request's bytes into a table and options, and results into bytes.

pub mod format;
pub mod options;

use regressd_table::{error, job, table, warning};
