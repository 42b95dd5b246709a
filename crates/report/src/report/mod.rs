//! A model for people to read.

mod figures;
pub mod html;
mod markup;
pub mod plots;
mod svg;
pub mod text;
