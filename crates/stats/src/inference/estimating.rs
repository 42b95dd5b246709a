//! The sandwich of any estimate that solves Σ w ψ(r) x = 0, as Huber's and a quantile's do.
//!
//! Its bread is the inverse of Σ w ψ′(r) x xᵀ. Its meat is that of a least-squares fit whose
//! residuals are ψ(r), so every kind of robust error serves it as it is.

use std::collections::BTreeSet;

use faer::Mat;

use super::robust::{Robust, Sandwich};
use crate::design::{Basis, Gram, Observations, Observed};
use crate::error::Result;
use crate::fit::{Fit, Problem, Undivided};
use crate::metrics::Outcomes;
use crate::numeric::{Cholesky, kernels, matrix};
use crate::pass::Partitions;

/// A column with less than this share of its curvature outside the earlier ones has none.
const FLAT: f64 = 1e-11;
/// A step of about one in the basis that moves a row or a term by less than this leaves it alone.
const UNMOVED: f64 = 1e-6;

/// ψ(r) and ψ′(r) for each row, before its weight.
pub struct EstimatingTerms {
    pub pulls: Vec<f64>,
    pub curvatures: Vec<f64>,
}

pub struct Estimated {
    pub robust: Robust,
    /// The classical covariance is about `usual_scale² bread breadᵀ`.
    pub bread: Mat<f64>,
    pub usual_scale: f64,
    /// The plain columns whose coefficients can move with no curvature to hold them.
    pub flat: BTreeSet<usize>,
}

pub fn estimate(whole: Undivided, sandwich: Sandwich, terms: EstimatingTerms) -> Result<Estimated> {
    let (Undivided { problem, data }, EstimatingTerms { mut pulls, curvatures }) = (whole, terms);
    let (job, size) = (problem.job(), problem.size());
    let start = || Gram::zeros(&problem.basis.layout);
    let gram = whole.design().reduce(size * size, start, |gram, block| {
        let mut weights = block.of(&curvatures).to_vec();
        data.observed.weigh(block, &mut weights);
        block.add_gram(Some(&weights), gram);
    })?;
    let hessian = problem.joined(vec![gram]);
    let mut skipped = Vec::new();
    let factor = Cholesky::keeping(&hessian, job, |column, pivot| {
        let is_curved = pivot > FLAT * hessian[(column, column)];
        skipped.extend((!is_curved).then_some(column));
        is_curved
    })?;
    let (mut bread, mut flat) = (factor.inverse_root(job)?, BTreeSet::new());
    if !factor.is_complete() {
        skipped.iter().for_each(|&column| bread.col_mut(column).fill(0.0));
        // The rows that such a step moves are fitted by it alone, and say nothing of other terms.
        let step = flat_step(&hessian, &factor, &skipped);
        let moves = whole.design().times(&step, None)?.remove(0);
        kernels::update(
            &mut pulls,
            &moves,
            |pull, moved| if moved.abs() > UNMOVED { 0.0 } else { pull },
        );
        flat = moved_columns(problem.basis, &step);
    }

    let outcomes = Outcomes::from(&*data.observed);
    let usual_scale = (problem.totals.mean_weight() * outcomes.sum(&pulls, |pull| pull * pull))
        .sqrt()
        / outcomes.sum(&curvatures, |curvature| curvature).sqrt();
    let (weights, frequency) = (data.observed.weights.clone(), data.observed.frequency.clone());
    let observed = Observed { response: pulls, weights, frequency, ..Observed::default() }.into();
    let data = &Partitions::here(Observations { observed, ..data.clone() }, job);
    let coefficients = vec![0.0; size];
    let plain = problem.basis.to_plain(&coefficients);
    let zero = Fit { coefficients, plain, information: None, iterations: 0, converged: true };
    let robust = sandwich.estimate(&Problem { data, ..problem }, &zero, &bread, usual_scale)?;
    Ok(Estimated { robust, bread, usual_scale, flat })
}

/// A random step in the Hessian's null space, which moves all that any such step does.
fn flat_step(hessian: &Mat<f64>, factor: &Cholesky, skipped: &[usize]) -> Vec<f64> {
    let (mut step, mut random) = (vec![0.0; hessian.ncols()], fastrand::Rng::with_seed(0));
    skipped.iter().for_each(|&column| step[column] = 1.0 + random.f64());
    let held = factor.solve(&matrix::times(hessian, &step));
    kernels::add_scaled(&mut step, -1.0, &held);
    step
}

fn moved_columns(basis: &Basis, step: &[f64]) -> BTreeSet<usize> {
    let (plain, root_weight) = (basis.to_plain(step), basis.moments.total_weight.sqrt());
    let size = |column: usize| match basis.intercept && column == 0 {
        true => 1.0,
        false => basis.spreads[column] / root_weight,
    };
    (0..plain.len()).filter(|&column| plain[column].high.abs() * size(column) > UNMOVED).collect()
}
