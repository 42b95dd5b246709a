//! Several classes, each scored against the first.

use super::Outputs;
use super::loss::pairs;
use crate::numeric::{kernels, logistic};

pub(super) struct Softmax {
    /// A run for each class.
    pub probabilities: Vec<f64>,
    /// Each row's largest score, and the sum of the exponentials once that is taken off.
    largest: Vec<f64>,
    totals: Vec<f64>,
}

pub(super) fn softmax(scores: &[f64], rows: usize) -> Softmax {
    let (mut largest, mut totals) = (vec![0.0; rows], vec![0.0; rows]);
    let mut probabilities = [&largest[..], scores].concat();
    let rows = rows.max(1);
    for run in scores.chunks_exact(rows) {
        kernels::update(&mut largest, run, |kept, score| if kept > score { kept } else { score });
    }
    for run in probabilities.chunks_exact_mut(rows) {
        kernels::add_scaled(run, -1.0, &largest);
        logistic::exponentials(run);
        kernels::add(&mut totals, run);
    }
    for run in probabilities.chunks_exact_mut(rows) {
        kernels::update(run, &totals, |share, total| share / total);
    }
    Softmax { probabilities, largest, totals }
}

pub(super) fn derive(scores: &[f64], response: &[f64], [loss, residual, hessian]: Outputs) {
    let rows = response.len();
    let Softmax { probabilities, largest, totals } = softmax(scores, rows);
    let of_score = |score: usize| &probabilities[(score + 1) * rows..][..rows];
    kernels::add_scaled(residual, -1.0, &probabilities[rows..]);
    for (row, &class) in response.iter().enumerate() {
        let mut shortfall = largest[row];
        if let Some(score) = (class as usize).checked_sub(1) {
            shortfall -= scores[score * rows + row];
            residual[score * rows + row] += 1.0;
        }
        loss[row] = shortfall + totals[row].ln();
    }
    for ((first, second), run) in pairs(scores.len() / rows).zip(hessian.chunks_exact_mut(rows)) {
        let same = f64::from(first == second);
        run.copy_from_slice(of_score(first));
        kernels::update(run, of_score(second), move |p, q| p * (same - q));
    }
}

/// With W = diag p − p pᵀ and S the forms, ½ ∂ tr(S W) / ∂ηₘ = ½ pₘ (qₘ − p·q), where q = diag S −
/// 2 S p.
pub(super) fn jeffreys_slope(count: usize, scores: &[f64], forms: &[f64]) -> Vec<f64> {
    let rows = scores.len() / count;
    let p = &softmax(scores, rows).probabilities[rows..];
    let mut q = vec![0.0; scores.len()];
    for ((first, second), forms) in pairs(count).zip(forms.chunks_exact(rows)) {
        for (row, form) in forms.iter().enumerate() {
            let (first, second) = (first * rows + row, second * rows + row);
            q[first] -= 2.0 * form * p[second];
            q[second] += if first == second { *form } else { -2.0 * form * p[first] };
        }
    }
    let mut means = vec![0.0; rows];
    (0..q.len()).for_each(|at| means[at % rows] += p[at] * q[at]);
    (0..q.len()).map(|at| 0.5 * p[at] * (q[at] - means[at % rows])).collect()
}
