//! What one read of a run of numbers learns, so that later questions need not read it again.

use std::array::from_fn;

use pulp::{Arch, Simd, WithSimd};

/// Memory delivers four streams faster than one.
const STREAMS: usize = 4;

/// No value of a run lies outside these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    least: f64,
    greatest: f64,
}

impl Bounds {
    pub const UNKNOWN: Self = Self { least: f64::NEG_INFINITY, greatest: f64::INFINITY };

    /// The tightest for the values that are not NaN, and the count of those.
    pub fn of(values: &[f64]) -> (Self, usize) {
        Arch::new().dispatch(Scan(values))
    }

    pub fn has_infinity(self) -> bool {
        self.least == f64::NEG_INFINITY || self.greatest == f64::INFINITY
    }

    pub fn lie_within(self, least: f64, greatest: f64) -> bool {
        self.least >= least && self.greatest <= greatest
    }

    fn with(self, value: f64) -> Self {
        Self { least: self.least.min(value), greatest: self.greatest.max(value) }
    }
}

struct Scan<'a>(&'a [f64]);

impl WithSimd for Scan<'_> {
    type Output = (Bounds, usize);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let vectors = S::as_simd_f64s(self.0).0;
        let length = vectors.len() / STREAMS;
        let streams: [_; STREAMS] = from_fn(|stream| &vectors[stream * length..][..length]);
        let (zero, one) = (simd.splat_f64s(0.0), simd.splat_f64s(1.0));
        let (lowest, highest) =
            (simd.splat_f64s(f64::NEG_INFINITY), simd.splat_f64s(f64::INFINITY));
        let (mut least, mut greatest, mut counts) = (highest, lowest, zero);
        for row in 0..length {
            let mut count = zero;
            for stream in streams {
                let vector = stream[row];
                // Processors differ in their minimum of a NaN, so none is left in.
                let is_number = simd.equal_f64s(vector, vector);
                least = simd.min_f64s(simd.select_f64s(is_number, vector, highest), least);
                greatest = simd.max_f64s(simd.select_f64s(is_number, vector, lowest), greatest);
                count = simd.add_f64s(count, simd.select_f64s(is_number, one, zero));
            }
            counts = simd.add_f64s(counts, count);
        }
        let (least, greatest) = (simd.reduce_min_f64s(least), simd.reduce_max_f64s(greatest));
        let rest = self.0[STREAMS * length * S::F64_LANES..].iter().filter(|value| !value.is_nan());
        let start = (Bounds { least, greatest }, simd.reduce_sum_f64s(counts) as usize);
        rest.fold(start, |(bounds, count), &value| (bounds.with(value), count + 1))
    }
}
