//! Looks for a separating direction among all the columns.
//!
//! Each row and rival class give a constraint a·d ≥ 0. With c the sum of all the a, the point of
//! the cone of solutions that is nearest to c is zero exactly when the data are not separated
//! (Stiemke's lemma). Few constraints bind there, so each pass brings in only those that are broken
//! worst.

use super::cone::Cone;
use crate::error::Result;
use crate::fit::Problem;
use crate::numeric::kernels;

/// Constraints and directions have length one, and a margin above minus this is zero.
const BROKEN: f64 = 1e-11;
/// A direction this short beside c is rounding error.
const VANISHED: f64 = 1e-12;
const BATCH: usize = 400;
/// For each coefficient. The method ends by itself; this is for rounding that might make it circle.
const MOST_PASSES: usize = 20;

/// A row, by its place in the design, against a class that is not its own.
struct Constraint {
    margin: f64,
    place: usize,
    rival: usize,
}

pub(super) fn find(problem: &Problem) -> Result<Option<Vec<f64>>> {
    let problem = &Problem { offset: None, ..*problem };
    // Rows are scaled to length one, so that a far outlier weighs no more than any other.
    let scales = problem.design().map_rows(1, |block, scales| {
        block.for_each_entry(|row, _, value| scales[row] += value * value);
        scales
            .iter_mut()
            .for_each(|scale| *scale = if *scale > 0.0 { scale.sqrt().recip() } else { 0.0 });
    })?;
    let sum = constraint_sum(problem, &scales[0])?;
    let vanished = VANISHED * kernels::norm(&sum).max((problem.response.len() as f64).sqrt());
    let mut cone = Cone::new(sum);
    for _ in 0..MOST_PASSES * problem.size() {
        let Some(direction) = cone.direction(vanished) else { break };
        let broken = worst_broken(problem, &scales[0], &direction)?;
        if broken.is_empty() {
            return Ok(Some(direction));
        }
        let normals: Vec<_> =
            broken.iter().map(|constraint| normal(problem, &scales[0], constraint)).collect();
        for _ in 0..BATCH {
            problem.plain.job.check()?;
            let Some(direction) = cone.direction(vanished) else { break };
            let margins = normals.iter().map(|normal| (kernels::dot(normal, &direction), normal));
            match margins.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((margin, normal)) if margin < -0.5 * BROKEN => cone.bind(normal.clone()),
                _ => break,
            }
        }
    }
    Ok(None)
}

fn constraint_sum(problem: &Problem, scales: &[f64]) -> Result<Vec<f64>> {
    let (size, scores) = (problem.size(), problem.family.scores());
    problem.design().reduce(
        size,
        || vec![0.0; size],
        |sum, block| {
            let rows = || block.of(problem.response).iter().zip(block.of(scales));
            let run = |class: usize| {
                rows().map(
                    move |(&own, scale)| {
                        if own as usize == class { scores as f64 * scale } else { -scale }
                    },
                )
            };
            problem.add_gradient(block, &(1..=scores).flat_map(run).collect::<Vec<_>>(), sum);
        },
    )
}

fn worst_broken(problem: &Problem, scales: &[f64], direction: &[f64]) -> Result<Vec<Constraint>> {
    let keep_worst = |broken: &mut Vec<Constraint>| {
        broken.sort_by(|a, b| a.margin.total_cmp(&b.margin));
        // Equal margins are nearly always repeats of one row.
        broken.dedup_by_key(|constraint| constraint.margin);
        broken.truncate(BATCH);
    };
    let segments = problem.design().fold(0, Vec::new, |broken: &mut Vec<Constraint>, block| {
        let scores = problem.scores(block, direction);
        let bar = broken
            .get(BATCH - 1)
            .filter(|_| broken.len() == BATCH)
            .map_or(-BROKEN, |least_bad| least_bad.margin);
        let known = broken.len();
        for (row, place) in block.rows.clone().enumerate() {
            let score = |class: usize| {
                if class == 0 { 0.0 } else { scores[(class - 1) * block.height() + row] }
            };
            for rival in 0..=problem.family.scores() {
                let margin =
                    (score(problem.response[place] as usize) - score(rival)) * scales[place];
                if margin < bar {
                    broken.push(Constraint { margin, place, rival });
                }
            }
        }
        if broken.len() > known {
            keep_worst(broken);
        }
    })?;
    let mut broken = segments.into_iter().flatten().collect();
    keep_worst(&mut broken);
    Ok(broken)
}

fn normal(
    problem: &Problem,
    scales: &[f64],
    &Constraint { place, rival, .. }: &Constraint,
) -> Vec<f64> {
    let (block, width) = (problem.design().block(place..place + 1), problem.basis.width());
    let mut normal = vec![0.0; problem.size()];
    for (class, sign) in [(problem.response[place] as usize, 1.0), (rival, -1.0)] {
        if let Some(run) = class.checked_sub(1) {
            block.add_row(0, sign * scales[place], &mut normal[run * width..][..width]);
        }
    }
    normal
}
