//! Upper tails of the normal, t, F and χ² distributions, accurate far into the tail.
//!
//! All but the normal go through one incomplete beta function. statrs has one, but it takes x alone
//! and subtracts log-gammas, which costs six digits at a million degrees of freedom.

use std::cell::Cell;
use std::f64::consts::SQRT_2;

use super::find_root;

/// With this many degrees of freedom, t is normal and F is χ² to the last digit.
const INFINITE_DF: f64 = 1e25;
/// From here on, the terms of Stirling's series below reach full precision.
const STIRLING_FROM: f64 = 30.0;
/// The continued fraction needs about the square root of its smaller parameter.
const MOST_TERMS: u32 = 1_000_000;

pub fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z / SQRT_2)
}

/// P(|T| > |t|). `None` degrees of freedom is the normal distribution.
pub fn two_sided_p(t: f64, df: Option<f64>) -> f64 {
    match df {
        Some(df) => f_tail(t * t, 1.0, df),
        None => 2.0 * normal_tail(t.abs()),
    }
}

/// The `t` for which P(|T| ≤ t) is `confidence`.
pub fn critical_value(confidence: f64, df: Option<f64>) -> f64 {
    // The search is slow beside a small fit, and thousands of groups share a few sizes.
    const REMEMBERED: usize = 128;
    type Found = (f64, Option<f64>, f64);
    thread_local! {
        static FOUND: [Cell<Found>; REMEMBERED] =
            const { [const { Cell::new((f64::NAN, None, f64::NAN)) }; REMEMBERED] };
    }
    FOUND.with(|found| {
        let slot = &found[df.unwrap_or(0.0) as usize % REMEMBERED];
        if (slot.get().0, slot.get().1) != (confidence, df) {
            slot.set((confidence, df, search_critical_value(confidence, df)));
        }
        slot.get().2
    })
}

fn search_critical_value(confidence: f64, df: Option<f64>) -> f64 {
    let excess = |t: f64| (two_sided_p(t, df) / (1.0 - confidence)).ln();
    let mut upper = 2.0;
    while excess(upper) > 0.0 && upper.is_finite() {
        upper *= 2.0;
    }
    find_root(excess, if upper > 2.0 { upper / 2.0 } else { 0.0 }, upper)
}

pub fn chi_squared_tail(statistic: f64, df: f64) -> f64 {
    f_tail(statistic / df, df, INFINITE_DF)
}

pub fn f_tail(statistic: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    let (a, b) = (denominator_df / 2.0, numerator_df / 2.0);
    let odds = statistic * b / a;
    if !(a > 0.0 && b > 0.0 && odds >= 0.0) {
        return f64::NAN;
    }
    if statistic > (1.0 + 1.0 / b) / (1.0 + 1.0 / a) {
        incomplete_beta(a, b, odds)
    } else {
        1.0 - incomplete_beta(b, a, odds.recip())
    }
}

/// I_x(a, b) at x = 1 / (1 + odds), for x below the mean. The odds keep both x and 1 − x exact.
fn incomplete_beta(a: f64, b: f64, odds: f64) -> f64 {
    if odds == f64::INFINITY {
        return 0.0;
    }
    let (x, y) = (1.0 / (1.0 + odds), odds / (1.0 + odds));
    let denominator = |m: f64| {
        let middle = if m == 0.0 { 0.0 } else { m * (b - m) * x / (a + 2.0 * m - 1.0) };
        m + middle + (a + m) * (a * y - b * x + 1.0 + m * (1.0 + y)) / (a + 2.0 * m + 1.0)
    };
    // Lentz's evaluation of the even part of the continued fraction.
    let mut fraction = denominator(0.0);
    let (mut forward, mut backward) = (fraction, 0.0);
    for m in (1..MOST_TERMS).map(f64::from) {
        let numerator =
            (a + m - 1.0) * (a + b + m - 1.0) * m * (b - m) * (x / (a + 2.0 * m - 1.0)).powi(2);
        backward = 1.0 / (denominator(m) + numerator * backward);
        forward = denominator(m) + numerator / forward;
        fraction *= forward * backward;
        if (forward * backward - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    (-a * odds.ln_1p() - b * odds.recip().ln_1p() - ln_beta(a, b)).exp() / fraction
}

fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = (a.min(b), a.max(b));
    if large < STIRLING_FROM {
        return libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    }
    let remainder = |x: f64| {
        let r = x.powi(-2);
        (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0))) / x
    };
    // Stirling's formula for ln Γ(a + b) − ln Γ(large), with the large terms cancelled by hand.
    let rise = (large - 0.5) * (small / large).ln_1p() + small * ((a + b).ln() - 1.0);
    libm::lgamma(small) - rise - remainder(a + b) + remainder(large)
}

/// The `z` below which a normal variable has probability `p`, for 0 < p < 1.
pub fn normal_quantile(p: f64) -> f64 {
    const BEYOND_ANY_DOUBLE: f64 = 39.0;
    let rarer = p.min(1.0 - p);
    find_root(|z| (normal_tail(z) / rarer).ln(), BEYOND_ANY_DOUBLE, 0.0).copysign(p - 0.5)
}
