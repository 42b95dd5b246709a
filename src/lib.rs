//! Linear and logistic regression as an HTTP service.
//!
//! `docs/architecture.md` follows a request through these modules.

pub mod config;
pub mod design;
pub mod error;
pub mod export;
pub mod family;
pub mod fit;
pub mod format;
pub mod http;
pub mod inference;
pub mod metrics;
pub mod model;
pub mod numeric;
pub mod options;
pub mod pool;
pub mod report;
pub mod store;
pub mod table;
pub mod warning;
