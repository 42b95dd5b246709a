//! Everything that a model does with new rows.

mod batch;
mod contributions;
mod diagnose;
mod evaluate;
mod extrapolation;
mod features;
mod flags;
mod interval;
mod invert;
pub(super) mod options;
mod predict;
mod replay;
mod sample;
mod surface;

pub(super) use batch::{Batch, Need, no_usable_row};
pub use evaluate::{Evaluation, GroupEvaluation};
pub use options::SampleOptions;
pub use sample::Sample;
pub use surface::Margins;
