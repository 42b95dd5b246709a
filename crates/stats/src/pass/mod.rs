//! Named questions to the partitions of a table, and the executor that asks them.
//!
//! Fitting code never reads a row. It asks a [`Pass`] of [`Partitions`] and gets the merged
//! summary, so the same code runs on this machine's threads and on a [`Cluster`].

mod merge;
mod quantile;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use merge::{Extent, Merge, RowList, merged};
pub use quantile::{Histogram, Window, order_statistics};

use crate::error::{Error, Result};
use crate::job::Job;

/// Work on one partition. Its fields are all that it knows of the other partitions.
///
/// An output that implements [`Merge`] is a summary, which goes to the driver. Any other is a new
/// form of the partition, which stays with its worker.
pub trait Pass: Serialize + DeserializeOwned {
    type Input;
    type Output;

    fn run(&self, partition: &Self::Input, job: &Job) -> Result<Self::Output>;
}

/// A pass that workers know. The list in `worker.rs` implements it.
pub trait Named: Pass {
    const NAME: &'static str;
}

/// An engine that holds a [`Worker`](crate::Worker) for each partition of a table.
pub trait Cluster: Sync {
    /// Every worker's answer, in the order of the partitions. There is at least one partition.
    fn ask(&self, question: &[u8]) -> Result<Vec<Vec<u8>>>;
}

/// A pass in bytes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub pass: Vec<u8>,
}

/// A table's partitions, each in the form `T`.
pub struct Partitions<'a, T> {
    pub job: &'a Job,
    place: Place<'a, T>,
}

enum Place<'a, T> {
    Here(T),
    /// Every question repeats the `lineage` that makes `T` of a raw partition, so that a worker
    /// which has just replaced another can answer it.
    Spread {
        cluster: &'a dyn Cluster,
        lineage: Vec<Call>,
    },
}

impl<'a, T> Partitions<'a, T> {
    /// All the rows, as one partition in this process.
    pub fn here(rows: T, job: &'a Job) -> Self {
        Self { job, place: Place::Here(rows) }
    }

    pub fn on(cluster: &'a dyn Cluster, job: &'a Job) -> Self {
        Self { job, place: Place::Spread { cluster, lineage: Vec::new() } }
    }

    pub fn is_spread(&self) -> bool {
        matches!(self.place, Place::Spread { .. })
    }

    /// For a `method` that needs every row in one place.
    pub fn undivided(&self, method: &str) -> Result<&T> {
        match &self.place {
            Place::Here(rows) => Ok(rows),
            Place::Spread { .. } => Err(Error::invalid_option(format!(
                "{method} needs every row in one place, so it cannot run on partitions."
            ))),
        }
    }

    /// The partitions in the form that `pass` gives them.
    pub fn derive<P: Named<Input = T>>(&self, pass: &P) -> Result<Partitions<'a, P::Output>> {
        let place = match &self.place {
            Place::Here(rows) => Place::Here(pass.run(rows, self.job)?),
            Place::Spread { cluster, lineage } => {
                Place::Spread { cluster: *cluster, lineage: extended(lineage, pass)? }
            }
        };
        Ok(Partitions { job: self.job, place })
    }

    /// The partitions' summaries, merged in their order.
    pub fn summarise<P>(&self, pass: &P) -> Result<P::Output>
    where
        P: Named<Input = T, Output: Merge + DeserializeOwned>,
    {
        let (cluster, lineage) = match &self.place {
            Place::Here(rows) => return pass.run(rows, self.job),
            Place::Spread { cluster, lineage } => (cluster, lineage),
        };
        self.job.check()?;
        let answers = cluster.ask(&to_bytes(&extended(lineage, pass)?)?)?;
        let summaries = answers.iter().map(|answer| from_bytes::<Result<P::Output>>(answer)?);
        merged(summaries.collect::<Result<Vec<_>>>()?).ok_or_else(Error::internal)
    }
}

fn extended<P: Named>(lineage: &[Call], pass: &P) -> Result<Vec<Call>> {
    let call = Call { name: P::NAME.to_owned(), pass: to_bytes(pass)? };
    Ok(lineage.iter().cloned().chain([call]).collect())
}

/// MessagePack, which keeps every bit of a double, NaN included.
pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|_| Error::internal())
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(|_| Error::internal())
}
