//! Rows that lie very far from the others, as one with a fill value such as 9.97e36 does.
//!
//! Such a row is nearly all of its column's Hessian until it is fitted to dozens of digits, and
//! each step fits it by less than one more. The steps gain next to nothing on the way, so a fit
//! starts without those rows, and ends only when no row's score is still moving.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Candidate, Problem};
use crate::design::{Layout, Observations};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::matrix;
use crate::pass::Pass;

/// In the basis, whose columns have a typical size of one. A nearer row costs under ten steps.
const FAR: f64 = 1e4;
/// Ordinary rows give a column a mean square below this.
const ORDINARY_SQUARE: f64 = 100.0;
/// A last step may move a score by this much. A Newton step that moves no logit by 1 proves that
/// the maximum is finite, and under no link does a far row come to rest in shorter steps than this.
const SETTLED_MOVE: f64 = 1e-3;
/// Or by this share of the score itself, which in a far row is huge.
const SETTLED_SHARE: f64 = 1e-8;

impl Problem<'_> {
    pub(super) fn may_have_far_rows(&self) -> bool {
        let most = FAR * FAR * self.totals.mean_weight() + ORDINARY_SQUARE * self.totals.weight;
        self.basis.moments.squares.iter().any(|&square| square > most)
    }

    /// What `fit` finds on the other rows, if there are far ones and it suits them too: over all
    /// the rows, it must beat the null model.
    pub(super) fn start_without_far_rows(
        self,
        fit: impl FnOnce(Problem) -> Result<Vec<f64>>,
    ) -> Result<Option<Vec<f64>>> {
        if !self.may_have_far_rows() {
            return Ok(None);
        }
        let near = self.some_rows(&KeepNear(self.basis.layout.clone()))?;
        if !(1..self.totals.rows()).contains(&near.count()) {
            return Ok(None);
        }
        let start = fit(Problem { totals: self.totals, ..near.problem() })?;
        let loss = |point: &[f64]| self.gradient_at(point).map(|(loss, _)| loss);
        Ok((loss(&start)? < loss(&self.null_start())?).then_some(start))
    }

    /// Whether this step leaves every row's scores nearly as they are.
    pub(super) fn is_settled(&self, point: &[f64], step: &[f64]) -> Result<bool> {
        let gram = &self.basis.moments.gram;
        let squares = step.chunks(self.basis.width()).map(|run| matrix::quadratic_form(gram, run));
        // The sum of the squared moves nearly always decides, and needs no pass.
        if gram.ncols() > 0
            && squares.sum::<f64>() <= SETTLED_MOVE.powi(2) * self.totals.mean_weight()
        {
            return Ok(true);
        }
        let pass = CountMoving { candidate: self.candidate(point), step: step.to_vec() };
        Ok(self.data.summarise(&pass)? == 0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct KeepNear(Arc<Layout>);

impl Pass for KeepNear {
    type Input = Observations;
    type Output = Observations;

    fn run(&self, data: &Observations, job: &Job) -> Result<Observations> {
        let segments =
            data.design(&self.0, job).fold(0, Vec::new, |places: &mut Vec<usize>, block| {
                let mut is_far = vec![false; block.height()];
                block.for_each_entry(|row, _, value| is_far[row] |= value.abs() > FAR);
                places.extend(block.rows.clone().zip(is_far).filter(|row| !row.1).map(|row| row.0));
            })?;
        Ok(data.at(&segments.concat()))
    }
}

/// Counts the scores that a step from the candidate moves too far for it to be the last.
#[derive(Serialize, Deserialize)]
pub struct CountMoving {
    candidate: Candidate,
    step: Vec<f64>,
}

impl Pass for CountMoving {
    type Input = Observations;
    type Output = usize;

    fn run(&self, data: &Observations, job: &Job) -> Result<usize> {
        data.design(&self.candidate.layout, job).reduce(1, usize::default, |count, block| {
            let scores = self.candidate.scores(block, &data.observed);
            let mut moves = vec![0.0; scores.len()];
            block.add_times(&self.step, &mut moves);
            let is_moving =
                |(by, score): &(&f64, f64)| by.abs() > SETTLED_MOVE + SETTLED_SHARE * score.abs();
            *count += moves.iter().zip(scores).filter(is_moving).count();
        })
    }
}
