//! The one way in which a route receives a table and its options.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use bytes::Bytes;
use smallvec::SmallVec;

use super::App;
use super::answer::Timing;
use super::extract::OptionSet;
use super::problem::{Failure, Handled};
use super::readers::Readers;
use super::task::Task;
use crate::error::Result;
use crate::format::tensors::Framing;
use crate::format::{self, Limits, ReadOptions, Source};
use crate::job::Job;
use crate::model::{Groups, ROW_OPTIONS};
use crate::options::{Options, names};
use crate::store::Stored;
use crate::table::{CellRules, Table};

/// Text of this size is read in about the time that handing it to another thread would take twice.
const INLINE_BYTES: usize = 32 << 10;

/// A request whose body is a table, in any form, that is still to be read.
pub struct Upload {
    pub task: Task,
    envelope: Envelope,
}

/// What a route gets to work with. `O` is a tuple of its option structs.
pub struct Input<O> {
    pub table: Table,
    pub options: O,
    pub rules: CellRules,
}

/// What is known before the body is read.
struct Envelope {
    headers: HeaderMap,
    uri: Uri,
    length: Option<u64>,
    limits: Limits,
    model: Option<Readers>,
    tensors: Option<Framing>,
    /// There is no body, and the route can do without.
    is_absent: bool,
}

impl FromRequest<Arc<App>> for Upload {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Handled<Self> {
        let (parts, body) = request.into_parts();
        let task = Task::receive(app.clone(), body).await?;
        let limits = &app.config.limits;
        let envelope = Envelope {
            headers: parts.headers,
            uri: parts.uri,
            length: task.length.map(|length| length as u64),
            limits: Limits {
                decoded_bytes: limits.max_body as u64,
                columns: limits.max_columns.get(),
                ..Limits::default()
            },
            model: None,
            tensors: None,
            is_absent: false,
        };
        Ok(Self { task, envelope })
    }
}

impl Upload {
    pub fn headers(&self) -> &HeaderMap {
        &self.envelope.headers
    }

    /// Says that the rows are for this model, which gives `x` and `y` their names.
    pub fn for_model(mut self, stored: &Arc<Stored>) -> Self {
        self.task.job.share(self.task.app.store.burden(stored));
        self.envelope.model = Some(Readers::One(stored.clone()));
        self
    }

    /// Says that the rows are for all of these models, of which there is at least one.
    pub fn for_models(mut self, models: &[Arc<Stored>]) -> Self {
        self.task.job.share(models.iter().map(|stored| self.task.app.store.burden(stored)).sum());
        self.envelope.model = Some(Readers::several(models));
        self
    }

    /// Says that the body is a request of the Open Inference Protocol.
    pub fn of_tensors(mut self, framing: Framing) -> Self {
        self.envelope.tensors = Some(framing);
        self
    }

    /// Lets the body be empty, which gives a table without columns.
    pub fn or_no_rows(mut self) -> Self {
        self.envelope.is_absent = self.task.length == Some(0);
        self
    }

    /// Reads the table and runs `work`, on a job thread. `step` names the work in `Server-Timing`.
    pub async fn answer<O: OptionSet>(
        self,
        step: &'static str,
        work: impl FnOnce(Input<O>, &Job) -> Result<Response> + Send + 'static,
    ) -> Handled {
        let (response, timing) = self.run(step, work).await?;
        Ok(timing.attach(response))
    }

    /// Like `answer`, for a route that has more to do afterwards.
    pub async fn run<O: OptionSet, T: Send + 'static>(
        self,
        step: &'static str,
        work: impl FnOnce(Input<O>, &Job) -> Result<T> + Send + 'static,
    ) -> Result<(T, Timing)> {
        let Self { task, envelope } = self;
        if task.whole().is_none() {
            // A misspelt option should not cost a whole upload.
            let mut options = envelope.query();
            options.take::<ReadOptions>()?;
            take_all::<O>(options)?;
        }
        let mut timing = Timing::start();
        task.run(move |pieces, job| {
            timing.admitted();
            envelope.read_and_run(pieces, step, work, timing, job)
        })
        .await
    }

    /// Like `run`, but a small text body is tried right here first, where it waits for no slot and
    /// no other thread. If that proves costly (see `Job::inline`), it starts again as a job.
    pub async fn run_light<O: OptionSet, T: Send + 'static>(
        self,
        step: &'static str,
        work: impl Fn(Input<O>, &Job) -> Result<T> + Send + 'static,
    ) -> Result<(T, Timing)> {
        let Self { task, envelope } = &self;
        let is_small_text = |body: &&Bytes| {
            body.len() <= INLINE_BYTES && format::is_plain_text(&envelope.source(), body)
        };
        let attempt = |body: &Bytes| {
            task.job.inline(|| {
                let pieces = std::iter::once(Ok(body.clone()));
                envelope.read_and_run(pieces, step, &work, Timing::start(), &task.job)
            })
        };
        let Some(outcome) = task.whole().filter(is_small_text).and_then(attempt) else {
            // The rare path is boxed, so that the common one's future is small.
            return Box::pin(self.run(step, work)).await;
        };
        // Lets the other waiting requests run before any is written. A write's trip through the
        // kernel empties the caches that they would share, which costs a sixth of the throughput.
        tokio::task::yield_now().await;
        outcome
    }
}

impl Envelope {
    fn query(&self) -> Options {
        Options::from_query(self.uri.query().unwrap_or_default())
    }

    fn source(&self) -> Source<'_> {
        let text = |name| self.headers.get(name).and_then(|value| value.to_str().ok());
        Source {
            content_type: text(CONTENT_TYPE),
            content_encoding: text(CONTENT_ENCODING),
            length: self.length,
            limits: self.limits,
            options: &[],
            row_options: ROW_OPTIONS,
            tensors: self.tensors,
            model: self.model.as_ref().map(Readers::columns),
        }
    }

    fn read_and_run<O: OptionSet, T>(
        &self,
        pieces: impl Iterator<Item = Result<Bytes>>,
        step: &str,
        work: impl FnOnce(Input<O>, &Job) -> Result<T>,
        mut timing: Timing,
        job: &Job,
    ) -> Result<(T, Timing)> {
        let input = self.read(pieces, job)?;
        timing.step("read");
        let value = work(input, job)?;
        timing.step(step);
        Ok((value, timing))
    }

    fn read<O: OptionSet>(
        &self,
        pieces: impl Iterator<Item = Result<Bytes>>,
        job: &Job,
    ) -> Result<Input<O>> {
        let mut options = self.query();
        // A model's names and levels are looked up, a machine word at a time.
        // Of many groups only one is opened, and their keys have an index.
        let read =
            |stored: &Arc<Stored>| stored.model.groups().map_or(stored.bytes, Groups::group_bytes);
        job.spend(
            self.model.iter().flat_map(Readers::models).map(read).sum::<usize>()
                / size_of::<usize>(),
        )?;
        // A column takes two bytes at the least.
        job.spend(options.words().saturating_mul(self.length.unwrap_or(0) as usize / 2))?;
        let known: SmallVec<[_; 4]> = O::names().chain([names::<CellRules>()]).collect();
        let source = Source { options: &known, ..self.source() };
        let table = if self.is_absent {
            Table::default()
        } else {
            format::decode(pieces, &source, &mut options, job)?
        };
        job.spend(options.words().saturating_mul(table.rows() * table.columns().len()))?;
        let (options, rules) = take_all(options)?;
        Ok(Input { table, options, rules })
    }
}

fn take_all<O: OptionSet>(mut options: Options) -> Result<(O, CellRules)> {
    let taken = (O::take(&mut options)?, options.take()?);
    options.finish()?;
    Ok(taken)
}
