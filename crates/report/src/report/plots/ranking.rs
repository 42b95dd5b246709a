//! ROC and calibration curves, from the same figures that `evaluate` gives.

use super::FeatureOptions;
use super::scene::{Outcome, Scene, ScoredRows};
use crate::error::{Code, Error, Result};
use crate::metrics::{Outcomes, area_under_curve, curves};
use crate::report::figures::number;
use crate::report::svg::{Axis, Chart, HIGHLIGHT, PALETTE, Stroke};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.96;

/// Calls `visit` for the positive class or, of several, for each against the rest.
fn each_class(
    scene: &Scene,
    rows: &ScoredRows,
    mut visit: impl FnMut(&str, &'static str, &[f64], Outcomes),
) -> Result<()> {
    let runs = rows.probabilities.chunks(rows.sample.len());
    let first = scene.classes.len() - runs.len();
    for ((class, probabilities), colour) in (first..).zip(runs).zip(PALETTE) {
        scene.job.check()?;
        let response: Vec<f64> =
            rows.sample.response.iter().map(|&y| f64::from(y == class as f64)).collect();
        let outcomes = Outcomes { response: &response, weights: rows.sample.weights.as_deref() };
        visit(&scene.classes[class], colour, probabilities, outcomes);
    }
    Ok(())
}

pub fn roc(scene: &Scene, rows: &ScoredRows, _: &FeatureOptions) -> Result<Chart> {
    if !rows.has_two_classes() {
        let detail = "The roc plot needs rows of at least two classes, and these are all of one.";
        return Err(Error::new(Code::NotEnoughData, detail).in_column(scene.model.target()));
    }
    let (x, y) = (Axis::of_shares("False positive rate"), Axis::of_shares("True positive rate"));
    let mut chart = scene.chart("ROC curve", x, y);
    chart.diagonal_reference();
    each_class(scene, rows, |class, colour, probabilities, outcomes| {
        let area = area_under_curve(probabilities, outcomes);
        if area.is_nan() {
            return;
        }
        let points =
            curves::cuts(probabilities, outcomes, None).0.into_iter().map(|cut| cut.roc_point());
        let rates =
            points.filter_map(|point| point.false_positive_rate.zip(point.true_positive_rate));
        chart.line(rates.chain([(1.0, 1.0)]), colour, Stroke::Solid);
        chart.key(format!("{class}: AUC {area:.3}"), colour);
    })?;
    if let Outcome::Binary { threshold, .. } = scene.outcome {
        let (mut flagged, mut totals) = ([0.0; 2], [0.0; 2]);
        for (row, predicted) in scene.predicted_classes(rows).enumerate() {
            let (class, weight) = (rows.sample.response[row] as usize, rows.sample.weight(row));
            flagged[class] += weight * predicted as f64;
            totals[class] += weight;
        }
        chart.marker((flagged[0] / totals[0], flagged[1] / totals[1]), HIGHLIGHT);
        chart.key(format!("Threshold {}", number(threshold)), HIGHLIGHT);
    } else {
        chart.note("Each class against the rest.");
    }
    chart.note("Dashed: guessing.");
    Ok(chart)
}

pub fn calibration(scene: &Scene, rows: &ScoredRows, _: &FeatureOptions) -> Result<Chart> {
    let (x, y) = (Axis::of_shares("Predicted probability"), Axis::of_shares("Observed share"));
    let mut chart = scene.chart("Calibration", x, y);
    chart.diagonal_reference();
    each_class(scene, rows, |class, colour, probabilities, outcomes| {
        let bins = curves::calibration(probabilities, outcomes);
        for bin in &bins {
            chart.line(
                wilson(bin.observed, bin.count).map(|end| (bin.predicted, end)),
                colour,
                Stroke::Thin,
            );
            chart.marker((bin.predicted, bin.observed), colour);
        }
        chart.key(class, colour);
    })?;
    chart.note("Dashed: probabilities that come true. Bars: 95% intervals.");
    Ok(chart)
}

/// Wilson's interval for a share, which stays wide for a bin of a few rows that all agree.
fn wilson(share: f64, count: f64) -> [f64; 2] {
    let pull = Z * Z / count;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|side| (share + pull / 2.0 + side) / (1.0 + pull))
}
