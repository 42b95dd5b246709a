//! Places a spline's knots, as R does: at the ends of the values and at even quantiles.

use serde::{Deserialize, Serialize};

use super::points::Points;
use super::{Factor, Frame, Spline};
use crate::error::Result;
use crate::job::Job;
use crate::pass::{Histogram, Partitions, Pass, Window, order_statistics};

/// A knot that falls on an end moves this share of the way to the next one, as in R 4.3.
const SHOVE: f64 = 0.125;

/// `height` bounds the number of points.
pub(super) fn learn(
    factor: &Factor,
    Spline { shape, .. }: &Spline,
    points: &Points,
    frames: &Partitions<Frame>,
    height: usize,
) -> Result<Vec<f64>> {
    let count = if shape.knots.is_some() { 0 } else { shape.columns() - shape.fewest_columns() };
    // R's quantile of type 7 lies between the values at two ranks.
    let mut places = Vec::new();
    let ranks = |total: f64| {
        places = (0..=count + 1).map(|at| (total - 1.0) * at as f64 / (count + 1) as f64).collect();
        places.iter().flat_map(|place| [place.floor() + 1.0, place.ceil() + 1.0]).collect()
    };
    let within = shape.boundary.unwrap_or([f64::MIN, f64::MAX]);
    let tally = |window| frames.summarise(&BinPoints { points: points.clone(), within, window });
    let values = order_statistics(height, ranks, tally)?;
    let between = |(pair, place): (&[f64], f64)| pair[0] + place.fract() * (pair[1] - pair[0]);
    let quantiles: Vec<f64> = values.chunks(2).zip(places).map(between).collect();
    let [least, inner @ .., greatest] = &quantiles[..] else {
        return Err(points.too_few(factor, "has no value to place its knots by."));
    };
    let [least, greatest] = shape.boundary.unwrap_or([*least, *greatest]);
    let is_inside = |knot: &&f64| least < **knot && **knot < greatest;
    let mut knots = shape.knots.clone().unwrap_or_else(|| inner.to_vec());
    if least == greatest {
        return Err(points.too_few(factor, "needs values that differ."));
    }
    if let Some(knot) = shape.knots.iter().flatten().find(|knot| !is_inside(knot)) {
        let problem = format!("has the knot {knot}, which is not between {least} and {greatest}.");
        return Err(points.too_few(factor, &problem));
    }
    knots.sort_by(f64::total_cmp);
    if let Some((&first, &last)) = knots.iter().find(is_inside).zip(knots.iter().rfind(is_inside)) {
        let (low, high) = (least + SHOVE * (first - least), greatest - SHOVE * (greatest - last));
        knots.iter_mut().for_each(|knot| *knot = knot.clamp(low, high));
    }
    if !knots.iter().all(|knot| is_inside(&knot)) {
        let problem = "has all its knots at the ends, where most values lie. Give knots instead.";
        return Err(points.too_few(factor, problem));
    }
    Ok([vec![least], knots, vec![greatest]].concat())
}

/// A histogram of the points that lie `within` the boundary knots.
#[derive(Serialize, Deserialize)]
pub struct BinPoints {
    points: Points,
    within: [f64; 2],
    window: Window,
}

impl Pass for BinPoints {
    type Input = Frame;
    type Output = Histogram;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Histogram> {
        let _points = job.reserve(frame.height * size_of::<[f64; 2]>())?;
        let is_wanted = |(x, _): &(f64, f64)| {
            (self.within[0]..=self.within[1]).contains(x) && self.window.holds(*x)
        };
        let wanted: Vec<(Vec<_>, Vec<_>)> =
            self.points.map(frame, job, |all| all.filter(is_wanted).unzip())?;
        let mut histogram = Histogram::new(self.window);
        for (values, counts) in wanted {
            histogram.add(&values, Some(&counts));
        }
        Ok(histogram)
    }
}
