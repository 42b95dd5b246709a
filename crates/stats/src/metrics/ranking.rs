//! Rows in order of their score, from which the AUC and every threshold's counts follow.

use super::Outcomes;

/// The rows that share one score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub score: f64,
    pub negative: f64,
    pub positive: f64,
}

/// An integer that sorts as the scores do, from the highest. Integers sort twice as fast.
fn key(score: f64) -> i64 {
    // Adding zero makes −0 the same as 0.
    !flip((score + 0.0).to_bits() as i64)
}

fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// Calls `visit` for each distinct score, from the highest.
pub(super) fn descend(scores: &[f64], outcomes: Outcomes, visit: impl FnMut(Tie)) {
    match outcomes.weights {
        None => walk(outcomes, |row| key(scores[row]), |key| (key, 1.0), visit),
        Some(weights) => {
            let pack = |row: usize| (key(scores[row]), weights[row].to_bits());
            walk(outcomes, pack, |(key, weight)| (key, f64::from_bits(weight)), visit);
        }
    }
}

fn walk<T: Copy + Default + Ord + Send>(
    outcomes: Outcomes,
    pack: impl Fn(usize) -> T,
    unpack: impl Fn(T) -> (i64, f64),
    mut visit: impl FnMut(Tie),
) {
    // Negatives fill from the front and positives from the back, without a branch to mispredict.
    let mut rows = vec![T::default(); outcomes.response.len()];
    let mut negatives = 0;
    for (row, &class) in outcomes.response.iter().enumerate() {
        let is_negative = class == 0.0;
        let place = if is_negative { negatives } else { rows.len() - 1 - (row - negatives) };
        rows[place] = pack(row);
        negatives += usize::from(is_negative);
    }
    let (negative, positive) = rows.split_at_mut(negatives);
    // The standard sort on two threads beats rayon's on two, and sorting is a small part of a fit.
    rayon::join(|| negative.sort_unstable(), || positive.sort_unstable());

    let head =
        |rows: &[T], place: usize| rows.get(place).map_or((i64::MAX, 0.0), |&row| unpack(row));
    let (mut places, mut sums) = ((0, 0), (0.0, 0.0));
    let mut heads = (head(negative, 0), head(positive, 0));
    while heads.0.0.min(heads.1.0) < i64::MAX {
        let key = heads.0.0.min(heads.1.0);
        let taken = (heads.0.0 == key, heads.1.0 == key);
        sums = (sums.0 + f64::from(taken.0) * heads.0.1, sums.1 + f64::from(taken.1) * heads.1.1);
        places = (places.0 + usize::from(taken.0), places.1 + usize::from(taken.1));
        heads = (head(negative, places.0), head(positive, places.1));
        if heads.0.0.min(heads.1.0) != key {
            visit(Tie {
                score: f64::from_bits(flip(!key) as u64),
                negative: sums.0,
                positive: sums.1,
            });
            sums = (0.0, 0.0);
        }
    }
}

/// The chance that a positive row outscores a negative one, with a tie counting half.
pub fn area_under_curve(scores: &[f64], outcomes: Outcomes) -> f64 {
    let (mut area, mut negative, mut positive) = (0.0, 0.0, 0.0);
    descend(scores, outcomes, |tie| {
        area += tie.negative * (positive + 0.5 * tie.positive);
        negative += tie.negative;
        positive += tie.positive;
    });
    area / (negative * positive)
}
