//! Linear and logistic regression as an HTTP service.
//!
//! `docs/architecture.md` follows a request through these modules.

pub mod config;
pub mod error;
pub mod format;
pub mod options;
pub mod pool;
pub mod table;
pub mod warning;
