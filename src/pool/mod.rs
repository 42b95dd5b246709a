//! Runs bounded, cancellable jobs off the async threads.

mod slots;
mod watch;
mod workers;

pub use slots::{Slot, Slots};
pub use watch::watch;
pub use workers::{Workers, lower_priority};
