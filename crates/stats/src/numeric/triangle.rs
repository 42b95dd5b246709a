//! An upper triangular matrix as a model stores it.

use std::borrow::Cow;
use std::fmt;

use faer::MatRef;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Semiseparable, kernels, packed};

#[derive(Clone, Debug)]
pub enum Triangle {
    /// The rows from the diagonal on, one after another.
    ///
    /// It is written as base64 of little-endian doubles: a wide model has millions of entries.
    Dense {
        size: usize,
        packed: Vec<f64>,
    },
    Compact(Box<Semiseparable>),
}

fn start(size: usize, row: usize) -> usize {
    row * (2 * size + 1 - row) / 2
}

impl Triangle {
    pub fn from_upper(matrix: MatRef<f64>) -> Self {
        let size = matrix.nrows();
        let mut packed = vec![0.0; start(size, size)];
        let mut copy = |column: usize, row: usize| {
            packed[start(size, row) + column - row] = matrix[(row, column)];
        };
        (0..size).for_each(|diagonal| copy(diagonal, diagonal));
        super::matrix::below_diagonal(size, copy);
        Self::Dense { size, packed }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Dense { size, .. } => *size,
            Self::Compact(root) => root.size(),
        }
    }

    /// A row's entries from the diagonal on.
    pub fn row(&self, row: usize) -> Cow<'_, [f64]> {
        match self {
            Self::Dense { size, packed } => packed[start(*size, row)..][..size - row].into(),
            Self::Compact(root) => (row..root.size()).map(|at| root.entry(row, at)).collect(),
        }
    }

    pub fn diagonal(&self, place: usize) -> f64 {
        match self {
            Self::Dense { size, packed } => packed[start(*size, place)],
            Self::Compact(root) => root.entry(place, place),
        }
    }

    /// The length of each row.
    pub fn lengths(&self) -> Vec<f64> {
        match self {
            Self::Dense { size, .. } => (0..*size).map(|at| kernels::norm(&self.row(at))).collect(),
            Self::Compact(root) => root.lengths(),
        }
    }

    /// The whole matrix, one column after another.
    pub fn columns(&self) -> Vec<f64> {
        let size = self.size();
        let mut columns = vec![0.0; size * size];
        for row in 0..size {
            (row..)
                .zip(self.row(row).iter())
                .for_each(|(column, entry)| columns[column * size + row] = *entry);
        }
        columns
    }

    fn numbers(&self) -> Vec<&[f64]> {
        match self {
            Self::Dense { packed, .. } => vec![packed],
            Self::Compact(root) => root.numbers().collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.numbers().into_iter().map(size_of_val).sum()
    }

    pub fn is_finite(&self) -> bool {
        self.numbers().into_iter().flatten().all(|entry| entry.is_finite())
    }
}

impl Serialize for Triangle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Dense { packed, .. } => packed::serialize(packed, serializer),
            Self::Compact(root) => root.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Triangle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

fn unfilled<E: Error>() -> E {
    E::custom("the entries do not fill a triangular matrix")
}

impl<'de> Visitor<'de> for EitherForm {
    type Value = Triangle;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a triangular matrix in base64")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Triangle, E> {
        let packed = packed::deserialize(StrDeserializer::<E>::new(text))?;
        let size = (2 * packed.len()).isqrt();
        let is_filled = start(size, size) == packed.len();
        is_filled.then_some(Triangle::Dense { size, packed }).ok_or_else(unfilled)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Triangle, A::Error> {
        let root = Semiseparable::deserialize(MapAccessDeserializer::new(map))?;
        root.is_sound().then(|| Triangle::Compact(root.into())).ok_or_else(unfilled)
    }
}
