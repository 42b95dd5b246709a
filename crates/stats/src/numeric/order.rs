//! The order of doubles, and medians by selection.

/// An integer that sorts as the doubles do, with −0 the same as 0. Integers sort twice as fast.
pub fn order_key(value: f64) -> i64 {
    flip((value + 0.0).to_bits() as i64)
}

pub fn from_order_key(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// The value with this place in ascending order. It ends up there, with no greater one before it.
pub fn select(values: &mut [f64], place: usize) -> f64 {
    let key = |value: &f64| value.to_bits() as i64;
    let flip_all = |values: &mut [f64]| {
        values.iter_mut().for_each(|value| *value = f64::from_bits(flip(key(value)) as u64));
    };
    flip_all(values);
    values.select_nth_unstable_by_key(place, key);
    flip_all(values);
    values[place]
}

/// The middle value, or the upper of the two middle ones. Reorders `values` as `select` does.
pub fn median(values: &mut [f64]) -> Option<f64> {
    (!values.is_empty()).then(|| select(values, values.len() / 2))
}

/// The place of the first item, by ascending `key`, at which the weights add up to `needed`.
///
/// Items before that place have no greater key. `None` if all the weights fall short.
pub fn weighted_median<T>(
    items: &mut [T],
    mut needed: f64,
    key: impl Fn(&T) -> f64,
    weight: impl Fn(&T) -> f64,
) -> Option<usize> {
    let (mut start, mut end) = (0, items.len());
    while start < end {
        let middle = (end - start) / 2;
        let (below, pivot, _) =
            items[start..end].select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
        let weight_below: f64 = below.iter().map(&weight).sum();
        if weight_below >= needed && middle > 0 {
            end = start + middle;
        } else if weight_below + weight(pivot) >= needed {
            return Some(start + middle);
        } else {
            needed -= weight_below + weight(pivot);
            start += middle + 1;
        }
    }
    // Sums in another order can round differently, and leave a range that had enough just short.
    (end < items.len()).then(|| end - 1)
}
