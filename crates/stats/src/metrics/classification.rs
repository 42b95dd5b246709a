//! How good the probabilities and the labels of a classifier are.

use std::ops::Range;

use serde_json::{Value, json};

use super::{Metrics, Outcomes, count, ranking};
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::numeric::{find_root, kernels};

/// The null model's intercept is sought this far beyond where the offsets alone would put it.
const INTERCEPT_MARGIN: f64 = 1.0;

/// A classifier's scores, each a column, with what its null model needs.
#[derive(Clone, Copy)]
pub struct Scored<'a> {
    pub family: Family,
    pub scores: &'a [Vec<f64>],
    pub threshold: f64,
    pub intercept: bool,
    pub offset: Option<&'a [f64]>,
}

/// These rows of each column, one run after another.
pub fn runs(columns: &[Vec<f64>], rows: Range<usize>) -> Vec<f64> {
    columns.iter().map(|column| &column[rows.clone()]).collect::<Vec<_>>().concat()
}

/// The class to predict, given `Family::probabilities` for `rows` rows.
pub fn predicted(probabilities: &[f64], rows: usize, row: usize, threshold: f64) -> usize {
    if probabilities.len() == rows {
        return usize::from(probabilities[row] > threshold);
    }
    let of = |class: usize| probabilities[class * rows + row];
    (1..probabilities.len() / rows)
        .fold(0, |best, class| if of(class) > of(best) { class } else { best })
}

pub fn metrics(scored: Scored, outcomes: Outcomes, job: &Job) -> Result<Metrics> {
    let Scored { family, scores, threshold, .. } = scored;
    let classes = family.scores() + 1;
    let _sorted = job.reserve(2 * outcomes.response.len() * size_of::<f64>())?;
    let ((loss, brier), confusion) = outcomes.reduce(job, |rows, batch| {
        let (scores, count) = (runs(scores, rows), batch.response.len());
        let loss = batch.sum(&family.derive(&scores, batch.response).loss, |loss| loss);
        let mut probabilities = family.probabilities(&scores);
        let mut confusion = vec![0.0; classes * classes];
        for (row, &class) in batch.response.iter().enumerate() {
            confusion
                [class as usize * classes + predicted(&probabilities, count, row, threshold)] +=
                batch.weight(row);
        }
        // A binary family has the run of the last class alone.
        let mut brier = 0.0;
        for (run, class) in probabilities.chunks_exact_mut(count).rev().zip((0..classes).rev()) {
            kernels::update(run, batch.response, |p, own| p - f64::from(own == class as f64));
            brier += batch.sum(run, |miss| miss * miss);
        }
        ((loss, brier), confusion)
    })?;
    let class_weights: Vec<f64> = confusion.chunks(classes).map(kernels::sum).collect();
    let (weight, null_loss) =
        (kernels::sum(&class_weights), null_loss(scored, outcomes, &class_weights, job)?);

    let mut metrics = Metrics::default();
    metrics.set("log_likelihood", -loss);
    metrics.set("null_log_likelihood", -null_loss);
    metrics.set("deviance", 2.0 * loss);
    metrics.set("null_deviance", 2.0 * null_loss);
    metrics.set("mcfadden_r_squared", 1.0 - loss / null_loss);
    metrics.set("log_loss", loss / weight);
    metrics.set("brier_score", brier / weight);
    metrics.set("accuracy", confusion.iter().step_by(classes + 1).sum::<f64>() / weight);
    if let (Family::Binary(_), &[true_negative, false_positive, false_negative, true_positive]) =
        (family, &confusion[..])
    {
        metrics.set("auc", ranking::area_under_curve(&scores[0], outcomes));
        metrics.set("precision", true_positive / (true_positive + false_positive));
        metrics.set("recall", true_positive / (true_positive + false_negative));
        metrics.set(
            "f1",
            2.0 * true_positive / (2.0 * true_positive + false_positive + false_negative),
        );
        metrics.set(
            "confusion",
            json!({
                "true_positive": count(true_positive),
                "false_positive": count(false_positive),
                "true_negative": count(true_negative),
                "false_negative": count(false_negative),
            }),
        );
    } else {
        let row = |row: &[f64]| row.iter().copied().map(count).collect::<Value>();
        metrics.set("confusion_matrix", confusion.chunks(classes).map(row).collect::<Value>());
    }
    Ok(metrics)
}

/// The loss of the model with no features. As in R, it keeps the offset, and the intercept if there
/// is one.
fn null_loss(scored: Scored, outcomes: Outcomes, class_weights: &[f64], job: &Job) -> Result<f64> {
    let family = scored.family;
    let weight = kernels::sum(class_weights);
    let is_pure = class_weights.contains(&weight);
    if scored.intercept && (scored.offset.is_none() || is_pure) {
        return Ok(class_weights
            .iter()
            .filter(|part| **part > 0.0)
            .map(|part| -part * (part / weight).ln())
            .sum());
    }
    let loss_and_slope = |intercept: f64| {
        outcomes.reduce(job, |rows, batch| {
            let mut scores = vec![intercept; family.scores() * rows.len()];
            scored
                .offset
                .iter()
                .for_each(|offset| kernels::add(&mut scores, &offset[rows.clone()]));
            let terms = family.derive(&scores, batch.response);
            (
                batch.sum(&terms.loss, |loss| loss),
                batch.sum(&terms.slope[..rows.len()], |slope| slope),
            )
        })
    };
    let mut intercept = 0.0;
    if let Some(offset) = scored.offset.filter(|_| scored.intercept) {
        let (even, (least, greatest)) =
            (family.scores_for(class_weights)[0], kernels::extent(offset));
        // Only cancellation fails a pass, and then it fails the last one below too.
        let slope = |intercept| loss_and_slope(intercept).map_or(0.0, |(_, slope)| slope);
        intercept =
            find_root(slope, even - greatest - INTERCEPT_MARGIN, even - least + INTERCEPT_MARGIN);
    }
    Ok(loss_and_slope(intercept)?.0)
}
