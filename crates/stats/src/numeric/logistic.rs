//! The logistic function and its logarithm without branches or calls, so that loops vectorise.

use super::elementary::{exp, ln_1p_of_fraction};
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
pub fn derivatives(scores: &[f64], outcomes: &[f64], [loss, slope, curvature]: [&mut [f64]; 3]) {
    vectorised(
        #[inline(always)]
        move || {
            let outputs = loss.iter_mut().zip(slope).zip(curvature);
            for ((score, outcome), ((loss, slope), curvature)) in
                scores.iter().zip(outcomes).zip(outputs)
            {
                let sign = 2.0 * outcome - 1.0;
                let margin = sign * score;
                let tail = exp(-margin.abs());
                let likelier = 1.0 / (1.0 + tail);
                let rarer = tail * likelier;
                *loss = ln_1p_of_fraction(tail) - if margin < 0.0 { margin } else { 0.0 };
                *slope = sign * if margin < 0.0 { likelier } else { rarer };
                *curvature = likelier * rarer;
            }
        },
    );
}
