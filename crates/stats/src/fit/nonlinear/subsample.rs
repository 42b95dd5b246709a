//! A few of the rows, gathered in one place, on which trying a point costs little.

use super::descent::Objective;
use super::tangent::{RowBlock, Scratch, Tangent};
use crate::design::BLOCK_ROWS;
use crate::design::tape::{Parameters, Tape};
use crate::error::Result;
use crate::job::Job;

pub struct Subsample<'a> {
    tape: &'a Tape,
    job: &'a Job,
    columns: Vec<Vec<f64>>,
    pub response: Vec<f64>,
    weights: Vec<f64>,
    /// The columns again, a block of rows at a time.
    blocks: Vec<Vec<f64>>,
}

impl<'a> Subsample<'a> {
    /// `runs` are the design's columns, then the response and the weights.
    pub fn new(tape: &'a Tape, mut runs: Vec<Vec<f64>>, job: &'a Job) -> Self {
        let (weights, response) = (runs.pop().unwrap_or_default(), runs.pop().unwrap_or_default());
        let mut sample = Self { tape, job, columns: runs, response, weights, blocks: Vec::new() };
        let rows: Vec<usize> = (0..sample.height()).collect();
        sample.blocks = rows.chunks(BLOCK_ROWS).map(|rows| sample.columns_at(rows)).collect();
        sample
    }

    pub fn height(&self) -> usize {
        self.response.len()
    }

    pub fn columns_at(&self, rows: &[usize]) -> Vec<f64> {
        self.columns.iter().flat_map(|column| rows.iter().map(|&row| column[row])).collect()
    }
}

impl Objective for Subsample<'_> {
    fn tangent(&self, at: &[f64], wanted: Parameters) -> Result<Tangent> {
        self.job.check()?;
        let (mut tangent, mut scratch) = (Tangent::new(at.len()), Scratch::default());
        let outcomes = self.response.chunks(BLOCK_ROWS).zip(self.weights.chunks(BLOCK_ROWS));
        for (columns, (response, weights)) in self.blocks.iter().zip(outcomes) {
            let rows = RowBlock { columns, response, weights: Some(weights) };
            tangent.add(self.tape, (at, wanted), rows, &mut scratch);
        }
        Ok(tangent)
    }

    fn observations(&self) -> f64 {
        self.height() as f64
    }
}
