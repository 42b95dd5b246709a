//! The logistic function and its logarithm without branches or calls, so that loops vectorise.

use std::f64::consts::LOG2_E;

use super::vectorised;

/// Below this the exponential is subnormal, and is taken as zero.
const UNDERFLOW: f64 = -708.0;
/// Adding this leaves the nearest integer in the low bits of the mantissa.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
/// ln 2 in two parts; the first has so few bits that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// 1 / k!, as far as matters on |x| ≤ ½ ln 2.
const EXP_SERIES: [f64; 14] = {
    let (mut series, mut k) = ([1.0; 14], 1);
    while k < series.len() {
        series[k] = series[k - 1] / k as f64;
        k += 1;
    }
    series
};

/// 2 / (2k + 1), the series of 2 atanh(s) / s in s², as far as matters on s ≤ ⅓.
const ATANH_SERIES: [f64; 16] = {
    let (mut series, mut k) = ([0.0; 16], 0);
    while k < series.len() {
        series[k] = 2.0 / (2 * k + 1) as f64;
        k += 1;
    }
    series
};

/// Sums the even and the odd powers apart, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<const TERMS: usize>(series: &[f64; TERMS], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, 0.0_f64, 0.0_f64);
    for pair in (0..TERMS / 2).rev() {
        even = even.mul_add(square, series[2 * pair]);
        odd = odd.mul_add(square, series[2 * pair + 1]);
    }
    odd.mul_add(x, even)
}

/// exp(x) for x ≤ 0.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let exponent = rounded - ROUNDER;
    let rest = exponent.mul_add(-LN_2_LOW, exponent.mul_add(-LN_2_HIGH, x));
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < UNDERFLOW { 0.0 } else { polynomial(&EXP_SERIES, rest) * power_of_two }
}

/// ln(1 + x) for 0 ≤ x ≤ 1.
#[inline(always)]
fn ln_1p_of_fraction(x: f64) -> f64 {
    let s = x / (2.0 + x);
    s * polynomial(&ATANH_SERIES, s * s)
}

/// Replaces each value, none above zero, by its exponential.
pub fn exponentials(values: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || values.iter_mut().for_each(|value| *value = exp_of_negative(*value)),
    );
}

/// Replaces each score by its probability, with full relative accuracy in the lower tail.
pub fn probabilities(scores: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for score in scores {
                let tail = exp_of_negative(-score.abs());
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
                let tail = exp_of_negative(-margin.abs());
                let likelier = 1.0 / (1.0 + tail);
                let rarer = tail * likelier;
                *loss = ln_1p_of_fraction(tail) - if margin < 0.0 { margin } else { 0.0 };
                *slope = sign * if margin < 0.0 { likelier } else { rarer };
                *curvature = likelier * rarer;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library_to_the_last_digits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let x = -700.0 * random.f64().powi(6);
            let exact = x.exp();
            assert!((exp_of_negative(x) / exact - 1.0).abs() < 5e-16, "exp({x})");
            assert!((ln_1p_of_fraction(exact) / exact.ln_1p() - 1.0).abs() < 7e-16, "at {x}");
        }
        assert_eq!(exp_of_negative(-1e300), 0.0);
        assert!(exp_of_negative(f64::NAN).is_nan());
    }
}
