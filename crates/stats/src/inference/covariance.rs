//! The covariance that a model keeps, and the standard errors that follow from it.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::design::Design;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{Triangle, distribution, kernels, matrix};

/// Of the coefficients for the centred columns: `scale² R Rᵀ`. Collinear columns have zeros.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Covariance {
    pub root: Triangle,
    pub scale: f64,
    /// Of the t distribution. Without them, tests are normal.
    pub df: Option<f64>,
}

impl Covariance {
    pub fn new(root: &Mat<f64>, scale: f64, df: Option<f64>) -> Self {
        Self { root: Triangle::from_upper(root.as_ref()), scale, df }
    }

    /// How many standard errors an interval reaches to each side.
    pub fn critical_value(&self, confidence: f64) -> f64 {
        distribution::critical_value(confidence, self.df)
    }

    /// A coefficient's row of the root in the user's units, from the diagonal on.
    fn plain_row(&self, coefficient: usize, centres: &[f64]) -> Vec<f64> {
        let mut row = self.root.row(coefficient).to_vec();
        // Centring moved only the intercepts.
        if coefficient.is_multiple_of(centres.len()) {
            for (column, &centre) in
                centres.iter().enumerate().filter(|(_, centre)| **centre != 0.0)
            {
                kernels::add_scaled(
                    &mut row[column..],
                    -centre,
                    &self.root.row(coefficient + column),
                );
            }
        }
        row
    }

    pub fn standard_errors(&self, centres: &[f64]) -> Vec<f64> {
        let mut lengths = self.root.lengths();
        for intercept in (0..lengths.len()).step_by(centres.len()) {
            lengths[intercept] = kernels::norm(&self.plain_row(intercept, centres));
        }
        lengths.into_iter().map(|length| self.scale * length).collect()
    }

    /// The coefficients whose error is nothing beside the one that `classical` gives.
    pub fn vanishing_beside(&self, classical: &Self, centres: &[f64]) -> Vec<usize> {
        let (errors, usual) = (self.standard_errors(centres), classical.standard_errors(centres));
        (0..errors.len()).filter(|&place| errors[place] < super::VANISHING * usual[place]).collect()
    }

    /// In the user's units.
    pub fn matrix(&self, centres: &[f64], job: &Job) -> Result<Mat<f64>> {
        let mut transposed = Mat::zeros(self.root.size(), self.root.size());
        for coefficient in 0..self.root.size() {
            let target = &mut transposed.col_as_slice_mut(coefficient)[coefficient..];
            kernels::add_scaled(target, self.scale, &self.plain_row(coefficient, centres));
        }
        matrix::outer_square(transposed.transpose(), job)
    }

    /// The standard error of the score of each row of a centred design.
    pub fn score_errors(&self, design: Design) -> Result<Vec<f64>> {
        let mut errors = lengths(&self.root, design)?;
        errors.iter_mut().for_each(|error| *error *= self.scale);
        Ok(errors)
    }
}

/// ‖Rᵀx‖ for each row x of a design.
pub fn lengths(root: &Triangle, design: Design) -> Result<Vec<f64>> {
    let _root = design.job.reserve(root.size().pow(2) * size_of::<f64>())?;
    let columns = root.columns();
    let mut lengths = design.map_rows(1, |block, squares| {
        let mut images = vec![0.0; root.size() * block.height()];
        block.add_times(&columns, &mut images);
        for image in images.chunks_exact(block.height()) {
            kernels::update(squares, image, |sum, entry| sum + entry * entry);
        }
        squares.iter_mut().for_each(|square| *square = square.sqrt());
    })?;
    Ok(lengths.remove(0))
}
