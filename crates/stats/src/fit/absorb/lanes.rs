//! Four columns side by side, so that one look-up of a level serves them all.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

pub const LANES: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        (self * other).0.iter().sum()
    }
}

/// The dot product in each lane.
pub fn dots(first: &[Lanes], second: &[Lanes]) -> Lanes {
    first.iter().zip(second).fold(Lanes::default(), |sum, (&a, &b)| sum + a * b)
}

pub fn zeros(count: usize) -> Vec<Lanes> {
    vec![Lanes::default(); count]
}

macro_rules! lane_by_lane {
    ($($name:ident $method:ident $sign:tt),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ([a, b, c, d], [p, q, r, s]) = (self.0, other.0);
                Self([a $sign p, b $sign q, c $sign r, d $sign s])
            }
        }
    )*};
}

lane_by_lane!(Add add +, Sub sub -, Mul mul *);

impl Mul<f64> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * Self([factor; LANES])
    }
}

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Lanes {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<F: FnMut(usize) -> f64> From<F> for Lanes {
    fn from(lane: F) -> Self {
        Self(from_fn(lane))
    }
}
