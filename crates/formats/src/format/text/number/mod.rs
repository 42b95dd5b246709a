//! Plain decimal numbers, correctly rounded: JSON's grammar, with a choice of decimal mark.

#[cfg(target_arch = "x86_64")]
mod scale;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod vector;

use crate::table::LARGEST_EXACT;

/// The bytes that a `Reader` may look at: 24 of digits, then an exponent and what ends it.
pub const WINDOW: usize = 32;

/// A decimal mark that UTF-8 never holds.
pub const NO_MARK: u8 = 0xFF;

/// Quick ways to read most numbers, as their value and length. Either may give up on any.
pub trait Reader: Copy {
    /// Stops before an exponent, so the caller must check what follows.
    fn short(self, window: &[u8; WINDOW], mark: u8) -> Option<(f64, usize)>;

    fn long(self, window: &[u8; WINDOW], mark: u8) -> Option<(f64, usize)>;
}

/// Work that is compiled once for each `Reader`. Its `run` must be inlined.
pub trait Task {
    type Output;

    fn run(self, reader: impl Reader) -> Self::Output;
}

/// Runs `task` with the fastest reader that this processor has.
#[inline]
pub fn dispatch<T: Task>(task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(
            #[inline(always)]
            || task.run(simd),
        );
    }
    task.run(Portable)
}

#[derive(Clone, Copy)]
struct Portable;

impl Reader for Portable {
    fn short(self, _: &[u8; WINDOW], _: u8) -> Option<(f64, usize)> {
        None
    }

    fn long(self, window: &[u8; WINDOW], mark: u8) -> Option<(f64, usize)> {
        any(window, mark).filter(|found| found.1 < WINDOW)
    }
}

/// The number that starts at `at`, and where it ends. `None` for anything else, and for numbers
/// that an `f64` would misstate: infinite ones, integers beyond 2⁵³, and `007`.
#[inline]
pub fn parse(bytes: &[u8], at: usize, mark: u8) -> Option<(f64, usize)> {
    let rest = bytes.get(at..).filter(|rest| matches!(rest, [b'-' | b'0'..=b'9', ..]))?;
    let (value, length) = dispatch(One { bytes: rest, mark }).or_else(|| any(rest, mark))?;
    Some((value, at + length))
}

struct One<'a> {
    bytes: &'a [u8],
    mark: u8,
}

impl Task for One<'_> {
    type Output = Option<(f64, usize)>;

    #[inline(always)]
    fn run(self, reader: impl Reader) -> Self::Output {
        let mut padded = [0; WINDOW];
        let window = self.bytes.first_chunk().unwrap_or_else(|| {
            padded[..self.bytes.len()].copy_from_slice(self.bytes);
            &padded
        });
        match reader.short(window, self.mark) {
            Some((value, length)) if window[length] | 32 != b'e' => Some((value, length)),
            _ => reader.long(window, self.mark),
        }
    }
}

/// The whole grammar, at any length.
fn any(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let (length, is_integer) = extent(bytes, mark)?;
    let mut text = std::borrow::Cow::from(&bytes[..length]);
    if mark != b'.'
        && let Some(at) = memchr::memchr(mark, &text)
    {
        text.to_mut()[at] = b'.';
    }
    let value: f64 = fast_float2::parse(&text).ok()?;
    let is_exact = || str::from_utf8(&text).is_ok_and(|text| text == format!("{value:.0}"));
    let fits =
        !is_integer || value.abs() < LARGEST_EXACT || (value.abs() == LARGEST_EXACT && is_exact());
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
