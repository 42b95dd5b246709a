//! What plain prediction needs of a model: all but the matrices, which grow with the square of
//! its width.

use super::{Model, PredictOptions};
use crate::error::{Error, Result};

/// Smaller matrices, of up to about 250 coefficients, are not worth keeping apart.
const FEWEST_SPLIT_BYTES: usize = 256 << 10;

impl Model {
    /// The memory of the covariance and the like.
    pub fn matrix_bytes(&self) -> usize {
        self.roots().map(|root| root.bytes()).sum()
    }

    /// A copy without the large matrices, with its JSON. `None` if there are none to leave out.
    /// It is good only for `predict`, where the options do not say `needs_covariance`.
    pub fn lean(&mut self) -> Result<Option<(Self, Vec<u8>)>> {
        if self.matrix_bytes() < FEWEST_SPLIT_BYTES {
            return Ok(None);
        }
        let matrices = (self.uncertainty.covariance.take(), self.uncertainty.bread.take());
        let json = serde_json::to_vec(self);
        (self.uncertainty.covariance, self.uncertainty.bread) = matrices;
        let copy = json.and_then(|json| Ok((serde_json::from_slice(&json)?, json)));
        copy.map(Some).map_err(|_| Error::internal())
    }
}

impl PredictOptions {
    /// Whether a lean model will not do.
    pub fn needs_covariance(&self) -> bool {
        self.interval.is_some()
    }
}
