//! An upper triangular matrix as a model stores it.

use std::fmt;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use faer::MatRef;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Entries that are converted at a time, so that no second copy of a large matrix is made. As a
/// multiple of three, their base64 needs no padding.
const RUN: usize = 3 * 1024;

/// The rows from the diagonal on, one after another.
///
/// It is written as base64 of little-endian doubles: a wide model has millions of entries.
#[derive(Clone, Debug)]
pub struct Triangle {
    size: usize,
    packed: Vec<f64>,
}

impl Triangle {
    pub fn from_upper(matrix: MatRef<f64>) -> Self {
        let size = matrix.nrows();
        let mut triangle = Self { size, packed: vec![0.0; size * (size + 1) / 2] };
        let mut copy = |column: usize, row: usize| {
            let place = triangle.start(row) + column - row;
            triangle.packed[place] = matrix[(row, column)];
        };
        (0..size).for_each(|diagonal| copy(diagonal, diagonal));
        super::matrix::below_diagonal(size, copy);
        triangle
    }

    fn start(&self, row: usize) -> usize {
        row * (2 * self.size + 1 - row) / 2
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// A row's entries from the diagonal on.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.packed[self.start(row)..][..self.size - row]
    }

    /// The whole matrix, one column after another.
    pub fn columns(&self) -> Vec<f64> {
        let mut columns = vec![0.0; self.size * self.size];
        for row in 0..self.size {
            (row..)
                .zip(self.row(row))
                .for_each(|(column, entry)| columns[column * self.size + row] = *entry);
        }
        columns
    }

    pub fn is_finite(&self) -> bool {
        self.packed.iter().all(|entry| entry.is_finite())
    }
}

impl Serialize for Triangle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&fmt::from_fn(|formatter| {
            self.packed.chunks(RUN).try_for_each(|run| {
                let bytes: Vec<[u8; 8]> = run.iter().map(|entry| entry.to_le_bytes()).collect();
                write!(formatter, "{}", Base64Display::new(bytes.as_flattened(), &STANDARD))
            })
        }))
    }
}

impl<'de> Deserialize<'de> for Triangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Base64Entries)
    }
}

struct Base64Entries;

impl Visitor<'_> for Base64Entries {
    type Value = Triangle;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a triangular matrix in base64")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Triangle, E> {
        let unfilled = || E::custom("the entries do not fill a triangular matrix");
        let mut packed = Vec::with_capacity(text.len() / 4 * 3 / size_of::<f64>());
        for run in text.as_bytes().chunks(RUN / 3 * 4 * size_of::<f64>()) {
            let bytes = STANDARD.decode(run).map_err(E::custom)?;
            let (entries, []) = bytes.as_chunks() else { return Err(unfilled()) };
            packed.extend(entries.iter().copied().map(f64::from_le_bytes));
        }
        let size = (2 * packed.len()).isqrt();
        (size * (size + 1) / 2 == packed.len())
            .then_some(Triangle { size, packed })
            .ok_or_else(unfilled)
    }
}
