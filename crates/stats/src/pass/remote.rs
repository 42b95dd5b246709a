//! The driver's side of a cluster: questions go out as bytes, and summaries merge as they come in.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::numbering::renumbered_error;
use super::{Summary, from_bytes, to_bytes};
use crate::error::{Error, Result};

/// An engine that holds a [`Worker`](crate::Worker) for each partition of a table.
pub trait Cluster: Sync {
    /// Gives `take` every worker's answer, in the order of the partitions. There is at least one.
    fn ask(&self, question: &[u8], take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    /// Replaces the partitions by `count` new ones.
    ///
    /// [`Worker::route`](crate::Worker::route) answers `question` with each row's new partition, and
    /// a row that is sent past the last is left out. Rows keep their order, and gain a last column
    /// with their place in the whole table. `first_rows` has that of each partition's first row.
    fn regroup(&self, question: &[u8], first_rows: &[usize], count: usize) -> Result<()>;
}

/// A pass in bytes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub pass: Vec<u8>,
}

/// The passes that make a form of a raw partition, then the one that summarises it. All are sent
/// each time, so that a worker which has just replaced another can answer.
pub type Lineage = Vec<Call>;

/// A worker's answer to a list of lineages.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub rows: usize,
    pub summaries: Vec<Result<ByteBuf>>,
}

/// A summary, merged over the partitions that have answered so far.
type Total = Option<Box<dyn Any + Send>>;

struct Question {
    lineage: Lineage,
    merge: fn(Total, &[u8]) -> Result<Total>,
    total: Result<Total>,
}

#[derive(Default)]
struct State {
    /// These go out with the next question.
    foreseen: Vec<Question>,
    answered: Vec<Question>,
    first_rows: Vec<usize>,
}

pub struct Remote<'a> {
    cluster: &'a dyn Cluster,
    state: Mutex<State>,
}

impl Question {
    fn new<S: Summary>(lineage: Lineage) -> Self {
        let merge = |total: Total, bytes: &[u8]| {
            let later: S = from_bytes(bytes)?;
            let Some(mut total) = total else { return Ok(Some(Box::new(later) as _)) };
            total.downcast_mut::<S>().ok_or_else(Error::internal)?.merge(later);
            Ok(Some(total))
        };
        Self { lineage, merge, total: Ok(None) }
    }

    fn take_in(&mut self, summary: Result<ByteBuf>) {
        if let Ok(total) = &mut self.total {
            self.total = summary.and_then(|bytes| (self.merge)(total.take(), &bytes));
        }
    }
}

impl<'a> Remote<'a> {
    pub fn new(cluster: &'a dyn Cluster) -> Self {
        Self { cluster, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn foresee<S: Summary>(&self, lineage: Lineage) {
        self.state().foreseen.push(Question::new::<S>(lineage));
    }

    pub(super) fn summarise<S: Summary>(&self, lineage: Lineage) -> Result<S> {
        let mut state = self.state();
        let is_wanted = |question: &Question| question.lineage == lineage;
        if !state.answered.iter().any(is_wanted) {
            if !state.foreseen.iter().any(is_wanted) {
                state.foreseen.push(Question::new::<S>(lineage.clone()));
            }
            self.ask_foreseen(&mut state)?;
        }
        let place = state.answered.iter().position(is_wanted).ok_or_else(Error::internal)?;
        let total = state.answered.swap_remove(place).total?;
        total
            .and_then(|total| total.downcast().ok())
            .map(|total| *total)
            .ok_or_else(Error::internal)
    }

    /// One round trip.
    fn ask_foreseen(&self, state: &mut State) -> Result<()> {
        let mut questions = std::mem::take(&mut state.foreseen);
        let lineages: Vec<_> = questions.iter().map(|question| &question.lineage).collect();
        let mut before = 0;
        state.first_rows.clear();
        self.cluster.ask(&to_bytes(&lineages)?, &mut |bytes| {
            let Reply { rows, summaries } = from_bytes::<Result<_>>(bytes)??;
            for (question, summary) in questions.iter_mut().zip(summaries) {
                question
                    .take_in(summary.map_err(|error| renumbered_error(error, |row| before + row)));
            }
            state.first_rows.push(before);
            before += rows;
            Ok(())
        })?;
        state.answered.extend(questions);
        Ok(())
    }

    /// As [`Cluster::regroup`], once any question has shown how many rows each partition has.
    pub fn regroup(&self, question: &impl Serialize, count: usize) -> Result<()> {
        let State { first_rows, .. } = std::mem::take(&mut *self.state());
        self.cluster.regroup(&to_bytes(question)?, &first_rows, count)
    }

    pub fn partition_count(&self) -> usize {
        self.state().first_rows.len()
    }
}
