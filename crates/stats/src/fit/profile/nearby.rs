//! A cheap stand-in for the likelihood near its maximum.
//!
//! Moving a separated coefficient takes only a few rows far: those of its level. They are kept,
//! and the loss of the others is a quadratic.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::design::Observations;
use crate::error::Result;
use crate::fit::Candidate;
use crate::fit::likelihood::Likelihood;
use crate::fit::newton::{Derivatives, Hessian, Objective};
use crate::job::Job;
use crate::numeric::{kernels, matrix};
use crate::pass::Pass;

/// A row whose score moves by less than this is taken as quadratic, and so is one whose loss stays
/// below that. Only a start rests on either.
const SHORT_MOVE: f64 = 0.05;
const CERTAIN: f64 = 1e-9;

/// Keeps the rows that are not quadratic between the candidate and the other `ends`.
#[derive(Serialize, Deserialize)]
pub struct KeepMoving {
    pub(super) candidate: Candidate,
    pub(super) ends: [Vec<f64>; 2],
}

impl Pass for KeepMoving {
    type Input = Observations;
    type Output = Observations;

    fn run(&self, data: &Observations, job: &Job) -> Result<Observations> {
        let (Candidate { layout, loss, .. }, observed) = (&self.candidate, &data.observed);
        let ends = self.ends.clone().map(|coefficients| Candidate {
            layout: layout.clone(),
            loss: *loss,
            coefficients,
        });
        let segments =
            data.design(layout, job).fold(0, Vec::new, |places: &mut Vec<_>, block| {
                let (here, height) = (self.candidate.scores(block, observed), block.height());
                let mut is_kept = vec![false; height];
                for end in &ends {
                    let there = end.scores(block, observed);
                    let losses = loss.derive(&there, block.of(&observed.response)).loss;
                    for (here, there) in here.chunks_exact(height).zip(there.chunks_exact(height)) {
                        for (row, is_kept) in is_kept.iter_mut().enumerate() {
                            let is_far = (there[row] - here[row]).abs() > SHORT_MOVE;
                            *is_kept |= is_far & (losses[row] > CERTAIN);
                        }
                    }
                }
                places.extend(block.rows.clone().zip(is_kept).filter(|row| row.1).map(|row| row.0));
            })?;
        data.gathered(&segments.concat(), job)
    }
}

/// The loss of the rows that are not kept, about `centre`.
#[derive(Clone)]
pub(super) struct Quadratic<'a> {
    pub centre: &'a [f64],
    pub gradient: Vec<f64>,
    pub hessian: &'a Mat<f64>,
}

pub(super) struct Nearby<'a> {
    pub kept: Likelihood<'a>,
    pub others: Quadratic<'a>,
}

impl Objective for Nearby<'_> {
    fn at(&mut self, point: &[f64]) -> Result<Derivatives> {
        let (mut derivatives, others) = (self.kept.at(point)?, &self.others);
        let moved: Vec<f64> = point.iter().zip(others.centre).map(|(to, from)| to - from).collect();
        let bend = matrix::times(others.hessian, &moved);
        derivatives.loss +=
            kernels::dot(&moved, &others.gradient) + kernels::dot(&moved, &bend) / 2.0;
        kernels::add_scaled(&mut derivatives.negative_gradient, -1.0, &others.gradient);
        kernels::add_scaled(&mut derivatives.negative_gradient, -1.0, &bend);
        let hessian = Hessian::new(&derivatives.hessian.matrix + others.hessian);
        Ok(Derivatives { hessian, ..derivatives })
    }

    fn first_trial(&self, point: &[f64], step: &[f64]) -> f64 {
        self.kept.first_trial(point, step)
    }
}
