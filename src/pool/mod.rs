//! Runs bounded, cancellable jobs off the async threads.

mod budget;
mod job;
mod slots;
mod workers;

pub use budget::{Budget, Reservation};
pub use job::{Job, Progress};
pub use slots::{Slot, Slots};
pub use workers::{Workers, lower_priority};
