//! A classifier's predictions beside what happened.

use super::scene::{Outcome, Scene, ScoredRows};
use super::{FeatureOptions, bins};
use crate::error::Result;
use crate::report::figures::number;
use crate::report::svg::{Axis, Chart, PALETTE};

const HISTOGRAM_BINS: usize = 20;
/// Gelman and Hill's binned residuals take the root of the rows as their bins. This many still fit.
const MOST_RESIDUAL_BINS: usize = 40;
/// Classes past this many are counted together, the rarest first.
const MOST_CLASSES: usize = 10;
/// Dark enough to stand out, and light enough to write on.
const DARKEST_CELL: f64 = 0.65;

/// A histogram of the probabilities for each observed class.
pub fn probabilities(scene: &Scene, rows: &ScoredRows, _: &FeatureOptions) -> Result<Chart> {
    let mut counts = [[0.0; HISTOGRAM_BINS]; 2];
    for (row, (probability, &class)) in
        rows.probabilities.iter().zip(&rows.sample.response).enumerate()
    {
        let bin = ((probability * HISTOGRAM_BINS as f64) as usize).min(HISTOGRAM_BINS - 1);
        counts[class as usize][bin] += rows.sample.weight(row);
    }
    let shares = counts.map(|bins| bins.map(|count| 100.0 * count / bins.iter().sum::<f64>()));
    let y =
        Axis::spanning("Percent of the class's rows", shares.into_iter().flatten().chain([0.0]));
    let x = Axis::of_shares(format!("Predicted probability of {}", scene.event()));
    let mut chart = scene.chart("Predictions by observed class", x, y.resting_on_zero());
    scene.key_classes(&mut chart);
    for (class, shares) in shares.into_iter().enumerate() {
        for (bin, share) in shares.into_iter().enumerate().filter(|bin| bin.1 > 0.0) {
            let edge = |half: usize| (2 * bin + class + half) as f64 / (2 * HISTOGRAM_BINS) as f64;
            chart.block((edge(0), 0.0), (edge(1), share), PALETTE[class], 0.9);
        }
    }
    if let Outcome::Binary { threshold, .. } = scene.outcome {
        chart.upright_reference(threshold);
        chart.note(format!("Dashed: the threshold, {}.", number(threshold)));
    }
    Ok(chart)
}

/// Single residuals of a 0/1 outcome lie on two curves whatever the fit, so they are averaged.
pub fn binned_residuals(scene: &Scene, rows: &ScoredRows, _: &FeatureOptions) -> Result<Chart> {
    let ScoredRows { sample, probabilities, .. } = rows;
    let terms = |row: usize| {
        let p = probabilities[row];
        [sample.response[row] - p, p * (1.0 - p)]
    };
    let count = sample.len().isqrt().min(MOST_RESIDUAL_BINS);
    let bins = bins::means(probabilities, count, |row| sample.weight(row), terms);
    let reach = |bin: &bins::Bin<2>| 2.0 * (bin.means[1] / bin.weight).sqrt();
    let x = Axis::spanning(
        format!("Predicted probability of {}", scene.event()),
        bins.iter().map(|bin| bin.at),
    );
    let y = Axis::spanning(
        "Mean residual",
        bins.iter().flat_map(|bin| [bin.means[0], reach(bin), -reach(bin)]),
    );
    let mut chart = scene.chart("Binned residuals", x, y);
    chart.band(bins.iter().map(|bin| (bin.at, -reach(bin), reach(bin))), PALETTE[4]);
    chart.level_reference(0.0);
    bins.iter().for_each(|bin| chart.marker((bin.at, bin.means[0]), PALETTE[0]));
    chart.note("If the model is right, about 95% of the bins lie in the band.");
    Ok(chart)
}

/// How often each class is taken for each other.
pub fn confusion(scene: &Scene, rows: &ScoredRows, _: &FeatureOptions) -> Result<Chart> {
    let sample = &rows.sample;
    let mut totals = vec![0.0; scene.classes.len()];
    (0..sample.len()).for_each(|row| totals[sample.response[row] as usize] += sample.weight(row));
    let mut shown: Vec<usize> = (0..totals.len()).collect();
    let mut rest = None;
    if shown.len() > MOST_CLASSES {
        shown.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        rest = Some(format!("({} others)", shown.drain(MOST_CLASSES - 1..).count()));
    }
    let names: Vec<_> =
        shown.iter().map(|&class| scene.classes[class].clone()).chain(rest).collect();
    let place =
        |class: usize| shown.iter().position(|&known| known == class).unwrap_or(shown.len());
    let mut counts = vec![vec![0.0; names.len()]; names.len()];
    for (row, predicted) in scene.predicted_classes(rows).enumerate() {
        counts[place(sample.response[row] as usize)][place(predicted)] += sample.weight(row);
    }
    let downwards = names.iter().rev().cloned().collect();
    let (x, y) = (Axis::of_names("Predicted", names), Axis::of_names("Observed", downwards));
    let mut chart =
        scene.chart(format!("Observed against predicted {}", scene.model.target()), x, y);
    for (up, counts) in counts.iter().rev().enumerate() {
        for (across, &count) in counts.iter().enumerate().filter(|cell| *cell.1 > 0.0) {
            let ((x, y), share) = ((across as f64, up as f64), count / counts.iter().sum::<f64>());
            chart.block((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), PALETTE[0], DARKEST_CELL * share);
            chart.text((x, y), &abbreviated(count));
        }
    }
    chart.note("The darker a cell, the greater its share of the observed class.");
    Ok(chart)
}

/// A count in few enough characters for a cell.
fn abbreviated(count: f64) -> String {
    match count {
        ..1e4 => number(count),
        ..1e6 => format!("{:.0}k", count / 1e3),
        ..1e9 => format!("{:.1}M", count / 1e6),
        _ => format!("{count:.0e}"),
    }
}
