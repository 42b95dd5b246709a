//! Answers with one result for each row sent, in the format that `Accept` asks for.

use std::sync::Arc;

use axum::body::Body;
use futures_util::stream;
use tokio::sync::mpsc;

use super::extract::OptionSet;
use super::problem::Handled;
use super::upload::{Input, Upload};
use super::{App, answer};
use crate::error::{Error, Result};
use crate::format::encode::{Format, Pieces, Stream, encode};
use crate::job::Job;
use crate::model::{Model, PredictOptions};
use crate::store::Stored;
use crate::table::{RowResults, Table};

/// Multiplications that take well under a millisecond, and so may run on an async thread.
const INLINE_COST: usize = 500_000;
/// Writing a number as text takes about as long as this many multiplications.
pub const COST_OF_WRITING: usize = 50;
/// Pieces written ahead of the socket.
const PIECES_AHEAD: usize = 2;

/// `row_cost` is the number of multiplications that `work` needs for a row, roughly.
pub async fn answer<O: OptionSet>(
    step: &'static str,
    stored: Arc<Stored>,
    upload: Upload,
    row_cost: fn(&Model, &O) -> usize,
    work: fn(&Model, Input<O>, &Job) -> Result<RowResults>,
) -> Handled {
    let format = answer::negotiate(upload.headers(), Format::from_media_type);
    let (app, job) = (upload.task.app.clone(), upload.task.job.clone());
    let (upload, called) = (upload.for_model(&stored), stored.clone());
    let is_light =
        |input: &Input<O>| is_light(row_cost(&called.model, &input.options), &input.table);
    let encoded =
        move |input, job: &Job| Ok(encode(&stored.id, work(&stored.model, input, job)?, format));
    let (pieces, timing) = upload.run_light(step, is_light, encoded).await?;
    let body = match pieces {
        Pieces::Whole(bytes) => bytes.into(),
        Pieces::Stream(pieces) => streamed(pieces, &app, job),
    };
    Ok(timing.attach(answer::typed(format.media_type(), body)))
}

pub fn is_light(row_cost: usize, table: &Table) -> bool {
    row_cost.saturating_mul(table.rows()) <= INLINE_COST
}

pub fn prediction_cost(model: &Model, options: &PredictOptions) -> usize {
    let interval = options.interval.as_ref().map_or(0, |_| model.width());
    let included = options.include.as_ref().map_or(0, |_| COST_OF_WRITING);
    COST_OF_WRITING + model.width() * (1 + interval + included)
}

/// Writes at the reader's pace, with the job's memory still counted but its slot free.
fn streamed(pieces: Stream, app: &App, job: Arc<Job>) -> Body {
    let (sender, receiver) = mpsc::channel(PIECES_AHEAD);
    let writer = app.workers.spawn(move || {
        let _memory = job;
        // Sending fails once the reader has left.
        Ok(pieces.into_iter().all(|piece| sender.blocking_send(piece).is_ok()))
    });
    Body::from_stream(stream::try_unfold((receiver, writer), async |(mut receiver, writer)| {
        match receiver.recv().await {
            Some(piece) => Ok::<_, Error>(Some((piece, (receiver, writer)))),
            // A writer that failed breaks the connection, so the answer cannot pass for complete.
            None => writer.await.map(|_| None),
        }
    }))
}
