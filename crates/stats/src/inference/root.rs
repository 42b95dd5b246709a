//! The root of a covariance while a fit is being described.

use faer::Mat;

use super::wald_statistic;
use crate::design::Basis;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Cholesky, Semiseparable, Triangle};

pub enum Root {
    Dense(Mat<f64>),
    /// Where one category has most of the coefficients.
    Compact(Semiseparable),
}

impl Root {
    /// Of the inverse of the factored matrix.
    pub fn of_inverse(factor: &Cholesky, job: &Job) -> Result<Self> {
        match factor.compact_inverse_root(job)? {
            Some(root) => Ok(Self::Compact(root)),
            None => factor.inverse_root(job).map(Self::Dense),
        }
    }

    /// See [`wald_statistic`].
    pub fn wald(&self, coefficients: &[f64], tested: &[usize], job: &Job) -> Result<f64> {
        match self {
            Self::Dense(root) => wald_statistic(|at| root[at], coefficients, tested, job),
            Self::Compact(root) if root.block().all(|at| tested.binary_search(&at).is_ok()) => {
                root.inverse_form(coefficients, tested, job)
            }
            Self::Compact(root) => {
                wald_statistic(|(row, column)| root.entry(row, column), coefficients, tested, job)
            }
        }
    }

    /// From the basis to the centred columns.
    pub fn centred(self, basis: &Basis, job: &Job) -> Result<Self> {
        let dense = match self {
            Self::Dense(root) => root,
            Self::Compact(root) => match basis.compact_root_to_centred(&root) {
                Some(root) => return Ok(Self::Compact(root)),
                None => root.to_dense(job)?,
            },
        };
        basis.root_to_centred(dense, job).map(Self::Dense)
    }
}

impl From<Root> for Triangle {
    fn from(root: Root) -> Self {
        match root {
            Root::Dense(root) => Self::from_upper(root.as_ref()),
            Root::Compact(root) => Self::Compact(root.into()),
        }
    }
}
