//! The rows of a fit with their absorbed effects projected out, as a linear fit's own.

use super::prepared::Prepared;
use crate::design::{
    Basis, Layout, Observations, Observed, Purpose, Rows, Source, SumTotals, Totals, Variable,
};
use crate::error::{Code, Error, Result};
use crate::fit::absorb::{Panel, Within};
use crate::model::Response;
use crate::pass::Partitions;

impl<'a> Prepared<'a> {
    /// Its rows keep their roles, so every kind of robust error applies to it.
    pub fn within(&self, within: &Within, panel: &Panel) -> Result<Prepared<'a>> {
        if !within.has_columns() {
            let detail = "The absorbed effects fit every term exactly, so no slope can be \
                          estimated. A term must vary within the levels that are absorbed.";
            return Err(Error::new(Code::NotEnoughData, detail));
        }
        let (data, job) = (self.observations.undivided("absorb")?, self.observations.job);
        let (width, places) = (self.basis.plain.width(), Rows::All(panel.height()));
        let _matrices = job.reserve((2 * width + 2) * data.source.rows * size_of::<f64>())?;
        let columns = job.map_cells(width, width * panel.height(), |column| {
            Ok(Variable::Numbers(panel.unsorted(within.column(column), &data.rows).into()))
        })?;
        // The inputs keep their places, where the clusters' checks look for them.
        let first = self.encoding().inputs.len();
        let variables = data.source.variables[..first].iter().cloned().chain(columns).collect();
        let is_weighted = data.observed.weights.is_some() || !within.scores.is_empty();
        let observed = Observed {
            response: panel.unsorted(within.response(), &places),
            weights: is_weighted.then(|| panel.unsorted(within.weights.iter().copied(), &places)),
            frequency: data.observed.frequency.clone(),
            ..Observed::default()
        };
        let projected = Observations {
            source: Source::new(variables, data.source.rows).into(),
            observed: observed.into(),
            ..data.clone()
        };
        let observations = Partitions::here(projected, job);
        let totals = observations.summarise(&SumTotals { classes: 0 })?;
        let plain = Layout::of_range(first..first + width, false).into();
        let basis = Basis::learn(&observations, &totals, plain, false, Purpose::Solve)?;
        // The usual size of a row's gradient follows from the request's own weights.
        let Totals { weight, absorbed, nested, .. } = self.totals;
        let totals = Totals { weight, absorbed, nested, ..totals };
        let mut observe = self.observe.clone();
        observe.target.response = Response::Numbers;
        let (data, near_maximum) = (self.data, None);
        Ok(Prepared { data, observe, observations, totals, basis, near_maximum, _matrices })
    }
}
