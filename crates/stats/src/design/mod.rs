//! From a table to a matrix.
//!
//! A [`Frame`] holds the columns that a fit uses. An [`Encoding`], learned from some of its rows,
//! turns any table into a [`Source`] of variables. A [`Layout`] says how the matrix's columns are
//! made from those variables, and a [`Design`] makes them, one [`Block`] of rows at a time: the
//! whole matrix never exists. A [`Basis`] is a well-conditioned layout that spans the same space.

mod basis;
mod block;
mod cells;
mod encoding;
mod expression;
mod factor;
pub mod formula;
mod frame;
mod input;
mod layout;
mod moments;
mod pass;
mod polynomial;
mod rank;
mod reader;
pub mod reference;
mod rows;
mod selection;
mod source;
mod square;

pub use basis::{Basis, Purpose};
pub use block::Block;
pub use cells::Cells;
pub use encoding::{DesignColumn, Encoding, INTERCEPT};
pub use expression::{Expression, Function, Node, Operator};
pub use factor::{Factor, Part, Term};
pub use frame::Frame;
pub use input::{Input, InputKind};
pub use layout::Layout;
pub use pass::{Design, Merge};
pub use polynomial::Recurrence;
pub use reader::numbers_of;
pub use rows::Rows;
pub use selection::{Selection, SelectionOptions};
pub use source::{Source, Variable};
pub use square::Square;

/// The most coefficients of a model. Its matrices grow with the square and its solves with the
/// cube.
pub const MOST_COEFFICIENTS: usize = 5_000;
