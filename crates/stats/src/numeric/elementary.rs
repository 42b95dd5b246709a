//! Exponentials and logarithms without branches or calls, so that the loops around them vectorise.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// Below this the exponential is subnormal, and is taken as zero. Above the other it is infinite.
const UNDERFLOW: f64 = -708.0;
const OVERFLOW: f64 = 709.0;
/// Adding this leaves the nearest integer in the low bits of the mantissa.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
/// ln 2 in two parts; the first has so few bits that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// 1 / (k + first)!, as far as matters on |x| ≤ ½ ln 2, for a `first` of 0 or 1.
const fn exp_series(first: usize) -> [f64; 14] {
    let (mut series, mut k) = ([1.0; 14], 1);
    while k < series.len() {
        series[k] = series[k - 1] / (k + first) as f64;
        k += 1;
    }
    series
}

/// 2 / (2k + 1), the series of 2 atanh(s) / s in s².
const fn atanh_series<const TERMS: usize>() -> [f64; TERMS] {
    let (mut series, mut k) = ([0.0; TERMS], 0);
    while k < TERMS {
        series[k] = 2.0 / (2 * k + 1) as f64;
        k += 1;
    }
    series
}

/// Sums the even and the odd powers apart, which halves the chain of dependent operations.
#[inline(always)]
pub(super) fn polynomial<const TERMS: usize>(series: &[f64; TERMS], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, 0.0_f64, 0.0_f64);
    for pair in (0..TERMS / 2).rev() {
        even = even.mul_add(square, series[2 * pair]);
        odd = odd.mul_add(square, series[2 * pair + 1]);
    }
    odd.mul_add(x, even)
}

/// The r and 2ᵏ for which x = r + k ln 2, with |r| ≤ ½ ln 2.
#[inline(always)]
fn reduced(x: f64) -> (f64, f64) {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let exponent = rounded - ROUNDER;
    let rest = exponent.mul_add(-LN_2_LOW, exponent.mul_add(-LN_2_HIGH, x));
    (rest, f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52))
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (rest, power_of_two) = reduced(x);
    let value = polynomial(&const { exp_series(0) }, rest) * power_of_two;
    let value = if x > OVERFLOW { f64::INFINITY } else { value };
    if x < UNDERFLOW { 0.0 } else { value }
}

/// exp(x) − 1, which keeps its digits near zero.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (rest, power_of_two) = reduced(x);
    let rise = rest * polynomial(&const { exp_series(1) }, rest);
    let value = rise.mul_add(power_of_two, power_of_two - 1.0);
    let value = if x > OVERFLOW { f64::INFINITY } else { value };
    if x < UNDERFLOW { -1.0 } else { value }
}

/// ln(1 + x) for 0 ≤ x ≤ 1.
#[inline(always)]
pub fn ln_1p_of_fraction(x: f64) -> f64 {
    let s = x / (2.0 + x);
    s * polynomial(&const { atanh_series::<16>() }, s * s)
}

/// A subnormal number is taken as zero.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    // x = m 2ᵏ, with m from √½ to √2.
    let lowest = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - lowest);
    let k = f64::from_bits(ROUNDER.to_bits() | shifted >> 52) - (ROUNDER + 1023.0);
    let m = f64::from_bits((shifted & MANTISSA) + lowest);
    let s = (m - 1.0) / (m + 1.0);
    let series = polynomial(&const { atanh_series::<12>() }, s * s);
    let value = k.mul_add(LN_2_HIGH, s.mul_add(series, k * LN_2_LOW));
    let value = if x < f64::INFINITY { value } else { x };
    let value = if x < f64::MIN_POSITIVE { f64::NEG_INFINITY } else { value };
    if x < 0.0 { f64::NAN } else { value }
}

/// t − 1 − ln t: how far a ratio is from one. Most deviances are sums of these, and in this form
/// their rounding error shrinks with the residual, however huge the counts.
#[inline(always)]
pub fn divergence(ratio: f64) -> f64 {
    (ratio - 1.0) - ln(ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library_to_the_last_digits() {
        let mut random = fastrand::Rng::with_seed(1);
        let is_near = |got: f64, want: f64| (got - want).abs() <= 7e-16 * want.abs();
        for _ in 0..20_000 {
            let x = 700.0 * (2.0 * random.f64() - 1.0).powi(7);
            let (power, fraction) = (x.exp(), (-x.abs()).exp());
            assert!(is_near(exp(x), power) && is_near(exp_m1(x), x.exp_m1()), "exp({x})");
            assert!(is_near(ln(power), power.ln()), "ln({power})");
            assert!(is_near(ln_1p_of_fraction(fraction), fraction.ln_1p()), "at {fraction}");
        }
        let infinity = f64::INFINITY;
        assert_eq!([exp(-1e300), exp(1e300), exp_m1(-infinity)], [0.0, infinity, -1.0]);
        assert_eq!([ln(0.0), ln(infinity)], [-infinity, infinity]);
        assert!([exp(f64::NAN), ln(f64::NAN), ln(-1.0)].iter().all(|value| value.is_nan()));
    }
}
