//! Exact order statistics from histograms that merge.
//!
//! Each pass bins the values within a window, and the next looks only into the bin that holds the
//! wanted rank. Bins split the bits of a double evenly, so no spread of values needs over six passes.

use serde::{Deserialize, Serialize};

use super::{Extent, Merge};
use crate::error::Result;
use crate::numeric::{from_order_key, kernels, order_key};

/// A window with no more rows than this lists them instead.
const BINS: usize = 4096;
/// The values inside a window are collected without a branch, and then binned so many at a time.
const RUN: usize = 512;

/// A range of values by their order keys, with a bound on the number of rows in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    least: i64,
    greatest: i64,
    rows: usize,
}

impl Window {
    #[inline]
    pub fn holds(self, value: f64) -> bool {
        self.distance(value) <= self.greatest.abs_diff(self.least)
    }

    fn at(value: f64) -> Self {
        Self { least: order_key(value), greatest: order_key(value), rows: 1 }
    }

    /// From its least key. For NaN, or a value outside, it is more than that of its greatest.
    fn distance(self, value: f64) -> u64 {
        order_key(value).wrapping_sub(self.least) as u64
    }

    /// A bin spans two to this power of the keys.
    fn shift(self) -> u32 {
        (self.greatest.abs_diff(self.least) / BINS as u64).checked_ilog2().map_or(0, |at| at + 1)
    }

    fn bin(self, place: usize, rows: usize) -> Self {
        let least = self.least.wrapping_add_unsigned((place as u64) << self.shift());
        let greatest = least.saturating_add((1 << self.shift()) - 1).min(self.greatest);
        Self { least, greatest, rows }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Histogram {
    /// Each bin's weight and rows.
    bins: Vec<(f64, usize)>,
    /// Or each row's value and weight, in no order.
    listed: Vec<(f64, f64)>,
    /// Shows when all the values are tied, and so need no narrower window.
    extent: Extent,
}

impl Default for Histogram {
    fn default() -> Self {
        Self { bins: Vec::new(), listed: Vec::new(), extent: Extent::EMPTY }
    }
}

impl Histogram {
    /// Of those pairs of a value and its weight that lie in the window.
    pub fn of(window: Window, values: impl Iterator<Item = (f64, f64)>) -> Self {
        let bins = vec![(0.0, 0); if window.rows <= BINS { 0 } else { BINS }];
        let mut histogram = Self { bins, ..Self::default() };
        let (mut inside, mut weights) = ([0.0; RUN], [0.0; RUN]);
        let count = values.fold(0, |mut count, (value, weight)| {
            (inside[count], weights[count]) = (value, weight);
            count += usize::from(window.holds(value));
            if count == RUN {
                histogram.add(window, &inside, &weights);
                count = 0;
            }
            count
        });
        histogram.add(window, &inside[..count], &weights);
        histogram
    }

    fn add(&mut self, window: Window, values: &[f64], weights: &[f64]) {
        self.extent.merge(kernels::extent(values).into());
        let rows = values.iter().copied().zip(weights.iter().copied());
        if self.bins.is_empty() {
            return self.listed.extend(rows);
        }
        let shift = window.shift();
        for (value, weight) in rows {
            self.bins[(window.distance(value) >> shift) as usize].merge((weight, 1));
        }
    }

    /// The parts of its window that have any weight, each with that weight.
    fn ascending(mut self, window: Window) -> Vec<(Window, f64)> {
        self.listed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Extent { least, greatest } = self.extent;
        let bin = |(place, (weight, rows))| match least == greatest {
            true => (Window::at(least), weight),
            false => (window.bin(place, rows), weight),
        };
        let listed = self.listed.into_iter().map(|(value, weight)| (Window::at(value), weight));
        self.bins
            .into_iter()
            .enumerate()
            .map(bin)
            .chain(listed)
            .filter(|part| part.1 > 0.0)
            .collect()
    }
}

impl Merge for Histogram {
    fn merge(&mut self, later: Self) {
        self.bins.merge(later.bins);
        self.listed.extend(later.listed);
        self.extent.merge(later.extent);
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
    let parts_of = |window| tally(window).map(|histogram| histogram.ascending(window));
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
                let of = |part: &[f64]| Histogram::of(window, part.iter().map(|&v| (v, 1.0)));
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
