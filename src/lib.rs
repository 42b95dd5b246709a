//! Regression as an HTTP service.
//!
//! `docs/architecture.md` follows a request through this crate and those that it rests on.

// Some types are named only by the annotations that the spec is made from.
#![cfg_attr(not(feature = "openapi"), allow(dead_code, unused_imports))]

pub mod config;
pub mod http;
pub mod pool;
mod store;

use regressd_formats::{format, options};
use regressd_report::{export, report};
use regressd_stats::{design, document, model};
use regressd_table::{error, job, table};
