//! Fits with an effect for each level of some columns, in time and memory linear in the rows.
//!
//! By Frisch, Waugh and Lovell's theorem, the slopes and their covariance are those of the columns
//! with the effects projected out. So this module ends at such [`Within`] columns, and ordinary
//! least squares takes over.

mod columns;
mod events;
mod lanes;
mod laplacian;
mod newton;
mod panel;
mod projection;
mod redundancy;
mod sweep;
mod unlinked;

pub use events::uneventful;
pub use panel::{Coded, Panel};
pub use redundancy::{MODULUS, Redundancy};
pub use unlinked::unlinked;

use super::{Stopping, Undivided};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::kernels;
use columns::Columns;
use projection::Projector;

/// Of a column's length. The slopes' error is about its square.
const TOLERANCE: f64 = 1e-11;
/// Numbers held for each row beside its columns: response, weights, offset, score and step.
const NUMBERS_PER_ROW: usize = 7;

pub enum Outcome {
    Fitted(Within),
    /// The places, ascending, of rows whose fit improves for ever as some effects or slopes grow.
    Separated(Vec<u32>),
}

/// A weighted least-squares problem with the slopes, the information and the rows' gradients of
/// the whole fit. Its lists are in the panel's order.
pub struct Within {
    columns: Columns,
    pub weights: Vec<f64>,
    /// Empty for a linear fit.
    pub scores: Vec<f64>,
    /// The effects, if every slope were zero.
    effects: Vec<f64>,
    pub iterations: usize,
}

/// `stopping` is for a fit by likelihood, and `None` for least squares.
pub fn fit(rows: Undivided, panel: &Panel, stopping: Option<Stopping>) -> Result<Outcome> {
    let (job, observed) = (rows.problem.job(), &rows.data.observed);
    let per_row = NUMBERS_PER_ROW * panel.height() * size_of::<f64>();
    let _memory = job.reserve(per_row + Projector::bytes(panel))?;
    let response = observed.remainder(0..if stopping.is_none() { panel.height() } else { 0 });
    let mut columns =
        Columns::new(&response, rows.data.design(&rows.problem.basis.plain, job), panel)?;
    let weights = observed.weights.as_deref().map(|weights| panel.sorted(weights));
    let weights = weights.unwrap_or_else(|| vec![1.0; panel.height()]);
    if let Some(stopping) = stopping {
        return newton::fit(rows, panel, (columns, weights), stopping);
    }
    let mut projector = Projector::new(panel, weights, job)?;
    columns.project_first(&mut projector, TOLERANCE, f64::INFINITY)?;
    let effects = columns.effects(&columns.combination(1.0, &[]));
    let Projector { weights, iterations, .. } = projector;
    let iterations = iterations.max(1);
    Ok(Outcome::Fitted(Within { columns, weights, scores: Vec::new(), effects, iterations }))
}

impl Within {
    /// False if every one is collinear.
    pub fn has_columns(&self) -> bool {
        !self.columns.kept.is_empty()
    }

    pub fn response(&self) -> impl Iterator<Item = f64> {
        self.columns.values(0)
    }

    /// All zero if the column is collinear.
    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.columns.values(1 + column)
    }

    /// The effects that go with these slopes.
    pub fn effects(&self, slopes: &[f64]) -> Vec<f64> {
        let mut effects = self.effects.clone();
        let of_slopes = self.columns.effects(&self.columns.combination(0.0, slopes));
        kernels::add_scaled(&mut effects, -1.0, &of_slopes);
        effects
    }
}

impl Redundancy {
    /// Where exact elimination gave up, this recovers random effects from their rows' sums. If the
    /// further columns' effects come back but for a constant each, nothing else can shift them.
    pub fn of(panel: &Panel, job: &Job) -> Result<Self> {
        let mut found = redundancy::eliminate(panel, job)?;
        found.is_proved = found.is_proved || columns::recovers_further_effects(panel, job)?;
        Ok(found)
    }
}
