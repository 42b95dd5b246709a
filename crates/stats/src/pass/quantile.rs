//! Exact order statistics from histograms that merge.
//!
//! Each pass bins the values within a window, and the next looks only into the bin that holds the
//! wanted rank. Bins split the bits of a double evenly, so no spread of values needs over six passes.

use serde::{Deserialize, Serialize};

use super::{Extent, Merge};
use crate::error::Result;
use crate::numeric::order_key;

/// A window with no more rows than this lists them instead.
const BINS: usize = 4096;

/// A range of values, with a bound on the number of rows in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    least: f64,
    greatest: f64,
    rows: usize,
}

impl Window {
    pub fn holds(&self, value: f64) -> bool {
        (self.least..=self.greatest).contains(&value)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bin {
    extent: Extent,
    weight: f64,
    rows: usize,
}

impl Merge for Bin {
    fn merge(&mut self, later: Self) {
        self.extent.merge(later.extent);
        self.weight += later.weight;
        self.rows += later.rows;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Histogram {
    bins: Vec<Bin>,
    /// A bin for each row, in no order.
    listed: Vec<Bin>,
}

impl Histogram {
    /// Of those pairs of a value and its weight that lie in the window.
    pub fn of(window: Window, values: impl Iterator<Item = (f64, f64)>) -> Self {
        let inside = values.filter(|(value, _)| window.holds(*value));
        let singles =
            inside.map(|(value, weight)| Bin { extent: Extent::at(value), weight, rows: 1 });
        if window.rows <= BINS {
            let mut listed = Vec::new();
            // Unlike `collect`, this runs nested iterators as plain loops.
            singles.for_each(|row| listed.push(row));
            return Self { listed, ..Self::default() };
        }
        let distance = |value: f64| order_key(value).abs_diff(order_key(window.least));
        let shift =
            (distance(window.greatest) / BINS as u64).checked_ilog2().map_or(0, |at| at + 1);
        let mut bins = vec![Bin { extent: Extent::EMPTY, weight: 0.0, rows: 0 }; BINS];
        singles.for_each(|row| bins[(distance(row.extent.least) >> shift) as usize].merge(row));
        Self { bins, ..Self::default() }
    }

    fn ascending(mut self) -> Vec<Bin> {
        self.listed.sort_by(|a, b| a.extent.least.total_cmp(&b.extent.least));
        self.bins.into_iter().chain(self.listed).filter(|bin| bin.weight > 0.0).collect()
    }
}

impl Merge for Histogram {
    fn merge(&mut self, later: Self) {
        self.bins.merge(later.bins);
        self.listed.extend(later.listed);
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
    let all = tally(Window { least: f64::MIN, greatest: f64::MAX, rows })?.ascending();
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let ranks = ranks(all.iter().map(|bin| bin.weight).sum());
    // Neighbouring ranks look through the same windows.
    let mut known: Vec<(Window, Vec<Bin>)> = Vec::new();
    let find = |mut rank: f64| {
        let mut bin = holding(&all, &mut rank);
        while bin.extent.least < bin.extent.greatest {
            let Extent { least, greatest } = bin.extent;
            let window = Window { least, greatest, rows: bin.rows };
            let place = known.iter().position(|seen| seen.0 == window).unwrap_or(known.len());
            if place == known.len() {
                known.push((window, tally(window)?.ascending()));
            }
            bin = holding(&known[place].1, &mut rank);
        }
        Ok(bin.extent.least)
    };
    ranks.into_iter().map(find).collect()
}

/// The bin in which the weights reach `rank`, which becomes the rank within that bin.
fn holding(bins: &[Bin], rank: &mut f64) -> Bin {
    let mut place = 0;
    while place + 1 < bins.len() && bins[place].weight < *rank {
        *rank -= bins[place].weight;
        place += 1;
    }
    bins[place]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pass::merged;

    #[test]
    fn order_statistics_over_partitions_are_those_of_the_sorted_values() {
        let mut random = fastrand::Rng::with_seed(2);
        let shapes: [fn(f64) -> f64; 4] =
            [|u| u - 0.5, |u| 1e9 + u * 1e-3, |u| (3.0 * u).floor(), |u| (600.0 * u - 300.0).exp()];
        for (shape, rows) in shapes.into_iter().flat_map(|shape| [(shape, 7), (shape, 20_000)]) {
            let mut values: Vec<f64> = (0..rows).map(|_| shape(random.f64())).collect();
            let tally = |window| {
                let of = |part: &[f64]| Histogram::of(window, part.iter().map(|&v| (v, 1.0)));
                Ok(merged(values.chunks(rows / 3).map(of)).unwrap())
            };
            let found = order_statistics(rows, |all| vec![1.0, 4.0, all], tally).unwrap();
            values.sort_by(f64::total_cmp);
            assert_eq!(found, [values[0], values[3], values[rows - 1]]);
        }
    }
}
