//! The values that a polynomial, a spline or a scaling is learned from.

use serde::{Deserialize, Serialize};

use super::source::BATCH_ROWS;
use super::{Expression, Factor, Frame, Input, Role, Rows, Subset};
use crate::error::{Code, Error, Result};
use crate::job::Job;

/// An expression's values. As in R, they include the rows that were dropped for another column's
/// sake.
#[derive(Clone, Serialize, Deserialize)]
pub struct Points {
    pub inputs: Vec<Input>,
    pub of: Expression,
    pub subset: Subset,
}

impl Points {
    /// `visit` of each batch of pairs of a value and the number of times that it counts.
    pub fn map<T: Send>(
        &self,
        frame: &Frame,
        job: &Job,
        visit: impl Fn(&mut dyn Iterator<Item = (f64, f64)>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let fitted = frame.rows(self.subset);
        let rows: &Rows = if self.subset == Subset::All { &frame.offered } else { &fitted };
        let filled =
            |input: usize| (input, self.inputs[input].filled(frame.features[input].clone()));
        let columns: foldhash::HashMap<_, _> = self.of.columns().map(filled).collect();
        let counts = frame.roles.values(Role::Frequency, rows);
        job.map(rows.len().div_ceil(BATCH_ROWS), |batch| {
            let places = batch * BATCH_ROWS..rows.len().min((batch + 1) * BATCH_ROWS);
            let (first, last) = (rows.index(places.start), rows.index(places.end - 1));
            let values = self.of.evaluate(&self.inputs, |input| &columns[&input], first..last + 1);
            let point = |place: usize| {
                let count = counts.as_ref().map_or(1.0, |counts| counts[place]);
                (values[rows.index(place) - first].high, count)
            };
            Ok(visit(&mut places.map(point).filter(|(x, count)| !(x + count).is_nan())))
        })
    }

    /// The error for a factor that these values cannot teach.
    pub fn too_few(&self, factor: &Factor, problem: &str) -> Error {
        let detail = format!("{} {problem}", factor.name(&self.inputs));
        Error::new(Code::NotEnoughData, detail).in_column(&self.inputs[factor.inputs()[0]].name)
    }
}
