//! Runs bounded, cancellable jobs off the async threads.

mod budget;
mod job;
mod slots;
mod watch;
mod workers;

pub use budget::{Budget, Memory, Reservation};
pub use job::{Job, Progress};
pub use slots::{Slot, Slots};
pub use watch::watch;
pub use workers::{Workers, lower_priority};
