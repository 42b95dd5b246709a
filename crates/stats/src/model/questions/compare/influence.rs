//! Each row's part in a metric. The differences of two models' parts give the paired error.

use std::ops::Range;

use crate::design::Observed;
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;
use crate::metrics::classification::{predicted, runs};
use crate::metrics::{Outcomes, Scored};
use crate::model::{Response, Target};
use crate::numeric::{kernels, order_key};
use crate::pass::merged;

/// Fixed, so that sums do not depend on the number of threads.
pub(super) const BATCH_ROWS: usize = 4096;

/// How a metric follows from the ratio of two weighted sums over the rows.
#[derive(Clone, Copy)]
enum Form {
    Ratio,
    Root,
    Complement,
    /// The numerator alone.
    Sum,
}

/// A metric's numerator and denominator for some rows. Without a denominator, each row has one.
struct Terms(&'static str, Form, Vec<f64>, Option<Vec<f64>>);

/// Linearises the metrics of one model.
pub(super) struct Influence<'a> {
    scored: &'a Scored,
    target: &'a Target,
    mean: f64,
    /// Each metric's name, its ratio, and its derivative in the numerator's sum.
    pub metrics: Vec<(&'static str, f64, f64)>,
}

/// The rows of one batch, out of so many.
pub(super) fn batch_rows(batch: usize, rows: usize) -> Range<usize> {
    batch * BATCH_ROWS..rows.min((batch + 1) * BATCH_ROWS)
}

impl<'a> Influence<'a> {
    pub fn new(scored: &'a Scored, target: &'a Target, job: &Job) -> Result<Self> {
        let outcomes = Outcomes::from(&*scored.observed);
        let mean = outcomes.sum(outcomes.response, |y| y) / outcomes.total_weight();
        let (mut influence, rows) =
            (Self { scored, target, mean, metrics: Vec::new() }, outcomes.response.len());
        let sums = job.map(rows.div_ceil(BATCH_ROWS), |batch| {
            let rows = batch_rows(batch, rows);
            let batch = outcomes.batch(rows.clone());
            let sum = |values: &[f64]| batch.sum(values, |value| value);
            let sums = |Terms(_, _, above, below): Terms| {
                (sum(&above), below.map_or_else(|| batch.total_weight(), |below| sum(&below)))
            };
            Ok(influence.terms(rows).into_iter().map(sums).collect::<Vec<_>>())
        })?;
        let linearise = |(Terms(name, form, ..), (above, below)): (Terms, (f64, f64))| {
            let ratio: f64 = above / below;
            let slope = match form {
                Form::Ratio => below.recip(),
                Form::Root if ratio == 0.0 => 0.0,
                Form::Root => 0.5 / (ratio.sqrt() * below),
                Form::Complement => -below.recip(),
                Form::Sum => 1.0,
            };
            (name, ratio, slope)
        };
        let totals = influence.terms(0..1).into_iter().zip(merged(sums).unwrap_or_default());
        influence.metrics = totals.map(linearise).collect();
        Ok(influence)
    }

    /// For each metric, what a unit of each row's weight adds to it.
    pub fn of(&self, rows: Range<usize>) -> Vec<Vec<f64>> {
        let parts =
            |(Terms(_, _, mut above, below), &(_, ratio, slope)): (Terms, &(_, f64, f64))| {
                match below {
                    Some(below) => {
                        kernels::update(&mut above, &below, |a, b| slope * (a - ratio * b))
                    }
                    None => above.iter_mut().for_each(|above| *above = slope * (*above - ratio)),
                }
                above
            };
        self.terms(rows).into_iter().zip(&self.metrics).map(parts).collect()
    }

    fn terms(&self, rows: Range<usize>) -> Vec<Terms> {
        let (family, count) = (self.target.response.family(), rows.len());
        let (y, scores) =
            (&self.scored.observed.response[rows.clone()], runs(&self.scored.scores, rows));
        let (means, losses) = (family.means(&scores), || family.derive(&scores, y).loss);
        let each = |means: &[f64], term: &dyn Fn(&mut [f64])| {
            let mut errors = means.to_vec();
            kernels::add_scaled(&mut errors, -1.0, y);
            term(&mut errors);
            errors
        };
        let squares =
            || each(&means, &|errors| errors.iter_mut().for_each(|error| *error *= *error));
        let errors = || {
            let sizes =
                each(&means, &|errors| errors.iter_mut().for_each(|error| *error = error.abs()));
            [Terms("rmse", Form::Root, squares(), None), Terms("mae", Form::Ratio, sizes, None)]
        };
        let threshold = match &self.target.response {
            Response::Numbers => {
                let spread = y.iter().map(|y| (y - self.mean).powi(2)).collect();
                let explained = Terms("r_squared", Form::Complement, squares(), Some(spread));
                let check_loss = |quantile: f64| {
                    let loss = |error: &mut f64| *error *= f64::from(*error > 0.0) - quantile;
                    let losses = each(&means, &|errors| errors.iter_mut().for_each(loss));
                    Terms("quantile_loss", Form::Ratio, losses, None)
                };
                let own = self.target.quantile.map(check_loss);
                return [explained].into_iter().chain(errors()).chain(own).collect();
            }
            Response::Mean { .. } => {
                let deviances = losses().into_iter().map(|loss| 2.0 * loss).collect();
                let deviance = Terms("deviance", Form::Sum, deviances, None);
                return [deviance].into_iter().chain(errors()).collect();
            }
            Response::Binary { threshold, .. } => *threshold,
            Response::Classes { .. } => f64::NAN,
        };
        let guesses: Vec<f64> =
            (0..count).map(|row| predicted(&means, count, row, threshold) as f64).collect();
        let pairs = |term: fn(f64, f64) -> f64| -> Vec<f64> {
            guesses.iter().zip(y).map(|(&guess, &y)| term(guess, y)).collect()
        };
        let mut brier = vec![0.0; count];
        // A binary family has the run of the last class alone.
        for (run, class) in means.chunks_exact(count).rev().zip((0..family.classes()).rev()) {
            for ((sum, chance), &own) in brier.iter_mut().zip(run).zip(y) {
                *sum += (chance - f64::from(own == class as f64)).powi(2);
            }
        }
        let mut terms = vec![
            Terms("log_loss", Form::Ratio, losses(), None),
            Terms("brier_score", Form::Ratio, brier, None),
            Terms("accuracy", Form::Ratio, pairs(|guess, y| f64::from(guess == y)), None),
        ];
        if matches!(family, Family::Glm(..)) {
            let hits = pairs(|guess, y| guess * y);
            terms.extend([
                Terms("precision", Form::Ratio, hits.clone(), Some(guesses.clone())),
                Terms("recall", Form::Ratio, hits.clone(), Some(y.to_vec())),
                Terms("f1", Form::Ratio, hits, Some(pairs(f64::midpoint))),
            ]);
        }
        terms
    }
}

/// What a unit of each row's weight adds to the AUC: DeLong's placement values, less their mean and
/// over their class's weight.
pub(super) fn placements(scores: &[f64], observed: &Observed, job: &Job) -> Result<Vec<f64>> {
    use rayon::slice::ParallelSliceMut;
    let _order = job.reserve(scores.len() * size_of::<(i64, u32)>())?;
    let keyed = scores.iter().zip(&observed.response).zip(0_u32..);
    let mut order: Vec<_> = keyed.map(|((&at, &y), row)| (order_key(at), row, y != 0.0)).collect();
    order.par_sort_unstable_by_key(|entry| entry.0);
    job.check()?;
    let weight = |row: u32| observed.weights.as_ref().map_or(1.0, |all| all[row as usize]);
    // First, the weight of the other class that each row outscores, with a tie counting half.
    let (mut parts, mut below, mut area) = (vec![0.0; scores.len()], [0.0; 2], 0.0);
    for tie in order.chunk_by(|a, b| a.0 == b.0) {
        let mut tied = [0.0; 2];
        tie.iter().for_each(|&(_, row, class)| tied[usize::from(class)] += weight(row));
        let passed = [below[1] + tied[1] / 2.0, below[0] + tied[0] / 2.0];
        tie.iter().for_each(|&(_, row, class)| parts[row as usize] = passed[usize::from(class)]);
        area += tied[1] * passed[1];
        below = [below[0] + tied[0], below[1] + tied[1]];
    }
    let ([negative, positive], area) = (below, area / (below[0] * below[1]));
    kernels::update(&mut parts, &observed.response, |passed, y| match y != 0.0 {
        true => (passed / negative - area) / positive,
        false => (1.0 - passed / positive - area) / negative,
    });
    Ok(parts)
}
