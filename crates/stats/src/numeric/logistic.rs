//! The logistic function and its logarithm without branches or calls, so that loops vectorise.

use super::elementary::{exp, ln_1p_of_fraction};
use super::kernels::update;
use super::vectorised;

/// Replaces each value by its exponential.
pub fn exponentials(values: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || values.iter_mut().for_each(|value| *value = exp(*value)),
    );
}

/// Replaces each score by its probability, with full relative accuracy in the lower tail.
pub fn probabilities(scores: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for score in scores {
                let tail = exp(-score.abs());
                *score = if *score < 0.0 { tail } else { 1.0 } / (1.0 + tail);
            }
        },
    );
}

/// For 0/1 outcomes: each row's negative log-likelihood, y − p and p(1 − p), from one exponential.
///
/// Each step has its own loop, since the processor would not look past one row's long chain of them.
pub fn derivatives(scores: &[f64], outcomes: &[f64], [loss, slope, curvature]: [&mut [f64]; 3]) {
    let tails = curvature;
    update(
        tails,
        scores,
        #[inline(always)]
        |_, score| exp(-score.abs()),
    );
    update(
        loss,
        tails,
        #[inline(always)]
        |_, tail| ln_1p_of_fraction(tail),
    );
    vectorised(
        #[inline(always)]
        move || {
            let outputs = loss.iter_mut().zip(slope).zip(tails);
            for ((score, outcome), ((loss, slope), tail)) in
                scores.iter().zip(outcomes).zip(outputs)
            {
                let sign = 2.0 * outcome - 1.0;
                let (margin, likelier) = (sign * score, 1.0 / (1.0 + *tail));
                let rarer = *tail * likelier;
                *loss -= if margin < 0.0 { margin } else { 0.0 };
                *slope = sign * if margin < 0.0 { likelier } else { rarer };
                *tail = likelier * rarer;
            }
        },
    );
}
