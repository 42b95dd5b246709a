//! Products of slices in double-double precision. A `high` and a `low` slice hold the two parts.

use pulp::{Arch, Simd, WithSimd};

use super::{Ahead, DoubleDouble, vectorised};

/// With two accumulators a lane, one line of the cache fills the registers.
const LANES: usize = super::ahead::LINE;

/// Adds `a * b` to a running sum, whose low part collects every rounding error.
#[inline(always)]
fn accumulate(high: &mut f64, low: &mut f64, a: f64, b: DoubleDouble) {
    let product = DoubleDouble::product(a, b.high);
    let sum = DoubleDouble::sum(*high, product.high);
    *high = sum.high;
    *low += sum.low + a.mul_add(b.low, product.low);
}

/// Adds `factor * source`. Call `normalise` after the last addition.
pub fn add_scaled(high: &mut [f64], low: &mut [f64], factor: DoubleDouble, source: &[f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for ((high, low), &value) in high.iter_mut().zip(low).zip(source) {
                accumulate(high, low, value, factor);
            }
        },
    );
}

/// The same, where each value's factor is the one that its `place` picks.
pub fn add_picked(
    high: &mut [f64],
    low: &mut [f64],
    factors: &[DoubleDouble],
    places: &[u32],
    source: &[f64],
) {
    vectorised(
        #[inline(always)]
        move || {
            for (((high, low), &value), &place) in high.iter_mut().zip(low).zip(source).zip(places)
            {
                accumulate(high, low, value, factors[place as usize]);
            }
        },
    );
}

/// Makes each `high` the nearest `f64` to its pair.
pub fn normalise(high: &mut [f64], low: &mut [f64]) {
    vectorised(
        #[inline(always)]
        move || {
            for (high, low) in high.iter_mut().zip(low) {
                DoubleDouble { high: *high, low: *low } = DoubleDouble::sum(*high, *low);
            }
        },
    );
}

/// Multiplies each pair by a factor, which has a low part too where `factor_low` is given.
pub fn multiply(high: &mut [f64], low: &mut [f64], factor: &[f64], factor_low: Option<&[f64]>) {
    vectorised(
        #[inline(always)]
        move || {
            for (row, ((high, low), &factor)) in high.iter_mut().zip(low).zip(factor).enumerate() {
                let factor =
                    DoubleDouble { high: factor, low: factor_low.map_or(0.0, |low| low[row]) };
                DoubleDouble { high: *high, low: *low } =
                    DoubleDouble { high: *high, low: *low } * factor;
            }
        },
    );
}

pub fn dot(values: &[f64], high: &[f64], low: &[f64], ahead: Ahead) -> DoubleDouble {
    let whole = values.len() - values.len() % LANES;
    let (sum_high, sum_low) = Arch::new().dispatch(Dot([&values[..whole], high, low], ahead));
    let mut total = DoubleDouble { high: 0.0, low: sum_low.iter().sum() };
    let rest = (whole..values.len())
        .map(|row| DoubleDouble { high: high[row], low: low[row] } * values[row]);
    // The low part is put right once, at the end, so that no addition waits for the one before.
    for part in sum_high.into_iter().map(DoubleDouble::from).chain(rest) {
        let sum = DoubleDouble::sum(total.high, part.high);
        total = DoubleDouble { high: sum.high, low: total.low + (sum.low + part.low) };
    }
    DoubleDouble::sum(total.high, total.low)
}

/// `accumulate` in each lane. The compiler leaves that loop scalar, so its vectors are spelled out.
struct Dot<'a>([&'a [f64]; 3], Ahead<'a>);

impl WithSimd for Dot<'_> {
    type Output = ([f64; LANES], [f64; LANES]);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (mut sum_high, mut sum_low) = ([0.0; LANES], [0.0; LANES]);
        let (highs, lows) =
            (S::as_mut_simd_f64s(&mut sum_high).0, S::as_mut_simd_f64s(&mut sum_low).0);
        let fetch = self.1.beside(self.0[0]);
        let [values, high, low] = self.0.map(|slice| slice.as_chunks::<LANES>().0);
        for (line, ((values, high), low)) in values.iter().zip(high).zip(low).enumerate() {
            fetch(line);
            let (values, high, low) =
                (S::as_simd_f64s(values).0, S::as_simd_f64s(high).0, S::as_simd_f64s(low).0);
            for vector in 0..highs.len() {
                let (value, before) = (values[vector], highs[vector]);
                let product = simd.mul_f64s(value, high[vector]);
                let product_error = simd.mul_add_f64s(value, high[vector], simd.neg_f64s(product));
                let sum = simd.add_f64s(before, product);
                let added = simd.sub_f64s(sum, before);
                let lost = simd.sub_f64s(before, simd.sub_f64s(sum, added));
                let sum_error = simd.add_f64s(lost, simd.sub_f64s(product, added));
                let errors =
                    simd.add_f64s(sum_error, simd.mul_add_f64s(value, low[vector], product_error));
                (highs[vector], lows[vector]) = (sum, simd.add_f64s(lows[vector], errors));
            }
        }
        (sum_high, sum_low)
    }
}
