//! Looks for a separating direction among all the columns.
//!
//! Each row and rival class give a constraint a·d ≥ 0. With c the sum of all the a, the point of
//! the cone of solutions that is nearest to c is zero exactly when the data are not separated
//! (Stiemke's lemma). Few constraints bind there, so each pass brings in only those that are broken
//! worst.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cone::Cone;
use crate::design::{Block, Layout, Observations};
use crate::error::Result;
use crate::family::Family;
use crate::fit::Problem;
use crate::job::Job;
use crate::numeric::kernels;
use crate::pass::{Merge, Pass};

/// Constraints and directions have length one, and a margin above minus this is zero.
const BROKEN: f64 = 1e-11;
/// A direction this short beside c is rounding error.
const VANISHED: f64 = 1e-12;
const BATCH: usize = 400;
/// For each coefficient. The method ends by itself; this is for rounding that might make it circle.
const MOST_PASSES: usize = 20;

pub(super) fn find(problem: &Problem) -> Result<Option<Vec<f64>>> {
    let (layout, family) = (&problem.basis.layout, problem.family);
    let sum = problem.data.summarise(&SumConstraints { layout: layout.clone(), family })?;
    let vanished = VANISHED * kernels::norm(&sum).max((problem.totals.rows() as f64).sqrt());
    let mut cone = Cone::new(sum);
    for _ in 0..MOST_PASSES * problem.size() {
        let Some(direction) = cone.direction(vanished) else { break };
        let pass = FindBroken { layout: layout.clone(), family, direction };
        let Broken(broken) = problem.data.summarise(&pass)?;
        if broken.is_empty() {
            return Ok(Some(pass.direction));
        }
        for _ in 0..BATCH {
            problem.job().check()?;
            let Some(direction) = cone.direction(vanished) else { break };
            let margins =
                broken.iter().map(|(_, normal)| (kernels::dot(normal, &direction), normal));
            match margins.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((margin, normal)) if margin < -0.5 * BROKEN => cone.bind(normal.clone()),
                _ => break,
            }
        }
    }
    Ok(None)
}

/// What scales each row to length one, so that a far outlier weighs no more than any other.
fn row_scales(block: &Block) -> Vec<f64> {
    let mut squares = vec![0.0; block.height()];
    block.for_each_entry(|row, _, value| squares[row] += value * value);
    squares
        .into_iter()
        .map(|square| if square > 0.0 { square.sqrt().recip() } else { 0.0 })
        .collect()
}

#[derive(Serialize, Deserialize)]
pub struct SumConstraints {
    layout: Arc<Layout>,
    family: Family,
}

impl Pass for SumConstraints {
    type Input = Observations;
    type Output = Vec<f64>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<f64>> {
        let (scores, size) = (self.family.scores(), self.family.scores() * self.layout.width());
        data.design(&self.layout, job).reduce(
            size,
            || vec![0.0; size],
            |sum, block| {
                let (response, scales) = (block.of(&data.observed.response), row_scales(block));
                let run = |class: usize| {
                    let rows = response.iter().zip(&scales);
                    let part = move |own: usize| if own == class { scores as f64 } else { -1.0 };
                    rows.map(move |(&y, scale)| scale * self.family.sides(y).map(part).sum::<f64>())
                };
                block.add_transposed(&(1..=scores).flat_map(run).collect::<Vec<_>>(), sum);
            },
        )
    }
}

/// The constraints that a direction breaks worst.
#[derive(Serialize, Deserialize)]
pub struct FindBroken {
    layout: Arc<Layout>,
    family: Family,
    direction: Vec<f64>,
}

/// Each one's margin and normal.
#[derive(Serialize, Deserialize)]
pub struct Broken(Vec<(f64, Vec<f64>)>);

fn keep_worst<T>(broken: &mut Vec<(f64, T)>) {
    broken.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Equal margins are nearly always repeats of one row.
    broken.dedup_by_key(|constraint| constraint.0);
    broken.truncate(BATCH);
}

impl Merge for Broken {
    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
        keep_worst(&mut self.0);
    }
}

impl Pass for FindBroken {
    type Input = Observations;
    type Output = Broken;

    fn run(&self, data: &Observations, job: &Job) -> Result<Broken> {
        let (design, width) = (data.design(&self.layout, job), self.layout.width());
        let (response, rivals) = (&data.observed.response, self.direction.len() / width);
        let segments = design.fold(0, Vec::new, |broken: &mut Vec<(f64, _)>, block| {
            let (mut scores, scales) = (vec![0.0; rivals * block.height()], row_scales(block));
            block.add_times(&self.direction, &mut scores);
            let (known, bar) = (broken.len(), broken.get(BATCH - 1).map_or(-BROKEN, |last| last.0));
            for (row, place) in block.rows.clone().enumerate() {
                let score = |class: usize| {
                    if class == 0 { 0.0 } else { scores[(class - 1) * block.height() + row] }
                };
                let sides = self.family.sides(response[place]);
                for (own, rival) in
                    sides.flat_map(|own| (0..=rivals).map(move |rival| (own, rival)))
                {
                    let margin = (score(own) - score(rival)) * scales[row];
                    if margin < bar {
                        broken.push((margin, (place, own, rival)));
                    }
                }
            }
            if broken.len() > known {
                keep_worst(broken);
            }
        })?;
        let mut broken = segments.concat();
        keep_worst(&mut broken);
        let with_normal = |(margin, (place, own, rival)): (f64, (usize, usize, usize))| {
            let block = design.block(place..place + 1);
            let (mut normal, scale) = (vec![0.0; self.direction.len()], row_scales(&block)[0]);
            for (class, sign) in [(own, 1.0), (rival, -1.0)] {
                if let Some(run) = class.checked_sub(1) {
                    block.add_row(0, sign * scale, &mut normal[run * width..][..width]);
                }
            }
            (margin, normal)
        };
        Ok(Broken(broken.into_iter().map(with_normal).collect()))
    }
}
