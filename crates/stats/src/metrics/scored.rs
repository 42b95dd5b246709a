//! The form of a partition that metrics are computed from.

use std::sync::Arc;

use crate::design::Observed;
use crate::pass::RowList;

/// One partition's rows that have both an outcome and a prediction.
pub struct Scored {
    pub observed: Arc<Observed>,
    /// A column for each score.
    pub scores: Vec<Vec<f64>>,
    /// The rows that got no prediction.
    pub unscored: RowList,
}

impl Scored {
    /// Every row has its scores.
    pub fn new(observed: Arc<Observed>, scores: Vec<Vec<f64>>) -> Self {
        Self { observed, scores, unscored: RowList::default() }
    }
}
