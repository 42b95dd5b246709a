//! Regression: columns in, model out.

pub mod design;
pub mod document;
pub mod family;
mod fit;
pub mod inference;
pub mod metrics;
pub mod model;
pub mod numeric;
mod pass;
mod spec;
mod worker;

pub use pass::Cluster;
use regressd_table::{error, job, table, warning};
pub use worker::Worker;
