//! Runs bounded, cancellable jobs off the async threads.

mod job;

pub use job::{Job, Progress, Reservation};
