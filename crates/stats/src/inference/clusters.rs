//! The meat of clustered errors, by one column or by two.
//!
//! For two it is Cameron, Gelbach and Miller's: the sum of each column's meat, less that of the
//! cells in which they cross, whose rows would otherwise count twice.

use faer::{Mat, MatRef};
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::robust::Gradients;
use crate::design::{Block, Gram, Observations};
use crate::error::{Code, Error, Result};
use crate::fit::{Candidate, Problem, Undivided};
use crate::job::Job;
use crate::numeric::{kernels, matrix};
use crate::pass::Pass;

/// The slot of a row that has its cell to itself.
const ALONE: u32 = 0;

/// Each part has its own factor G / (G − 1). Also gives the smaller G of the columns.
pub(super) fn meat(problem: &Problem, gradients: Gradients) -> Result<(Mat<f64>, f64)> {
    let pass = SumClusterGradients(gradients);
    let columns = problem.data.summarise(&pass)?;
    let (mut meat, mut fewest) = (Mat::zeros(problem.size(), problem.size()), usize::MAX);
    for (sums, rows) in &columns {
        let clusters = rows.iter().filter(|&&rows| rows > 0).count();
        if clusters < 2 {
            return Err(Error::new(
                Code::NotEnoughData,
                "Clustered errors need at least two clusters, and every row has the same one.",
            ));
        }
        meat += outer_squares(problem, sums)? * small_sample_factor(clusters);
        fewest = fewest.min(clusters);
    }
    if columns.len() > 1 {
        meat -= cell_meat(problem.undivided("cluster with two columns")?, &pass.0)?;
    }
    Ok((meat, fewest as f64))
}

fn small_sample_factor(clusters: usize) -> f64 {
    clusters as f64 / (clusters - 1) as f64
}

/// Σ U Uᵀ over gradients U that lie one after another.
fn outer_squares(problem: &Problem, sums: &[f64]) -> Result<Mat<f64>> {
    let sums = MatRef::from_column_major_slice(sums, problem.size(), sums.len() / problem.size());
    matrix::outer_square(sums, problem.job())
}

/// A panel has one row in most cells. Those rows add their squares at once, and need no sum.
fn cell_meat(Undivided { problem, data }: Undivided, gradients: &Gradients) -> Result<Mat<f64>> {
    let (job, Candidate { layout, loss, .. }) = (problem.job(), &gradients.candidate);
    let _cells = job.reserve(data.rows.len() * size_of::<[u64; 3]>())?;
    let (slots, shared, cells) = number_cells(data);
    let (size, length) = (problem.size(), (shared + 1) * problem.size());
    let start = || (vec![0.0; length], loss.pairs().map(|_| Gram::zeros(layout)).collect());
    let visit = |(sums, grams): &mut (Vec<f64>, Vec<Gram>), block: &mut Block| {
        let (residuals, height) = (gradients.terms(block, data, job).0, block.height());
        let (slots, mut weights) = (block.of(&slots), vec![0.0; height]);
        add_gradients(block, &residuals, slots, (layout.width(), size), sums);
        for ((first, second), gram) in loss.pairs().zip(grams) {
            kernels::product(
                &mut weights,
                &residuals[first * height..],
                &residuals[second * height..],
            );
            let others = weights.iter_mut().zip(slots).filter(|(_, slot)| **slot != ALONE);
            others.for_each(|(weight, _)| *weight = 0.0);
            block.add_gram(Some(&weights), gram);
        }
    };
    let (sums, grams) = data.design(layout, job).reduce(length + size * size, start, visit)?;
    let meat = problem.joined(grams) + outer_squares(&problem, &sums[size..])?;
    Ok(meat * small_sample_factor(cells))
}

/// Each row's slot, the number of cells that rows share, and the number of all cells.
fn number_cells(data: &Observations) -> (Vec<u32>, usize, usize) {
    let columns: Vec<_> = data.roles.clusters().collect();
    let cell = |row: usize| u64::from(columns[0][row]) << 32 | u64::from(columns[1][row]);
    let mut rows: Vec<(u64, usize)> = data.rows.iter().map(cell).zip(0..).collect();
    rows.par_sort_unstable_by_key(|row| row.0);
    let (mut slots, mut shared, mut cells) = (vec![ALONE; rows.len()], 0, 0);
    for cell in rows.chunk_by(|a, b| a.0 == b.0) {
        cells += 1;
        if cell.len() > 1 {
            shared += 1;
            cell.iter().for_each(|&(_, place)| slots[place] = shared);
        }
    }
    (slots, shared as usize, cells)
}

/// Adds each row's gradient to the sum in its slot. A sum has `size` numbers, `width` to a score.
pub(super) fn add_gradients(
    block: &Block,
    residuals: &[f64],
    slots: &[u32],
    (width, size): (usize, usize),
    sums: &mut [f64],
) {
    for (score, residuals) in residuals.chunks_exact(block.height()).enumerate() {
        for (row, (&slot, &residual)) in slots.iter().zip(residuals).enumerate() {
            block.add_row(row, residual, &mut sums[slot as usize * size + score * width..]);
        }
    }
}

/// For each column of clusters and each of its codes, the sum of the rows' gradients and their
/// number.
#[derive(Serialize, Deserialize)]
pub struct SumClusterGradients(Gradients);

impl Pass for SumClusterGradients {
    type Input = Observations;
    type Output = Vec<(Vec<f64>, Vec<usize>)>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Self::Output> {
        let Candidate { layout, coefficients, .. } = &self.0.candidate;
        let (shape, size) = ((layout.width(), coefficients.len()), coefficients.len());
        let of_rows = |codes: &[u32]| data.rows.iter().map(|row| codes[row]).collect();
        let columns: Vec<Vec<u32>> = data.roles.clusters().map(of_rows).collect();
        let count = |codes: &Vec<u32>| {
            let mut rows = vec![0; codes.iter().max().map_or(0, |&last| last as usize + 1)];
            codes.iter().for_each(|&cluster| rows[cluster as usize] += 1);
            rows
        };
        let counts: Vec<Vec<usize>> = columns.iter().map(count).collect();
        let length = counts.iter().map(|rows| rows.len() * size).sum();
        let start = || counts.iter().map(|rows| vec![0.0; rows.len() * size]).collect::<Vec<_>>();
        let sums = data.design(layout, job).reduce(length, start, |sums, block| {
            let residuals = self.0.terms(block, data, job).0;
            for (codes, sums) in columns.iter().zip(sums) {
                add_gradients(block, &residuals, block.of(codes), shape, sums);
            }
        })?;
        Ok(sums.into_iter().zip(counts).collect())
    }
}
