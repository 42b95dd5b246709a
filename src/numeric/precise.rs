//! Products of slices in doubled precision. A `high` and a `low` slice hold the two parts.

use super::{Double, vectorised};

/// Two accumulators a lane, so half the lanes of a plain sum fill the registers.
const LANES: usize = super::kernels::LANES / 2;

/// Adds `a * b` to a running sum, whose low part collects every rounding error.
#[inline(always)]
fn accumulate(high: &mut f64, low: &mut f64, a: f64, b: Double) {
    let product = Double::product(a, b.high);
    let sum = Double::sum(*high, product.high);
    *high = sum.high;
    *low += sum.low + a.mul_add(b.low, product.low);
}

/// Adds `factor * source`. Call `normalise` after the last addition.
pub fn add_scaled(high: &mut [f64], low: &mut [f64], factor: Double, source: &[f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for ((high, low), &value) in high.iter_mut().zip(low).zip(source) {
                accumulate(high, low, value, factor);
            }
        },
    );
}

/// Makes each `high` the nearest `f64` to its pair.
pub fn normalise(high: &mut [f64], low: &mut [f64]) {
    for (high, low) in high.iter_mut().zip(low) {
        Double { high: *high, low: *low } = Double::sum(*high, *low);
    }
}

/// Multiplies each pair by a factor, which has a low part too where `factor_low` is given.
pub fn multiply(high: &mut [f64], low: &mut [f64], factor: &[f64], factor_low: Option<&[f64]>) {
    vectorised(
        #[inline(always)]
        move || {
            for (row, ((high, low), &factor)) in high.iter_mut().zip(low).zip(factor).enumerate() {
                let factor = Double { high: factor, low: factor_low.map_or(0.0, |low| low[row]) };
                Double { high: *high, low: *low } = Double { high: *high, low: *low } * factor;
            }
        },
    );
}

pub fn dot(values: &[f64], high: &[f64], low: &[f64]) -> Double {
    vectorised(
        #[inline(always)]
        move || {
            let (mut sum_high, mut sum_low) = ([0.0; LANES], [0.0; LANES]);
            let chunks = <[f64]>::as_chunks::<LANES>;
            let whole = chunks(values).0.iter().zip(chunks(high).0).zip(chunks(low).0);
            for ((values, high), low) in whole {
                for lane in 0..LANES {
                    let pair = Double { high: high[lane], low: low[lane] };
                    accumulate(&mut sum_high[lane], &mut sum_low[lane], values[lane], pair);
                }
            }
            let mut total = Double::default();
            for (&high, &low) in sum_high.iter().zip(&sum_low) {
                total += Double { high, low };
            }
            for row in values.len() - values.len() % LANES..values.len() {
                total += Double { high: high[row], low: low[row] } * values[row];
            }
            total
        },
    )
}
