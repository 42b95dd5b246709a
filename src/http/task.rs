//! Runs a request's work on a job thread, feeding it the body as that arrives.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use tokio::sync::{Mutex, mpsc};
use tokio::time::timeout;

use super::App;
use super::body::{Reader, Rest, cut_short};
use super::patience::Patience;
use super::problem::{Failure, Handled};
use super::server::READ_BYTES;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::pool::Slot;

/// Read before asking for a slot, so that most slow clients never hold one.
const PRELOAD_BYTES: usize = 256 << 10;
/// Pieces that may wait between the socket and the job, so that reading overlaps parsing.
const PIECES_AHEAD: usize = 8;
/// A body that falls this far behind this pace gives its slot up until it has all arrived.
/// Parsing so slow a body takes little of a core.
const SLOT_PATIENCE: Duration = Duration::from_millis(100);
const SLOT_BYTES_PER_SECOND: u64 = 10 << 20;
/// The memory that a job is expected to need for each byte of its body.
const FORECAST_PER_BYTE: usize = 2;

/// A request's job, and the start of its body.
pub struct Task {
    pub app: Arc<App>,
    pub job: Arc<Job>,
    start: Bytes,
    pub rest: Option<Arc<Rest>>,
    /// Of the whole body, if it is known yet.
    pub length: Option<usize>,
}

impl FromRequest<Arc<App>> for Task {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Handled<Self> {
        Ok(Self::receive(app.clone(), request.into_body()).await?)
    }
}

impl Task {
    /// For work that reads no body.
    pub fn new(app: Arc<App>) -> Self {
        let job = Arc::new(Job::within(&app.budget));
        Self { app, job, start: Bytes::new(), rest: None, length: Some(0) }
    }

    pub async fn receive(app: Arc<App>, body: Body) -> Result<Self> {
        let mut reader = Reader::new(body, &app.config)?;
        let task = Self::new(app);
        let mut gathered = Vec::new();
        while let Some(piece) = reader.next().await? {
            task.job.charge(piece.len())?;
            if gathered.is_empty() && reader.is_finished() {
                return Ok(Self { length: Some(piece.len()), start: piece, ..task });
            }
            gathered.extend_from_slice(&piece);
            if gathered.len() > PRELOAD_BYTES {
                let (length, rest) = (reader.length(), Some(Arc::new(Rest::new(reader))));
                return Ok(Self { start: gathered.into(), rest, length, ..task });
            }
        }
        Ok(Self { length: Some(gathered.len()), start: gathered.into(), ..task })
    }

    /// The body, if it is small enough to be here already.
    pub fn whole(&self) -> Option<&Bytes> {
        self.rest.is_none().then_some(&self.start)
    }

    /// Waits for a slot and runs `work`. The job is cancelled if this future is dropped,
    /// as it is when the client leaves, or if the deadline passes.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(Pieces, &Job) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { app, job, start, rest, length } = self;
        let forecast = length.unwrap_or(0).saturating_mul(FORECAST_PER_BYTE);
        let slot = Arc::new(Mutex::new(Some(app.slots.admit(forecast).await?)));
        let _buffers = job.reserve(rest.as_ref().map_or(0, |_| PIECES_AHEAD * READ_BYTES))?;
        let (sender, receiver) = mpsc::channel(PIECES_AHEAD);
        let pieces = Pieces { start: Some(start), rest: rest.is_some().then_some(receiver) };

        let mut guard = CancelOnDrop(Some(job.clone()));
        let held = slot.clone();
        let finished = app.workers.spawn(move || {
            // The slot is free only when the thread is.
            let _held = held;
            work(pieces, &job)
        });
        let fed = async {
            if let Some(rest) = rest {
                feed(&rest, sender, &slot, &app).await?;
            }
            std::future::pending().await
        };
        let deadline = app.config.timeouts.job_timeout;
        let race = async {
            tokio::select! {
                result = finished => result,
                failure = fed => failure,
            }
        };
        let value = timeout(deadline, race).await.map_err(|_| too_long(deadline))??;
        guard.0 = None;
        Ok(value)
    }
}

async fn feed(
    rest: &Rest,
    sender: mpsc::Sender<Option<Bytes>>,
    slot: &Mutex<Option<Slot>>,
    app: &App,
) -> Result<()> {
    let mut pace = Patience::new(SLOT_PATIENCE, SLOT_BYTES_PER_SECOND);
    loop {
        let asked = Instant::now();
        let mut next = std::pin::pin!(rest.next());
        let piece = match timeout(pace.left(), &mut next).await {
            Ok(piece) => piece?,
            Err(_) => {
                slot.lock().await.take();
                next.await?
            }
        };
        let length = piece.as_ref().map(Bytes::len);
        pace.record(asked.elapsed(), length.unwrap_or(0));
        if length.is_none() && slot.lock().await.is_none() {
            let regained = app.slots.wait(0).await;
            *slot.lock().await = Some(regained);
        }
        // A job that stops listening has ended, and its result says why.
        if sender.send(piece).await.is_err() || length.is_none() {
            return Ok(());
        }
    }
}

/// The body as the job's thread sees it. Waits for the network, so keep it off rayon's threads.
pub struct Pieces {
    start: Option<Bytes>,
    /// Ends with `None`. If it merely closes, the body is incomplete.
    rest: Option<mpsc::Receiver<Option<Bytes>>>,
}

impl Pieces {
    /// The whole body in one piece, charged to the job.
    pub fn gather(self, job: &Job) -> Result<Vec<u8>> {
        let mut whole = Vec::new();
        for piece in self {
            let piece = piece?;
            job.charge(piece.len())?;
            whole.extend_from_slice(&piece);
        }
        Ok(whole)
    }
}

impl Iterator for Pieces {
    type Item = Result<Bytes>;

    fn next(&mut self) -> Option<Result<Bytes>> {
        if let Some(start) = self.start.take() {
            return Some(Ok(start));
        }
        let message = self.rest.as_mut()?.blocking_recv();
        if !matches!(message, Some(Some(_))) {
            self.rest = None;
        }
        message.ok_or_else(cut_short).transpose()
    }
}

struct CancelOnDrop(Option<Arc<Job>>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            job.cancel();
        }
    }
}

pub fn too_long(deadline: Duration) -> Error {
    let detail = format!(
        "The job was stopped after {deadline:?}. \
         Send fewer rows or terms, or raise --job-timeout."
    );
    Error::new(Code::DeadlineExceeded, detail)
}
