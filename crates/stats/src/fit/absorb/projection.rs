//! Takes the effects out of columns: conjugate gradients on the Schur complement of the groups.
//!
//! The iteration's own residuals drift, so they are not trusted. Each round takes its step off the
//! columns, and measures on what is left how far the normal equations are from holding.

use std::array::from_fn;

use super::lanes::{LANES, Lanes, dots, zeros};
use super::laplacian::{Factor, Laplacian};
use super::panel::Panel;
use super::sweep::Weighted;
use crate::error::{Code, Error, Result};
use crate::job::Job;

/// Factoring takes as long for an edge as an iteration does for this many rows. A Laplacian is
/// factored once the iterations without its factor have cost as much as that would.
const ROWS_PER_EDGE: usize = 200;
/// The share of a column's squares that a round can tell from rounding as it subtracts them.
const MEASURABLE: f64 = 1e-6;
/// A column that has shrunk to this share of its length is made of effects alone.
const VANISHED: f64 = 1e-10;
/// So is one that taking off the groups' means has reduced to this share: the rest is rounding.
const ROUNDING: f64 = 1e-14;
/// Rounding may keep a column from its tolerance. It may not keep it from this.
const LOOSEST: f64 = 1e-8;
const MOST_ROUNDS: usize = 8;
const MOST_ITERATIONS: usize = 1_000;

/// Four columns of a panel's rows. The columns as they began are `values` plus the `effects`.
pub struct Strip {
    pub values: Vec<Lanes>,
    pub effects: Vec<Lanes>,
}

/// A rough inverse for one of the other columns.
#[derive(Default)]
struct Preconditioner {
    inverse_diagonal: Vec<f64>,
    edges: usize,
    /// It is kept when the weights change, until it has cost as many iterations as a new one.
    factor: Option<Factor>,
    is_current: bool,
    iterations: usize,
}

pub struct Projector<'a> {
    pub panel: &'a Panel,
    pub job: &'a Job,
    /// Of the sorted rows. Call `reweigh` after changing them.
    pub weights: Vec<f64>,
    preconditioners: Vec<Preconditioner>,
    /// Of conjugate gradients, in all.
    pub iterations: usize,
}

impl<'a> Projector<'a> {
    pub fn new(panel: &'a Panel, weights: Vec<f64>, job: &'a Job) -> Result<Self> {
        let preconditioners = panel.spans.iter().map(|_| Preconditioner::default()).collect();
        let mut projector = Self { panel, job, weights, preconditioners, iterations: 0 };
        projector.reweigh()?;
        Ok(projector)
    }

    /// The memory of a projection, beside that of its strip.
    pub fn bytes(panel: &Panel) -> usize {
        const VECTORS: usize = 6;
        (VECTORS + panel.segment_count()) * panel.other_levels() * size_of::<Lanes>()
    }

    pub fn reweigh(&mut self) -> Result<()> {
        let (panel, weights) = (self.panel, &self.weights);
        let diagonals = self.job.map_cells(panel.spans.len(), panel.others.len(), |column| {
            let is_needed = self.preconditioners[column].factor.is_none();
            let laplacian = Laplacian { panel, column, weights };
            is_needed.then(|| laplacian.inverse_diagonal(self.job)).transpose()
        })?;
        for (preconditioner, diagonal) in self.preconditioners.iter_mut().zip(diagonals) {
            preconditioner.is_current = false;
            if let Some(diagonal) = diagonal {
                (preconditioner.inverse_diagonal, preconditioner.edges) = diagonal;
            }
        }
        Ok(())
    }

    /// Factors the Laplacians that it is time for. True if there was one.
    fn factor_where_due(&mut self) -> Result<bool> {
        let (panel, weights, mut any) = (self.panel, &self.weights, false);
        for (column, rough) in self.preconditioners.iter_mut().enumerate() {
            let patience = ROWS_PER_EDGE * rough.edges / panel.height();
            if !rough.is_current && rough.iterations >= patience {
                let laplacian = Laplacian { panel, column, weights };
                rough.factor = None;
                rough.factor = Some(laplacian.factor(rough.edges, self.job)?);
                (rough.is_current, rough.iterations, any) = (true, 0, true);
            }
        }
        Ok(any)
    }

    fn precondition(&self, sums: &[Lanes]) -> Vec<Lanes> {
        let mut solved = sums.to_vec();
        for (rough, span) in self.preconditioners.iter().zip(&self.panel.spans) {
            let part = &mut solved[span.clone()];
            match &rough.factor {
                Some(factor) => factor.solve(part),
                None => (part.iter_mut().zip(&rough.inverse_diagonal))
                    .for_each(|(value, &inverse)| *value = *value * inverse),
            }
        }
        solved
    }

    fn weighted(&self) -> Weighted<'_> {
        Weighted { panel: self.panel, weights: &self.weights, job: self.job }
    }

    /// Goes on until the effects that are left in each column are `tolerance` of its length, or of
    /// the root of its `cap` if that is less. Gives the squares up to which each column has
    /// vanished.
    pub fn project(&mut self, strip: &mut Strip, tolerance: f64, cap: Lanes) -> Result<Lanes> {
        let rows = strip.values.iter().zip(&self.weights);
        let whole = rows.fold(Lanes::default(), |sum, (&row, &weight)| sum + row * row * weight);
        let (mut step, mut noise) = (zeros(self.panel.other_levels()), None);
        let mut previous = f64::INFINITY;
        self.factor_where_due()?;
        for round in 0.. {
            let (squares, sums) =
                self.weighted().sweep(&mut strip.values, &mut strip.effects, &step)?;
            let noise = *noise.get_or_insert(Lanes::from(|lane: usize| {
                (ROUNDING.powi(2) * whole.0[lane]).max(VANISHED.powi(2) * squares.0[lane])
            }));
            if !squares.0.iter().all(|square| square.is_finite()) {
                let detail = "The squares of the data overflow. Rescale the columns.";
                return Err(Error::new(Code::InvalidValue, detail));
            }
            let sizes = Lanes::from(|lane: usize| squares.0[lane].min(cap.0[lane]));
            let left = dots(&sums, &self.precondition(&sums));
            let errors: [f64; LANES] = from_fn(|lane| {
                let has_vanished = squares.0[lane] <= noise.0[lane];
                if has_vanished { 0.0 } else { (left.0[lane].abs() / sizes.0[lane]).sqrt() }
            });
            let worst = errors.into_iter().fold(0.0, f64::max);
            let is_stuck = round == MOST_ROUNDS || worst > previous / 2.0;
            if worst <= tolerance || (is_stuck && worst <= LOOSEST) {
                return Ok(noise);
            }
            if round == MOST_ROUNDS {
                break;
            }
            previous = worst;
            step = self.conjugate_gradients(
                sums,
                sizes,
                tolerance / 2.0,
                errors.map(|at| at > tolerance),
            )?;
        }
        Err(Error::new(
            Code::NotConverged,
            "The absorbed effects could not be found to eight digits. Look for weights that are \
             many powers of ten apart, or absorb fewer columns.",
        ))
    }

    /// The other levels' effects that make these `sums` vanish, in the lanes that are `open`.
    fn conjugate_gradients(
        &mut self,
        mut sums: Vec<Lanes>,
        sizes: Lanes,
        tolerance: f64,
        mut open: [bool; LANES],
    ) -> Result<Vec<Lanes>> {
        let (mut step, mut direction) = (zeros(sums.len()), zeros(sums.len()));
        let (mut remaining, mut previous) = (sizes, Lanes::default());
        for iteration in 0..MOST_ITERATIONS {
            let restarts = self.factor_where_due()? || iteration == 0;
            let solved = self.precondition(&sums);
            let left = dots(&sums, &solved);
            for (lane, open) in open.iter_mut().enumerate() {
                let size = remaining.0[lane].max(MEASURABLE * sizes.0[lane]);
                *open &= left.0[lane] > tolerance.powi(2) * size;
            }
            if !open.contains(&true) {
                break;
            }
            let ratio = |over: Lanes, under: Lanes| {
                let is_defined = |lane: usize| open[lane] && under.0[lane] > 0.0;
                Lanes::from(
                    |lane| if is_defined(lane) { over.0[lane] / under.0[lane] } else { 0.0 },
                )
            };
            let kept = if restarts { Lanes::default() } else { ratio(left, previous) };
            direction.iter_mut().zip(solved).for_each(|(old, new)| *old = new + *old * kept);
            let image = self.weighted().times(&direction)?;
            let length = ratio(left, dots(&direction, &image));
            step.iter_mut().zip(&direction).for_each(|(step, &along)| *step += along * length);
            sums.iter_mut().zip(image).for_each(|(sum, image)| *sum -= image * length);
            (remaining, previous) = (remaining - left * length, left);
            open = length.0.map(|length| length > 0.0);
            self.iterations += 1;
            self.preconditioners.iter_mut().for_each(|rough| rough.iterations += 1);
        }
        Ok(step)
    }
}
