//! Named questions to the partitions of a table, and the executor that asks them.
//!
//! Fitting code never reads a row. It asks a [`Pass`] of [`Partitions`] and gets the merged
//! summary, so the same code runs on this machine's threads and on a [`Cluster`].

mod merge;
mod numbering;
mod quantile;
mod remote;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use merge::{Extent, Merge, RowList, merged};
pub use numbering::{renumbered, renumbered_error};
pub use quantile::{Histogram, Window, order_statistics};
pub use remote::{Call, Cluster, Lineage, Remote, Reply};

use crate::error::{Error, Result};
use crate::job::Job;

/// Without clusters, no pass or summary needs the code that turns it into bytes and back.
const HAS_CLUSTERS: bool = cfg!(feature = "cluster");

/// Work on one partition. Its fields are all that it knows of the other partitions.
///
/// An output that implements [`Merge`] is a summary, which goes to the driver. Any other is a new
/// form of the partition, which stays with its worker.
pub trait Pass: Serialize + DeserializeOwned {
    type Input;
    type Output;

    fn run(&self, partition: &Self::Input, job: &Job) -> Result<Self::Output>;
}

/// What a pass can send to the driver.
pub trait Summary: Merge + DeserializeOwned + 'static {}

impl<S: Merge + DeserializeOwned + 'static> Summary for S {}

/// A pass that workers know. The list in `worker.rs` implements it.
pub trait Named: Pass {
    const NAME: &'static str;
}

/// A table's partitions, each in the form `T`.
pub struct Partitions<'a, T> {
    pub job: &'a Job,
    place: Place<'a, T>,
}

enum Place<'a, T> {
    Here(T),
    /// `lineage` makes `T` of a raw partition.
    Spread {
        remote: &'a Remote<'a>,
        lineage: Lineage,
    },
}

impl<'a, T> Partitions<'a, T> {
    /// All the rows, as one partition in this process.
    pub fn here(rows: T, job: &'a Job) -> Self {
        Self { job, place: Place::Here(rows) }
    }

    pub fn on(remote: &'a Remote<'a>, job: &'a Job) -> Self {
        Self { job, place: Place::Spread { remote, lineage: Vec::new() } }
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
            Place::Spread { .. } if !HAS_CLUSTERS => return Err(Error::internal()),
            Place::Spread { remote, lineage } => {
                Place::Spread { remote, lineage: extended(lineage, pass)? }
            }
        };
        Ok(Partitions { job: self.job, place })
    }

    /// The partitions' summaries, merged in their order.
    pub fn summarise<P>(&self, pass: &P) -> Result<P::Output>
    where
        P: Named<Input = T, Output: Summary>,
    {
        match &self.place {
            Place::Here(rows) => pass.run(rows, self.job),
            Place::Spread { .. } if !HAS_CLUSTERS => Err(Error::internal()),
            Place::Spread { remote, lineage } => {
                self.job.check()?;
                remote.summarise(extended(lineage, pass)?)
            }
        }
    }

    /// Has a cluster run this pass along with the next, so that `summarise` finds it answered.
    pub fn foresee<P>(&self, pass: impl FnOnce() -> P) -> Result<()>
    where
        P: Named<Input = T, Output: Summary>,
    {
        if HAS_CLUSTERS && let Place::Spread { remote, lineage } = &self.place {
            remote.foresee::<P::Output>(extended(lineage, &pass())?);
        }
        Ok(())
    }
}

fn extended<P: Named>(lineage: &[Call], pass: &P) -> Result<Lineage> {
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
