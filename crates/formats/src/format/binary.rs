//! What the readers of binary files share: a bounded buffer, a size tally and one kind of refusal.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use memchr::memmem;

use super::{Incoming, Limits, Source};
use crate::error::{Code, Error, Result, quoted};
use crate::job::{Job, Reservation};

/// A format, by the name that messages give it.
#[derive(Clone, Copy)]
pub(super) struct FileKind(pub &'static str);

impl FileKind {
    pub(super) fn damaged(self, cause: impl Display) -> Error {
        let detail = format!(
            "The {} data is damaged or cut short ({}). Write it again and send all of it; with \
             curl, use --data-binary.",
            self.0,
            quoted(&cause.to_string())
        );
        Error::new(Code::MalformedBody, detail)
    }

    pub(super) fn joined(self) -> Error {
        let detail = format!(
            "The body is several {} files joined end to end, which is not one table. Read them \
             and write their rows as one file.",
            self.0
        );
        Error::new(Code::MalformedBody, detail)
    }

    /// For a format that starts and ends with its signature. Where files are joined, the last
    /// one's index points into the first, which may well read as a table. `read` comes with the
    /// end of the bytes that it covered, so that an intact file is not searched.
    pub(super) fn unless_joined<T>(
        self,
        file: &[u8],
        signature: &[u8],
        read: Result<(T, usize)>,
    ) -> Result<T> {
        let covered = read.as_ref().map_or(0, |(_, end)| *end);
        match memmem::find(file.get(covered..).unwrap_or(file), &signature.repeat(2)) {
            Some(_) => Err(self.joined()),
            None => read.map(|(value, _)| value),
        }
    }

    /// Runs a library's decoder, which may panic on a damaged file.
    pub(super) fn guarded<T>(self, decode: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(decode))
            .unwrap_or_else(|_| Err(self.damaged("its parts contradict each other")))
    }
}

/// Bytes that a file is about to expand to, counted against the limit before they exist.
pub(super) struct DecodedSize {
    limits: Limits,
    bytes: AtomicU64,
}

impl DecodedSize {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, bytes: AtomicU64::new(0) }
    }

    pub(super) fn add(&self, bytes: u64) -> Result<()> {
        self.limits.check_bytes(bytes)?;
        self.limits.check_bytes(self.bytes.fetch_add(bytes, Relaxed).saturating_add(bytes))
    }

    /// A cell takes eight bytes in a table, however few it took in the file.
    pub(super) fn add_cells(&self, rows: u64, columns: usize) -> Result<()> {
        self.add(rows.saturating_mul(columns.max(1) as u64).saturating_mul(size_of::<f64>() as u64))
    }
}

/// All of a body, for the formats that keep their index at the end.
pub(super) fn whole(
    input: Incoming,
    source: &Source,
    job: &Job,
) -> Result<(Bytes, Vec<Reservation>)> {
    let declared = source.length.unwrap_or(0);
    source.limits.check_bytes(declared)?;
    let (mut file, mut claims) = (Vec::new(), Vec::new());
    for chunk in input {
        let chunk = chunk?;
        let needed = file.len() + chunk.len();
        if needed > file.capacity() {
            let capacity = needed.max(declared as usize).max(file.capacity() * 3 / 2);
            claims.push(job.reserve(capacity - file.capacity())?);
            file.reserve_exact(capacity - file.len());
        }
        file.extend_from_slice(&chunk);
    }
    Ok((file.into(), claims))
}
