//! A run of `f64`s that is cheap to clone.

use std::ops::Deref;

use arrow_buffer::ScalarBuffer;

#[derive(Clone, Debug)]
pub enum Floats {
    /// Most predictions send one row, and then a column needs no allocation or shared count.
    One([f64; 1]),
    Shared(ScalarBuffer<f64>),
}

impl Deref for Floats {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::One(value) => value,
            Self::Shared(values) => values,
        }
    }
}

impl From<Vec<f64>> for Floats {
    fn from(values: Vec<f64>) -> Self {
        Self::Shared(values.into())
    }
}
