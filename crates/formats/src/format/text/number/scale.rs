//! Multiplies by a power of ten with one 64-bit product, which brackets the exact value.
//! Nearly always both ends of the bracket round to the same `f64`, and that is then the answer.

/// Within this range a power of five fits in a `u128` with a bit to spare.
const MOST_POWER: i32 = 54;

/// `mantissa` × 10^`power`, unless 64 bits of the power leave the rounding in doubt.
#[inline(always)]
pub fn scale(mantissa: u64, power: i32) -> Option<f64> {
    let &(factor, twos) = WIDE_POWERS.get((power + MOST_POWER) as usize)?;
    if mantissa == 0 {
        return Some(0.0);
    }
    let shift = mantissa.leading_zeros();
    let product = ((u128::from(mantissa << shift) * u128::from(factor)) >> 66) as i64;
    // The factor and the product were both rounded down, by under two of these units together.
    let (lowest, highest) = (product as f64, (product + 2) as f64);
    let unit = f64::from_bits(((1023 + 66 + twos - shift as i32) as u64) << 52);
    (lowest == highest).then_some(lowest * unit)
}

/// From 10^-`MOST_POWER` up: the leading 64 bits, rounded down, and the power of two they lack.
static WIDE_POWERS: [(u64, i32); 2 * MOST_POWER as usize + 1] = {
    let mut powers = [(0, 0); 2 * MOST_POWER as usize + 1];
    let mut size = 0;
    while size <= MOST_POWER {
        let fives = 5u128.pow(size as u32);
        let (mut quotient, mut remainder, mut steps) = (0u64, 1u128, 0);
        while size > 0 && quotient >> 63 == 0 {
            quotient = 2 * quotient + (2 * remainder >= fives) as u64;
            remainder = 2 * remainder % fives;
            steps += 1;
        }
        powers[(MOST_POWER - size) as usize] = (quotient, -size - steps);
        let zeros = fives.leading_zeros();
        powers[(MOST_POWER + size) as usize] =
            ((fives << zeros >> 64) as u64, size + 64 - zeros as i32);
        size += 1;
    }
    powers
};
