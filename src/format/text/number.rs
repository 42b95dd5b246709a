//! Plain decimal numbers, correctly rounded, without a branch on their sign or length.
//!
//! The grammar is JSON's, with a choice of decimal mark. A vector comparison finds where the digits
//! end, so the next cell can start before this one's value is known. Up to 15 digits, the mantissa
//! and the power of ten are both exact and one division rounds correctly. Up to 19, a product with
//! a 64-bit power of ten brackets the value, and nearly always both ends round alike.

use crate::table::LARGEST_EXACT;

/// The bytes that the fast paths may look at: 32 of a number, and a word that starts at its end.
const WINDOW: usize = 48;
/// Any 19 digits fit in a `u64`.
const MOST_DIGITS: usize = 19;
/// Within this range a power of five fits in a `u128` with a bit to spare.
const MOST_POWER: i32 = 54;

/// A decimal mark that UTF-8 never holds.
pub const NO_MARK: u8 = 0xFF;

/// The number that starts at `at`, and where it ends. `None` for anything else, and for numbers
/// that an `f64` would misstate: infinite ones, integers beyond 2⁵³, and `007`.
#[inline(always)]
pub fn parse(bytes: &[u8], at: usize, mark: u8) -> Option<(f64, usize)> {
    let rest = bytes.get(at..)?;
    let fast = match rest.first_chunk() {
        Some(window) => short(window, mark).or_else(|| long(window, mark)),
        None => near_end(rest, mark),
    };
    let (value, length) = fast.or_else(|| any(rest, mark))?;
    Some((value, at + length))
}

fn near_end(rest: &[u8], mark: u8) -> Option<(f64, usize)> {
    let mut window = [0; WINDOW];
    window[..rest.len()].copy_from_slice(rest);
    short(&window, mark).or_else(|| long(&window, mark))
}

/// Where the parts of a number lie. Its fraction runs from after `point` to `end`.
struct Parts {
    negative: bool,
    whole: usize,
    point: usize,
    fraction: usize,
    end: usize,
    is_valid: bool,
}

impl Parts {
    /// From one bit a byte: `others` for what is not a digit, and `marks` for the decimal mark.
    #[inline(always)]
    fn new(window: &[u8; WINDOW], others: u32, marks: u32) -> Self {
        let negative = window[0] == b'-';
        let start = usize::from(negative);
        let others = others & !u32::from(negative) | 1 << 31;
        let point = others.trailing_zeros() as usize;
        let end = (others & !marks | 1 << 31).trailing_zeros() as usize;
        let second = (others & (others - 1) | 1 << 31).trailing_zeros() as usize;
        let (whole, fraction) = (point - start, end.saturating_sub(point + 1));
        let leading_zero = (window[start] == b'0') & (whole > 1);
        let is_valid = (whole > 0) & !leading_zero & (second >= end) & (end != point + 1);
        Self { negative, whole, point, fraction, end, is_valid }
    }

    #[inline(always)]
    fn signed(&self, value: f64) -> f64 {
        f64::from_bits(value.to_bits() | u64::from(self.negative) << 63)
    }
}

#[inline(always)]
fn short(window: &[u8; WINDOW], mark: u8) -> Option<(f64, usize)> {
    let (others, marks) = classify(window, 0, mark);
    let parts = Parts::new(window, others, marks);
    let Parts { whole, point, fraction, end, .. } = parts;
    if !(parts.is_valid & (end < 16) & (whole <= 8) & (fraction <= 8)) || window[end] | 32 == b'e' {
        return None;
    }
    let mantissa = digits(window, point - whole, whole) * INTEGER_POWERS[fraction]
        + digits(window, point + 1, fraction);
    Some((parts.signed(mantissa as i64 as f64 / FLOAT_POWERS[fraction]), end))
}

#[inline]
fn long(window: &[u8; WINDOW], mark: u8) -> Option<(f64, usize)> {
    let (low, high) = (classify(window, 0, mark), classify(window, 16, mark));
    let parts = Parts::new(window, low.0 & 0xFFFF | high.0 << 16, low.1 | high.1 << 16);
    let Parts { whole, point, fraction, mut end, .. } = parts;
    let significant = fraction + whole - usize::from(window[point - whole] == b'0');
    if !parts.is_valid || significant > MOST_DIGITS {
        return None;
    }
    let integer = match whole {
        ..=8 => digits(window, point - whole, whole),
        _ => many_digits(window, point - whole, whole),
    };
    let mantissa = integer * INTEGER_POWERS[fraction] + many_digits(window, point + 1, fraction);
    let mut power = -(fraction as i32);
    if window[end] | 32 == b'e' {
        let (exponent, length) = exponent(&window[end + 1..])?;
        (power, end) = (power + exponent, end + 1 + length);
    } else if fraction == 0 && mantissa > LARGEST_EXACT as u64 {
        return None;
    }
    Some((parts.signed(scale(mantissa, power)?), end))
}

#[inline]
fn exponent(bytes: &[u8]) -> Option<(i32, usize)> {
    let start = usize::from(bytes[0] == b'-' || bytes[0] == b'+');
    let (size, length) = match bytes[start..] {
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c, ..] if !c.is_ascii_digit() => {
            (i32::from(a - b'0') * 10 + i32::from(b - b'0'), 2)
        }
        [a @ b'0'..=b'9', b, ..] if !b.is_ascii_digit() => (i32::from(a - b'0'), 1),
        _ => return None,
    };
    Some((if bytes[0] == b'-' { -size } else { size }, start + length))
}

/// `mantissa` × 10^`power`, unless 64 bits of the power leave the rounding in doubt.
#[inline]
fn scale(mantissa: u64, power: i32) -> Option<f64> {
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

/// The whole grammar, at any length.
#[cold]
fn any(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let (length, is_integer) = extent(bytes, mark)?;
    let as_point = |&byte: &u8| if byte == mark { b'.' } else { byte };
    let text: smallvec::SmallVec<[u8; WINDOW]> = bytes[..length].iter().map(as_point).collect();
    let value: f64 = fast_float2::parse(&text).ok()?;
    let is_exact = || str::from_utf8(&text).is_ok_and(|text| text == format!("{value:.0}"));
    let fits = !is_integer || (value.abs() <= LARGEST_EXACT && is_exact());
    (value.is_finite() && fits).then_some((value, length))
}

/// The length of the number that `bytes` start with, and whether it is written as an integer.
pub fn extent(bytes: &[u8], mark: u8) -> Option<(usize, bool)> {
    let after_digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let start = usize::from(bytes.first() == Some(&b'-'));
    let point = after_digits(start).filter(|point| bytes[start] != b'0' || *point == start + 1)?;
    let mut end = if bytes.get(point) == Some(&mark) { after_digits(point + 1)? } else { point };
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = after_digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some((end, end == point))
}

/// The value of up to eight digits, by pairs, then fours, then all.
#[inline(always)]
fn digits(window: &[u8; WINDOW], start: usize, count: usize) -> u64 {
    let word = window[start & 31..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let word = word.wrapping_shl(64 - 8 * count as u32) & DIGIT_BITS[count];
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[inline(always)]
fn many_digits(window: &[u8; WINDOW], start: usize, count: usize) -> u64 {
    let (first, second) = (count.min(8), count.saturating_sub(8).min(8));
    let third = (count - first - second).min(8);
    let head = digits(window, start, first) * INTEGER_POWERS[second];
    (head + digits(window, start + 8, second)) * INTEGER_POWERS[third]
        + digits(window, start + 16, third)
}

/// For the 16 bytes from `start`, a bit for each that is not a digit, and for each that is `mark`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn classify(window: &[u8; WINDOW], start: usize, mark: u8) -> (u32, u32) {
    use std::arch::x86_64::*;
    let bytes = &window[start..start + 16];
    // SAFETY: every x86-64 processor has SSE2, and the load reads the 16 bytes of `bytes`.
    unsafe {
        let bytes = _mm_loadu_si128(bytes.as_ptr().cast());
        // Moves the digits to the bottom of the signed range.
        let moved = _mm_add_epi8(bytes, _mm_set1_epi8((0x80 - b'0') as i8));
        let others = _mm_cmpgt_epi8(moved, _mm_set1_epi8(i8::MIN + 9));
        let marks = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark as i8));
        (_mm_movemask_epi8(others) as u32, _mm_movemask_epi8(marks) as u32)
    }
}

#[cfg(not(target_arch = "x86_64"))]
use classify_by_words as classify;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn classify_by_words(window: &[u8; WINDOW], start: usize, mark: u8) -> (u32, u32) {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let word = |at: usize| window[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    // A bit for each byte that differs from `base` by `least` or more.
    let far = |word: u64, base: u8, least: u64| {
        let change = word ^ (ONES * u64::from(base));
        let tops = (((change & (ONES * 0x7F)) + ONES * (0x80 - least)) | change) & (ONES * 0x80);
        (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
    };
    let both = |base, least| far(word(start), base, least) | far(word(start + 8), base, least) << 8;
    (both(b'0', 10), !both(mark, 1) & 0xFFFF)
}

/// The low half of each byte, or nothing when there are no digits.
const DIGIT_BITS: [u64; 9] = {
    let mut masks = [0x0F0F_0F0F_0F0F_0F0F; 9];
    masks[0] = 0;
    masks
};

const FLOAT_POWERS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

const INTEGER_POWERS: [u64; MOST_DIGITS + 1] = {
    let mut powers = [1; MOST_DIGITS + 1];
    let mut index = 0;
    while index < powers.len() {
        powers[index] = 10u64.pow(index as u32);
        index += 1;
    }
    powers
};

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

#[cfg(test)]
mod tests;
