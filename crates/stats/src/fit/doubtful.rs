//! The rows whose class is still in doubt at some point. When the classes are separated they are
//! few, and the others add nothing to any sum.

use super::Problem;
use crate::design::Rows;
use crate::error::Result;

/// A row whose loss is below this is taken as certain. Only a start rests on that.
const CERTAIN: f64 = 1e-9;

pub(super) struct Doubtful {
    rows: Rows,
    response: Vec<f64>,
    weights: Option<Vec<f64>>,
    offset: Option<Vec<f64>>,
}

impl Doubtful {
    /// `None` unless they are under a third of the rows: scattered rows are slower to read.
    pub fn at(problem: &Problem, point: &[f64]) -> Result<Option<Self>> {
        let segments = problem.design().fold(0, Vec::new, |places: &mut Vec<usize>, block| {
            let losses = problem
                .family
                .derive(&problem.scores(block, point), block.of(problem.response))
                .loss;
            places.extend(
                block.rows.clone().zip(losses).filter(|row| row.1 > CERTAIN).map(|row| row.0),
            );
        })?;
        let places = segments.concat();
        let pick = |values: &[f64]| places.iter().map(|&place| values[place]).collect();
        Ok((3 * places.len() < problem.response.len()).then(|| Self {
            rows: problem.plain.rows.at(places.iter().copied()),
            response: pick(problem.response),
            weights: problem.weights.map(pick),
            offset: problem.offset.map(pick),
        }))
    }

    pub fn problem<'a>(&'a self, whole: Problem<'a>) -> Problem<'a> {
        Problem {
            plain: whole.plain.with_rows(&self.rows),
            response: &self.response,
            weights: self.weights.as_deref(),
            offset: self.offset.as_deref(),
            ..whole
        }
    }
}
