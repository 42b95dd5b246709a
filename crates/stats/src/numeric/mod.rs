//! Arithmetic on slices and small matrices. Everything that needs vector instructions is here.

mod ahead;
mod arrow;
mod cholesky;
pub mod distribution;
mod double_double;
pub mod elementary;
pub mod gram;
pub mod hash;
mod householder;
pub mod kernels;
pub mod logistic;
pub mod lu;
pub mod matrix;
mod order;
pub mod packed;
mod permutation;
pub mod precise;
mod qr;
mod root;
mod rotation;
mod semiseparable;
mod span;
pub mod stirling;
pub mod strip;
mod triangle;
mod updatable;

pub use ahead::Ahead;
pub use cholesky::Cholesky;
pub use double_double::DoubleDouble;
pub use order::{from_order_key, median, order_key, select, weighted_median};
pub use permutation::Permutation;
pub use qr::RowwiseQr;
pub use root::find_root;
pub use rotation::Rotation;
pub use semiseparable::Semiseparable;
pub use span::Span;
pub use triangle::Triangle;
pub use updatable::UpdatableCholesky;

/// What is not finite is undefined, and shown as null.
pub fn defined(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// The power of two that brings `size` to about 1, so that scaling rounds nothing.
pub fn unit_scale(size: f64) -> f64 {
    if size.is_normal() { (-size.log2().round()).exp2() } else { 1.0 }
}

/// Runs `kernel` compiled for the widest vectors that this processor has.
///
/// Kernels are plain loops with a fixed order of operations, so every width gives the same bits.
#[inline(always)]
pub(crate) fn vectorised<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}
