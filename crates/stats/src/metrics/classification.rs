//! How good the probabilities and the labels of a classifier are.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ranking::{CountScored, set_auc};
use super::{Metrics, Outcomes, Scored, count};
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::numeric::{find_root, kernels};
use crate::pass::{Extent, Partitions, Pass};

/// The null model's intercept is sought this far beyond where the offsets alone would put it.
const INTERCEPT_MARGIN: f64 = 1.0;

/// These rows of each column, one run after another.
pub(crate) fn runs(columns: &[Vec<f64>], rows: Range<usize>) -> Vec<f64> {
    columns.iter().map(|column| &column[rows.clone()]).collect::<Vec<_>>().concat()
}

/// The class to predict, given `Family::means` for `rows` rows.
#[inline]
pub fn predicted(probabilities: &[f64], rows: usize, row: usize, threshold: f64) -> usize {
    if probabilities.len() == rows {
        return usize::from(probabilities[row] > threshold);
    }
    let of = |class: usize| probabilities[class * rows + row];
    (1..probabilities.len() / rows)
        .fold(0, |best, class| if of(class) > of(best) { class } else { best })
}

/// The loss and Brier's score, and the confusion matrix with a row for each true class.
#[derive(Serialize, Deserialize)]
pub(crate) struct SumClassified {
    family: Family,
    threshold: f64,
}

impl Pass for SumClassified {
    type Input = Scored;
    type Output = ((f64, f64), Vec<f64>);

    fn run(&self, Scored { observed, scores, .. }: &Scored, job: &Job) -> Result<Self::Output> {
        let (family, threshold, classes) = (self.family, self.threshold, self.family.classes());
        Outcomes::from(&**observed).reduce(job, |rows, batch| {
            let (scores, count) = (runs(scores, rows), batch.response.len());
            let loss = batch.sum(&family.derive(&scores, batch.response).loss, |loss| loss);
            let mut probabilities = family.means(&scores);
            let mut confusion = vec![0.0; classes * classes];
            for (row, &class) in batch.response.iter().enumerate() {
                confusion[class as usize * classes
                    + predicted(&probabilities, count, row, threshold)] += batch.weight(row);
            }
            // A binary family has the run of the last class alone.
            let mut brier = 0.0;
            for (run, class) in probabilities.chunks_exact_mut(count).rev().zip((0..classes).rev())
            {
                kernels::update(run, batch.response, |p, own| p - f64::from(own == class as f64));
                brier += batch.sum(run, |miss| miss * miss);
            }
            ((loss, brier), confusion)
        })
    }
}

/// A binary model's rows are positive above `threshold`. `intercept` says whether it has one.
pub(crate) fn metrics(
    scored: &Partitions<Scored>,
    family: Family,
    threshold: f64,
    intercept: bool,
) -> Result<Metrics> {
    let classes = family.classes();
    scored.foresee(|| FindOffsets)?;
    scored.foresee(|| CountScored)?;
    let ((loss, brier), confusion) = scored.summarise(&SumClassified { family, threshold })?;
    let class_weights: Vec<f64> = confusion.chunks(classes).map(kernels::sum).collect();
    let weight = kernels::sum(&class_weights);
    let null_loss = null_loss(scored, family, intercept, &class_weights)?;

    let mut metrics = Metrics::default();
    metrics.set("log_likelihood", -loss);
    metrics.set("null_log_likelihood", -null_loss);
    metrics.set("deviance", 2.0 * loss);
    metrics.set("null_deviance", 2.0 * null_loss);
    metrics.set("mcfadden_r_squared", 1.0 - loss / null_loss);
    metrics.set("log_loss", loss / weight);
    metrics.set("brier_score", brier / weight);
    metrics.set("accuracy", confusion.iter().step_by(classes + 1).sum::<f64>() / weight);
    if let (Family::Glm(..), &[true_negative, false_positive, false_negative, true_positive]) =
        (family, &confusion[..])
    {
        set_auc(&mut metrics, scored)?;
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
fn null_loss(
    scored: &Partitions<Scored>,
    family: Family,
    intercept: bool,
    class_weights: &[f64],
) -> Result<f64> {
    let sums = |intercept: f64| scored.summarise(&SumNullLoss { family, intercept });
    if !intercept {
        return Ok(sums(0.0)?.0);
    }
    let weight = kernels::sum(class_weights);
    let offsets = scored.summarise(&FindOffsets)?.filter(|_| !class_weights.contains(&weight));
    let Some(Extent { least, greatest }) = offsets else {
        let parts = class_weights.iter().filter(|part| **part > 0.0);
        return Ok(parts.map(|part| -part * (part / weight).ln()).sum());
    };
    let even = family.null_scores(class_weights[1] / weight, class_weights)[0];
    // A pass that fails here fails again below.
    let slope = |intercept| sums(intercept).map_or(0.0, |(_, slope)| slope);
    let (lower, upper) = (even - greatest - INTERCEPT_MARGIN, even - least + INTERCEPT_MARGIN);
    Ok(sums(find_root(slope, lower, upper))?.0)
}

/// The extent of the offsets, if there are any.
#[derive(Serialize, Deserialize)]
pub(crate) struct FindOffsets;

impl Pass for FindOffsets {
    type Input = Scored;
    type Output = Option<Extent>;

    fn run(&self, scored: &Scored, _: &Job) -> Result<Option<Extent>> {
        Ok(scored.observed.offset.as_ref().map(|offset| kernels::extent(offset).into()))
    }
}

/// The loss of an intercept and the offsets alone, and minus its derivative in that intercept.
#[derive(Serialize, Deserialize)]
pub(crate) struct SumNullLoss {
    family: Family,
    intercept: f64,
}

impl Pass for SumNullLoss {
    type Input = Scored;
    type Output = (f64, f64);

    fn run(&self, Scored { observed, .. }: &Scored, job: &Job) -> Result<(f64, f64)> {
        Outcomes::from(&**observed).reduce(job, |rows, batch| {
            let mut scores = vec![self.intercept; self.family.scores() * rows.len()];
            if let Some(offset) = &observed.offset {
                kernels::add(&mut scores, &offset[rows.clone()]);
            }
            let terms = self.family.derive(&scores, batch.response);
            let total = |values: &[f64]| batch.sum(&values[..rows.len()], |value| value);
            (total(&terms.loss), total(&terms.residual))
        })
    }
}
