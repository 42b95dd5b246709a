//! The linear least-squares problem that stands for a curve near one point, and its steps.

use serde::{Deserialize, Serialize};

use crate::design::BLOCK_ROWS;
use crate::design::tape::{Parameters, Runs, Tape};
use crate::numeric::{RowwiseQr, kernels};

/// A column with less than this share outside the span of the earlier ones repeats them. The
/// hardest of NIST's problems have 1e-5, and rounding leaves 1e-15.
const DEPENDENT: f64 = 1e-10;

pub fn members(set: Parameters) -> impl Iterator<Item = usize> + Clone {
    (0..(Parameters::BITS - set.leading_zeros()) as usize).filter(move |at| set >> at & 1 == 1)
}

pub fn set_of(parameters: impl Iterator<Item = usize>) -> Parameters {
    parameters.fold(0, |set, at| set | 1 << at)
}

/// The factor of √W [J r]: the Jacobian beside the residuals.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tangent {
    pub factor: RowwiseQr,
    parameters: usize,
}

/// Some rows: a run for each of the design's columns, the response and the weights.
pub struct RowBlock<'a> {
    pub columns: &'a [f64],
    pub response: &'a [f64],
    pub weights: Option<&'a [f64]>,
}

#[derive(Default)]
pub struct Scratch {
    runs: Runs,
    block: Vec<f64>,
    roots: Vec<f64>,
}

impl Scratch {
    /// A bound on the numbers that it holds for a block of rows.
    pub fn size(tape: &Tape) -> usize {
        (2 * tape.entries.len() + tape.parameters + 2) * BLOCK_ROWS
    }
}

impl Tangent {
    pub fn new(parameters: usize) -> Self {
        Self { factor: RowwiseQr::new(parameters + 1), parameters }
    }

    /// Adds rows, with derivatives for the `wanted` parameters alone.
    pub fn add(
        &mut self,
        tape: &Tape,
        (at, wanted): (&[f64], Parameters),
        rows: RowBlock,
        Scratch { runs, block, roots }: &mut Scratch,
    ) {
        let height = rows.response.len();
        tape.forward(at, rows.columns, height, runs);
        block.resize((self.parameters + 1) * height, 0.0);
        let (gradient, residuals) = block.split_at_mut(self.parameters * height);
        tape.reverse(wanted, runs, gradient);
        kernels::update_with(residuals, rows.response, runs.result(), |_, y, fitted| y - fitted);
        if let Some(weights) = rows.weights {
            roots.resize(height, 0.0);
            kernels::update(roots, weights, |_, weight| weight.sqrt());
            block.chunks_exact_mut(height).for_each(|run| kernels::multiply(run, roots));
        }
        self.factor.absorb(block, &Vec::from_iter(members(wanted | 1 << self.parameters)));
    }

    pub fn residuals(&self) -> &[f64] {
        self.factor.column(self.parameters)
    }

    /// The weighted sum of squared residuals. Infinite if a value or a derivative is not finite.
    pub fn squares(&self) -> f64 {
        match self.factor.is_finite() {
            true => kernels::dot(self.residuals(), self.residuals()),
            false => f64::INFINITY,
        }
    }

    /// Of a parameter's column.
    pub fn length(&self, parameter: usize) -> f64 {
        self.factor.column_length(parameter)
    }

    /// Of half the squares, so positive if raising the parameter lowers them.
    pub fn negative_gradient(&self, parameter: usize) -> f64 {
        kernels::dot(self.factor.column(parameter), self.residuals())
    }

    /// What a step adds to the fitted values, in the factor's coordinates.
    pub fn image(&self, step: &[f64]) -> Vec<f64> {
        let mut image = vec![0.0; self.parameters + 1];
        for (parameter, &change) in step.iter().enumerate() {
            kernels::add_scaled(&mut image, change, self.factor.column(parameter));
        }
        image
    }

    /// The fall in the squares that the linear problem predicts for a step.
    pub fn predicted_reduction(&self, step: &[f64]) -> f64 {
        kernels::sum_of(&self.image(step), self.residuals(), |moved, r| moved * (2.0 * r - moved))
    }

    /// Of the `free` parameters: those whose columns repeat earlier ones, and all that take part in
    /// such a repetition.
    pub fn confounded(&self, free: Parameters) -> (Parameters, Parameters) {
        let repeating = self.solve(free, self.residuals(), &[]).1;
        let partners = |at: usize| {
            let shares = self.solve(free ^ repeating, self.factor.column(at), &[]).0;
            let takes_part = |other: &usize| {
                (shares[*other] * self.length(*other)).abs() > DEPENDENT.sqrt() * self.length(at)
            };
            set_of(members(free).filter(takes_part))
        };
        (repeating, members(repeating).map(partners).fold(repeating, |all, some| all | some))
    }

    /// The factor of the `free` columns and `target`, with a row more for each of the `dampings`.
    fn restricted(&self, free: Parameters, target: &[f64], dampings: &[f64]) -> RowwiseQr {
        let (last, height) = (self.parameters, self.parameters + 1 + dampings.len());
        let (mut factor, mut block) = (RowwiseQr::new(last + 1), vec![0.0; height * (last + 1)]);
        for (at, run) in block.chunks_exact_mut(height).enumerate() {
            run[..=last].copy_from_slice(if at < last { self.factor.column(at) } else { target });
            dampings.get(at).into_iter().for_each(|&damping| run[last + 1 + at] = damping);
        }
        factor.absorb(&mut block, &Vec::from_iter(members(free | 1 << last)));
        factor
    }

    /// The columns of an upper triangular root of (JᵀWJ)⁻¹ for the `free` parameters, with zeros
    /// for the others.
    pub fn inverse_root(&self, free: Parameters) -> Vec<Vec<f64>> {
        let (factor, columns) =
            (self.restricted(free, self.residuals(), &[]), Vec::from_iter(members(free)));
        let unit = |one| (0..=self.parameters).map(|at| f64::from(at == one)).collect::<Vec<_>>();
        (0..self.parameters).map(|column| factor.solve(&columns, &unit(column))).collect()
    }

    /// The changes to the `free` parameters that come nearest to `target`, with a ridge of these
    /// `dampings`. Also gives those that repeat earlier ones, and so do not change.
    pub fn solve(
        &self,
        mut free: Parameters,
        target: &[f64],
        dampings: &[f64],
    ) -> (Vec<f64>, Parameters) {
        let asked = free;
        loop {
            let (factor, columns) =
                (self.restricted(free, target, dampings), Vec::from_iter(members(free)));
            let repeats =
                |at: &&usize| factor.column(**at)[**at].abs() <= DEPENDENT * self.length(**at);
            match columns.iter().find(repeats) {
                Some(at) => free ^= 1 << at,
                None => {
                    return (factor.solve(&columns, factor.column(self.parameters)), asked ^ free);
                }
            }
        }
    }
}
