//! The one way in which a route receives a table and its options.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::response::Response;
use bytes::Bytes;
use smallvec::SmallVec;

use super::App;
use super::answer::Timing;
use super::extract::OptionSet;
use super::problem::{Failure, Handled};
use super::task::Task;
use crate::error::Result;
use crate::format::tensors::Framing;
use crate::format::{self, Limits, ModelColumns, ReadOptions, Source};
use crate::job::Job;
use crate::model::ROW_OPTIONS;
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
    options: Options,
    length: Option<u64>,
    limits: Limits,
    model: Option<Arc<Stored>>,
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
            options: Options::from_query(parts.uri.query().unwrap_or_default()),
            length: task.length().map(|length| length as u64),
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
        self.envelope.model = Some(stored.clone());
        self
    }

    /// Says that the body is a request of the Open Inference Protocol.
    pub fn of_tensors(mut self, framing: Framing) -> Self {
        self.envelope.tensors = Some(framing);
        self
    }

    /// Lets the body be empty, which gives a table without columns.
    pub fn or_no_rows(mut self) -> Self {
        self.envelope.is_absent = self.task.length() == Some(0);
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
            let mut options = envelope.options.clone();
            options.take::<ReadOptions>()?;
            take_all::<O>(options)?;
        }
        let mut timing = Timing::start();
        task.run(move |pieces, job| {
            timing.step("queue");
            let input = envelope.read(pieces, job)?;
            timing.step("read");
            let value = work(input, job)?;
            timing.step(step);
            Ok((value, timing))
        })
        .await
    }

    /// Like `run`, but a small text body is read right here, and worked on here too if `is_light`.
    /// Such a request waits for no slot and no other thread.
    pub async fn run_light<O: OptionSet, T: Send + 'static>(
        self,
        step: &'static str,
        is_light: impl FnOnce(&Input<O>) -> bool,
        work: impl FnOnce(Input<O>, &Job) -> Result<T> + Send + 'static,
    ) -> Result<(T, Timing)> {
        let is_small_text = |body: &&Bytes| {
            body.len() <= INLINE_BYTES && format::is_plain_text(&self.envelope.source(), body)
        };
        // The rare paths are boxed, so that the common one's future is small.
        let Some(body) = self.task.whole().filter(is_small_text).cloned() else {
            return Box::pin(self.run(step, work)).await;
        };
        let Self { task, envelope } = self;
        let mut timing = Timing::start();
        let input = task.job.inline(|| envelope.read(std::iter::once(Ok(body)), &task.job))?;
        timing.step("read");
        let value = if is_light(&input) {
            task.job.inline(|| work(input, &task.job))?
        } else {
            Box::pin(task.run(move |_, job| work(input, job))).await?
        };
        timing.step(step);
        // Lets the other waiting requests run before any is written. A write's trip through the
        // kernel empties the caches that they would share, which costs a sixth of the throughput.
        tokio::task::yield_now().await;
        Ok((value, timing))
    }
}

impl Envelope {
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
            model: self.model.as_ref().map(|stored| ModelColumns {
                features: stored.model.features(),
                target: stored.model.target(),
                columns: stored.model.columns(),
                levels: &stored.model,
            }),
        }
    }

    fn read<O: OptionSet>(
        mut self,
        pieces: impl Iterator<Item = Result<Bytes>>,
        job: &Job,
    ) -> Result<Input<O>> {
        let mut options = std::mem::take(&mut self.options);
        let known: SmallVec<[_; 4]> = O::names().chain([names::<CellRules>()]).collect();
        let source = Source { options: &known, ..self.source() };
        let table = if self.is_absent {
            Table::default()
        } else {
            format::decode(pieces, &source, &mut options, job)?
        };
        let (options, rules) = take_all(options)?;
        Ok(Input { table, options, rules })
    }
}

fn take_all<O: OptionSet>(mut options: Options) -> Result<(O, CellRules)> {
    let taken = (O::take(&mut options)?, options.take()?);
    options.finish()?;
    Ok(taken)
}
