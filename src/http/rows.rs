//! Answers with one result for each row sent, in the format that `Accept` asks for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::response::Response;
use futures_util::stream;
use tokio::sync::mpsc;

use super::answer::Timing;
use super::extract::OptionSet;
use super::problem::Handled;
use super::task::too_long;
use super::upload::{Input, Upload};
use super::{App, answer, edge};
use crate::error::{Error, Result};
use crate::format::encode::{Format, Pieces, Stream, encode};
use crate::job::Job;
use crate::model::{Fitted, PredictOptions};
use crate::store::{Store, Stored};
use crate::table::{RowResults, Table};

/// Finding a column or indexing a level takes about as long as this many multiplications.
const COST_OF_A_COEFFICIENT: usize = 50;
/// Pieces written ahead of the socket.
const PIECES_AHEAD: usize = 2;

/// `work` must say what it costs, with `spend`, so that only a small one runs inline.
pub async fn answer<O: OptionSet>(
    step: &'static str,
    stored: Arc<Stored>,
    upload: Upload,
    work: impl Fn(&Arc<Stored>, Input<O>, &Job) -> Result<RowResults> + Send + 'static,
) -> Handled {
    let format = answer::negotiate(upload.headers(), Format::from_media_type);
    let (app, job) = (upload.task.app.clone(), upload.task.job.clone());
    let upload = upload.for_model(&stored);
    let encoded =
        move |input, job: &Job| encode(&stored.id, work(&stored, input, job)?, format, job);
    Ok(respond(step, upload.run_light(step, encoded).await?, format, app, job))
}

/// Sends the pieces that `job` has made ready.
pub fn respond(
    step: &'static str,
    (pieces, timing): (Pieces, Timing),
    format: Format,
    app: Arc<App>,
    job: Arc<Job>,
) -> Response {
    let body = match pieces {
        Pieces::Whole(bytes) => answer::counted(bytes, &job).into(),
        Pieces::Stream(pieces) => streamed(pieces, step, timing.worked(), app, job),
    };
    timing.attach(answer::negotiated(format.media_type(), body))
}

/// Announces the scoring of rows that each take this many multiplications for each coefficient.
pub fn spend(each: usize, model: &Fitted, table: &Table, job: &Job) -> Result<()> {
    let rows = each.saturating_mul(table.rows());
    job.spend(model.width().saturating_mul(rows.saturating_add(COST_OF_A_COEFFICIENT)))
}

/// Predicts with a model that may be lean.
pub fn predict(
    store: &Store,
    stored: &Arc<Stored>,
    Input { table, options, rules }: Input<PredictOptions>,
    job: &Job,
) -> Result<RowResults> {
    let whole = options.needs_covariance().then(|| store.whole_for(stored, job)).transpose()?;
    let model = &whole.as_ref().unwrap_or(stored).model;
    spend(1 + whole.as_ref().map_or(0, |_| 2 * model.width()), model, &table, job)?;
    model.predict(&table, options, rules, job)
}

/// Writes at the reader's pace, with the job's memory still counted but its slot free. The time
/// spent writing counts towards `--job-timeout`, and that spent waiting for the reader does not.
fn streamed(
    mut pieces: Box<Stream>,
    step: &'static str,
    mut worked: Duration,
    app: Arc<App>,
    job: Arc<Job>,
) -> Body {
    let (sender, receiver) = mpsc::channel(PIECES_AHEAD);
    let deadline = app.config.timeouts.job_timeout;
    let writer = app.clone().workers.spawn(move || {
        let _memory = job;
        while worked < deadline {
            let resumed = Instant::now();
            let Some(piece) = pieces.next() else { return Ok(()) };
            worked += resumed.elapsed();
            if sender.blocking_send(piece).is_err() {
                // The reader has left.
                return Ok(());
            }
        }
        let error = too_long(deadline);
        edge::note_late_error(&app, &format!("/v1/models/{{id}}/{step}"), &error);
        Err(error)
    });
    Body::from_stream(stream::try_unfold((receiver, writer), async |(mut receiver, writer)| {
        match receiver.recv().await {
            Some(piece) => Ok::<_, Error>(Some((piece, (receiver, writer)))),
            // A writer that failed breaks the connection, so the answer cannot pass for complete.
            None => writer.await.map(|()| None),
        }
    }))
}
