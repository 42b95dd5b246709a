//! Rows in order of their score, from which the AUC and every threshold's counts follow.

use serde::{Deserialize, Serialize};

use super::{Outcomes, Scored};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{from_order_key, order_key};
use crate::pass::{Merge, Pass};

/// The rows that share one score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub score: f64,
    pub negative: f64,
    pub positive: f64,
}

/// The negative rows and the positive ones, each from the highest score down.
///
/// It is exact, and so is the one summary that grows with the rows.
#[derive(Serialize, Deserialize)]
pub enum Ranking {
    Even([Vec<i64>; 2]),
    /// Each key has the bits of its row's weight.
    Weighted([Vec<(i64, u64)>; 2]),
}

impl Ranking {
    pub(super) fn new(scores: &[f64], outcomes: Outcomes) -> Self {
        let key = |row: usize| !order_key(scores[row]);
        match outcomes.weights {
            None => Self::Even(sorted(outcomes.response, key)),
            Some(weights) => {
                Self::Weighted(sorted(outcomes.response, |row| (key(row), weights[row].to_bits())))
            }
        }
    }

    /// Calls `visit` for each distinct score, from the highest.
    pub(super) fn descend(&self, visit: impl FnMut(Tie)) {
        match self {
            Self::Even(classes) => walk(classes, |key| (key, 1.0), visit),
            Self::Weighted(classes) => {
                walk(classes, |(key, bits)| (key, f64::from_bits(bits)), visit)
            }
        }
    }

    pub(super) fn area_under_curve(&self) -> f64 {
        let (mut area, mut negative, mut positive) = (0.0, 0.0, 0.0);
        self.descend(|tie| {
            area += tie.negative * (positive + 0.5 * tie.positive);
            negative += tie.negative;
            positive += tie.positive;
        });
        area / (negative * positive)
    }
}

impl Merge for Ranking {
    fn merge(&mut self, later: Self) {
        fn interleave<T: Ord>(classes: &mut [Vec<T>; 2], later: [Vec<T>; 2]) {
            for (rows, later) in classes.iter_mut().zip(later) {
                rows.extend(later);
                // A stable sort merges runs that are sorted already.
                rows.sort();
            }
        }
        match (self, later) {
            (Self::Even(classes), Self::Even(later)) => interleave(classes, later),
            (Self::Weighted(classes), Self::Weighted(later)) => interleave(classes, later),
            _ => unreachable!("either every partition has weights or none has"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct RankScores;

impl Pass for RankScores {
    type Input = Scored;
    type Output = Ranking;

    fn run(&self, scored: &Scored, job: &Job) -> Result<Ranking> {
        let _sorted = job.reserve(2 * scored.scores[0].len() * size_of::<f64>())?;
        Ok(Ranking::new(&scored.scores[0], (&*scored.observed).into()))
    }
}

fn sorted<T: Copy + Default + Ord + Send>(
    classes: &[f64],
    pack: impl Fn(usize) -> T,
) -> [Vec<T>; 2] {
    // Negatives fill from the front and positives from the back, without a branch to mispredict.
    let mut negative = vec![T::default(); classes.len()];
    let mut negatives = 0;
    for (row, &class) in classes.iter().enumerate() {
        let is_negative = class == 0.0;
        let place = if is_negative { negatives } else { classes.len() - 1 - (row - negatives) };
        negative[place] = pack(row);
        negatives += usize::from(is_negative);
    }
    let mut positive = negative.split_off(negatives);
    // The standard sort on two threads beats rayon's on two, and sorting is a small part of a fit.
    rayon::join(|| negative.sort_unstable(), || positive.sort_unstable());
    [negative, positive]
}

fn walk<T: Copy>(
    [negative, positive]: &[Vec<T>; 2],
    unpack: impl Fn(T) -> (i64, f64),
    mut visit: impl FnMut(Tie),
) {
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
            visit(Tie { score: from_order_key(!key), negative: sums.0, positive: sums.1 });
            sums = (0.0, 0.0);
        }
    }
}

/// The chance that a positive row outscores a negative one, with a tie counting half.
pub fn area_under_curve(scores: &[f64], outcomes: Outcomes) -> f64 {
    Ranking::new(scores, outcomes).area_under_curve()
}
