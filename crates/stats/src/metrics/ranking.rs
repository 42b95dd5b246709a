//! Rows in order of their score, from which the AUC and every threshold's counts follow.

use serde::{Deserialize, Serialize};

use super::{Metrics, Outcomes, Scored};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{from_order_key, order_key};
use crate::pass::{Merge, Partitions, Pass};

/// A cluster sends up to this many scores to its driver. More are rounded first, so that they tie.
const MOST_GATHERED: usize = 1_000_000;
/// Rounding leaves a score twelve bits after its first.
const ROUNDED_BITS: u32 = 40;

/// The rows that share one score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub score: f64,
    pub negative: f64,
    pub positive: f64,
}

/// The negative rows and the positive ones, each from the highest score down.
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

    /// The area, and the part of it that ties give.
    fn area_under_curve(&self) -> (f64, f64) {
        let (mut area, mut tied, mut negative, mut positive) = (0.0, 0.0, 0.0, 0.0);
        self.descend(|tie| {
            area += tie.negative * (positive + 0.5 * tie.positive);
            tied += 0.5 * tie.negative * tie.positive;
            negative += tie.negative;
            positive += tie.positive;
        });
        (area / (negative * positive), tied / (negative * positive))
    }

    /// With one entry in each class for all the scores that round alike.
    fn rounded(&self) -> Self {
        let mut classes: [Vec<(i64, u64)>; 2] = Default::default();
        self.descend(|tie| {
            let key = !order_key(tie.score) >> ROUNDED_BITS << ROUNDED_BITS;
            for (rows, weight) in classes.iter_mut().zip([tie.negative, tie.positive]) {
                let before =
                    rows.pop_if(|last| last.0 == key).map_or(0.0, |last| f64::from_bits(last.1));
                rows.push((key, (before + weight).to_bits()));
            }
        });
        Self::Weighted(classes)
    }
}

/// Sets `auc` and, where scores were rounded, the most by which that can have moved it.
pub(super) fn set_auc(metrics: &mut Metrics, scored: &Partitions<Scored>) -> Result<()> {
    let rounded = scored.is_spread() && scored.summarise(&CountScored)? > MOST_GATHERED;
    let (area, tied) = scored.summarise(&RankScores { rounded })?.area_under_curve();
    metrics.set("auc", area);
    if rounded {
        metrics.set("auc_error_bound", tied);
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub struct CountScored;

impl Pass for CountScored {
    type Input = Scored;
    type Output = usize;

    fn run(&self, scored: &Scored, _: &Job) -> Result<usize> {
        Ok(scored.observed.response.len())
    }
}

/// Adds an entry's weight to the one `kept` before it, if their keys are the same.
fn join_tie(entry: &mut (i64, u64), kept: &mut (i64, u64)) -> bool {
    if entry.0 == kept.0 {
        kept.1 = (f64::from_bits(kept.1) + f64::from_bits(entry.1)).to_bits();
    }
    entry.0 == kept.0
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
            (Self::Weighted(classes), Self::Weighted(later)) => {
                interleave(classes, later);
                classes.iter_mut().for_each(|rows| rows.dedup_by(join_tie));
            }
            _ => unreachable!("either every partition has weights or none has"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct RankScores {
    rounded: bool,
}

impl Pass for RankScores {
    type Input = Scored;
    type Output = Ranking;

    fn run(&self, scored: &Scored, job: &Job) -> Result<Ranking> {
        let _sorted = job.reserve(2 * scored.scores[0].len() * size_of::<f64>())?;
        let ranking = Ranking::new(&scored.scores[0], (&*scored.observed).into());
        Ok(if self.rounded { ranking.rounded() } else { ranking })
    }
}

fn sorted<T: Copy + Default + Ord + Send>(
    classes: &[f64],
    pack: impl Fn(usize) -> T + Sync,
) -> [Vec<T>; 2] {
    let of_class = |is_positive: bool| {
        let belongs = |class: f64| (class != 0.0) == is_positive;
        let count = classes.iter().filter(|&&class| belongs(class)).count();
        // The other class's rows are written too and then overwritten, which takes no branch.
        let (mut rows, mut place) = (vec![T::default(); count + 1], 0);
        for (row, &class) in classes.iter().enumerate() {
            rows[place] = pack(row);
            place += usize::from(belongs(class));
        }
        rows.pop();
        rows.sort_unstable();
        rows
    };
    // The standard sort on two threads beats rayon's on two, and sorting is a small part of a fit.
    rayon::join(|| of_class(false), || of_class(true)).into()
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
    Ranking::new(scores, outcomes).area_under_curve().0
}
