//! The options of each request, as they are given. Every field is optional; `check` judges them.

mod fit;
mod scoring;

pub use fit::*;
pub use scoring::*;
