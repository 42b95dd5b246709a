//! What is left of ln Γ and its derivatives once their large terms are taken out. Likelihoods that
//! are written in these lose no digits to huge counts (Loader, 2000).

use std::f64::consts::TAU;
use std::sync::LazyLock;

use super::elementary::polynomial;

/// From here on, six terms of each series reach full precision.
const SERIES_FROM: f64 = 20.0;
/// Whole numbers below this are looked up.
pub const TABULATED: usize = 128;
/// B₂, B₄, and so on.
const BERNOULLI: [f64; 6] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];

/// Σ B₂ₖ / (divisor(2k) x²ᵏ).
fn series(x: f64, divisor: impl Fn(f64) -> f64) -> f64 {
    let terms: [f64; 6] = std::array::from_fn(|k| BERNOULLI[k] / divisor(2.0 * (k + 1) as f64));
    polynomial(&terms, x.powi(-2)) / (x * x)
}

/// The place of a count in a table of the first `TABULATED`.
pub fn tabulated(count: f64) -> Option<usize> {
    Some(count as usize).filter(|&place| place < TABULATED && place as f64 == count)
}

/// x ln x − x − ln Γ(x + 1): the Poisson log-probability of a count whose mean is itself.
pub fn log_peak(x: f64) -> f64 {
    fn computed(x: f64) -> f64 {
        match x {
            0.0 => 0.0,
            SERIES_FROM.. => -0.5 * (TAU * x).ln() - x * series(x, |k| k * (k - 1.0)),
            _ => x * x.ln() - x - libm::lgamma(x + 1.0),
        }
    }
    static KNOWN: LazyLock<[f64; TABULATED]> =
        LazyLock::new(|| std::array::from_fn(|count| computed(count as f64)));
    tabulated(x).map_or_else(|| computed(x), |place| KNOWN[place])
}

/// ψ(x) − ln x + 1 / (2x), where ψ is the digamma function, and its derivative.
pub fn digamma_remainder(x: f64) -> [f64; 2] {
    // ψ(x) = ψ(x + 1) − 1 / x.
    let (mut far, mut sums) = (x, [0.0; 2]);
    while far < SERIES_FROM {
        sums = [sums[0] + far.recip(), sums[1] + far.powi(-2)];
        far += 1.0;
    }
    let [value, slope] = [-series(far, |k| k), series(far, |_| 1.0) / far];
    if far == x {
        return [value, slope];
    }
    let [near, inverse] = [x.recip(), far.recip()];
    [
        value + (far * near).ln() + 0.5 * (near - inverse) - sums[0],
        slope + (inverse - near) + 0.5 * (inverse * inverse - near * near) + sums[1],
    ]
}
