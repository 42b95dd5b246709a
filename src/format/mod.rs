//! Bytes to and from tables.

pub mod encode;
