//! Tests through the HTTP API, as one binary so that the library is linked once.

mod files;
mod harness;
mod inference_protocol;
mod plots;
#[cfg(unix)]
mod service;
mod sql_export;
mod statistics;
mod tables;
mod wrappers;
