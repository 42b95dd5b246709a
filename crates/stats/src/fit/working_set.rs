//! The rows whose class is still in doubt at some point. When the classes are separated they are
//! few, and the others add nothing to any sum.

use serde::{Deserialize, Serialize};

use super::Candidate;
use crate::design::Observations;
use crate::error::Result;
use crate::job::Job;
use crate::pass::Pass;

/// A row whose loss is below this is taken as certain. Only a start rests on that.
const CERTAIN: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
pub struct KeepUncertain(pub Candidate);

impl Pass for KeepUncertain {
    type Input = Observations;
    type Output = Observations;

    fn run(&self, data: &Observations, job: &Job) -> Result<Observations> {
        let design = data.design(&self.0.layout, job);
        let segments = design.fold(0, Vec::new, |places: &mut Vec<usize>, block| {
            let losses =
                block.rows.clone().zip(self.0.unweighted_terms(block, &data.observed).loss);
            places.extend(losses.filter(|row| row.1 > CERTAIN).map(|row| row.0));
        })?;
        data.gathered(&segments.concat(), job)
    }
}
