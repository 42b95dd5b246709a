//! What the JSON and CSV readers share: characters, numbers, and parsing blocks on all cores.

mod block;
mod charset;
mod fault;
pub mod number;
pub mod pipeline;
mod template;

pub use block::Block;
pub use charset::{Transcoded, foreign_encoding};
pub use fault::Fault;
pub use template::Template;
