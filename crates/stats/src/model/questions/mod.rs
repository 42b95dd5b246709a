//! The questions behind a fit: how large an effect is, whether a hypothesis holds, and which of
//! some models is the better.

mod compare;
mod delta;
mod effects;
mod hypothesis;
mod test;

pub(super) use compare::Labelled;
pub use compare::{CompareOptions, Comparison, Contender, compare};
pub use effects::{Effects, EffectsOptions};
pub use test::{HypothesisTests, TestOptions};
