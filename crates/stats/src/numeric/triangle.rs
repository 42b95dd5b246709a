//! An upper triangular matrix as a model stores it.

use faer::MatRef;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::packed;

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
        packed::serialize(&self.packed, serializer)
    }
}

impl<'de> Deserialize<'de> for Triangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let packed = packed::deserialize(deserializer)?;
        let size = (2 * packed.len()).isqrt();
        (size * (size + 1) / 2 == packed.len())
            .then_some(Triangle { size, packed })
            .ok_or_else(|| D::Error::custom("the entries do not fill a triangular matrix"))
    }
}
