//! Nonlinear least squares.
//!
//! Starting values are searched for on a few hundred rows, improved on some thousands, and only
//! finished on all of them.

mod bounds;
mod descent;
mod guess;
pub mod passes;
mod search;
mod strategy;
mod subsample;
mod tangent;

pub use bounds::Bounds;
pub use descent::{Descent, Ending};
pub use strategy::{Mirror, Problem};
pub use tangent::members;

use super::Stopping;
use crate::design::tape::Parameters;
use crate::design::{Observations, Totals};
use crate::error::Result;
use crate::pass::Partitions;
use descent::Objective;
use passes::{FindEdges, GatherRows, Gathered, Point, SumTangent};
use strategy::better;
use subsample::Subsample;
use tangent::{Tangent, set_of};

const SEARCH_ROWS: usize = 512;
/// A minimum of so many rows is within a percent of the whole table's, from where each step gains
/// about three digits. It is worth finding first in a table four times as long.
const TRIAL_ROWS: usize = 16_384;
/// A minimum whose squares are this many times the least, on the search's rows, will not overtake.
const HOPELESS: f64 = 1.5;

/// All the rows, wherever they are.
pub struct Whole<'a> {
    pub data: &'a Partitions<'a, Observations>,
    pub totals: &'a Totals,
    /// Its parameters' values are not used.
    pub point: &'a Point,
}

impl Objective for Whole<'_> {
    fn tangent(&self, at: &[f64], wanted: Parameters) -> Result<Tangent> {
        self.data.summarise(&SumTangent(Point { at: at.to_vec(), ..self.point.clone() }, wanted))
    }

    fn observations(&self) -> f64 {
        self.totals.observations
    }
}

impl Whole<'_> {
    fn sample<'a>(&'a self, problem: &Problem<'a>, count: usize) -> Result<Subsample<'a>> {
        let (layout, heights) = (self.point.layout.clone(), self.totals.heights.clone());
        let Gathered(mut runs) = self.data.summarise(&GatherRows { layout, heights, count })?;
        if count < self.totals.rows() {
            for edge in self.data.summarise(&FindEdges(self.point.layout.clone()))? {
                runs.iter_mut().zip(edge.1).for_each(|(run, value)| run.push(value));
            }
        }
        Ok(Subsample::new(problem.tape, runs, self.data.job))
    }
}

pub struct Outcome {
    pub descent: Descent,
    /// The values that were given led nowhere, and a search for all of them did better.
    pub restarted: bool,
}

/// Searches for the parameters without a start and, if it `may_restart`, for all as a last resort.
pub fn fit(
    problem: &Problem,
    whole: &Whole,
    starts: &[Option<f64>],
    may_restart: bool,
) -> Result<Outcome> {
    let is_long = whole.totals.rows() > 4 * TRIAL_ROWS;
    let trial = is_long.then(|| whole.sample(problem, TRIAL_ROWS)).transpose()?;
    let objective = trial.as_ref().map_or(whole as &dyn Objective, |sample| sample);
    let value = |(place, start): (usize, &Option<f64>)| {
        problem.bounds.add(place, start.unwrap_or(1.0), 0.0)
    };
    let from: Vec<f64> = starts.iter().enumerate().map(value).collect();
    let searching = |drawn: Parameters| -> Result<Descent> {
        let found = search::search(problem, &whole.sample(problem, SEARCH_ROWS)?, &from, drawn)?;
        let rivals = found.iter().filter(|rival| rival.squares() <= HOPELESS * found[0].squares());
        let minima = rivals.map(|rival| {
            let last = problem.minimise(objective, &rival.at)?;
            Ok(Descent { iterations: rival.iterations + last.iterations, ..last })
        });
        let best = minima.collect::<Result<Vec<_>>>()?.into_iter().reduce(better);
        best.map_or_else(|| problem.minimise(objective, &from), Ok)
    };
    let nonlinear = problem.free() & !problem.linear();
    let unknown = set_of(members(problem.free()).filter(|&place| starts[place].is_none()));
    let mut descent = match unknown {
        0 => problem.minimise(objective, &from)?,
        _ => searching(unknown & nonlinear)?,
    };
    let mut restarted = false;
    if may_restart && nonlinear & !unknown != 0 && !problem.is_clean(&descent) {
        let first = descent.at.clone();
        descent = better(descent, searching(nonlinear)?);
        restarted = descent.at != first;
    }
    if is_long {
        let last = problem.minimise(whole, &descent.at)?;
        descent = Descent { iterations: descent.iterations + last.iterations, ..last };
    }
    if descent.ending == Ending::Converged && problem.has_run_away(whole, &descent)? {
        descent.ending = Ending::RanAway;
    }
    Ok(Outcome { descent, restarted })
}
