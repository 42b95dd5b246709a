//! Averages over groups of rows that lie near each other in some value.

/// Enough rows to place a median or the edge of a bin more finely than the eye can tell.
pub const ENOUGH_ROWS: usize = 10_000;

/// All the places up to `count`, or a fixed, evenly spread choice of `most` of them.
pub fn evenly_spaced(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    // A plain stride could fall in step with a table that repeats itself.
    let place =
        move |pick: usize| ((pick as f64 + scatter(pick)) * count as f64 / most as f64) as usize;
    (0..count.min(most))
        .map(move |pick| if count <= most { pick } else { place(pick).min(count - 1) })
}

pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// A number from 0 to 1 that looks random, and is the same for the same seed.
pub fn scatter(seed: usize) -> f64 {
    fastrand::Rng::with_seed(seed as u64).f64()
}

/// A bin's total weight, and its weighted means.
pub struct Bin<const N: usize> {
    pub weight: f64,
    pub at: f64,
    pub means: [f64; N],
}

/// Up to `count` bins of `along`, with about as many rows in each. Equal values share a bin.
pub fn means<const N: usize>(
    along: &[f64],
    count: usize,
    weight: impl Fn(usize) -> f64,
    values: impl Fn(usize) -> [f64; N],
) -> Vec<Bin<N>> {
    let sorted = sorted(evenly_spaced(along.len(), ENOUGH_ROWS).map(|row| along[row]).collect());
    let mut edges: Vec<f64> = (1..count).map(|bin| sorted[bin * sorted.len() / count]).collect();
    let mut distinct = sorted;
    distinct.dedup();
    if distinct.len() <= count {
        edges = distinct;
    }
    let empty = |_| Bin { weight: 0.0, at: 0.0, means: [0.0; N] };
    let mut bins: Vec<_> = (0..=edges.len()).map(empty).collect();
    for (row, &at) in along.iter().enumerate() {
        let (bin, weight) = (&mut bins[edges.partition_point(|&edge| edge <= at)], weight(row));
        (bin.weight, bin.at) = (bin.weight + weight, bin.at + weight * at);
        bin.means.iter_mut().zip(values(row)).for_each(|(sum, value)| *sum += weight * value);
    }
    bins.retain(|bin| bin.weight > 0.0);
    for bin in &mut bins {
        (bin.at, bin.means) = (bin.at / bin.weight, bin.means.map(|sum| sum / bin.weight));
    }
    bins
}
