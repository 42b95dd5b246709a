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
        let is_weighted = data.observed.weights.is_some() || !within.scores.is_empty();
        let mut lists = job.map_cells(width + 2, width * panel.height(), |list| {
            Ok(match list.checked_sub(width) {
                None => panel.unsorted(within.column(list), &data.rows),
                Some(0) => panel.unsorted(within.response(), &places),
                Some(_) if is_weighted => panel.unsorted(within.weights.iter().copied(), &places),
                Some(_) => Vec::new(),
            })
        })?;
        let (weights, response) = (lists.pop().filter(|_| is_weighted), lists.remove(width));
        let columns = lists.into_iter().map(|values| Variable::Numbers(values.into()));
        // The inputs keep their places, where the clusters' checks look for them.
        let first = self.encoding().inputs.len();
        let variables = data.source.variables[..first].iter().cloned().chain(columns).collect();
        let observed = Observed {
            response,
            weights,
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
