//! The errors of a model of numbers, on the scale on which it was fitted.

use rayon::slice::ParallelSliceMut;

use super::scene::{Scene, ScoredRows};
use super::{FeatureOptions, bins};
use crate::error::Result;
use crate::family::Support;
use crate::model::{Response, Sample};
use crate::numeric::distribution::normal_quantile;
use crate::report::svg::{Axis, Chart, HIGHLIGHT, INK, MOST_DOTS, Point, Stroke};

/// The trend of the residuals has up to this many steps, each a mean of this many rows or more.
const TREND_BINS: usize = 150;
const TREND_BIN_ROWS: usize = 40;
/// In a long Q-Q plot, a point closer than this share of the frame to the last adds nothing.
const RESOLUTION: f64 = 0.004;

pub fn predicted(
    scene: &Scene,
    ScoredRows { sample, .. }: &ScoredRows,
    _: &FeatureOptions,
) -> Result<Chart> {
    let (x, y) = (&scene.model.family().means(&sample.scores[0]), &sample.response);
    let axis = |side: &str| {
        Axis::spanning(
            format!("{side} {}", scene.model.scale_names().fitted),
            x.iter().chain(y).copied(),
        )
    };
    let mut chart = scene.chart("Observed against predicted", axis("Predicted"), axis("Observed"));
    chart.points(x.len(), 1, |row| Point { x: x[row], y: y[row], colour: 0 });
    chart.diagonal_reference();
    chart.note("Dashed: a perfect prediction.");
    Ok(chart)
}

/// Residuals scaled by their precision, so that a good weighted fit has an even spread.
fn scaled_residuals(scene: &Scene, sample: &Sample) -> (Vec<f64>, &'static str) {
    let precision = |row| sample.weight(row) / sample.count(row);
    if let Response::Mean { .. } = scene.model.response() {
        let family = scene.model.family();
        let terms = family.derive(&sample.scores[0], &sample.response);
        let residual =
            |row| family.deviance_residual(precision(row) * terms.loss[row], terms.residual[row]);
        return ((0..sample.len()).map(residual).collect(), "Deviance residual");
    }
    let residual =
        |row: usize| (sample.response[row] - sample.scores[0][row]) * precision(row).sqrt();
    let is_weighted = (0..sample.len()).any(|row| precision(row) != 1.0);
    (
        (0..sample.len()).map(residual).collect(),
        if is_weighted { "Weighted residual" } else { "Residual" },
    )
}

pub fn residuals(
    scene: &Scene,
    ScoredRows { sample, .. }: &ScoredRows,
    _: &FeatureOptions,
) -> Result<Chart> {
    let (x, (y, name)) =
        (&scene.model.family().means(&sample.scores[0]), scaled_residuals(scene, sample));
    let x_axis = Axis::spanning(
        format!("Predicted {}", scene.model.scale_names().fitted),
        x.iter().copied(),
    );
    let y_axis = Axis::spanning(name, y.iter().copied().chain([0.0]));
    let mut chart = scene.chart("Residuals against predicted", x_axis, y_axis);
    chart.points(x.len(), 1, |row| Point { x: x[row], y: y[row], colour: 0 });
    chart.level_reference(0.0);
    let steps = (x.len() / TREND_BIN_ROWS).min(x.len().isqrt() / 3).min(TREND_BINS);
    if steps > 2 {
        let trend = bins::means(x, steps, |row| sample.count(row), |row| [y[row]]);
        chart.line(trend.iter().map(|bin| (bin.at, bin.means[0])), HIGHLIGHT, Stroke::Solid);
        chart.key("Local mean", HIGHLIGHT);
    }
    chart.note("A bend suggests a missing term; a funnel, uneven errors.");
    Ok(chart)
}

pub fn quantiles(
    scene: &Scene,
    ScoredRows { sample, .. }: &ScoredRows,
    _: &FeatureOptions,
) -> Result<Chart> {
    let (residuals, name) = scaled_residuals(scene, sample);
    let mut sorted: Vec<_> =
        residuals.into_iter().enumerate().map(|(row, r)| (r, sample.count(row))).collect();
    sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    // Each row's count gives way to the share of the rows that lie below its middle.
    let (total, mut below) = (sorted.iter().map(|row| row.1).sum::<f64>(), 0.0);
    for (_, count) in &mut sorted {
        below += *count;
        *count = (below - *count / 2.0) / total;
    }
    scene.job.check()?;
    let point =
        |place: usize| Point { x: normal_quantile(sorted[place].1), y: sorted[place].0, colour: 0 };
    let ends = [point(0), point(sorted.len() - 1)];
    let (x, y) = (
        Axis::spanning("Normal quantile", ends.map(|end| end.x)),
        Axis::spanning(name, ends.map(|end| end.y)),
    );
    let mut chart = scene.chart("Normal Q-Q plot of the residuals", x, y);
    let mut shown: Vec<usize> = (0..sorted.len().min(MOST_DOTS)).collect();
    if sorted.len() > MOST_DOTS {
        let along = |place| chart.x.share(point(place).x) + chart.y.share(point(place).y);
        shown = vec![0];
        thin(0, sorted.len() - 1, &along, &mut shown);
        chart.note("Points that would overlap are left out.");
    }
    chart.points(shown.len(), 1, |place| point(shown[place]));
    let quartile = |share: f64| {
        let place = sorted.partition_point(|row| row.1 < share).min(sorted.len() - 1);
        point(place)
    };
    let (low, high) = (quartile(0.25), quartile(0.75));
    let on_line = |x: f64| (x, low.y + (x - low.x) * (high.y - low.y) / (high.x - low.x));
    chart.line([on_line(chart.x.low), on_line(chart.x.high)], INK, Stroke::Dashed);
    chart.note(match scene.model.family().support() {
        Some(Support::NonNegative | Support::Unit) => {
            "A good fit follows the dashed line, except that zeros and small counts make steps."
        }
        _ => "Normal errors follow the dashed line through the quartiles.",
    });
    Ok(chart)
}

/// Adds places after `first` and up to `last` until no two neighbours leave a gap that shows.
fn thin(first: usize, last: usize, along: &impl Fn(usize) -> f64, shown: &mut Vec<usize>) {
    if last - first > 1 && along(last) - along(first) > 2.0 * RESOLUTION {
        thin(first, first.midpoint(last), along, shown);
        thin(first.midpoint(last), last, along, shown);
    } else {
        shown.push(last);
    }
}
