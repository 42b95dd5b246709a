//! Tests through the HTTP API, as one binary so that the library is linked once.

mod harness;
#[cfg(unix)]
mod service;
