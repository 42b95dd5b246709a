//! A model for people to read.

pub mod text;
