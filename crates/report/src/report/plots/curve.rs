//! The model's prediction along one axis, as a line with a band or as a marker for each level.

use crate::report::svg::{Axis, Chart, Stroke};

/// Places at which a curve is computed: one for every two or three pixels.
const STEPS: usize = 180;
/// The share of a level's width over which its series are set side by side.
const DODGE: f64 = 0.7;

/// An estimate at each place along an axis. Without an interval, its ends are NaN.
pub struct Curve {
    pub at: Vec<f64>,
    pub estimates: Vec<f64>,
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

/// Each level, or even steps from the least of the values to the greatest.
pub fn places(levels: usize, values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    if levels > 0 {
        return (0..levels).map(|level| level as f64).collect();
    }
    let (low, high) = (values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max));
    let share = |step| step as f64 / STEPS as f64;
    (0..=STEPS).map(|step| low * (1.0 - share(step)) + high * share(step)).collect()
}

/// How far one of several series stands from the middle of a level.
pub fn dodge(axis: &Axis, series: usize, count: usize) -> f64 {
    if axis.has_names() { DODGE * ((series as f64 + 0.5) / count as f64 - 0.5) } else { 0.0 }
}

impl Curve {
    pub fn has_interval(&self) -> bool {
        self.lower.iter().any(|end| !end.is_nan())
    }

    fn spans(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        (0..self.at.len()).map(|step| (self.at[step], self.lower[step], self.upper[step]))
    }

    pub fn heights(&self) -> impl Iterator<Item = f64> {
        self.estimates.iter().chain(&self.lower).chain(&self.upper).copied()
    }

    pub fn draw(&self, chart: &mut Chart, colour: &str, shift: f64) {
        let points = self.at.iter().copied().zip(self.estimates.iter().copied());
        if !chart.x.has_names() {
            chart.band(self.spans(), colour);
            return chart.line(points, colour, Stroke::Solid);
        }
        for ((x, y), (_, lower, upper)) in points.zip(self.spans()) {
            chart.line([(x + shift, lower), (x + shift, upper)], colour, Stroke::Solid);
            chart.marker((x + shift, y), colour);
        }
    }
}
