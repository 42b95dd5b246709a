//! Exact order statistics from histograms that merge.
//!
//! Each pass bins the values within a window, and the next looks only into the bin that holds the
//! wanted rank. Bins split the bits of a double evenly, so no spread of values needs over six passes.

use serde::{Deserialize, Serialize};

use super::Merge;
use crate::error::Result;
use crate::numeric::{from_order_key, order_key, vectorised};

/// A window with no more rows than this lists them instead.
const BINS: usize = 4096;
/// Values that are binned together, each at a place that fits in a byte.
const RUN: usize = 256;

/// A range of values by their order keys, with a bound on the number of rows in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    least: i64,
    greatest: i64,
    rows: usize,
}

impl Window {
    pub fn holds(self, value: f64) -> bool {
        self.distance(value) <= self.span()
    }

    /// From its least key. For NaN, or a value outside, it is more than the span.
    #[inline(always)]
    fn distance(self, value: f64) -> u64 {
        order_key(value).wrapping_sub(self.least) as u64
    }

    fn span(self) -> u64 {
        self.greatest.abs_diff(self.least)
    }

    /// A bin spans two to this power of the keys.
    fn shift(self) -> u32 {
        (self.span() / BINS as u64).checked_ilog2().map_or(0, |at| at + 1)
    }

    /// Between two distances.
    fn part(self, first: u64, last: u64, rows: usize) -> Self {
        let [least, greatest] = [first, last].map(|by| self.least.wrapping_add_unsigned(by));
        Self { least, greatest, rows }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Histogram {
    window: Window,
    /// Each bin's weight and rows.
    bins: Vec<(f64, usize)>,
    /// Or each row's distance and weight, in no order.
    listed: Vec<(u64, f64)>,
    /// The least and the greatest distance. Tied values need no narrower window.
    extent: (u64, u64),
}

impl Histogram {
    pub fn new(window: Window) -> Self {
        let bins = vec![(0.0, 0); if window.rows <= BINS { 0 } else { BINS }];
        Self { window, bins, listed: Vec::new(), extent: (u64::MAX, 0) }
    }

    /// Takes those of the values that lie in the window. Without `weights`, each has one.
    pub fn add(&mut self, values: &[f64], weights: Option<&[f64]>) {
        let window = self.window;
        let (span, shift) = (window.span(), window.shift());
        let (mut distances, mut inside) = ([0; RUN], [0_u8; RUN]);
        for (start, run) in (0..).step_by(RUN).zip(values.chunks(RUN)) {
            let distances = &mut distances[..run.len()];
            vectorised(
                #[inline(always)]
                || distances.iter_mut().zip(run).for_each(|(to, &of)| *to = window.distance(of)),
            );
            // Which values lie inside cannot be foreseen, so they are collected without a branch.
            let mut count = 0;
            for (place, &distance) in distances.iter().enumerate() {
                inside[count % RUN] = place as u8;
                count += usize::from(distance <= span);
            }
            let (mut least, mut greatest) = self.extent;
            for place in inside[..count].iter().copied().map(usize::from) {
                let (distance, weight) =
                    (distances[place], weights.map_or(1.0, |all| all[start + place]));
                (least, greatest) = (least.min(distance), greatest.max(distance));
                match self.bins.get_mut((distance >> shift) as usize) {
                    Some(bin) => bin.merge((weight, 1)),
                    None => self.listed.push((distance, weight)),
                }
            }
            self.extent = (least, greatest);
        }
    }

    /// The parts of its window that have any weight, each with that weight.
    fn ascending(mut self) -> Vec<(Window, f64)> {
        self.listed.sort_by_key(|row| row.0);
        let (window, (least, greatest)) = (self.window, self.extent);
        let bin = |(place, (weight, rows)): (u64, _)| {
            let (first, width) = (place << window.shift(), 1 << window.shift());
            (window.part(first.max(least), greatest.min(first + (width - 1)), rows), weight)
        };
        let listed = self.listed.into_iter().map(|(at, weight)| (window.part(at, at, 1), weight));
        (0..).zip(self.bins).map(bin).chain(listed).filter(|part| part.1 > 0.0).collect()
    }
}

impl Merge for Histogram {
    fn merge(&mut self, later: Self) {
        self.bins.merge(later.bins);
        self.listed.extend(later.listed);
        self.extent = (self.extent.0.min(later.extent.0), self.extent.1.max(later.extent.1));
    }
}

/// For each rank, the least value at which the ascending values' weights add up to it.
///
/// There are at most `rows` values. `ranks` is given their total weight, and `tally` runs a pass.
/// The answer is empty if there is no value.
pub fn order_statistics(
    rows: usize,
    ranks: impl FnOnce(f64) -> Vec<f64>,
    tally: impl Fn(Window) -> Result<Histogram>,
) -> Result<Vec<f64>> {
    let parts_of = |window| tally(window).map(Histogram::ascending);
    let all = parts_of(Window { least: order_key(f64::MIN), greatest: order_key(f64::MAX), rows })?;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let ranks = ranks(all.iter().map(|part| part.1).sum());
    // Neighbouring ranks look through the same windows.
    let mut known: Vec<(Window, Vec<_>)> = Vec::new();
    let find = |mut rank: f64| {
        let mut window = holding(&all, &mut rank);
        while window.least < window.greatest {
            let place = known.iter().position(|seen| seen.0 == window).unwrap_or(known.len());
            if place == known.len() {
                known.push((window, parts_of(window)?));
            }
            window = holding(&known[place].1, &mut rank);
        }
        Ok(from_order_key(window.least))
    };
    ranks.into_iter().map(find).collect()
}

/// The part in which the weights reach `rank`, which becomes the rank within that part.
fn holding(parts: &[(Window, f64)], rank: &mut f64) -> Window {
    let mut place = 0;
    while place + 1 < parts.len() && parts[place].1 < *rank {
        *rank -= parts[place].1;
        place += 1;
    }
    parts[place].0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pass::merged;

    #[test]
    fn order_statistics_over_partitions_are_those_of_the_sorted_values() {
        let mut random = fastrand::Rng::with_seed(2);
        let shapes: [fn(f64) -> f64; 6] = [
            |u| u - 0.5,
            |u| 1e9 + u * 1e-3,
            |u| (3.0 * u).floor(),
            |u| (600.0 * u - 300.0).exp(),
            |u| (2.0 * u - 1.0).trunc() + (5.0 * u - 2.5).trunc() * f64::from_bits(1),
            |u| f64::MAX * (3.0 * u - 1.0).floor(),
        ];
        for (shape, rows) in shapes.into_iter().flat_map(|shape| [(shape, 7), (shape, 20_000)]) {
            let mut values: Vec<f64> = (0..rows).map(|_| shape(random.f64())).collect();
            let tally = |window| {
                let of = |part: &[f64]| {
                    let mut histogram = Histogram::new(window);
                    histogram.add(part, None);
                    histogram
                };
                Ok(merged(values.chunks(rows / 3).map(of)).unwrap())
            };
            let found =
                order_statistics(rows, |all| vec![1.0, 4.0, (all / 2.0).floor(), all], tally)
                    .unwrap();
            values.sort_by(f64::total_cmp);
            assert_eq!(found, [values[0], values[3], values[rows / 2 - 1], values[rows - 1]]);
        }
    }
}
