//! From a table to a matrix.
//!
//! A [`Frame`] holds the columns that a fit uses, and an [`Outline`] says what they are. An
//! [`Encoding`], learned from some of the rows, turns any table into a [`Source`] of variables. A
//! [`Layout`] says how the matrix's columns are made from those variables, and a [`Design`] makes
//! them, one [`Block`] of rows at a time: the whole matrix never exists. A [`Basis`] is a
//! well-conditioned layout that spans the same space.

mod bare;
mod basis;
mod block;
mod cells;
mod computed;
mod curve;
mod digest;
mod encoding;
mod expression;
mod factor;
pub mod formula;
mod frame;
mod gram;
mod in_place;
mod input;
mod knots;
mod layout;
mod matrix;
mod moments;
mod names;
mod observations;
mod operations;
mod outline;
mod points;
mod polynomial;
mod rank;
mod reader;
pub mod reference;
mod roles;
mod rows;
mod selection;
mod slope;
mod source;
mod spline;
pub(crate) mod tape;
#[cfg(test)]
pub(crate) mod tests;
mod typical;

pub use cells::Cells;
pub use computed::Computed;
pub use curve::Curve;
pub use encoding::{DesignColumn, Encoding, INTERCEPT};
pub use expression::{Expression, Node};
pub use factor::{Factor, Part, Term};
pub use input::{Input, InputKind};
pub use operations::{Function, Operator};
pub use polynomial::Recurrence;
pub use roles::{ROW_OPTIONS, Role};
pub use spline::{Piece, Spline};

pub(crate) use basis::{Basis, Purpose};
pub(crate) use block::Block;
pub(crate) use cells::{CountCells, cell_of, digits};
pub(crate) use digest::{Digest, DigestRows, Digests, Extents};
pub(crate) use expression::Step;
pub(crate) use frame::{BinFeature, CountLevels, Frame, FrameColumn, Subset};
pub(crate) use gram::Gram;
pub(crate) use knots::BinPoints;
pub(crate) use layout::Layout;
pub(crate) use matrix::{BLOCK_ROWS, Design};
pub(crate) use moments::SumMoments;
pub(crate) use observations::{Observations, Observed, SumTotals, Totals};
pub(crate) use outline::{Encoder, Outline};
pub(crate) use polynomial::SumPolynomial;
pub(crate) use rank::SumSquares;
pub(crate) use reader::numbers_of;
pub(crate) use roles::Roles;
pub(crate) use rows::Rows;
pub(crate) use selection::{Selection, Terms};
pub(crate) use source::{Source, Variable};
pub(crate) use typical::{SampleInputs, SampleRows, typical_inputs};

/// The most coefficients of a model. Its matrices grow with the square and its solves with the
/// cube.
pub const MOST_COEFFICIENTS: usize = 5_000;
/// A penalised model has no such matrix. This is ten classes at the default limit on columns.
pub const MOST_PENALISED_COEFFICIENTS: usize = 100_000;
